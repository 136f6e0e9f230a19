"""What the readers of all formats are told, and what they return."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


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


@dataclass
class Cells:
    """A file's columns as they stand in it: text, or the types that the format stores."""

    header: list[str] | None
    columns: list[pa.Array | pa.ChunkedArray]
    rows: NDArray[np.int64]  # each row's number as a spreadsheet shows it
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    decimal: str | None = None  # the mark, if the first rows show it
    typed: bool = False  # whether the format says which columns are text


def each_column(work: Callable[..., Any], n_rows: int, *columns: Sequence[Any]) -> list[Any]:
    """Map over columns, on Arrow's number of threads if they are long enough to gain by it."""
    if n_rows < 10_000 or len(columns[0]) < 2:
        return list(map(work, *columns))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, *columns))
