"""Turns text into numbers, as people in different countries write them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_SHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
# Holes in any column. "None" and "-" are left out, as they can be categories.
MISSING = [
    "",
    "?",
    "NA",
    "N/A",
    "n/a",
    "N/a",
    "NaN",
    "nan",
    "NaT",
    "NULL",
    "null",
    "<NA>",
    *_SHEET_ERRORS,
]
# Holes in a column of numbers or dates, in any case.
NO_NUMBER = {word.lower() for word in MISSING} | {
    "none",
    "n.a.",
    "\\n",
    "-",
    "--",
    "\u2013",
    "\u2014",
    ".",
}

_EXPONENT = r"([eE][-+]?\d+)?"
_PATTERNS = {
    ".": r"^[-+]?(([1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|\d+)(\.\d*)?|\.\d+)"
    + _EXPONENT
    + "$",
    ",": r"^[-+]?(([1-9]\d{0,2}([. ']\d{3})+|\d+)(,\d+)?|,\d+)" + _EXPONENT + "$",
}
_WITH_UNIT = (
    r"^(?P<sign>[-+]?)(?P<before>\p{Sc}?) ?(?P<body>[-+]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?)"
    r"(?P<after> ?[%\p{Sc}]| ?°[CF]?| \pL[\pL/]{0,7}|[a-z]{2,3}|)$"
)
# What a number would not give back: leading zeros, a phone's plus, more digits than a float has.
_CODE = r"^(0\d+|\+\d{8,}|\d{16,})$"


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]
    valid: NDArray[np.bool_]
    unit: str = ""


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def find_code(cells: pa.Array) -> str | None:
    """Return a cell, such as 007, that shows a column of digits to hold codes."""
    cells = cells.filter(pc.or_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 8)))
    found = matches(cells, _CODE)
    return cells[found.argmax()].as_py() if found.any() else None


def find_decimal_mark(cells: pa.Array) -> str | None:
    """Return the decimal mark, if some cells need it and none needs the other."""
    point, comma = (matches(cells, _PATTERNS[mark]) for mark in ".,")
    needs_point, needs_comma = (point & ~comma).any(), (comma & ~point).any()
    return None if needs_point == needs_comma else "." if needs_point else ","


def try_cast(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """Convert a column in which every cell is a hole or a number as programs write it."""
    try:
        if len(cells) > 1000:
            cells[:64].cast(kind)  # a failing cast is slow on a long column
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def _strip_unit(cells: pa.Array) -> tuple[pa.Array, str]:
    """Remove a unit that every number has, or a currency sign that some have."""
    parts = pc.extract_regex(cells, _WITH_UNIT)
    sign, before, body, after = parts.flatten()
    nothing = pa.scalar("", cells.type)
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, nothing))
    units = units.drop_null().unique()
    named = units.filter(pc.not_equal(units, ""))
    if len(named) != 1 or (len(units) == 2 and not matches(named, r"^\p{Sc}$")[0]):
        return cells, ""
    return pc.coalesce(pc.binary_join_element_wise(sign, body, nothing), cells), named[0].as_py()


def parse_numbers(cells: pa.Array, decimal: str | None, settle: Callable[[int], str]) -> Numbers:
    """Parse cells with the decimal mark that fits most of them.

    If both marks fit as many but give other values, as in 1,234, `settle` is given the place
    of such a cell and returns the mark.
    """
    cells = pc.replace_substring(pc.replace_substring(cells, "\u2212", "-"), "\u2019", "'")
    cells = pc.replace_substring_regex(cells, r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2")
    cells, unit = _strip_unit(cells)
    fits = {mark: matches(cells, _PATTERNS[mark]) for mark in decimal or ".,"}
    mark = max(fits, key=lambda mark: fits[mark].sum())
    tied = decimal is None and np.array_equal(fits["."], fits[","])
    if tied and (unclear := fits["."] & matches(cells, "[.,]")).any():
        mark = settle(int(unclear.argmax()))
    valid = fits[mark] | matches(cells, r"^(?i)[-+]?inf(inity)?$")
    digits = pc.replace_substring_regex(
        cells.filter(valid), "[, ']" if mark == "." else "[. ']", ""
    )
    values = np.full(len(cells), np.nan)
    values[valid] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    return Numbers(values, valid, unit)
