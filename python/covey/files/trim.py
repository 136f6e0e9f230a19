"""Removes what is no part of the data: empty rows and columns, footnotes and a row of totals."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covey._words import count, shorten
from covey.files.cells import Cells
from covey.files.numbers import parse_numbers
from covey.files.text import TEXT, mask_of, matches, whole

MAX_FOOTNOTES = 5
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


def _blank(column: pa.Array) -> NDArray[np.bool_]:
    """Mark the cells that are empty or only rule a line."""
    if column.type != TEXT:
        return mask_of(column.is_null())
    return ~mask_of(pc.binary_length(pc.ascii_trim(column, " \t-")).cast(pa.bool_()))


def empty_rows(columns: list[pa.Array]) -> NDArray[np.intp]:
    if any(column.type != TEXT and not column.null_count for column in columns):
        return np.empty(0, np.intp)
    first, *others = sorted(columns, key=lambda column: column.type == TEXT)  # text is slowest
    empty = np.flatnonzero(_blank(first))
    for column in others:
        if len(empty):
            empty = empty[_blank(column.take(empty))]
    return empty


def _keep_rows(cells: Cells, kept: NDArray[np.bool_]) -> None:
    cells.columns = [column.filter(kept) for column in cells.columns]
    cells.rows = cells.rows[kept]


def _drop_empty_rows(cells: Cells) -> None:
    if len(empty := empty_rows(cells.columns)):
        kept = np.ones(len(cells.rows), bool)
        kept[empty] = False
        if inner := int(np.sum(empty < np.flatnonzero(kept).max(initial=0))):
            first = cells.rows[empty[0]]
            cells.notes.append(f"Skipped {count(inner, 'empty row')}, from row {first}.")
        _keep_rows(cells, kept)


def _sums_up(column: pa.Array) -> bool:
    values = parse_numbers(whole(column).cast(TEXT), None, lambda _: ".").values
    return bool(values[-1] != 0 and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3))


def _drop_totals(cells: Cells) -> None:
    """Drop a last row that is called a total and is one."""
    texts = (column[-1].as_py() or "" for column in cells.columns if column.type == TEXT)
    if any(_TOTAL.fullmatch(text.strip()) for text in texts) and any(map(_sums_up, cells.columns)):
        cells.notes.append(f"Left out row {cells.rows[-1]}, which holds the totals.")
        _keep_rows(cells, cells.rows != cells.rows[-1])


def _drop_footnotes(cells: Cells) -> None:
    """Drop a few last rows that stand below a gap and hold only words, in the first column."""
    gaps = np.flatnonzero(np.diff(cells.rows[-MAX_FOOTNOTES - 1 :]) > 1)
    if not len(gaps) or len(cells.columns) < 2 or cells.columns[0].type != TEXT:
        return
    notes = cells.rows > cells.rows[-MAX_FOOTNOTES - 1 :][gaps[0]]
    first, *others = (column.filter(notes) for column in cells.columns)
    if matches(first, r"\pL.* .").all() and all(_blank(column).all() for column in others):
        row, text = cells.rows[notes][0], shorten(first[0].as_py())
        cells.notes.append(
            f"Skipped {count(len(first), 'row')} below the table, from row {row}: {text!r}."
        )
        _keep_rows(cells, ~notes)


def trim(cells: Cells) -> None:
    names = cells.header or [""] * len(cells.columns)
    kept = [
        i for i, column in enumerate(cells.columns) if names[i].strip() or not _blank(column).all()
    ]
    cells.columns = [cells.columns[i] for i in kept]
    cells.header = cells.header and [names[i] for i in kept]
    if cells.columns:
        _drop_empty_rows(cells)
        _drop_footnotes(cells)
    if len(cells.rows) > 2:
        _drop_totals(cells)
