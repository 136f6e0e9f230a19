"""The result of a clustering on standard output, for a person or as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import covey
from covey._words import count, percent, shorten
from covey.reporting.figures import scores_of
from covey.reporting.findings import Findings
from covey.reporting.page import FEW_GROUPS, MAX_GROUPS, headline, largest_groups


def agreement(truth: pd.Series, labels: NDArray[np.intp]) -> dict[str, Any]:
    """Score the labels against known classes, on the rows that have one."""
    classes = truth.factorize()[0]
    if not (known := classes >= 0).any():
        raise ValueError(f"The --label column {truth.name!r} is empty.")
    pair = classes[known], labels[known]
    return {
        "label": truth.name,
        "rows": int(known.sum()),
        "ari": covey.metrics.adjusted_rand_score(*pair),
        "nmi": covey.metrics.normalized_mutual_info_score(*pair),
        "purity": 1 - covey.metrics.cluster_error(*pair),
    }


def describe_agreement(scores: Mapping[str, Any] | None) -> list[str]:
    if scores is None:
        return []
    return [
        f"Agreement with {shorten(scores['label'])!r} on {count(scores['rows'], 'row')}: "
        f"ARI {scores['ari']:.3f}, NMI {scores['nmi']:.3f}, purity {percent(scores['purity'])}."
    ]


def _jsonable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray):
        return list(map(_jsonable, value))
    if isinstance(value, np.generic):
        value = value.item()
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    return value if isinstance(value, str | int | float) else str(value)


def print_json(value: Any) -> None:
    print(json.dumps(_jsonable(value), indent=2))


def _facts(findings: Findings) -> dict[str, Any]:
    model, profiles, clarity = findings.model, findings.profiles, findings.clarity()
    typical = {column.name: column.typical() for column in profiles.columns}
    return {
        "n_rows": findings.n_rows,
        "n_clusters": findings.k,
        "n_outliers": findings.n_outliers,
        "method": getattr(model, "method_", type(model).__name__),
        "seed": model.random_state,
        "clarity": clarity and clarity.word,
        "silhouette": clarity and clarity.silhouette,
        "sizes": findings.sizes,
        "clusters": [
            {
                "cluster": cluster,
                "size": findings.sizes[cluster],
                "share": profiles.shares[cluster],
                "stability": model.stability_[cluster] if hasattr(model, "stability_") else None,
                "traits": list(map(str, profiles.traits(cluster))),
                "typical": {name: values[cluster] for name, values in typical.items()},
            }
            for cluster in range(findings.k)
        ],
        "columns": findings.used,
        "k_scores": scores_of(model),
    }


def print_summary(
    findings: Findings,
    title: str,
    files: Mapping[str, Path],
    notes: Sequence[str],
    scores: Mapping[str, Any] | None,
    as_json: bool,
) -> None:
    if as_json:
        print_json(_facts(findings) | {"scores": scores, "notes": list(notes), "files": files})
        return
    profiles, groups = findings.profiles, largest_groups(findings, MAX_GROUPS)
    rows = count(findings.n_rows, "row")
    print(f"{count(findings.k, 'group')} in {shorten(title, 80)} ({rows})")
    print(*headline(findings), *describe_agreement(scores), sep="\n")
    width = max(len(f"{findings.sizes.max():,}"), 4)
    print(f"\ncluster  {'rows':>{width}}  share  what sets it apart (mean or share vs the rest)")
    for group in groups:
        start = (
            f"{group:>7}  {findings.sizes[group]:>{width},}  {percent(profiles.shares[group]):>5}  "
        )
        gap = "\n" + " " * len(start) if findings.k <= FEW_GROUPS else "; "
        print(start + (gap.join(map(str, profiles.traits(group))) or "-"))
    if len(groups) < findings.k:
        print(f"and {count(findings.k - len(groups), 'smaller group')}")
    print("\nWrote", ", ".join(map(str, files.values())))
