"""Parquet files as partitions, and their rows written out again with labels."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from covey._words import listing
from covey.distributed.labelling import label

# Row groups are joined up to this size, which keeps a worker near 100 MB for each partition.
CELLS_PER_PARTITION = 4_000_000


@dataclass(frozen=True)
class Piece:
    """Consecutive row groups of one file."""

    fragment: ds.ParquetFileFragment
    schema: pa.Schema
    n_rows: int

    def read(self, columns: list[str] | None = None) -> pa.Table:
        return self.fragment.to_table(schema=self.schema, columns=columns, use_threads=False)

    def frame(self, columns: list[str]) -> pd.DataFrame:
        return to_frame(self.read(columns))


class ParquetFiles:
    """A file, a folder, or the files that match a pattern, in the order of their names."""

    def __init__(self, pattern: str) -> None:
        path = Path(pattern).expanduser().absolute()
        found = [str(path)] if path.exists() else sorted(glob.glob(str(path), recursive=True))
        try:
            sets = [
                ds.dataset(name, partitioning="hive" if Path(name).is_dir() else None)
                for name in found
            ]
            files = [(file, part.schema) for part in sets for file in part.get_fragments()]
            schemas = [
                pa.unify_schemas([file.physical_schema, _keys(file, whole)])
                for file, whole in files
            ]
        except pa.ArrowException as error:
            raise ValueError(f"Several files at once must all be Parquet: {error}") from None
        if not files:
            raise ValueError(f"No file matches {pattern}.")
        self.paths = [Path(file.path) for file, _ in files]
        self.schema = self._unify(schemas)
        self.pieces = [piece for file, _ in files for piece in self._split(file)]
        self.n_rows = sum(piece.n_rows for piece in self.pieces)
        if not self.n_rows:
            raise ValueError("The table has no rows of data.")

    @property
    def columns(self) -> list[str]:
        # pandas and Dask store an unnamed index under such names.
        unnamed = ("__index_level_", "__null_dask_index__")
        return [name for name in self.schema.names if not name.startswith(unnamed)]

    def collection(self, columns: list[str]) -> dd.DataFrame:
        meta = to_frame(self.schema.empty_table().select(columns))
        return dd.from_map(_frame_of, self.pieces, names=columns, meta=meta, enforce_metadata=False)

    def _unify(self, schemas: list[pa.Schema]) -> pa.Schema:
        for path, schema in zip(self.paths, schemas, strict=True):
            if differing := set(schema.names) ^ set(schemas[0].names):
                names = listing(sorted(differing))
                raise ValueError(f"{path.name} and {self.paths[0].name} do not both have {names}.")
        try:
            return pa.unify_schemas(schemas, promote_options="permissive").remove_metadata()
        except pa.ArrowException as error:
            raise ValueError(f"The files disagree on a column's type: {error}") from None

    def _split(self, file: ds.ParquetFileFragment) -> Iterator[Piece]:
        groups = file.row_groups
        ids, n_rows = [], 0
        for group in groups:
            ids.append(group.id)
            n_rows += group.num_rows
            if n_rows * len(self.schema) >= CELLS_PER_PARTITION or group is groups[-1]:
                if n_rows:
                    yield Piece(file.subset(row_group_ids=ids), self.schema, n_rows)
                ids, n_rows = [], 0


def _keys(file: ds.ParquetFileFragment, whole: pa.Schema) -> pa.Schema:
    """Return the columns that the file's folders give, as in ``year=2024/``."""
    names = ds.get_partition_keys(file.partition_expression)
    return pa.schema(
        [whole.field(name) for name in names if name not in file.physical_schema.names]
    )


def _frame_of(piece: Piece, names: list[str]) -> pd.DataFrame:
    return piece.frame(names)


def to_frame(table: pa.Table) -> pd.DataFrame:
    plain = [f.with_type(pa.float64()) if pa.types.is_decimal(f.type) else f for f in table.schema]
    flags = {pa.bool_(): pd.BooleanDtype()}
    return table.cast(pa.schema(plain)).to_pandas(
        date_as_object=False, types_mapper=flags.get, use_threads=False
    )


@dataclass(frozen=True)
class Labelled:
    """What is known of a piece once it is written. A kind is 2 x cluster + outlier."""

    counts: pd.Series
    sample: pa.Table
    sample_kinds: Any
    # The first row of each kind, in case no sample has one.
    examples: pa.Table


def write_labelled(
    piece: Piece, model: Any, used: list[str], added: list[str], path: Path, share: float, seed: Any
) -> Labelled:
    """Write the piece's columns as they are with two more, and sample ``share`` of its rows."""
    table = piece.read()
    rows = to_frame(table.select(used))
    labels, outliers = label(model, rows), np.zeros(len(rows), dtype=bool)
    if hasattr(model, "predict_outliers"):
        outliers = model.predict_outliers(rows)
    labelled = table.append_column(added[0], pa.array(labels))
    pq.write_table(labelled.append_column(added[1], pa.array(outliers)), path)
    kinds = 2 * labels + outliers
    present, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    drawn = np.flatnonzero(np.random.default_rng(seed).random(len(kinds)) < share)
    return Labelled(pd.Series(counts, present), table.take(drawn), kinds[drawn], table.take(firsts))
