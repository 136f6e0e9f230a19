"""A file as a table to cluster, and as cells to write out again."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from covey._words import listing
from covey.files.cells import ReadOptions, UnclearTableError, each_column
from covey.files.columns import Column, TextColumn
from covey.files.conventions import Conventions
from covey.files.lessons import Lessons
from covey.files.names import added_names, distinct_names, find_columns
from covey.files.opening import File, read_cells
from covey.files.text import TEXT, plain_type, whole
from covey.files.trim import trim

_STORED_INDEX = "__index_level_"  # how pandas names an unnamed index in a Parquet file


@dataclass(frozen=True)
class Source:
    table: pd.DataFrame
    used: list[str]  # the table's columns that were asked for
    rows: NDArray[np.int64]  # each row's number as a spreadsheet shows it
    header: list[str]  # as given; the table's names are trimmed and distinct
    cells: list[pa.Array]
    typed_cells: list[pa.Array]  # numbers and dates in place of text that says no more
    notes: list[str]

    def check_finite(self) -> None:
        """Refuse infinity here, where its row is known by the file's own number."""
        floats = self.table[self.used].select_dtypes("floating")
        if (infinite := np.isinf(floats.to_numpy())).any():
            row, column = divmod(int(infinite.argmax()), floats.shape[1])
            raise ValueError(
                f"Row {self.rows[row]}, column {floats.columns[column]!r} is infinite, so it is "
                "near no group. Mend or empty that cell, or leave the column out with --ignore."
            )

    def with_columns(
        self, added: Mapping[str, Any], suffix: str
    ) -> tuple[list[str], list[pa.Array]]:
        """Return the file's columns as they go into a file of that suffix, then the added ones."""
        cells = self.cells if suffix.lower() == ".csv" else self.typed_cells
        names = self.header + added_names(self.header, list(added))[0]
        return names, cells + [pa.array(values) for values in added.values()]


def _to_frame(columns: dict[str, pa.Array], categorical: Collection[str]) -> pd.DataFrame:
    dated = {n: c.cast(pa.timestamp("us")) for n, c in columns.items() if pa.types.is_date(c.type)}
    arrays = pa.table(columns | dated)
    table = arrays.to_pandas(use_threads=arrays.num_rows * len(columns) > 1 << 18)
    for name, column in columns.items():
        if name in categorical:
            table[name] = table[name].astype("category")
        elif column.null_count and pa.types.is_boolean(column.type):
            table[name] = table[name].astype("boolean")
    return table


def read_source(
    file: File, options: ReadOptions, lessons: Lessons | None = None, *, table_only: bool = False
) -> Source:
    """Read a file. With `lessons`, their columns are the used ones, read as they were before.

    With `table_only`, the table has just the used columns, and no cells are kept.
    """
    cells = read_cells(file, options, keep_text=not table_only or len(options.categorical) > 0)
    if not cells.typed:
        trim(cells)
    if not cells.columns or not len(cells.rows):
        raise ValueError("The table has no rows of data.")
    names, renamed = distinct_names(cells.header or [""] * len(cells.columns))
    given = dict(zip(names, cells.columns, strict=True))

    kinds: dict[str, str] = {}
    known: dict[str, Sequence[str]] = {}
    if lessons is not None:
        chosen = find_columns(lessons.kinds, names)
        for name, before in zip(chosen, lessons.kinds, strict=True):
            kinds[name], known[name] = lessons.kinds[before], lessons.spellings.get(before, ())
    elif options.columns is not None:
        chosen = find_columns(options.columns, names)
    else:
        chosen = [name for name in names if not name.startswith(_STORED_INDEX)]
    ignored = set(find_columns(options.ignore, names))
    used = dict.fromkeys(name for name in chosen if name not in ignored)
    categorical = set(find_columns(options.categorical, names))
    numeric = set(find_columns(options.numeric, names))
    if both := categorical & numeric:
        raise ValueError(f"{listing(sorted(both))} cannot be both numeric and categorical.")
    kinds |= dict.fromkeys(categorical, "text") | dict.fromkeys(numeric, "forced")
    conventions = Conventions(cells, options)

    def convert(name: str) -> Column:
        column, kind = plain_type(given[name]), kinds.get(name)
        # Stored categories are parsed only on request, and stored numbers become text likewise.
        if kind and kind == ("forced" if pa.types.is_dictionary(column.type) else "text"):
            column = column.cast(TEXT)
        if column.type != TEXT:
            return Column(column, faithful=False)
        kind = kind or ("text" if cells.typed else None)
        try:
            return TextColumn(name, whole(column), conventions, kind, known.get(name, ())).convert()
        except UnclearTableError:
            if name in used:
                raise
            return Column(column, faithful=False)

    wanted = list(used) if table_only else names
    columns = dict(zip(wanted, each_column(convert, len(cells.rows), wanted), strict=True))
    table = _to_frame({name: column.values for name, column in columns.items()}, categorical)
    notes = cells.notes + renamed + [note for name in used for note in columns[name].notes]
    if table_only:
        return Source(table, wanted, cells.rows, [], [], [], notes)
    typed = [c.values if c.faithful else given[name] for name, c in columns.items()]
    return Source(table, list(used), cells.rows, cells.header or names, cells.columns, typed, notes)
