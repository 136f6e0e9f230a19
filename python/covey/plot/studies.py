"""Plots of a study of many estimators."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from covey.plot.axes import get_axes, plain
from covey.reporting.style import INK, color
from covey.stats import Friedman, friedman


def boxes(results: pd.DataFrame, index: str, *, ax: Axes | None = None) -> Axes:
    """Draw an index of `covey.compare`'s runs as one box for each estimator."""
    groups = {name: part.dropna() for name, part in results.groupby("estimator", sort=False)[index]}
    ax = get_axes(ax)
    drawn = ax.boxplot(
        list(groups.values()), widths=0.6, patch_artist=True, medianprops={"color": INK},
        orientation="horizontal", showfliers=False,
    )  # fmt: skip
    for place, (box, values) in enumerate(zip(drawn["boxes"], groups.values(), strict=True)):
        box.set(facecolor=(color(place), 0.35), linewidth=0)
        ax.scatter(values, [place + 1] * len(values), 16, color(place), lw=0, zorder=3)
    ax.set_yticks(np.arange(len(groups)) + 1, list(map(plain, groups)))
    ax.set(xlabel=index, ylim=(len(groups) + 0.6, 0.4))
    return ax


def critical_difference(
    table: Any, *, higher_is_better: bool = False, alpha: float = 0.05, ax: Axes | None = None
) -> Axes:
    """Draw the methods' mean ranks; a bar joins those that Nemenyi's test cannot tell apart.

    The table's rows are data sets and its columns methods, as for `covey.stats.friedman`, whose
    result may stand in its place.
    """
    test = table if isinstance(table, Friedman) else friedman(table, higher_is_better)
    ax = get_axes(ax)
    ranks, gap = test.ranks.sort_values(kind="stable"), test.critical_difference(alpha)
    k, values = len(ranks), ranks.to_numpy()
    reach = np.searchsorted(values, values + gap, "right") - 1
    bars = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    for place, (i, j) in enumerate(bars):
        ax.plot(
            [values[i] - 0.03, values[j] + 0.03],
            [-0.4 - 0.3 * place] * 2,
            color=INK,
            lw=3,
            zorder=3,
        )
    top = 0.9 + 0.3 * len(bars)
    for place, (name, rank) in enumerate(ranks.items()):
        left = place < k / 2
        x, y = (0.8 if left else k + 0.2), -top - 0.7 * (place if left else k - 1 - place)
        ax.plot(
            [rank, rank, x], [0, y, y], color=color(test.ranks.index.get_loc(name)), clip_on=False
        )
        ax.annotate(
            f"{plain(name)} ({rank:.2f})", (x, y), (-4 if left else 4, 0),
            textcoords="offset points", ha="right" if left else "left", va="center",
            annotation_clip=False,
        )  # fmt: skip
    ax.set(xlim=(0.8, k + 0.2), ylim=(-top - 0.35 * k, 0), yticks=[], xticks=range(1, k + 1))
    ax.set_title(f"mean rank (critical difference {gap:.2f} at {alpha:g})", size=10)
    ax.xaxis.tick_top()
    ax.spines[:].set_visible(False)
    ax.spines["top"].set(visible=True, bounds=(1, k))
    return ax
