"""The report's pictures, and a few more, on matplotlib axes.

Each function draws on `ax`, or on a new figure if none is given, and returns the axes.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from scipy import sparse
from sklearn.decomposition import PCA

from covey._words import column_name
from covey.profiles import NumberProfile
from covey.reporting import figures
from covey.reporting.findings import Findings
from covey.reporting.style import FAINT, HIGH, INK, LOW, color
from covey.stats import Friedman, friedman

__all__ = [
    "boxes",
    "clusters",
    "convergence",
    "critical_difference",
    "feature",
    "graph",
    "k_scores",
    "profiles",
    "sizes",
]


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _plain(text: Any) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return column_name(text).replace("$", r"\$")


def _fitted(model: Any, attribute: str) -> Any:
    if getattr(model, attribute, None) is None:
        raise ValueError(f"This plot needs {attribute}, which this {type(model).__name__} lacks.")
    return getattr(model, attribute)


def clusters(model: Any, table: Any, *, ax: Axes | None = None) -> Axes:
    """Map a sample of the rows in two dimensions, coloured by cluster; outliers are crosses."""
    findings = Findings(model, table)
    view, ax = findings.map, _axes(ax)
    points = np.clip(view.points, *figures.map_bounds(findings))
    size = float(np.clip(20_000 / len(points), 4, 30))
    for cluster, places in enumerate(findings.places[:-1]):
        if len(places):
            ax.scatter(
                points[places, 0],
                points[places, 1],
                s=size,
                c=color(cluster),
                alpha=0.7,
                lw=0,
                label=cluster,
            )
            ax.annotate(
                str(cluster), tuple(figures.label_place(points[places])), ha="center", va="center",
                weight="bold", size=11 if findings.k <= 12 else 7,
                path_effects=[withStroke(linewidth=2.5, foreground="white")],
            )  # fmt: skip
    if len(strays := findings.places[-1]):
        ax.scatter(
            points[strays, 0], points[strays, 1], s=20, c=INK, marker="x", lw=0.8, label="outliers"
        )
    ax.set(xlabel=_plain(view.names[0]), ylabel=_plain(view.names[1]))
    if view.to_scale:
        ax.set_aspect("equal", "datalim")
    if not view.in_units:
        ax.set(xticks=[], yticks=[])
    return ax


def sizes(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the number of rows in each cluster."""
    counts, ax = np.bincount(_fitted(model, "labels_")), _axes(ax)
    ax.bar(range(len(counts)), counts, color=[color(i) for i in range(len(counts))])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="cluster", ylabel="rows")
    return ax


def profiles(model: Any, table: Any, *, max_columns: int = 15, ax: Axes | None = None) -> Axes:
    """Draw each cluster's typical value of the most telling columns, shaded by contrast."""
    findings = Findings(model, table)
    columns = [findings.profiles.columns[i] for i in findings.ranked_columns()[:max_columns]]
    cells = [[figures.heat(column, cluster) for cluster in range(findings.k)] for column in columns]
    shades = LinearSegmentedColormap.from_list("contrast", [LOW, "white", HIGH])
    ax = _axes(ax)
    shifts = [[shift for _, shift in row] for row in cells]
    ax.imshow(shifts, shades, vmin=-1.5, vmax=1.5, aspect="auto", interpolation="nearest")
    if findings.k <= 8:
        for y, row in enumerate(cells):
            for x, (text, _) in enumerate(row):
                ax.text(
                    x, y, "\n".join(_plain(text).rsplit(" ", 1)), ha="center", va="center", size=8
                )
    ax.set_yticks(range(len(columns)), [_plain(column.name) for column in columns])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlabel("cluster")
    return ax


