"""Indices that judge a clustering by the data alone.

Each takes a table X, one label of any type for each row, and the keywords of `Options`.
"""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from covey._checks import check_choice
from covey.metrics.partition import Options, Pairs, Partition


def silhouette_score(
    X: Any, labels: ArrayLike, *, variant: str = "standard", **options: Unpack[Options]
) -> float:
    """Return the mean silhouette, from -1 to 1; higher is better. Quadratic in the rows.

    ``variant="swarm"`` is the swarm paper's: a row's own cluster size includes it, a singleton
    scores 1, and every cluster counts equally.
    """
    return Partition(X, labels, **options).score("silhouette", swarm=_is_swarm(variant))


def silhouette_samples(
    X: Any, labels: ArrayLike, *, variant: str = "standard", **options: Unpack[Options]
) -> NDArray[np.float64]:
    """Return each row's silhouette, or NaN if its weight is zero; see `silhouette_score`."""
    if options.get("sample_size") is not None:
        raise ValueError("silhouette_samples scores every row; sample_size is for the score.")
    return Partition(X, labels, **options).silhouettes(swarm=_is_swarm(variant))


def davies_bouldin_score(
    X: Any,
    labels: ArrayLike,
    *,
    q: int = 1,
    medoids: ArrayLike | None = None,
    **options: Unpack[Options],
) -> float:
    """Return the mean over the clusters of their worst ratio of spread to separation; 0 is best.

    Centres are the means for the Euclidean metric and the medoids for others; ``medoids`` gives
    one row index for each cluster instead. A spread is the mean distance to the centre (``q=1``)
    or its root mean square (``q=2``, as in the symbiotic paper).
    """
    if q not in (1, 2):
        raise ValueError(f"q must be 1 or 2; got {q!r}.")
    pairs: Pairs = "within" if medoids is None else "few"
    return Partition(X, labels, **options).score("davies_bouldin", pairs, medoids, power=int(q))


def calinski_harabasz_score(X: Any, labels: ArrayLike, **options: Unpack[Options]) -> float:
    """Return the variance between the clusters over that within them; higher is better.

    For metrics other than the Euclidean the sums of squares come from all pairs of rows.
    """
    return Partition(X, labels, **options).score("calinski_harabasz")


def dunn_score(
    X: Any,
    labels: ArrayLike,
    *,
    variant: str = "standard",
    medoids: ArrayLike | None = None,
    **options: Unpack[Options],
) -> float:
    """Return the closest pair of rows in two clusters over the farthest in one; higher is better.

    ``variant="swarm"`` is the swarm paper's: the closest pair of medoids over the greatest mean
    distance to a medoid. Giving ``medoids``, one row index for each cluster, implies it.
    """
    swarm = _is_swarm(variant)
    pairs: Pairs = "few" if medoids is not None else "within" if swarm else "all"
    return Partition(X, labels, **options).score("dunn", pairs, medoids, swarm=swarm)


def cs_score(
    X: Any, labels: ArrayLike, *, medoids: ArrayLike | None = None, **options: Unpack[Options]
) -> float:
    """Return the CS index; lower is better. Quadratic in the clusters' sizes at worst.

    It is the mean distance from a row to the farthest of its cluster, over the mean distance from
    a centre to the nearest other. Centres are as in `davies_bouldin_score`.
    """
    partition = Partition(X, labels, **options)
    partition.warn_if_long("cs", "within", stacklevel=2)
    return partition.score("cs", "few", medoids)


def score(
    name: str,
    X: Any,
    labels: ArrayLike,
    *,
    medoids: ArrayLike | None = None,
    **options: Unpack[Options],
) -> float:
    """Return any of the core's internal indices."""
    return Partition(X, labels, **options).score(name, "all", medoids)


def _is_swarm(variant: str) -> bool:
    return check_choice(variant, "variant", ["standard", "swarm"]) == "swarm"
