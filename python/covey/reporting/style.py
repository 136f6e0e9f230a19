"""The colours that the reports and the plots share."""

import colorsys

PALETTE = [
    "#2f6fd0", "#e8832a", "#1f9e78", "#c8437a", "#7d5fc7",
    "#b59a12", "#2aa5c4", "#94593a", "#6f9e2c", "#5d6b82",
]  # fmt: skip
HIGH, LOW, FAINT, INK = "#e0672b", "#2f7fd0", "#d5d9e0", "#1b2330"
LEVELS = ["#34506e", "#a9c8e3", "#ecc47e", "#9ccdb4"]  # a column's most telling categories


def color(cluster: int) -> str:
    if cluster < len(PALETTE):
        return PALETTE[cluster]
    # Steps of the golden angle keep any run of hues apart.
    rgb = colorsys.hls_to_rgb(cluster * 0.381966 % 1, (0.33, 0.41, 0.48)[cluster % 3], 0.6)
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb)
