"""Finds the table among the rows of a sheet: below a title, with or without a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from covey._words import count, shorten
from covey.files.text import NO_NUMBER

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


def _number_columns(body: Rows) -> list[int]:
    """Return the places of the columns that mostly hold numbers."""
    places = []
    for place in range(min(max(map(len, body), default=0), HEAD_COLUMNS)):
        cells = (row[place].strip() for row in body if place < len(row))
        known = [cell for cell in cells if cell.lower() not in NO_NUMBER]
        if 2 * sum(map(fits_numbers, known)) > len(known):
            places.append(place)
    return places


def _is_data(row: Sequence[str], body: Rows) -> bool:
    """Tell whether a row has numbers wherever the rows below it do."""
    if not any(_NUMBER.fullmatch(cell.strip()) for cell in row[:HEAD_COLUMNS]):
        return False
    places = _number_columns(body) if body else range(len(row))
    cells = [row[place].strip() for place in places if place < len(row)]
    return any(map(_NUMBER.fullmatch, cells)) and all(map(fits_numbers, cells))


def _are_names(row: Sequence[str], body: Rows) -> bool:
    """Tell whether a row's numbers are names, such as years or 0, 1, 2: it alone counts upwards."""
    places = [place for place in _number_columns(body) if place < len(row) and row[place].strip()]

    fractions = not any(cell.strip().isdecimal() for other in body[:10] for cell in other[-1:])

    def counts_up(other: Sequence[str]) -> bool:
        cells = [other[place].strip() for place in places if place < len(other)]
        values = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 9]
        if not len(values) == len(cells) > 1 or any(a >= b for a, b in pairwise(values)):
            return False
        years = values[0] >= 1900 and values[-1] < 2100
        counted = values[0] <= 1 and values[-1] - values[0] == len(values) - 1
        # The fewer the columns, the likelier that data does so by chance.
        enough = (2 if fractions else 3) if counted else (4 if fractions else 8)
        return years or len(values) >= enough

    return counts_up(row) and not any(map(counts_up, body))


def _first_full_row(rows: Rows, sizes: list[int]) -> int:
    """Return the first row as full as most: titles and export details are narrower."""
    usual = max(median_high([size for size in sizes if size]), min(max(sizes), 2))
    # The header of an index column is often blank.
    full = [
        index
        for index, (row, size) in enumerate(zip(rows, sizes, strict=True))
        if size >= usual or (size == usual - 1 and len(row) > 1 and not row[0].strip())
    ]
    # A narrow table's title can be as full, but then a gap and names above numbers follow.
    for index in full[1:10]:
        if sizes[index - 1] or any(map(fits_numbers, rows[index])):
            continue
        below, above = rows[index + 1 :], rows[full[0] : index]
        if _number_columns(below) and not any(_is_data(row, below) for row in above):
            return index
    return full[0]


def find_layout(rows: Rows, header_row: int | None) -> Layout:
    """Judge the first rows of a sheet; `header_row` counts from 1, and 0 means no header."""
    sizes = list(map(filled, rows))
    used = [index for index, size in enumerate(sizes) if size]
    if not used:
        raise ValueError("The file holds no table: it is empty.")
    if header_row == 0:
        return Layout(None, used[0], [])
    if header_row is not None:
        if header_row - 1 not in used:
            raise ValueError(f"Row {header_row} is empty, so it cannot be the header.")
        return Layout(list(rows[header_row - 1]), header_row, [])

    start, notes = _first_full_row(rows, sizes), []
    body = [rows[index] for index in used if index > start]
    has_header = not _is_data(rows[start], body)
    # Above the first full row may stand data with holes, then a header with blank names.
    while not has_header and start - 1 in used and len(rows[start - 1]) == len(rows[start]):
        if _are_names(rows[start], body):
            break
        start -= 1
        has_header = not _is_data(rows[start], body) and not all(map(fits_numbers, rows[start]))

    if above := [index for index in used if index < start]:
        title = shorten(" ".join(rows[above[0]]).strip())
        notes.append(
            f"Skipped {count(len(above), 'row')} above the table, from {title!r}. "
            "--header-row says where the header is."
        )
    if not has_header:
        has_header = _are_names(rows[start], body)
        notes.append(
            f"Row {start + 1} counts upwards, so it was read as the header. If it is data, pass "
            "--header-row 0."
            if has_header
            else f"Row {start + 1} holds numbers, so it was read as data and the columns are "
            f"named x0, x1, ... If it is the header, pass --header-row {start + 1}."
        )
    return Layout(list(rows[start]) if has_header else None, start + has_header, notes)
