"""Reads a table from a file as people save it."""

import difflib
import sys
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from covey._memory import check_memory
from covey._words import listing
from covey.files import formats
from covey.files.cells import TEXT, Cells, Lessons, ReadOptions, UnclearTableError
from covey.files.columns import Column, Converter
from covey.files.delimited import read_delimited
from covey.files.trim import trim

MAX_SPELLINGS = 1000  # columns with more categories than this are not remembered

_READERS: dict[str, Callable[[bytes, ReadOptions], Cells]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], formats.read_excel),
    **dict.fromkeys([".parquet", ".pq"], formats.read_parquet),
    ".arff": formats.read_arff,
    ".npy": formats.read_npy,
}
_KINDS = {**dict.fromkeys("iufm", "number"), "M": "date", "b": "flag"}
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_UNREAD = {".json", ".jsonl", ".xml", ".html", ".zip", ".xz", ".npz", ".pkl", ".feather", ".covey"}


@dataclass(frozen=True)
class Source:
    """A file as a table to cluster, and as cells to write out again."""

    table: pd.DataFrame
    used: list[str]  # the table's columns that were asked for
    header: list[str]  # as given; the table's names are trimmed and distinct
    cells: list[pa.Array]
    typed_cells: list[pa.Array]  # numbers and dates in place of text that says no more
    notes: list[str]

    def lessons(self, names: Iterable[str], keep_case: bool) -> Lessons:
        kinds, spellings = {}, {}
        for name in names:
            column = self.table[name]
            stored = column.cat.categories if column.dtype == "category" else column
            kinds[name] = _KINDS.get(stored.dtype.kind, "text")
            if kinds[name] == "text" and len(levels := column.dropna().unique()) <= MAX_SPELLINGS:
                spellings[name] = list(map(str, levels))
        return Lessons(kinds, spellings, keep_case)


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_columns(wanted: Iterable[str], names: Collection[str]) -> list[str]:
    """Match names exactly, or else apart from case and spaces."""
    exact, folded = set(names), {_fold(name): name for name in names}
    found = []
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name not in exact and _fold(name) not in folded:
            close = difflib.get_close_matches(_fold(name), folded, 1)
            hint = (
                f"Did you mean {folded[close[0]]!r}?"
                if close
                else f"It has {listing([*names], 12)}."
            )
            raise ValueError(f"The table has no column {name!r}. {hint}")
        found.append(name if name in exact else folded[_fold(name)])
    return found


