"""Writes a table in the format that its name asks for."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

import pyarrow as pa

from covey.files.atomic import replacing
from covey.files.names import distinct_names
from covey.files.write_csv import write_csv
from covey.files.write_excel import write_excel


def _write_parquet(path: Path, names: Sequence[str], columns: Sequence[pa.Array]) -> list[str]:
    import pyarrow.parquet

    distinct, notes = distinct_names(names) if len(set(names)) < len(names) else (names, [])
    pyarrow.parquet.write_table(pa.table(list(columns), list(distinct)), path)
    return notes


# Each returns its notes.
Writer = Callable[[Path, Sequence[str], Sequence[pa.Array]], list[str]]
WRITERS: dict[str, Writer] = {".csv": write_csv, ".parquet": _write_parquet, ".xlsx": write_excel}


def writer_for(path: str | PathLike[str]) -> Writer:
    if (suffix := Path(path).suffix.lower()) not in WRITERS:
        raise ValueError(f"Cannot write {path}: the name must end in {', '.join(WRITERS)}.")
    return WRITERS[suffix]


def write_columns(
    path: str | PathLike[str], names: Sequence[str], columns: Sequence[pa.Array]
) -> list[str]:
    """Write a table in the format that the path's suffix names, and return any notes."""
    writer = writer_for(path)
    with replacing(path) as draft:
        return writer(draft, names, columns)
