"""A Dask collection as blocks of rows, and the one way in which a pass visits them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, zip_longest
from typing import Any, TypeVar
from uuid import uuid4

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed
from dask.task_spec import DataNode, List, Task, TaskRef

Part = TypeVar("Part")

FAN_IN = 8
_WEIGHT = "covey sample weight"


def whole_rows(collection: Any) -> Any:
    """Return a table as it is, and an array with each row in one block."""
    if isinstance(collection, dd.DataFrame):
        return collection
    if not isinstance(collection, da.Array):
        raise TypeError(
            f"Expected a Dask array or DataFrame; got {type(collection).__name__}. For a table in "
            "memory, call the estimator's own fit or predict."
        )
    if collection.ndim != 2:
        raise ValueError(f"Expected a two-dimensional array; got shape {collection.shape}.")
    return collection.rechunk({1: -1}) if collection.numblocks[1] > 1 else collection


class Partitions:
    """Each pass computes the blocks anew, so a worker holds only those that it is working on."""

    def __init__(self, collection: Any, sample_weight: Any = None) -> None:
        collection = whole_rows(collection)
        self.n_columns = collection.shape[1]
        weighted = sample_weight is not None
        if weighted and not dask.is_dask_collection(sample_weight):
            raise TypeError("sample_weight must be a Dask array or Series, partitioned like X.")
        weights: Any = []
        if isinstance(collection, dd.DataFrame):
            # As a column, the weights stay with their rows when Dask merges small partitions.
            table = collection.assign(**{_WEIGHT: sample_weight}) if weighted else collection
            blocks = table.to_delayed()
        else:
            blocks = collection.to_delayed().ravel()
            if weighted:
                weights = da.asarray(sample_weight).rechunk(collection.chunks[:1]).to_delayed()
        # The blocks of a collection share one graph.
        self._graph = {**blocks[0].dask, **(weights[0].dask if len(weights) else {})}
        self._inputs = list(
            zip_longest(*([TaskRef(part.key) for part in parts] for parts in (blocks, weights)))
        )

    def reduce(
        self,
        visit: Callable[[Any, Any, int], Part],
        merge: Callable[[Sequence[Part], int], Part],
    ) -> Part:
        """Merge ``visit(rows, weights, number)`` of all blocks in a tree, keeping their order.

        Each task gets a number of its own to seed with. So neither the schedule nor the repeat of
        a lost task changes the result.
        """
        # A plain graph, since one of `dask.delayed` calls takes quadratic time to prepare.
        graph, token, numbers = dict(self._graph), uuid4().hex, count()
        shared = f"model-{token}"
        graph[shared] = DataNode(shared, visit)

        def add(name: str, function: Any, *arguments: Any) -> TaskRef:
            key = f"{name}-{token}", next(numbers)
            graph[key] = Task(key, function, *arguments, key[1])
            return TaskRef(key)

        parts = [add("visit", _visit_block, TaskRef(shared), *block) for block in self._inputs]
        while len(parts) > 1:
            starts = range(0, len(parts), FAN_IN)
            parts = [add("merge", merge, List(*parts[at : at + FAN_IN])) for at in starts]
        return Delayed(parts[0].key, graph).compute()

    def total(self, measure: Callable[[Any, Any], dict[str, Any]]) -> dict[str, Any]:
        """Add up the entries of ``measure(rows, weights)`` over the blocks that have any weight."""
        return self.reduce(partial(_measure_block, measure), _add)


def is_void(rows: Any, weights: Any) -> bool:
    return len(rows) == 0 or (weights is not None and not weights.any())


def _visit_block(visit: Any, rows: Any, weights: Any, number: int) -> Any:
    if isinstance(rows, pd.DataFrame) and _WEIGHT in rows:
        rows, weights = rows.drop(columns=_WEIGHT), rows[_WEIGHT]
    try:
        return visit(rows, None if weights is None else np.asarray(weights, float), number)
    except ValueError as error:
        raise ValueError(f"In partition {number}: {error}") from error


def _measure_block(measure: Any, rows: Any, weights: Any, _: int) -> dict[str, Any]:
    return {} if is_void(rows, weights) else measure(rows, weights)


def _add(parts: Sequence[dict[str, Any]], _: int) -> dict[str, Any]:
    parts = [part for part in parts if part]
    return {name: sum(part[name] for part in parts) for name in parts[0]} if parts else {}
