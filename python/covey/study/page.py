"""The report on a study."""

import base64
import io
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from covey import plot, stats
from covey._words import count, shorten
from covey.reporting.html import render
from covey.study.comparison import Comparison
from covey.study.scoring import INDICES
from covey.study.tables import index_table

MAX_PLOTS = 30  # of each kind
ALPHA = 0.05


def _picture(draw: Callable[..., Any], width: float, height: float) -> str:
    """Draw a plot as the address of an SVG image."""
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "covey", "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the letters
        figure, data = Figure((width, height)), io.BytesIO()
        draw(ax=figure.add_subplot())
        figure.savefig(
            data,
            format="svg",
            bbox_inches="tight",
            metadata={"Date": None, "Creator": None, "Type": None},
        )
    return "data:image/svg+xml;base64," + base64.b64encode(data.getvalue()).decode()


def mean_history(histories: list[Any]) -> Any:
    """Average runs of different lengths; one that ended stays at its last value."""
    longest = max(map(len, histories))
    return np.mean([np.pad(run, (0, longest - len(run)), "edge") for run in histories], axis=0)


def _curves(results: Comparison) -> list[tuple[str, str]]:
    """Draw each estimator on its own axes, as their objectives need not be the same."""
    pictures: list[tuple[str, str]] = []
    for (dataset, name), runs in results.groupby(["dataset", "estimator"], sort=False):
        found = [results.histories.get((dataset, name, seed)) for seed in runs["seed"]]
        if (histories := [run for run in found if run is not None]) and len(pictures) < MAX_PLOTS:
            draw = partial(plot.convergence, {name: mean_history(histories)})
            pictures.append((dataset, _picture(draw, 3.6, 2.1)))
    return pictures


def _tests(results: Comparison, index: str) -> dict[str, Any] | None:
    table = results.table(index).dropna(how="all")
    if min(table.shape) < 2:
        return None
    test = results.friedman(index)
    best = test.ranks.idxmin()
    rows = []
    for name, row in stats.holm(test, alpha=ALPHA).iterrows():
        pairs = table[[best, name]].replace([np.inf, -np.inf], np.nan).dropna().to_numpy()
        signed = stats.wilcoxon(*(pairs if INDICES[index] else -pairs).T)
        rows.append(
            {
                "name": name,
                **row,
                "differs": row["reject"] and test.pvalue <= ALPHA,
                "signed": signed,
            }
        )
    return {"friedman": test, "best": best, "rows": rows}


def verdict(results: Comparison) -> str:
    """Say what the main index shows, and no more than the tests support."""
    if not results.indices:
        return "Every run failed."
    index = results.indices[0]
    if (tests := _tests(results, index)) is None:
        return "Ranking needs at least two estimators and two data sets."
    ranks, pvalue = tests["friedman"].ranks, tests["friedman"].pvalue
    leaders = [shorten(name) for name in ranks.index[np.isclose(ranks, ranks.min())]]
    verb = "has" if len(leaders) == 1 else "share"
    beaten = ", ".join(shorten(row["name"]) for row in tests["rows"] if row["differs"])
    lead = f"significantly ahead of {beaten}" if beaten else "but no lead is significant"
    return (
        f"{' and '.join(leaders)} {verb} the best mean rank by {index}, {lead} "
        f"(Friedman p = {pvalue:.2g}, then Holm)."
    )


def problems(results: Comparison, column: str) -> list[str]:
    """List the distinct errors or warnings."""
    counts = pd.DataFrame(results).groupby(["estimator", "dataset", column], sort=False).size()
    return [
        f"{name} on {data}, {count(n, 'run')}: {text}" for (name, data, text), n in counts.items()
    ]


def render_comparison(results: Comparison, command: str | None) -> bytes:
    names, indices = results["estimator"].unique(), results.indices
    main = indices[0] if indices else None
    tests = {index: _tests(results, index) for index in indices}
    diagram, boxes = None, []
    if main:
        if tests[main]:
            draw = partial(plot.critical_difference, results.friedman(main), alpha=ALPHA)
            diagram = _picture(draw, 5.5, 0.7 + 0.2 * len(names))
        for dataset, runs in list(results.groupby("dataset", sort=False))[:MAX_PLOTS]:
            boxes.append(
                (dataset, _picture(partial(plot.boxes, runs, main), 3, 0.5 + 0.3 * len(names)))
            )
    return render(
        "comparison.html",
        n_estimators=len(names),
        n_datasets=results["dataset"].nunique(),
        n_runs=len(results),
        verdict=verdict(results),
        errors=problems(results, "error"),
        warnings=problems(results, "warning"),
        main=main,
        tables={index: index_table(results, index) for index in [*indices, "n_clusters"]},
        tests=tests,
        diagram=diagram,
        boxes=boxes,
        curves=_curves(results),
        most=MAX_PLOTS,
        command=command,
    )
