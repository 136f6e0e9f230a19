"""Validity indices and distances, for numeric and mixed tables, in memory linear in the rows."""

from functools import partial
from typing import Any

from covey._native import core
from covey.metrics import external, internal
from covey.metrics.distances import gower_distances, heom_distances, pairwise_distances
from covey.metrics.external import (
    adjusted_rand_score,
    cluster_error,
    f_measure,
    normalized_mutual_info_score,
)
from covey.metrics.internal import (
    calinski_harabasz_score,
    cs_score,
    davies_bouldin_score,
    dunn_score,
    silhouette_samples,
    silhouette_score,
)
from covey.metrics.partition import LongRunWarning

__all__ = [
    "LongRunWarning",
    "adjusted_rand_score",
    "calinski_harabasz_score",
    "cluster_error",
    "cs_score",
    "davies_bouldin_score",
    "dunn_score",
    "f_measure",
    "gower_distances",
    "heom_distances",
    "normalized_mutual_info_score",
    "pairwise_distances",
    "silhouette_samples",
    "silhouette_score",
]


def __getattr__(attribute: str) -> Any:
    """Give ``NAME_score`` for an index of the core that has no function of its own here."""
    name = attribute.removesuffix("_score")
    if name != attribute and name in core.internal_indices:
        return partial(internal.score, name)
    if name != attribute and name in core.external_indices:
        return partial(external.compare, name)
    raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
