"""The report on one clustering."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from covey._words import column_name, count, percent, shorten
from covey.files.atomic import replacing
from covey.profiles import CategoryProfile, NumberProfile, as_numbers
from covey.reporting import figures
from covey.reporting.findings import Findings, Rows
from covey.reporting.html import render

# What keeps the page small and readable whatever the table.
FEW_GROUPS = 12  # up to here each column gets a figure
MAX_GROUPS = 200
MAX_FIGURES = 48
MAX_TABLE_COLUMNS = 24
MAX_LISTED_COLUMNS = 2000
MAX_OUTLIERS = 20


def headline(findings: Findings) -> list[str]:
    """Say in plain words how clear the groups are and what tells them apart."""
    profiles, sentences = findings.profiles, []
    if np.count_nonzero(findings.sizes) == 1:
        sentences.append("All rows are in one group.")
    elif clarity := findings.clarity():
        sentences.append(clarity.sentence)
    importance = profiles.importance()
    telling = [
        i for i in findings.ranked_columns()[:3] if importance[i] > max(importance.max() / 2, 0.1)
    ]
    if names := [column_name(profiles.columns[i].name) for i in telling]:
        joined = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        sentences.append(f"They differ most in {joined}.")
    if outliers := findings.n_outliers:
        verb = "lies" if outliers == 1 else "lie"
        share = percent(outliers / findings.n_rows)
        sentences.append(f"{count(outliers, 'row')} ({share}) {verb} far from any group.")
    return sentences


def largest_groups(findings: Findings, most: int) -> list[int]:
    sizes = findings.sizes
    return sorted(int(group) for group in np.argsort(-sizes, kind="stable")[:most] if sizes[group])


def _cell(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if 1e5 <= abs(float(value)) < 1e15 else f"{value:.6g}"
    return shorten(str(value).removesuffix(" 00:00:00"), 28)


def _oddness(findings: Findings, column: NumberProfile | CategoryProfile, rows: Rows) -> Any:
    """Return how many standard deviations each cell is from its group, or as if it were."""
    values, groups = findings.table[column.name].iloc[rows], findings.labels[rows]
    if isinstance(column, NumberProfile) and (numbers := as_numbers(values)):
        return np.nan_to_num(np.abs(numbers[0] - column.mean[groups]) / (column.spread or np.nan))
    assert isinstance(column, CategoryProfile)
    places = {level: place for place, level in enumerate(column.levels)}
    shares = [
        column.shares[group, places[value]] if value in places else 1
        for group, value in zip(groups, values, strict=True)
    ]
    return np.where(np.array(shares) < 0.01, 2.5, 0)


def _row_table(findings: Findings, rows: Rows, mark_odd: bool = False) -> dict[str, Any]:
    """Show rows by a column that was left out, which often names them, and the most telling."""
    columns = [findings.profiles.columns[i] for i in findings.ranked_columns()]
    odd = {}
    if mark_odd:
        oddness = np.array([_oddness(findings, column, rows) for column in columns[:200]])
        marked = oddness >= np.maximum(2, oddness.max(axis=0) / 2)
        odd = {c.name: marks for c, marks in zip(columns, marked, strict=False) if marks.any()}
    used = set(findings.used)
    unused = [name for name in findings.table.columns if name not in used][:2]
    ranked = dict.fromkeys([*unused, *odd, *(column.name for column in columns)])
    names = list(ranked)[:MAX_TABLE_COLUMNS]
    part = findings.table.iloc[rows]
    return {
        "numbered": not findings.is_sample,
        "numbering": "Row 1 is the first row of data."
        if findings.row_numbers is None
        else "Rows are numbered as in the file.",
        "names": [(name, part[name].dtype.kind in "iuf") for name in names],
        "rows": [
            {
                "number": row + 1 if findings.row_numbers is None else findings.row_numbers[row],
                "group": findings.labels[row],
                "cells": [
                    (_cell(v), n in odd and odd[n][i]) for n, v in zip(names, values, strict=True)
                ],
            }
            for i, (row, *values) in enumerate(
                zip(rows, *(part[name] for name in names), strict=True)
            )
        ],
    }


def _treatments(findings: Findings) -> list[tuple[Any, str, str, float | None]]:
    profiles, model = findings.profiles, findings.model
    scaled = getattr(model, "scale", False) or getattr(model, "metric", None) in ("heom", "gower")
    described = {
        column.name: (column.unit, "divided by its range" if scaled else "used as given")
        if isinstance(column, NumberProfile)
        else ("categorical", "compared as same or different")
        for column in profiles.columns
    }
    if hasattr(model, "columns_"):
        described |= {
            name: rest for name, *rest in model.columns_[["kind", "treatment"]].itertuples()
        }
    importance = dict(zip(findings.used, profiles.importance(), strict=True))
    names = findings.table.columns[:MAX_LISTED_COLUMNS]
    return [(name, *described.get(name, ("", "left out")), importance.get(name)) for name in names]


def _python_command(model: Any) -> str:
    return f'model = covey.{model!r}.fit(table)\ncovey.report(model, table, "report.html")'


def render_report(
    findings: Findings,
    title: str | None = None,
    command: str | None = None,
    notes: Sequence[str] = (),
) -> bytes:
    model, profiles = findings.model, findings.profiles
    groups = largest_groups(findings, MAX_GROUPS)
    few = findings.k <= FEW_GROUPS
    ranked = [profiles.columns[i] for i in findings.ranked_columns()]
    typical = np.concatenate(
        [findings.typical_rows(g, 3 if len(groups) <= 6 else 1) for g in groups]
    )
    outliers = findings.farthest_outliers(MAX_OUTLIERS)
    stability = getattr(model, "stability_", None)
    candidates = getattr(model, "candidates_", None)
    return render(
        "report.html",
        title=title,
        headline=headline(findings),
        notes=list(dict.fromkeys([*getattr(model, "notes_", ()), *notes])),
        n_rows=findings.n_rows,
        n_columns=findings.table.shape[1],
        n_used=len(findings.used),
        n_groups=np.count_nonzero(findings.sizes),
        n_outliers=findings.n_outliers,
        n_sampled=len(findings.sample),
        chosen_k=model.n_clusters_,
        k_was_given=model.get_params().get("n_clusters") != "auto",
        method=getattr(model, "method_", type(model).__name__),
        clarity=findings.clarity(),
        few=few,
        weighted=findings.weights is not None and not findings.is_sample,
        groups=[
            {
                "id": group,
                "size": findings.sizes[group],
                "share": profiles.shares[group],
                "traits": profiles.traits(group, 4 if few else 3),
                "clarity": findings.clarity(group),
                "stability": None if stability is None else stability[group],
                "heat": [figures.heat(column, group) for column in ranked[:MAX_TABLE_COLUMNS]],
            }
            for group in groups
        ],
        heat_names=[column.name for column in ranked[:MAX_TABLE_COLUMNS]],
        map=figures.scatter(findings),
        panels=[
            figures.boxes(findings, c) if isinstance(c, NumberProfile) else figures.stacks(c)
            for c in (ranked[:MAX_FIGURES] if few else [])
        ],
        typical=_row_table(findings, typical),
        outliers=_row_table(findings, outliers, mark_odd=True) if len(outliers) else None,
        seeks_outliers=hasattr(model, "outliers_") and getattr(model, "exclude_outliers", True),
        evidence=figures.evidence(model),
        candidates=[] if candidates is None else candidates.head(6).to_dict("records"),
        treatments=_treatments(findings),
        command=command or _python_command(model),
    )


def report(
    model: Any,
    table: Any,
    path: str | PathLike[str] = "report.html",
    *,
    title: str | None = None,
    sample_weight: Any = None,
) -> Path:
    """Write one self-contained HTML page about the groups that a model finds in a table.

    Parameters
    ----------
    model : fitted covey estimator
    table : DataFrame or array of shape (n_rows, n_columns)
        The table that the model was fitted on, or new rows, which are then predicted.
    path : path
    title : str, optional
        What to call the table.
    sample_weight : array of shape (n_rows,), optional
        As given to ``fit``. Shares, means and boxes are then weighted.

    Returns
    -------
    path : Path
    """
    page = render_report(Findings(model, table, weights=sample_weight), title)
    with replacing(path) as draft:
        draft.write_bytes(page)
    return Path(path)