def free_name(name: str, taken: Collection[str]) -> str:
    """Return the name, or else the first of name_2, name_3, ... that is not taken."""
    candidates = (f"{name}_{n}" if n > 1 else name for n in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def _read_cells(source: str | PathLike[str] | IO[Any], options: ReadOptions) -> Cells:
    if isinstance(source, str) and source == "-":
        source = sys.stdin.buffer
    if not isinstance(source, str | PathLike):
        data = source.read()
        return read_delimited(
            data.encode(options.encoding) if isinstance(data, str) else data, options
        )

    path = Path(source).expanduser()
    codec = _CODECS.get(path.suffix.lower())
    suffix = Path(path.stem if codec else path.name).suffix.lower()
    if suffix in _UNREAD:
        raise ValueError(
            f"{suffix} files are not read. Use CSV, TSV, Excel, Parquet, ARFF or .npy."
        )
    check_memory(4 * path.stat().st_size, f"Reading {path.name}")
    data = path.read_bytes()
    if codec:
        parts: list[bytes] = []
        try:
            with pa.CompressedInputStream(pa.BufferReader(data), codec) as stream:
                while part := stream.read(1 << 26):
                    parts.append(part)
                    check_memory(4 * sum(map(len, parts)), f"Unpacking {path.name}")
        except OSError as error:
            raise ValueError(f"This is not a whole {codec} file: {error}") from None
        data = b"".join(parts)
    return _READERS.get(suffix, read_delimited)(data, options)


def _names(cells: Cells) -> list[str]:
    names: dict[str, None] = {}
    for place, given in enumerate(cells.header or [""] * len(cells.columns)):
        name = unicodedata.normalize("NFC", given).strip() or f"x{place}"
        if name in names:
            name = free_name(name, {*names, *(cells.header or ())})
            cells.notes.append(f"Column {place + 1} repeats a name, so it is called {name!r}.")
        names[name] = None
    return list(names)


def _plain_type(column: pa.Array) -> pa.Array:
    """Reduce Arrow's many types to numbers, times, booleans, categories and text."""
    kind, types = column.type, pa.types
    if types.is_decimal(kind) or types.is_float16(kind) or types.is_null(kind):
        return column.cast(pa.float64())
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return column.cast(TEXT)
    if types.is_dictionary(kind) or (types.is_primitive(kind) and not types.is_time(kind)):
        return column
    return pa.array([None if value is None else str(value) for value in column.to_pylist()], TEXT)


def _to_frame(columns: dict[str, pa.Array], categorical: Collection[str]) -> pd.DataFrame:
    dated = {n: c.cast(pa.timestamp("us")) for n, c in columns.items() if pa.types.is_date(c.type)}
    table = pa.table(columns | dated).to_pandas()
    for name, column in columns.items():
        if name in categorical:
            table[name] = table[name].astype("category")
        elif column.null_count and column.type == pa.bool_():
            table[name] = table[name].astype("boolean")
    return table


def read_source(
    source: str | PathLike[str] | IO[Any], options: ReadOptions, lessons: Lessons | None = None
) -> Source:
    """Read a file. With `lessons`, their columns are the used ones, read as they were before."""
    cells = _read_cells(source, options)
    cells.columns = list(map(_plain_type, cells.columns))
    if not cells.typed:
        trim(cells)
    if not cells.columns or not len(cells.rows):
        raise ValueError("The table has no rows of data.")
    names = _names(cells)

    chosen = names if options.columns is None else find_columns(options.columns, names)
    kinds: dict[str, str] = {}
    known: dict[str, Sequence[str]] = {}
    if lessons is not None:
        chosen = find_columns(lessons.kinds, names)
        for name, before in zip(chosen, lessons.kinds, strict=True):
            kinds[name], known[name] = lessons.kinds[before], lessons.spellings.get(before, ())
    ignored = set(find_columns(options.ignore, names))
    used = dict.fromkeys(name for name in chosen if name not in ignored)
    categorical = set(find_columns(options.categorical, names))
    numeric = set(find_columns(options.numeric, names))
    if both := categorical & numeric:
        raise ValueError(f"{listing(sorted(both))} cannot be both numeric and categorical.")
    kinds |= dict.fromkeys(categorical, "text") | dict.fromkeys(numeric, "forced")
    converter = Converter(cells, options)

    def convert(name: str, column: pa.Array) -> Column:
        kind = kinds.get(name, "text" if cells.typed else None)
        # Stored categories are parsed only on request, and stored numbers become text likewise.
        if kinds.get(name) == ("forced" if pa.types.is_dictionary(column.type) else "text"):
            column = column.cast(TEXT)
        if column.type != TEXT:
            return Column(column)
        try:
            return converter.convert(name, column, kind, known.get(name, ()))
        except UnclearTableError:
            if name in used:
                raise
            return Column(column)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        apply = pool.map if len(cells.rows) > 10_000 else map
        columns = dict(zip(names, apply(convert, names, cells.columns), strict=True))
    table = _to_frame({name: column.values for name, column in columns.items()}, categorical)
    typed = [
        c.values if c.faithful else raw
        for c, raw in zip(columns.values(), cells.columns, strict=True)
    ]
    notes = cells.notes + [note for name in used for note in columns[name].notes]
    return Source(table, list(used), cells.header or names, cells.columns, typed, notes)


def read_table(
    source: str | PathLike[str] | IO[Any],
    *,
    columns: Sequence[str] | None = None,
    ignore: Collection[str] = (),
    categorical: Collection[str] = (),
    numeric: Collection[str] = (),
    header_row: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    keep_case: bool = False,
) -> pd.DataFrame:
    """Read a table from a CSV, TSV, Excel, Parquet, ARFF or ``.npy`` file.

    Whatever was skipped or respelled is told in a warning. A file that can be read in two ways
    raises a ValueError that names the row, the column and the option that settles it.

    Parameters
    ----------
    source : path, "-" or open file
        The suffix gives the format. Standard input ("-") and open files hold delimited text.
    columns, ignore : list of str, optional
        The only columns to return, and columns to leave out.
    categorical : list of str
        Columns to return as categories, even if they hold numbers.
    numeric : list of str
        Columns to read as numbers or dates; their other cells become missing.
    header_row : int, optional
        The row of the column names, counted from 1, or 0 if there is none.
    delimiter : str, optional
        One character; a space stands for any run of white space.
    decimal : {".", ","}, optional
    date_order : {"dmy", "mdy"}, optional
    encoding : str
    sheet : str, optional
        The name of a workbook's sheet; by default the largest.
    keep_case : bool
        Keep categories apart that differ only in case.
    """
    options = ReadOptions(
        columns, ignore, categorical, numeric, header_row, delimiter, decimal, date_order,
        encoding, sheet, keep_case,
    )  # fmt: skip
    try:
        read = read_source(source, options)
    except UnclearTableError as error:
        raise UnclearTableError(f"{error} (read_table has keywords of the same names.)") from None
    for note in read.notes:
        warnings.warn(note, stacklevel=2)
    return read.table[read.used]
