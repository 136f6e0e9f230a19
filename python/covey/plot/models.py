"""Plots of a fitted model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import withStroke
from scipy import sparse
from sklearn.decomposition import PCA

from covey.plot.axes import get_axes, plain, whole_ticks
from covey.profiles import NumberProfile
from covey.reporting import figures
from covey.reporting.findings import Findings
from covey.reporting.projection import project
from covey.reporting.style import FAINT, HIGH, INK, LOW, color


def _fitted(model: Any, attribute: str) -> Any:
    if getattr(model, attribute, None) is None:
        raise ValueError(f"This plot needs {attribute}, which this {type(model).__name__} lacks.")
    return getattr(model, attribute)


def clusters(model: Any, table: Any, *, ax: Axes | None = None) -> Axes:
    """Map a sample of the rows in two dimensions, coloured by cluster; outliers are crosses."""
    findings = Findings(model, table)
    view, ax = project(findings), get_axes(ax)
    points = np.clip(view.points, *view.bounds)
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
    ax.set(xlabel=plain(view.names[0]), ylabel=plain(view.names[1]))
    if view.to_scale:
        ax.set_aspect("equal", "datalim")
    if not view.in_units:
        ax.set(xticks=[], yticks=[])
    return ax


def sizes(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the number of rows in each cluster."""
    if hasattr(model, "labels_"):
        counts = np.bincount(model.labels_)
    else:  # it was fitted on a summary of the rows
        counts = _fitted(model, "cluster_sizes_")
    ax = get_axes(ax)
    ax.bar(range(len(counts)), counts, color=[color(i) for i in range(len(counts))])
    whole_ticks(ax.xaxis)
    ax.set(xlabel="cluster", ylabel="rows")
    return ax


def profiles(
    model: Any,
    table: Any,
    *,
    max_columns: int = 15,
    sample_weight: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each cluster's typical value of the most telling columns, shaded by contrast."""
    findings = Findings(model, table, weights=sample_weight)
    columns = [findings.profiles.columns[i] for i in findings.ranked_columns()[:max_columns]]
    cells = [[figures.heat(column, cluster) for cluster in range(findings.k)] for column in columns]
    shades = LinearSegmentedColormap.from_list("contrast", [LOW, "white", HIGH])
    ax = get_axes(ax)
    shifts = [[shift for _, shift in row] for row in cells]
    ax.imshow(shifts, shades, vmin=-1.5, vmax=1.5, aspect="auto", interpolation="nearest")
    if findings.k <= 8:
        for y, row in enumerate(cells):
            for x, (text, _) in enumerate(row):
                ax.text(
                    x, y, "\n".join(plain(text).rsplit(" ", 1)), ha="center", va="center", size=8
                )
    ax.set_yticks(range(len(columns)), [plain(column.name) for column in columns])
    whole_ticks(ax.xaxis)
    ax.set_xlabel("cluster")
    return ax


def feature(
    model: Any, table: Any, column: Any, *, sample_weight: Any = None, ax: Axes | None = None
) -> Axes:
    """Draw one column in each cluster: boxes for numbers, stacked shares for categories."""
    findings = Findings(model, table, weights=sample_weight)
    if column not in findings.table.columns:
        raise ValueError(f"The table has no column {column!r}.")
    findings.used = [column]
    (profile,), places, ax = findings.profiles.columns, np.arange(findings.k), get_axes(ax)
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
            ax.barh(places, shares, 0.7, left, color=shade, label=plain(name))
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    whole_ticks(ax.yaxis)
    ax.set(xlabel=plain(column), ylabel="cluster", ylim=(findings.k - 0.5, -0.5))
    return ax


def k_scores(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the score of each number of clusters that was tried, and mark the chosen one."""
    _fitted(model, "k_scores_")
    scores, ax = figures.scores_of(model), get_axes(ax)
    ax.plot(list(scores), list(scores.values()), ".-", color=LOW)
    ax.axvline(model.n_clusters_, color=HIGH, ls=":")
    whole_ticks(ax.xaxis)
    ax.set(xlabel="number of clusters", ylabel="score (higher is better)")
    return ax


def convergence(models: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the best objective in each iteration, of one model or of a dict of named models."""
    named = models if isinstance(models, Mapping) else {type(models).__name__: models}
    histories = {
        name: _fitted(m, "history_") if hasattr(m, "fit") else m for name, m in named.items()
    }
    ax = get_axes(ax)
    for place, (name, history) in enumerate(histories.items()):
        steps = np.arange(len(history)) + 1
        ax.plot(
            steps,
            history,
            ".-",
            markevery=[-1] * bool(len(steps)),
            color=color(place),
            label=plain(name),
        )
    whole_ticks(ax.xaxis)
    ax.set(xlabel="iteration", ylabel="best objective")
    ax.legend(frameon=False)
    return ax


def graph(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the graph of an EnsembleKMeans: its small clusters, and the links that joined them."""
    links = sparse.triu(_fitted(model, "graph_"), 1, format="coo")
    nodes, ax = np.asarray(model.nodes_, dtype=np.float64), get_axes(ax)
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
