"""Finds the table among the rows of a sheet: below a title, with or without a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from covey._words import count, shorten
from covey.files.numbers import NO_NUMBER

Rows = Sequence[Sequence[str]]

HEAD_ROWS = 100  # how many rows the layout is judged on
HEAD_COLUMNS = 200

_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    first: int  # the index of the first row of data
    notes: list[str]


def filled(row: Sequence[str]) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def fits_numbers(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip())) or cell.strip().lower() in NO_NUMBER


def _numbered_names(names: list[str], body: Rows, places: list[int]) -> bool:
    """Tell whether numbers are names, such as years or 0, 1, 2: they alone go in equal steps."""

    def in_steps(cells: list[str]) -> bool:
        if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
            return False
        values = [int(cell) for cell in cells]
        steps = {after - before for before, after in pairwise(values)}
        return (
            len(steps) == 1
            and steps.pop() > 0
            and (values[0] in (0, *range(1900, 2100)) or len(values) > 4)
        )

    below = ([row[i].strip() for i in places if i < len(row)] for row in body)
    return in_steps(names) and not any(map(in_steps, below))


def _is_data(row: Sequence[str], body: Rows) -> bool:
    """Tell whether a row has numbers wherever the rows below it do."""
    places = []
    for place in range(min(len(row), HEAD_COLUMNS)):
        below = [other[place].strip() for other in body if place < len(other)]
        known = [cell for cell in below if cell.lower() not in NO_NUMBER]
        if 2 * sum(map(fits_numbers, known)) > len(known):
            places.append(place)
    cells = [row[place].strip() for place in places] if body else list(row)
    if not any(map(_NUMBER.fullmatch, cells)) or not all(map(fits_numbers, cells)):
        return False
    named = [place for place in places if row[place].strip()]
    return not _numbered_names([row[place].strip() for place in named], body, named)


def _first_full_row(rows: Rows) -> int:
    """Return the first row as full as most: titles and export details are narrower."""
    sizes = [filled(row) for row in rows]
    usual = max(median_high([size for size in sizes if size]), min(max(sizes), 2))
    # The header of an index column is often blank.
    return next(
        index
        for index, (row, size) in enumerate(zip(rows, sizes, strict=True))
        if size >= usual or (size == usual - 1 and len(row) > 1 and not row[0].strip())
    )


def find_layout(rows: Rows, header_row: int | None) -> Layout:
    """Judge the first rows of a sheet; `header_row` counts from 1, and 0 means no header."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    if not used:
        raise ValueError("The file holds no table: it is empty.")
    if header_row == 0:
        return Layout(None, used[0], [])
    if header_row is not None:
        if header_row - 1 not in used:
            raise ValueError(f"Row {header_row} is empty, so it cannot be the header.")
        return Layout(list(rows[header_row - 1]), header_row, [])

    start = _first_full_row(rows)
    body = [rows[index] for index in used if index > start]
    has_header = not _is_data(rows[start], body)
    if not has_header:
        # Above the first full row may stand data with holes, then a header with blank names.
        width = Counter(map(len, [rows[start], *body])).most_common(1)[0][0]
        while start - 1 in used and len(rows[start - 1]) == width and not has_header:
            start -= 1
            has_header = not _is_data(rows[start], body) and not all(map(fits_numbers, rows[start]))

    notes = []
    if above := [index for index in used if index < start]:
        title = shorten(" ".join(rows[above[0]]).strip())
        notes.append(
            f"Skipped {count(len(above), 'row')} above the table, from {title!r}. "
            "--header-row says where the header is."
        )
    if not has_header:
        notes.append(
            f"Row {start + 1} holds numbers, so it was read as data and the columns are named "
            f"x0, x1, ... If it is the header, pass --header-row {start + 1}."
        )
    return Layout(list(rows[start]) if has_header else None, start + has_header, notes)
