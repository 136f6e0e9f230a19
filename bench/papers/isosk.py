"""Ikotun and Ezugwu (2022): SOS, k-means, SOSK and ISOSK under the DB and CS indices."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import zscore

from common import Table
from covey import KMeans, SymbioticKMeans, metrics
from papers.study import Study, mean, repeat

# The sets of Tables 4-5 with the class counts of Table 3, which reproduce as the bound on k.
SMALL = {"flame": 2, "jain": 2, "compound": 6, "spiral": 3, "pathbased": 3, "iris": 3}
SMALL |= {"thyroid": 2, "breast": 2, "glass": 7, "wine": 3, "yeast": 10}
WITH_LABEL = {"flame", "jain", "compound", "spiral", "pathbased", "aggregation", "r15", "d31"}
STANDARDISED = {"iris", "thyroid", "wine"}
VARIANTS = {"SOS": "sos", "SOSK-means": "sosk", "ISOSK-means": "isosk"}
INDICES = {"DB": "davies_bouldin", "CS": "cs"}


def as_published(study: Study, name: str) -> tuple[Any, Any]:
    """Return the rows in the form that matches the published figures, and the classes."""
    rows, truth = study.load("iris_uci" if name == "iris" else name)
    if name in WITH_LABEL:
        # Compound's source numbers its classes in the order of the rows.
        column = pd.factorize(truth)[0] if name == "compound" else truth
        rows = np.column_stack([rows, column + 1])
    return (zscore(rows) if name in STANDARDISED else rows), truth


def published(study: Study, figure: str = "mean") -> pd.Series:
    """Where two tables disagree, the first is taken."""
    return study.published("isosk").groupby(["dataset", "index", "algorithm"])[figure].first()


def kmeans_index(rows: Any, k: int, index: str) -> str:
    models = repeat(KMeans(k, init="random", n_init=1), rows, 40)
    if index == "CS":
        return mean((metrics.cs_score(rows, model.labels_) for model in models), 4)
    return mean((metrics.davies_bouldin_score(rows, model.labels_, q=2) for model in models), 4)


def small_sets(study: Study, index: str) -> None:
    runs, figures = study.runs(40, 2), published(study)
    title = f"ISOSK, {index} index: published / paper(), mean of {runs} runs (k-means: 40)"
    table = Table(title, ["set", "K-means", *VARIANTS])
    for name, bound in SMALL.items():
        rows, _ = as_published(study, name)
        if study.quick and index == "CS" and len(rows) > 400:
            continue
        ours = {"K-means": kmeans_index(rows, bound, index)}
        for algorithm, variant in VARIANTS.items():
            models = repeat(SymbioticKMeans.paper(variant, INDICES[index], bound), rows, runs)
            ours[algorithm] = mean((model.objective_ for model in models), 4)
        table.row(name, *(f"{figures[name, index, key]:.4f} / {ours[key]}" for key in ours))


def agreement(models: list[Any], truth: Any) -> str:
    count = f"{np.median([model.n_clusters_ for model in models]):g}"
    if truth is None:
        return count
    real = truth >= 0
    scores = (metrics.adjusted_rand_score(truth[real], model.labels_[real]) for model in models)
    return f"{count}, {mean(scores, 2)}"


def other_sets(study: Study) -> None:
    runs, figures = study.runs(40, 2), published(study)
    rivals = ["PSODE", "FADE", "IWODE"]
    columns = ["set", *rivals, "ISOSK", "paper()", "its k, ARI", "default's k, ARI", "true k"]
    table = Table(f"ISOSK, DB index on the other sets with k at most 2: {runs} runs", columns)
    index = pd.read_csv(study.data / "index.csv", index_col="name")
    for name in figures.index.unique("dataset").intersection(index.index).difference(list(SMALL)):
        if study.quick and index.rows[name] * index.features[name] > 11_000:
            continue
        rows, truth = as_published(study, name)
        models = repeat(SymbioticKMeans.paper(max_clusters=2), rows, runs)
        defaults = repeat(SymbioticKMeans(), study.load(name)[0], runs)
        table.row(
            name,
            *(f"{figures.get((name, 'DB', key), np.nan):.4f}" for key in [*rivals, "ISOSK-means"]),
            mean((model.objective_ for model in models), 4),
            agreement(models, truth),
            agreement(defaults, truth),
            f"{index.k[name]:g}",
        )


def plain_features(study: Study) -> None:
    runs = study.runs(40, 2)
    columns = ["set", "classes", "paper(): DB, k at most 10", "its k, ARI", "default's k, ARI"]
    table = Table(f"ISOSK on the features alone, unscaled: {runs} runs", columns)
    for name in SMALL:
        rows, truth = study.load(name)
        models = repeat(SymbioticKMeans.paper(), rows, runs)
        objective = mean((model.objective_ for model in models), 4)
        default = agreement(repeat(SymbioticKMeans(), rows, runs), truth)
        table.row(name, len(set(truth)), objective, agreement(models, truth), default)


def singleton_cs(rows: Any, *, averaged: bool) -> float:
    """Return the least CS of one outermost row against the rest.

    With ``averaged``, that row's centre repeats the mean of its coordinates, as MATLAB's mean of
    a one-row matrix would give.
    """
    distances = cdist(rows, rows)
    directions = np.random.default_rng(0).normal(size=(rows.shape[1], 20_000))
    scores = []
    for lone in np.unique((rows @ directions).argmax(axis=0)):
        rest = np.arange(len(rows)) != lone
        center = rows[lone].mean() if averaged else rows[lone]
        reach = distances[np.ix_(rest, rest)].max(axis=1).mean()
        scores.append(reach / 2 / np.linalg.norm(rows[rest].mean(axis=0) - center))
    return min(scores)


def findings(study: Study) -> None:
    least = published(study, "min")
    columns = ["input", "published minimum", "true centre", "averaged centre"]
    table = Table("ISOSK: CS of one row against the rest", columns)
    inputs = [("flame without its label", "flame", study.load("flame")[0])]
    inputs += [
        (name, name, as_published(study, name)[0])
        for name in ("flame", "glass", "breast", "jain", "thyroid")
    ]
    for title, name, rows in inputs:
        scores = [singleton_cs(rows, averaged=averaged) for averaged in (False, True)]
        table.row(title, *(f"{value:.4f}" for value in [least[name, "CS", "ISOSK-means"], *scores]))

    figures = published(study)
    table = Table("ISOSK: DB with and without a stray row", ["input", "published", "paper()"])
    t4 = study.load("t4_8k")[0]
    for title, rows in [("", t4), (" with the row (8000, 2)", np.vstack([t4, t4.shape]))]:
        model = SymbioticKMeans.paper(max_clusters=2, random_state=0).fit(rows)
        expected = f"{figures['t4_8k', 'DB', 'ISOSK-means']:.4f}"
        table.row(f"t4_8k{title}", expected, f"{model.objective_:.4f}")


def reproduce(study: Study) -> None:
    for index in INDICES:
        small_sets(study, index)
    other_sets(study)
    plain_features(study)
    findings(study)
