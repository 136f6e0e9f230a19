"""Turns text into numbers, as people in different countries write them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covey.files.text import first_bytes, lengths, matches

_EXPONENT = r"([eE][-+]?\d+)?"
_PATTERNS = {
    ".": r"[-+]?(([1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|\d+)(\.\d*)?|\.\d+)",
    ",": r"[-+]?(([1-9]\d{0,2}([. ']\d{3})+|\d+)(,\d+)?|,\d+)",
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


def find_code(cells: pa.Array) -> str | None:
    """Return a cell, such as 007, that shows a column of digits to hold codes."""
    sizes, initials = lengths(cells), first_bytes(cells)
    likely = (sizes >= 16) | ((sizes > 1) & ((initials == ord("0")) | (initials == ord("+"))))
    if not likely.any():
        return None
    for some in (cells[int(likely.argmax()) :][:1], cells):
        if (found := matches(some, _CODE)).any():
            return some[int(found.argmax())].as_py()
    return None


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark, if some cells need it and none needs the other."""
    text = "\n" + "\n".join(cells) + "\n"

    def needs(mark: str, other: str) -> bool:
        fits, misfits = (rf" *{_PATTERNS[m]}{_EXPONENT} *\n" for m in (mark, other))
        return bool(re.search(f"\n(?={fits})(?!{misfits})", text, re.ASCII))

    point = ("." in text or "," in text) and needs(".", ",")
    comma = bool("," in text or re.search(r"\.\d{3}\.", text)) and needs(",", ".")
    return None if point == comma else "." if point else ","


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
    fits = {mark: matches(cells, f"^{_PATTERNS[mark]}{_EXPONENT}$") for mark in decimal or ".,"}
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
