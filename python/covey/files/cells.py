"""What the readers of all formats are told, and what they return."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

TEXT = pa.large_string()


def all_text(cells: pa.Array) -> bytes:
    """Return the text of all cells, which Arrow stores end to end."""
    _, offsets, data = cells.buffers()
    start, stop = np.frombuffer(offsets, np.int64)[[cells.offset, cells.offset + len(cells)]]
    return bytes(memoryview(data or b"")[start:stop])


class UnclearTableError(ValueError):
    """A file can be read in more than one way; the message names the flag that settles it."""


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `covey.read_table`, which describes them."""

    columns: Sequence[str] | None = None
    ignore: Collection[str] = ()
    categorical: Collection[str] = ()
    numeric: Collection[str] = ()
    header_row: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    keep_case: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark must be '.' or ','; got {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise ValueError(f"The date order must be 'dmy' or 'mdy'; got {self.date_order!r}.")
        if self.delimiter is not None and (
            len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n\0'
        ):
            raise ValueError(f"The delimiter must be one ASCII character; got {self.delimiter!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise ValueError(f"The header row counts from 1, or is 0; got {self.header_row}.")


@dataclass(frozen=True)
class Lessons:
    """How one file was read, so that a later file, however small, is read the same way."""

    kinds: Mapping[str, str] = field(default_factory=dict)  # "number", "date", "flag" or "text"
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    keep_case: bool = False


@dataclass
class Cells:
    """A file's columns as they stand in it: text, or the types that the format stores."""

    header: list[str] | None
    columns: list[pa.Array]
    rows: NDArray[np.int64]  # each row's number as a spreadsheet shows it
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    typed: bool = False  # whether the format says which columns are text
