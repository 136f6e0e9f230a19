"""Indices that compare a clustering with known classes.

Labels may be of any type. With ``sample_weight``, a row of weight w counts as w rows.
"""

from typing import Any

from numpy.typing import ArrayLike

from covey._checks import check_choice, check_weights
from covey._native import core
from covey.metrics.labels import label_codes


def adjusted_rand_score(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the agreement on pairs of rows: 1 for equal partitions, about 0 for random ones."""
    return compare("adjusted_rand", labels_true, labels_pred, sample_weight=sample_weight)


def normalized_mutual_info_score(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    *,
    average_method: str = "arithmetic",
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mutual information over an average of the two entropies, from 0 to 1.

    ``average_method`` is "arithmetic", "geometric", "min" or "max".
    """
    averages = core.Average.__members__
    average = averages[check_choice(average_method, "average_method", averages)]
    return compare(
        "normalized_mutual_info", labels_true, labels_pred, average, sample_weight=sample_weight
    )


def f_measure(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    *,
    beta: float = 1,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mean over the classes, by size, of the F-score of their best cluster; 1 is best.

    Recall counts ``beta`` times as much as precision.
    """
    return compare("f_measure", labels_true, labels_pred, beta, sample_weight=sample_weight)


def cluster_error(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the share of rows outside their cluster's commonest class (1 - purity); 0 is best."""
    return compare("cluster_error", labels_true, labels_pred, sample_weight=sample_weight)


def compare(name: str, truth: Any, labels: Any, *option: Any, sample_weight: Any = None) -> float:
    """Return any of the core's external indices."""
    index = core.external_indices[name]
    classes, clusters = label_codes(truth, "labels_true"), label_codes(labels, "labels_pred")
    if len(classes) != len(clusters):
        raise ValueError(
            f"labels_true has {len(classes)} entries, but labels_pred has {len(clusters)}."
        )
    if not len(classes):
        # As in scikit-learn, two empty labellings agree.
        return index([0], [0], None, *option)
    return index(classes, clusters, check_weights(sample_weight, len(classes)), *option)
