"""The geometry of the report's figures, which the template draws as SVG and CSS."""

import math
from typing import Any

import numpy as np

from covey._words import number, percent, shorten
from covey.profiles import CategoryProfile, NumberProfile
from covey.reporting.findings import Findings, Floats
from covey.reporting.projection import project
from covey.reporting.style import FAINT, LEVELS

Figure = dict[str, Any]


def _ticks(low: float, high: float, whole: bool = False) -> list[float]:
    """Return about five round values between the bounds."""
    if not high > low:
        return [low]
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * m for m in (1, 2, 5, 10) if (high - low) / (power * m) <= 7)
    step = max(step, 1) if whole else step
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _scale(values: Any, low: Any, high: Any) -> Any:
    return (np.asarray(values) - low) / np.where(high > low, high - low, 1)


def label_place(points: Floats) -> Floats:
    """Return the group's point nearest to its middle, which lies on it even if it is a ring."""
    gaps = _scale(points - np.median(points, axis=0), 0, np.ptp(points, axis=0))
    return points[(gaps**2).sum(axis=1).argmin()]


def scatter(findings: Findings, width: int = 640, height: int = 470) -> Figure:
    view, size = project(findings), np.array([width, height])
    low, high = view.bounds
    if view.to_scale:
        half = ((high - low) / size).max() * size / 2
        low, high = (low + high) / 2 - half, (low + high) / 2 + half
    pixels = np.clip(_scale(view.points, low, high) * size, 5, size - 5)
    pixels[:, 1] = height - pixels[:, 1]

    def path(places: Any, mark: str) -> str:
        return "".join(f"M{x:.1f} {y:.1f}{mark}" for x, y in pixels[places].tolist())

    groups = [
        {"id": group, "path": path(places, "h0"), "label": label_place(pixels[places]).round(1)}
        for group, places in enumerate(findings.places[:-1])
        if len(places)
    ]
    ticks = [
        [
            (
                round(float(_scale(tick, low[i], high[i]) * size[i]), 1),
                number(tick, high[i] - low[i]),
            )
            for tick in (_ticks(low[i], high[i]) if view.in_units and view.names[i] else [])
        ]
        for i in range(2)
    ]
    return {
        "width": width,
        "height": height,
        "groups": sorted(groups, key=lambda group: -len(group["path"])),  # small ones on top
        "outliers": path(findings.places[-1], "m-3-3l6 6m0-6l-6 6"),
        "dot": round(float(np.clip(130 / math.sqrt(len(pixels)), 3, 8)), 1),
        "ticks": ticks,
        "names": [shorten(name) for name in view.names],
        "caption": view.caption,
    }


def scores_of(model: Any) -> dict[int, float]:
    scores = getattr(model, "k_scores_", None) or {}
    return {int(k): float(scores[k]) for k in sorted(scores) if math.isfinite(scores[k])}


def evidence(model: Any, width: int = 560, height: int = 200) -> Figure | None:
    scores = scores_of(model)
    if len(scores) < 2:
        return None
    ks, values = np.array(list(scores)), np.array(list(scores.values()))
    low, high = values.min(), values.max()
    # A long search would squeeze the small numbers, which matter most, into a corner.
    spacing: Any = np.asarray
    marks = _ticks(ks[0], ks[-1], whole=True)
    if ks[-1] > 15 * ks[0] + 10:
        spacing = np.log
        marks = [
            k for power in range(7) for m in (1, 2, 5) if ks[0] <= (k := m * 10**power) <= ks[-1]
        ]
    xs, x_marks = (
        (12 + _scale(spacing(at), *spacing(ks[[0, -1]])) * (width - 24)).round(1)
        for at in (ks, marks)
    )
    ys = (height - 10 - _scale(values, low, high) * (height - 36)).round(1)
    return {
        "width": width,
        "height": height,
        "points": list(zip(ks, [number(v, high - low) for v in values], xs, ys, strict=True)),
        "x_ticks": [(x, f"{k:.0f}") for x, k in zip(x_marks, marks, strict=True)],
        "y_ticks": [
            (height - 10 - _scale(tick, low, high) * (height - 36), number(tick, high - low))
            for tick in _ticks(low, high)
        ],
    }


def boxes(findings: Findings, column: NumberProfile) -> Figure:
    quantiles = findings.quantiles(column.name)
    known = quantiles[~np.isnan(quantiles)]
    low, high = (known.min(), known.max()) if len(known) else (np.nan, np.nan)
    rows = [
        {
            "at": None if np.isnan(row[0]) else (100 * _scale(row, low, high)).round(1),
            "text": column.format(row[2]),
        }
        for row in quantiles
    ]
    return {"name": column.name, "boxes": rows, "ends": [column.format(low), column.format(high)]}


def stacks(column: CategoryProfile) -> Figure:
    """Share each group's bar among the categories that tell groups apart most."""
    gaps = np.nan_to_num(np.abs(column.shares - column.rest)).max(axis=0) + 1e-3 * column.overall
    levels = np.sort(np.argsort(-gaps, kind="stable")[: len(LEVELS)])
    levels = levels[column.overall[levels] > 0]
    legend = list(zip(map(column.level_name, levels), LEVELS, strict=False))
    shares = column.shares[:, levels]
    if (others := column.shares.any(axis=1) - shares.sum(axis=1)).max() > 1e-9:
        legend.append(("other", FAINT))
        shares = np.column_stack([shares, np.maximum(others, 0)])
    return {"name": column.name, "legend": legend, "stacks": shares}


def heat(column: NumberProfile | CategoryProfile, cluster: int) -> tuple[str, float]:
    """Return a group's typical value, and its contrast: negative if it is below the rest."""
    if isinstance(column, NumberProfile):
        return column.format_mean(cluster) or "missing", float(column.shift[cluster])
    level = int(column.shares[cluster].argmax())
    share = column.shares[cluster, level]
    gap = float(np.nan_to_num(share - column.rest[cluster, level]))
    return f"{shorten(column.level_name(level), 18)} {percent(share)}", gap
