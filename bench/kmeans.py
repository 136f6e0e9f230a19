"""KMeans beside scikit-learn, scikit-learn-intelex, faiss and SuperKMeans."""

from collections.abc import Callable
from functools import partial
from typing import Any

import faiss
import numpy as np
import sklearn.cluster
import sklearnex.cluster
import superkmeans
from numpy.typing import NDArray

import covey
from common import Table, blobs, parser, timed

ITERATIONS = 20
MAIN_SHAPES = [(1_000_000, 2, 100), (1_000_000, 16, 32), (200_000, 128, 256), (20_000, 1024, 64)]
OTHER_SHAPES = [(500_000, 6, 10), (300_000, 40, 100), (50_000, 384, 20)]
DTYPES = [np.float32, np.float64]
Rows = NDArray[np.floating]


def estimator_pass(estimator: Callable[..., Any], rows: Rows, start: Rows) -> float:
    """Return the seconds for ITERATIONS, scaled up if the estimator converged before."""
    model = estimator(len(start), init=start, n_init=1, max_iter=ITERATIONS, tol=0)
    return timed(lambda: model.fit(rows))[0] * ITERATIONS / model.n_iter_


def faiss_pass(rows: Rows, start: Rows) -> float:
    model = faiss.Kmeans(rows.shape[1], len(start), niter=ITERATIONS, max_points_per_centroid=2**30)
    seconds, _ = timed(lambda: model.train(rows, init_centroids=start))
    return seconds * ITERATIONS / len(model.obj)


def superkmeans_pass(rows: Rows, start: Rows) -> float:
    """SuperKMeans takes no starting centres; it draws random rows, as ``start`` is."""
    make = partial(
        superkmeans.SuperKMeans,
        len(start),
        rows.shape[1],
        hierarchical=False,
        iters=ITERATIONS,
        sampling_fraction=1.0,
        max_points_per_cluster=len(rows),
        early_termination=False,
    )
    return timed(lambda: make().train(rows))[0]


def lloyd() -> None:
    peers = ["scikit-learn", "intelex", "faiss", "SuperKMeans"]
    table = Table(
        f"{ITERATIONS} Lloyd iterations, seconds", ["n, d, k", "type", "covey", *peers, "ratio"]
    )
    ratios = []
    for shape in MAIN_SHAPES + OTHER_SHAPES:
        for dtype in DTYPES:
            rows = blobs(*shape, dtype)
            start = rows[: shape[2]].copy()
            ours = estimator_pass(covey.KMeans, rows, start)
            times = [
                estimator_pass(m.KMeans, rows, start) for m in (sklearn.cluster, sklearnex.cluster)
            ]
            if dtype is np.float32:  # the only type that these two have
                times += [faiss_pass(rows, start), superkmeans_pass(rows, start)]
            ratios.append(min(times) / ours)
            table.row(shape, dtype.__name__, ours, *times, *[""] * (4 - len(times)), ratios[-1])
    main = ratios[: len(MAIN_SHAPES) * len(DTYPES)]
    print(
        f"\nGeometric mean: {np.exp(np.log(main).mean()):.1f} on the first four shapes, "
        f"{np.exp(np.log(ratios).mean()):.1f} on all."
    )


def mean_fit(estimator: Callable[..., Any], rows: Rows, k: int, seeds: int) -> tuple[float, float]:
    runs = [timed(partial(estimator(k, random_state=s).fit, rows), repeats=1) for s in range(seeds)]
    # scikit-learn sums float32 inertia in float32, so both are scored again in double.
    exact = rows.astype(np.float64)
    inertias = [((exact - m.cluster_centers_[m.labels_]) ** 2).sum() for _, m in runs]
    return float(np.mean([seconds for seconds, _ in runs])), float(np.mean(inertias))


def whole_fit() -> None:
    table = Table(
        "A default fit, mean seconds",
        ["n, d, k", "type", "seeds", "covey", "scikit-learn", "ratio", "inertia ratio"],
    )
    for shape in [(1000, 4, 8), *MAIN_SHAPES]:
        for dtype in DTYPES:
            rows = blobs(*shape, dtype)
            seeds = int(np.clip(6e9 // np.prod(shape), 1, 200 if len(rows) <= 1000 else 12))
            ours, our_inertia = mean_fit(covey.KMeans, rows, shape[2], seeds)
            theirs, inertia = mean_fit(sklearn.cluster.KMeans, rows, shape[2], seeds)
            table.row(
                shape,
                dtype.__name__,
                seeds,
                ours,
                theirs,
                theirs / ours,
                f"{our_inertia / inertia:.4f}",
            )


if __name__ == "__main__":
    parts = {"lloyd": lloyd, "fit": whole_fit}
    for name in parser(__doc__, parts).parse_args().only:
        parts[name]()
