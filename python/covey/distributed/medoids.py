"""Better medoids from all partitions: one pass nominates rows, and one prices them exactly."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey._control import control
from covey._dissimilarity import distance_matrix, take_rows
from covey._native import core
from covey.distributed.labelling import for_workers
from covey.distributed.partitions import Partitions
from covey.distributed.polish import MayGoOn, tally
from covey.distributed.summary import Choice, Summary, Thinner, stack
from covey.tables import Encoded, encode

# For each cluster: the summary's rows that judge, the rows of a partition that they judge, and the
# best of those.
VOTERS = 512
ENTRANTS = 4096
NOMINEES = 15


def polish_medoids(
    model: Any, partitions: Partitions, summary: Summary, may_go_on: MayGoOn
) -> None:
    """Move each medoid within its cluster, and measure the deviation."""
    medoids = model.medoid_indices_
    positions = summary.positions[medoids]
    if model.polish and model.fitness == "deviation" and may_go_on() and may_go_on():
        light = for_workers(model)
        nominees = Nominator.of(light, summary).gather(partitions)
        pool = stack([summary.rows.take(medoids, axis=0), nominees.rows])
        cells, clusters = _clusters(light, pool)
        # A cluster's first row is its medoid, which wins a tie.
        rivals = [np.resize(members, NOMINEES + 1) for members in clusters]
        price = partial(_costs, light, [take_rows(cells, rows) for rows in rivals])
        winners = np.array(rivals)[
            np.arange(len(rivals)), partitions.total(price)["costs"].argmin(axis=1)
        ]
        model._keep_medoids(pool, cells, winners)
        positions = np.concatenate([positions, nominees.positions])[winners]
    model.medoid_indices_ = positions
    sums = partitions.total(partial(_deviation, for_workers(model)))
    model.inertia_, model.cluster_sizes_ = sums["inertia"], sums["weights"]


@dataclass(frozen=True)
class Nominator(Thinner):
    """Keeps the rows that would serve each cluster's voters best."""

    model: Any
    voters: list[Encoded]
    weights: list[NDArray[np.float64]]

    @classmethod
    def of(cls, model: Any, summary: Summary) -> "Nominator":
        cells, clusters = _clusters(model, summary.rows)
        shuffle = np.random.default_rng(0).permutation
        drawn = [shuffle(members)[:VOTERS] for members in clusters]
        return cls(
            model,
            [take_rows(cells, rows) for rows in drawn],
            [summary.weights[rows] for rows in drawn],
        )

    def choose(self, rows: Any, weights: Any, number: int) -> Choice:
        cells, clusters = _clusters(self.model, rows, weights, most=ENTRANTS)
        kept = []
        for members, voters, votes in zip(clusters, self.voters, self.weights, strict=True):
            if members.size:
                costs = _distance_sums(self.model, take_rows(cells, members), voters, votes)
                kept.append(members[np.unique(costs, return_index=True)[1][:NOMINEES]])
        chosen = np.sort(np.concatenate(kept))
        return chosen, np.ones(len(chosen))


def _clusters(
    model: Any, rows: Any, weights: Any = None, most: int | None = None
) -> tuple[Encoded, list[NDArray[np.intp]]]:
    """Return the rows encoded, and each cluster's rows of any weight, or the ``most`` central."""
    cells = encode(rows, model.schema_)
    with control(1) as one_thread:
        labels, near = core.nearest_medoids(model._from_medoids(cells, one_thread), one_thread)
    if weights is not None:
        labels[weights == 0] = model.n_clusters_
    ends = np.cumsum(np.bincount(labels, minlength=model.n_clusters_ + 1))
    clusters = np.split(np.argsort(labels, kind="stable"), ends[:-1])[:-1]
    for cluster, members in enumerate(clusters):
        if most is not None and len(members) > most:
            clusters[cluster] = members[np.argpartition(near[members], most)[:most]]
    return cells, clusters


def _distance_sums(model: Any, rows: Encoded, others: Encoded, weights: Any) -> NDArray[np.float64]:
    with control(1) as one_thread:
        distances = model._measure.between(rows, others, one_thread)
        matrix = distance_matrix(distances, (len(rows.codes), len(others.codes)), float, one_thread)
    return matrix.sum(axis=1) if weights is None else np.einsum("ij,j->i", matrix, weights)


def _costs(model: Any, rivals: list[Encoded], rows: Any, weights: Any) -> dict[str, Any]:
    cells, clusters = _clusters(model, rows)
    costs = np.zeros((len(rivals), NOMINEES + 1))
    for cluster, members in enumerate(clusters):
        if members.size:
            counted = None if weights is None else weights[members]
            costs[cluster] = _distance_sums(
                model, rivals[cluster], take_rows(cells, members), counted
            )
    return {"costs": costs}


def _deviation(model: Any, rows: Any, weights: Any) -> dict[str, Any]:
    labels, near = model._nearest(rows)
    inertia = (near if weights is None else near * weights).sum()
    return {"inertia": float(inertia), "weights": tally(model, labels, weights)}