def feature(model: Any, table: Any, column: Any, *, ax: Axes | None = None) -> Axes:
    """Draw one column in each cluster: boxes for numbers, stacked shares for categories."""
    findings = Findings(model, table)
    if column not in findings.table.columns:
        raise ValueError(f"The table has no column {column!r}.")
    findings.used = [column]
    (profile,), places, ax = findings.profiles.columns, np.arange(findings.k), _axes(ax)
    if isinstance(profile, NumberProfile):
        low, first, median, third, high = findings.quantiles(column).T
        colors = [color(cluster) for cluster in range(findings.k)]
        ax.hlines(places, low, high, colors)
        ax.barh(places, third - first, 0.6, first, color=colors)
        ax.vlines(median, places - 0.35, places + 0.35, INK)
        ax.xaxis.set_major_formatter(lambda value, _: profile.format(value))
    else:
        stacks = figures.stacks(profile)
        starts = stacks["stacks"].cumsum(axis=1) - stacks["stacks"]
        for (name, shade), shares, left in zip(
            stacks["legend"], stacks["stacks"].T, starts.T, strict=True
        ):
            ax.barh(places, shares, 0.7, left, color=shade, label=_plain(name))
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel=_plain(column), ylabel="cluster", ylim=(findings.k - 0.5, -0.5))
    return ax


def k_scores(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the score of each number of clusters that was tried, and mark the chosen one."""
    _fitted(model, "k_scores_")
    scores, ax = figures.scores_of(model), _axes(ax)
    ax.plot(list(scores), list(scores.values()), ".-", color=LOW)
    ax.axvline(model.n_clusters_, color=HIGH, ls=":")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="number of clusters", ylabel="score (higher is better)")
    return ax


def convergence(models: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the best objective in each iteration, of one model or of a dict of named models."""
    named = models if isinstance(models, Mapping) else {type(models).__name__: models}
    histories = {
        name: _fitted(m, "history_") if hasattr(m, "fit") else m for name, m in named.items()
    }
    ax = _axes(ax)
    for place, (name, history) in enumerate(histories.items()):
        steps = np.arange(len(history)) + 1
        ax.plot(
            steps,
            history,
            ".-",
            markevery=[-1] * bool(len(steps)),
            color=color(place),
            label=_plain(name),
        )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="iteration", ylabel="best objective")
    ax.legend(frameon=False)
    return ax


def graph(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the graph of an EnsembleKMeans: its small clusters, and the links that joined them."""
    links = sparse.triu(_fitted(model, "graph_"), 1, format="coo")
    nodes, ax = np.asarray(model.nodes_, dtype=np.float64), _axes(ax)
    if min(nodes.shape) > 2:
        nodes = PCA(2, random_state=0).fit_transform(nodes)
    nodes = np.pad(nodes, ((0, 0), (0, 1)))[:, :2]
    widths = 0.3 + 1.7 * links.data / links.data.max(initial=1e-300)
    segments = list(np.stack([nodes[links.row], nodes[links.col]], axis=1))
    ax.add_collection(LineCollection(segments, colors="#9aa3b1", linewidths=widths, zorder=1))
    colors = [color(label) if label >= 0 else FAINT for label in model.node_labels_]
    ax.scatter(nodes[:, 0], nodes[:, 1], s=18, c=colors, zorder=2)
    ax.set_aspect("equal", "datalim")
    return ax


def boxes(results: pd.DataFrame, index: str, *, ax: Axes | None = None) -> Axes:
    """Draw an index of `covey.compare`'s runs as one box for each estimator."""
    groups = {name: part.dropna() for name, part in results.groupby("estimator", sort=False)[index]}
    ax = _axes(ax)
    drawn = ax.boxplot(
        list(groups.values()), widths=0.6, patch_artist=True, medianprops={"color": INK},
        orientation="horizontal", showfliers=False,
    )  # fmt: skip
    for place, (box, values) in enumerate(zip(drawn["boxes"], groups.values(), strict=True)):
        box.set(facecolor=(color(place), 0.35), linewidth=0)
        ax.scatter(values, [place + 1] * len(values), 16, color(place), lw=0, zorder=3)
    ax.set_yticks(np.arange(len(groups)) + 1, list(map(_plain, groups)))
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
    ax = _axes(ax)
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
            f"{_plain(name)} ({rank:.2f})", (x, y), (-4 if left else 4, 0),
            textcoords="offset points", ha="right" if left else "left", va="center",
            annotation_clip=False,
        )  # fmt: skip
    ax.set(xlim=(0.8, k + 0.2), ylim=(-top - 0.35 * k, 0), yticks=[], xticks=range(1, k + 1))
    ax.set_title(f"mean rank (critical difference {gap:.2f} at {alpha:g})", size=10)
    ax.xaxis.tick_top()
    ax.spines[:].set_visible(False)
    ax.spines["top"].set(visible=True, bounds=(1, k))
    return ax
