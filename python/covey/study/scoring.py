"""One run of a study: fit, time and score."""

import time
import warnings
from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from covey import metrics
from covey.tables import as_frame

SILHOUETTE_ROWS = 5000

# Each index, and whether higher is better.
INDICES = {
    "ari": True,
    "nmi": True,
    "f_measure": True,
    "cluster_error": False,
    "silhouette": True,
    "davies_bouldin": False,
    "calinski_harabasz": True,
    "sum_of_squares": False,
    "seconds": False,
}


def class_codes(truth: Any) -> NDArray[np.intp]:
    """Number the classes from 0; a missing class, or the number -1 for noise, becomes -1."""
    classes = pd.Series(np.asarray(truth).ravel())
    return classes.mask(classes.isin([-1])).factorize()[0]


def _external(classes: NDArray[np.intp], labels: NDArray[np.intp]) -> dict[str, float]:
    pair = classes[classes >= 0], labels[classes >= 0]
    return {
        "ari": metrics.adjusted_rand_score(*pair),
        "nmi": metrics.normalized_mutual_info_score(*pair),
        "f_measure": metrics.f_measure(*pair),
        "cluster_error": metrics.cluster_error(*pair),
    }


def _internal(X: Any, labels: NDArray[np.intp]) -> dict[str, float]:
    table, scores = as_frame(X), {}
    numeric = all(dtype.kind in "iuf" for dtype in table.dtypes) and table.notna().all(axis=None)
    rows = np.random.default_rng(0).permutation(len(table))[:SILHOUETTE_ROWS]
    if 1 < len(np.unique(labels[rows])) < len(rows):
        metric = "euclidean" if numeric else "heom"
        scores["silhouette"] = metrics.silhouette_score(
            table.iloc[rows], labels[rows], metric=metric
        )
    if numeric:
        points = table.to_numpy(np.float64)
        centers = pd.DataFrame(points).groupby(labels).mean().to_numpy()
        scores["sum_of_squares"] = ((points - centers[labels]) ** 2).sum()
        if 1 < len(centers) < len(points):
            scores["davies_bouldin"] = metrics.davies_bouldin_score(points, labels)
            scores["calinski_harabasz"] = metrics.calinski_harabasz_score(points, labels)
    return scores


def failure(error: BaseException) -> dict[str, Any]:
    return {"error": " ".join(f"{type(error).__name__}: {error}".split())[:500]}


def run_once(estimator: Any, X: Any, classes: Any, threads: int | None) -> dict[str, Any]:
    """Return the indices, the history and any warning, or else the error."""
    try:
        with threadpool_limits(threads, "openmp") if threads else nullcontext():
            own = X.copy()  # some estimators change their input
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                start = time.perf_counter()
                found = np.asarray(estimator.fit_predict(own))
                seconds = time.perf_counter() - start
            if found.shape != (len(X),):
                raise ValueError(f"fit_predict returned shape {found.shape} for {len(X)} rows.")
            names, labels = np.unique(found, return_inverse=True)  # noise forms one group
            scores = _internal(X, labels) | ({} if classes is None else _external(classes, labels))
        history: Any = getattr(estimator, "history_", None)
        is_curve = isinstance(history, list | np.ndarray) and np.asarray(history).dtype.kind in "if"
        return {name: float(score) for name, score in scores.items()} | {
            "n_clusters": int(np.sum(names != -1)),
            "seconds": seconds,
            "warning": str(caught[0].message)[:500] if caught else None,
            "history": np.ravel(history).tolist() if is_curve else None,
        }
    except Exception as error:
        return failure(error)
