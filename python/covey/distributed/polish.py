"""Passes over all partitions that improve a model fitted on a summary, and measure it."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey._control import control
from covey._native import core
from covey.distributed.labelling import for_workers, label
from covey.distributed.partitions import Partitions

# Another pass must promise this share of the sum of squares.
LEAST_GAIN = 5e-4

MayGoOn = Callable[[], bool]


def count_rows(model: Any, partitions: Partitions) -> None:
    model.cluster_sizes_ = partitions.total(partial(_sizes, for_workers(model)))["weights"]


def polish_centers(model: Any, partitions: Partitions, may_go_on: MayGoOn) -> None:
    """Make Lloyd steps. The centres that are kept are the last ones that a pass measured."""
    centers = model.cluster_centers_
    for step in count():
        sums = partitions.total(partial(_center_sums, for_workers(model), centers))
        if step and not sums["inliers"].all():
            return
        model.cluster_centers_, model.inertia_ = centers, sums["inertia"]
        model.cluster_sizes_ = sums["weights"]
        moves = sums["shifts"] / np.where(sums["inliers"] > 0, sums["inliers"], 1)[:, None]
        if (moves * sums["shifts"]).sum() <= LEAST_GAIN * sums["inlier_inertia"] or not may_go_on():
            return
        centers = (centers + moves).astype(centers.dtype)


def _sizes(model: Any, rows: Any, weights: Any) -> dict[str, Any]:
    return {"weights": tally(model, label(model, rows), weights)}


def tally(model: Any, labels: NDArray[np.int32], weights: Any) -> NDArray[np.float64]:
    return np.bincount(labels, weights, model.n_clusters_).astype(np.float64)


def _center_sums(model: Any, centers: Any, rows: Any, weights: Any) -> dict[str, Any]:
    points = model._numeric_rows(rows, reset=False)
    radii: Any = getattr(model, "radii_", np.inf)
    with control(1) as one_thread:
        everything = inliers = core.cluster_sums(points, weights, centers, one_thread)
        if np.isfinite(radii).any():
            labels, squares = core.nearest_errors(points, centers, one_thread)
            inside = (squares <= radii[labels] ** 2) * (1.0 if weights is None else weights)
            inliers = dict.fromkeys(everything, 0)
            if inside.any():
                inliers = core.cluster_sums(points, inside, centers, one_thread)
    return {
        "inertia": everything["inertia"],
        "weights": everything["weights"],
        "inlier_inertia": inliers["inertia"],
        "inliers": inliers["weights"],
        "shifts": inliers["shifts"],
    }
