"""Villuendas-Rey et al. (2021): three swarms across fitnesses, iterations and populations."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from common import Table
from covey import SwarmMedoids, metrics, stats
from medoids import paper_sets
from papers.study import Study, repeat

SWARMS = {"CABC": "bee", "CFA": "firefly", "CNBA": "bat"}
# Each parameter's values, and the published Friedman p for each swarm (Tables 2, 4 and 5).
EXPERIMENTS = {
    "max_iter": ([50, 100, 500, 1000], [0.027, 0.430, 0.039]),
    "population": ([10, 20, 30, 40], [0.687, 0.782, 0.763]),
    "fitness": (["dunn", "davies_bouldin", "silhouette"], [0.038, 0.449, 0.155]),
}
Sets = list[tuple[str, pd.DataFrame, pd.Series]]


def scores(sets: Sets, make: Any, runs: int) -> pd.DataFrame:
    """Return the mean cluster error and ARI of ``make(k)`` on each set."""
    results = {}
    for name, table, classes in sets:
        labels = [fitted.labels_ for fitted in repeat(make(classes.nunique()), table, runs)]
        results[name] = {
            "cluster_error": np.mean([metrics.cluster_error(classes, each) for each in labels]),
            "ari": np.mean([metrics.adjusted_rand_score(classes, each) for each in labels]),
        }
    return pd.DataFrame(results).T


def comparison(study: Study, sets: Sets) -> None:
    runs, figures = 10, study.published("swarm")
    ours = {
        name: scores(sets, partial(SwarmMedoids.paper, algorithm=algorithm), runs)
        for name, algorithm in SWARMS.items()
    }
    default = scores(sets, SwarmMedoids, runs)
    rivals = ["kPrototypes", "AGKA", "AD2011"]
    for measure in ("cluster_error", "ari"):
        theirs = figures.pivot(index="dataset", columns="algorithm", values=measure)
        both = theirs.join([ours[name][measure].rename(f"our {name}") for name in SWARMS])
        both["default"] = default[measure]
        both.loc["mean"] = both.mean()
        title = f"Swarms, {measure}: published / paper(), mean of {runs} runs"
        table = Table(title, ["set", *rivals, *SWARMS, "default"])
        for name, row in both.iterrows():
            text = row.map(("{:z.3f}" if name == "mean" else "{:z.2f}").format)
            pairs = (f"{text[swarm]} / {text[f'our {swarm}']}" for swarm in SWARMS)
            table.row(name, *text[rivals], *pairs, text["default"])


def parameters(study: Study, sets: Sets) -> None:
    runs = study.runs(10, 1)
    for parameter, (values, published) in EXPERIMENTS.items():
        title = f"Swarms by {parameter}: mean ARI (Friedman rank), {runs} run(s) a set"
        table = Table(title, ["swarm", *map(str, values), "p", "published p"])
        for (name, algorithm), published_p in zip(SWARMS.items(), published, strict=True):
            # The paper varies the first two under the Davies-Bouldin index.
            make = partial(SwarmMedoids.paper, algorithm=algorithm, fitness="davies_bouldin")
            ari = pd.DataFrame(
                {v: scores(sets, partial(make, **{parameter: v}), runs).ari for v in values}
            )
            test = stats.friedman(ari, higher_is_better=True)
            cells = (f"{ari[value].mean():.3f} ({test.ranks[value]:.2f})" for value in values)
            table.row(name, *cells, f"{test.pvalue:.3f}", f"{published_p:.3f}")


def reproduce(study: Study) -> None:
    sets = list(paper_sets(study.data))
    comparison(study, sets)
    parameters(study, sets)
