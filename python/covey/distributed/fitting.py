"""Summarise the partitions, search on the summary, and finish on the partitions."""

import math
import time
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from covey._checks import check_count
from covey.distributed.medoids import polish_medoids
from covey.distributed.partitions import Partitions
from covey.distributed.polish import MayGoOn, count_rows, polish_centers
from covey.distributed.summary import Summarizer, Summary
from covey.estimators.base import Clusterer
from covey.estimators.centers import CenterClusterer
from covey.estimators.kmeans import KMeans
from covey.estimators.medoids import SwarmMedoids
from covey.estimators.tabu import TabuKMeans

Model = TypeVar("Model", bound=Clusterer)


def fit(
    estimator: Model,
    collection: Any,
    *,
    sample_weight: Any = None,
    summary_size: int | None = None,
    max_passes: int = 10,
) -> Model:
    """Fit one of covey's estimators on a Dask array or DataFrame, on the current scheduler.

    Parameters
    ----------
    estimator : AutoCluster or one of the five methods
    collection : Dask array of shape (n_samples, n_features), or Dask DataFrame
    sample_weight : Dask array or Series, optional
    summary_size : int, optional
        About how many rows reach the client. By default 50,000: fewer if the table is wide, more
        if many clusters are asked for.
    max_passes : int, default=10
        The most passes over the partitions after the first, which summarises them.

    Returns
    -------
    estimator
        Fitted. ``inertia_`` and ``cluster_sizes_`` cover all rows. ``labels_`` and ``outliers_``
        are those of the summary's rows, whose positions are in ``summary_indices_``; `predict`
        labels all rows.
    """
    if not isinstance(estimator, Clusterer):
        raise TypeError(f"Expected one of covey's estimators; got {type(estimator).__name__}.")
    if getattr(estimator, "metric", None) == "precomputed":
        raise ValueError("A precomputed matrix cannot be fitted in partitions.")
    passes_left = iter(range(check_count(max_passes, "max_passes") - 1))
    deadline = time.monotonic() + (math.inf if estimator.max_time is None else estimator.max_time)

    partitions = Partitions(collection, sample_weight)
    size = _size_for(estimator, partitions.n_columns) if summary_size is None else summary_size
    summarizer = Summarizer(estimator, check_count(size, "summary_size", 2), estimator._seed())
    summary = summarizer.gather(partitions)
    if summary.rows is None:
        raise ValueError("The collection has no rows, or none with a positive weight.")

    def may_go_on() -> bool:
        return time.monotonic() < deadline and next(passes_left, None) is not None

    model: Any = estimator
    if len(summary.rows) == summary.n_rows:
        model.fit(summary.rows, sample_weight=None if sample_weight is None else summary.weights)
        model.cluster_sizes_ = np.bincount(model.labels_, summary.weights)
    else:
        _search(model, summary)
        _finish(model, partitions, summary, may_go_on)
    model.summary_indices_ = summary.positions
    return estimator


def _size_for(estimator: Any, n_columns: int) -> int:
    clusters = estimator.n_clusters if isinstance(estimator.n_clusters, Integral) else 0
    return max(min(50_000, 4_000_000 // max(n_columns, 1)), 5000, 200 * int(clusters))


def _search(model: Any, summary: Summary) -> None:
    # The evidence for a number of clusters is the summary's rows, however many they stand for.
    unit = summary.weights.mean()
    weights = summary.weights / unit
    if isinstance(model, KMeans) and _may_choose_start(model):
        # Passes are dear and the summary is small, so a better start than k-means++ pays.
        shared = {name: getattr(model, name) for name in ("random_state", "n_threads", "max_time")}
        scout = TabuKMeans(model.n_clusters, effort=0.1, **shared)
        centers = scout.fit(summary.rows, sample_weight=weights).cluster_centers_
        if len(centers) == model.n_clusters:
            try:
                model.set_params(init=centers).fit(summary.rows, sample_weight=weights)
            finally:
                model.set_params(init="k-means++")
            return
    model.fit(summary.rows, sample_weight=weights)
    if _minimises_inertia(model):
        model.history_ = model.history_ * unit


def _may_choose_start(model: KMeans) -> bool:
    by_default = isinstance(model.init, str) and (model.init, model.n_init) == ("k-means++", "auto")
    return by_default and not model.exclude_outliers


def _minimises_inertia(model: Any) -> bool:
    return isinstance(model, TabuKMeans) or getattr(model, "fitness", None) == "deviation"


def _finish(model: Any, partitions: Partitions, summary: Summary, may_go_on: MayGoOn) -> None:
    if isinstance(model, CenterClusterer):
        polish_centers(model, partitions, may_go_on)
    elif isinstance(model, SwarmMedoids):
        polish_medoids(model, partitions, summary, may_go_on)
    else:
        count_rows(model, partitions)
    model.labels_ = model.predict(summary.rows)
    if hasattr(model, "predict_outliers"):
        model.outliers_ = model.predict_outliers(summary.rows)
    if _minimises_inertia(model):
        model.objective_ = model.inertia_
