"""Every estimator's operations, from small tables to large, ranked by their ratio to a rival.

The rival is the fastest peer that does the job, or else what a user would write with the peers.
``COVEY_LEVEL=avx2`` measures that level. ``metrics.py`` and ``files.py`` time the other operations.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import kmedoids
import numpy as np
import sklearn.cluster
import sklearnex.cluster
from genieclust import Genie
from sklearn.metrics import calinski_harabasz_score, pairwise_distances, pairwise_distances_argmin
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

import covey
from common import Table, blobs, parser, timed

K = 12
SHAPES = ["200x2", "200x1000", "20000x2", "20000x50", "20000x1000", "2000000x2", "2000000x20"]
PEERS = [sklearn.cluster.KMeans, sklearnex.cluster.KMeans]
# An operation's name, its seconds, and its rival's if there is one at this size.
Timings = Iterator[tuple[str, float, float | None]]


def seconds(action: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    """Return the best time. A first run may mostly wait for fresh memory, so most repeat."""
    run = partial(action, *arguments, **keywords)
    first = timed(run, 1)[0]
    return first if first > 2 else min(first, timed(run, 200, 0.2)[0])


def kmeans(rows: Any, weights: Any) -> Timings:
    model, *peers = (make(K, random_state=0) for make in (covey.KMeans, *PEERS))
    for name, method, keywords in [
        ("weighted fit", "fit", {"sample_weight": weights}),
        ("fit", "fit", {}),
        ("predict", "predict", {}),
        ("transform", "transform", {}),
    ]:
        ours, *theirs = (seconds(getattr(m, method), rows, **keywords) for m in (model, *peers))
        yield f"KMeans {name}", ours, min(theirs)


def fits(model: Any, rows: Any, weights: Any, rival: float | None, name: str = "") -> Timings:
    name = name or type(model).__name__
    model.set_params(random_state=0)
    yield f"{name} weighted fit", seconds(model.fit, rows, sample_weight=weights), rival
    yield f"{name} fit", seconds(model.fit, rows), rival


def refit_without_outliers(make: Any, rows: Any) -> None:
    model = make(K, random_state=0).fit(rows)
    distances = model.transform(rows).min(axis=1)
    median = np.median(distances)
    kept = distances <= median + 4.4478 * np.median(np.abs(distances - median))
    make(K, init=model.cluster_centers_).fit(rows[kept]).predict(rows)


def outliers(rows: Any, weights: Any) -> Timings:
    rival = min(seconds(refit_without_outliers, make, rows) for make in PEERS)
    model = covey.KMeans(K, exclude_outliers=True)
    yield from fits(model, rows, weights, rival, "exclude_outliers")


def tabu(rows: Any, weights: Any) -> Timings:
    rival = min(seconds(make(K, n_init=10, random_state=0).fit, rows) for make in PEERS)
    yield from fits(covey.TabuKMeans(K), rows, weights, rival)


def sweep(make: Any, rows: Any) -> float:
    """Return the seconds for each k up to 2 K. On a large table, every sixth is timed."""
    every = range(2, 2 * K + 1)
    some = every if rows.size < 10**6 else every[2::6]

    def score(k: int) -> float:
        return calinski_harabasz_score(rows, make(k, random_state=0).fit(rows).labels_)

    return seconds(max, some, key=score) * len(every) / len(some)


def predict_alike(model: Any, rows: Any) -> float:
    """Return the seconds that a peer's model of the kind and size of AutoCluster's takes."""
    units = len(model._model["means"])
    if model.method_ == "gaussian":
        return seconds(GaussianMixture(units, max_iter=1).fit(rows[:2000]).predict, rows)
    return min(seconds(make(units).fit(rows[:20_000]).predict, rows) for make in PEERS)


def automatic(rows: Any, weights: Any) -> Timings:
    rival = min(sweep(make, rows) for make in PEERS)
    yield from fits(covey.SymbioticKMeans(), rows, weights, rival)
    yield from fits(model := covey.AutoCluster(), rows, weights, rival)
    scaling = seconds(StandardScaler().fit(rows).transform, rows)
    yield "AutoCluster predict", seconds(model.predict, rows), scaling + predict_alike(model, rows)
    yield "AutoCluster transform", seconds(model.transform, rows), scaling


def ensemble(rows: Any, weights: Any) -> Timings:
    # Beyond a few columns Genie takes quadratic time.
    feasible = rows.shape[1] < 10 or len(rows) * rows.size < 1e11
    rival = seconds(lambda: Genie(n_clusters=K).fit(rows)) if feasible else None
    yield from fits(model := covey.EnsembleKMeans(), rows, weights, rival)
    rival = seconds(pairwise_distances_argmin, rows, model.nodes_)
    yield "EnsembleKMeans predict", seconds(model.predict, rows), rival


def faster_pam(rows: Any) -> None:
    """Beyond 20,000 rows its matrix does not fit, so it gets that many and labels the rest."""
    part = rows[:20_000].astype(np.float32)
    found = kmedoids.fasterpam(pairwise_distances(part).T, K, random_state=0)
    if len(part) < len(rows):
        pairwise_distances_argmin(rows, part[found.medoids].astype(rows.dtype))


def medoids(rows: Any, weights: Any) -> Timings:
    model = covey.SwarmMedoids(K, metric="euclidean")
    yield from fits(model, rows, weights, seconds(faster_pam, rows))
    for method, rival in ("predict", pairwise_distances_argmin), ("transform", pairwise_distances):
        theirs = seconds(rival, rows, model.cluster_centers_)
        yield f"SwarmMedoids {method}", seconds(getattr(model, method), rows), theirs


def cell(ours: float, theirs: float | None) -> str:
    time = f"{1000 * ours:.2g}" if ours < 0.01 else f"{1000 * ours:,.0f}"
    return time if theirs is None else f"{time} ({theirs / ours:.{int(theirs < 10 * ours)}f}x)"


PARTS = {part.__name__: part for part in (kmeans, outliers, tabu, automatic, ensemble, medoids)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    options = parser(__doc__, PARTS)
    options.add_argument("--shapes", nargs="+", default=SHAPES, metavar="ROWSxCOLUMNS")
    arguments = options.parse_args()
    results: dict[str, dict[str, tuple[float, float | None]]] = {}
    for shape in arguments.shapes:
        n_rows, n_columns = map(int, shape.split("x"))
        rows = blobs(n_rows, n_columns, K, gap=6, seed=41)
        weights = np.random.default_rng(0).exponential(size=n_rows)
        for part in arguments.only:
            for name, ours, theirs in PARTS[part](rows, weights):
                results.setdefault(name, {})[f"{n_rows:,} x {n_columns:,}"] = ours, theirs

    def worst(name: str) -> float:
        return min((b / a for a, b in results[name].values() if b), default=np.inf)

    table = Table("Milliseconds (ratio), the worst first", ["", *next(iter(results.values()))])
    for name in sorted(results, key=worst):
        table.row(name, *(cell(*times) for times in results[name].values()))
