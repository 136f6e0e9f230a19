"""Decides what a column of text holds, and converts it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covey._words import count, shorten
from covey.files.cells import TEXT, Cells, ReadOptions, UnclearTableError, all_text
from covey.files.dates import parse_dates
from covey.files.numbers import (
    MISSING,
    NO_NUMBER,
    find_code,
    find_decimal_mark,
    matches,
    parse_numbers,
    try_cast,
)

STRAY_SHARE = 0.05  # fewer words than this among numbers are slips, not categories
SAMPLE = 1000  # distinct cells that can show a column to be text without parsing it all

_DIALLED = r"^\d{3}([ .]\d{3}){2,}$"  # in every cell: phones or addresses, not thousands
_MISSING = pa.array(MISSING, TEXT)
_NO_NUMBER = pa.array(sorted(NO_NUMBER), TEXT)
_NULL = pa.scalar(None, TEXT)


@dataclass
class Column:
    values: pa.Array
    notes: list[str] = field(default_factory=list)
    faithful: bool = True  # whether the values say all that the cells did


def _numpy(array: pa.Array) -> Any:
    return array.to_numpy(zero_copy_only=False)


def _without_holes(cells: pa.Array) -> pa.Array:
    holes = pc.is_in(cells, _MISSING)
    return pc.if_else(holes, _NULL, cells) if holes.true_count else cells


def _tidy(words: pa.Array) -> pa.Array:
    """Give one form to accents, full-width characters and runs of spaces."""
    if pc.string_is_ascii(words).false_count:
        words = pc.utf8_normalize(words, "NFKC")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(words, r"\s\s+|[\t\n\r]", " "))


def _are_identifiers(cells: pa.Array) -> bool:
    """Spot a long column of distinct words that have one spelling, as it is slow to examine."""
    if len(cells) <= SAMPLE:
        return False
    sample = cells.take(np.linspace(0, len(cells) - 1, SAMPLE, dtype=int)).unique()
    if matches(sample, "^[A-Za-z]").sum() < SAMPLE / 4:
        return False
    text = all_text(cells)
    one_case = text.isascii() and (text.isupper() or text.islower())
    return one_case and not any(mark in text for mark in b" .\t\r\n\0")


class Converter:
    """Converts the text columns of one file, which share its decimal mark and date order."""

    def __init__(self, cells: Cells, options: ReadOptions) -> None:
        self.cells, self.options = cells, options

    @cached_property
    def _head(self) -> pa.Array:
        texts = [column for column in self.cells.columns if column.type == TEXT][:200]
        return pc.utf8_trim_whitespace(pa.concat_arrays([column[:200] for column in texts]))

    @cached_property
    def decimal(self) -> str | None:
        return self.options.decimal or find_decimal_mark(self._head)

    @cached_property
    def decimal_anywhere(self) -> str | None:
        """Look beyond the first rows, which is only worth it for a column that is unclear."""
        if self.decimal is not None:
            return self.decimal
        texts = (column for column in self.cells.columns if column.type == TEXT)
        marked = [column.filter(matches(column, r"\d[.,]\d")).unique() for column in texts]
        return find_decimal_mark(pc.utf8_trim_whitespace(pa.concat_arrays(marked)))

    @cached_property
    def date_order(self) -> str | None:
        late = r"(1[3-9]|[23]\d)"
        day_first = matches(self._head, rf"^{late}[-/]\d\d?[-/]\d{{4}}").any()
        month_first = matches(self._head, rf"^\d\d?[-/]{late}[-/]\d{{4}}").any()
        return None if day_first == month_first else "dmy" if day_first else "mdy"

    @property
    def point_is_decimal(self) -> bool:
        return self.decimal == "." or (self.decimal is None and self.cells.delimiter != ";")

    def convert(self, name: str, cells: pa.Array, kind: str | None, known: Sequence[str]) -> Column:
        """Convert a column; `kind` is None, a kind that it had before, or "forced" to numbers."""
        if kind in (None, "number", "forced"):
            numbers = self._plain_numbers(_without_holes(cells), may_be_codes=kind is None)
            if numbers is not None:
                return Column(numbers)
        if kind in (None, "text") and not known and _are_identifiers(cells):
            return Column(_without_holes(cells), faithful=False)
        return _Words(self, name, cells).convert(kind, known)

    def _plain_numbers(self, cells: pa.Array, may_be_codes: bool) -> pa.Array | None:
        """Convert the common column of bare numbers in one cast."""
        if not self.point_is_decimal and b"." in all_text(cells):
            return None
        pointed = pc.replace_substring(cells, ",", ".") if self.decimal == "," else cells
        floats = try_cast(pointed, pa.float64())
        if floats is None or not np.array_equal(np.trunc(values := _numpy(floats)), values, True):
            return floats
        if may_be_codes and find_code(cells):
            return None
        integers = try_cast(cells, pa.int64())
        return floats if integers is None else integers


class _Words:
    """One column, examined through its distinct cells."""

    def __init__(self, file: Converter, name: str, cells: pa.Array) -> None:
        self.file, self.name = file, name
        encoded = cells.fill_null("").dictionary_encode()
        self.codes = _numpy(encoded.indices)
        words = encoded.dictionary
        if pc.string_is_ascii(words).false_count:
            words = pc.replace_substring(pc.utf8_normalize(words, "NFC"), "\u00a0", " ")
        self.words = _without_holes(pc.utf8_trim(words, " \t\r\n\0\u3000"))
        self.counts = np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def tidy(self) -> pa.Array:
        return _tidy(self.words)

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        return ~_numpy(pc.is_in(pc.utf8_lower(self.tidy).fill_null(""), _NO_NUMBER))

    def _place(self, word: int) -> str:
        row = self.file.cells.rows[np.argmax(self.codes == word)]
        return f"Row {row}, column {self.name!r}: {shorten(self.words[word].as_py())!r}"

    def _settle_decimal(self, word: int) -> str:
        has_point = "." in self.tidy[word].as_py()
        if self.file.decimal_anywhere is not None:
            return self.file.decimal_anywhere
        if self.file.point_is_decimal if has_point else self.file.cells.delimiter == ",":
            return "."
        raise UnclearTableError(
            f"{self._place(word)} could have a decimal mark or a thousands separator. "
            "Name the decimal mark with --decimal , or --decimal ."
        )

    def _settle_order(self, word: int) -> str:
        if self.file.date_order is not None:
            return self.file.date_order
        raise UnclearTableError(
            f"{self._place(word)} could have the day or the month first. "
            "Pass --date-order dmy or --date-order mdy."
        )

    def convert(self, kind: str | None, known: Sequence[str]) -> Column:
        if kind == "text":
            return self._text(known)
        if kind in (None, "flag") and len(self.words) < 20:
            lower = pc.utf8_lower(self.words)
            flags = set(lower.drop_null().to_pylist())
            if (flags or kind) and flags <= {"true", "false"}:
                return Column(pc.equal(lower, "true").take(self.codes))
        if kind == "flag":
            word = int(np.argmax(self.present & ~matches(self.words, "^(?i)(true|false)$")))
            raise ValueError(f"{self._place(word)} is neither true nor false.")
        sample = self.words[:: len(self.words) // SAMPLE + 1].drop_null()
        if (
            kind is None
            and len(sample)
            and not matches(sample, r"^[^\pL]*\pN|^\pL{3,9} \d\d?,? \d\d").any()
        ):
            return self._text(known)

        options = self.file.options
        dates = parse_dates(self.tidy, options.date_order, self._settle_order)
        if kind == "date" or (kind != "number" and self._share(~np.isnat(dates)) > 0.5):
            values, valid, noun, unit = pa.array(dates), ~np.isnat(dates), "date", ""
        else:
            numbers = parse_numbers(self.tidy, options.decimal, self._settle_decimal)
            valid, noun, unit = numbers.valid, "number", numbers.unit
            values = pa.array(numbers.values, mask=~valid)
            found = numbers.values[valid]
            if np.all((np.abs(found) < 2**53) & (found == found.round())):
                values = values.cast(pa.int64())
            dialled = matches(self.words.drop_null(), _DIALLED).all() and valid.any()
            code = self.words[int(valid.argmax())].as_py() if dialled else find_code(self.words)
            if kind is None and code:
                note = f"holds codes such as {shorten(code)!r}, so it was read as text"
                return self._text(known, note if self._share(valid) > 0.5 else None)

        column = Column(values.take(self.codes), faithful=not unit)
        if unit:
            column.notes.append(f"Column {self.name!r} was read as numbers in {unit!r}.")
        if not (stray := self.present & ~valid).any():
            return column
        place, strays = self._place(int(stray.argmax())), int(self.counts[stray].sum())
        if kind == "forced":
            column.notes.append(
                f"{place} is not a {noun}; {count(strays, 'such cell')} now missing."
            )
            column.faithful = False
            return column
        if kind is not None or self._are_slips(valid, stray):
            others = f", nor are {strays - 1:,} more" if strays > 1 else ""
            categorical = f", or --categorical {self.name!r} to keep the column as text"
            raise UnclearTableError(
                f"{place} is not a {noun}{others}. Mend it, or pass --numeric {self.name!r} to "
                f"read such cells as missing{categorical if kind is None else ''}."
                + " If that row is the header, pass --header-row."
                * bool(stray[self.codes[:3]].any())
            )
        example = shorten(self.words[int(stray.argmax())].as_py())
        note = f"mixes {noun}s with text such as {example!r}"
        return self._text(
            known, f"{note}, so it was read as text" if self._share(valid) > 0.5 else None
        )

    def _share(self, chosen: NDArray[np.bool_]) -> float:
        return float(self.counts[chosen].sum() / max(self.counts[self.present].sum(), 1))

    def _are_slips(self, valid: NDArray[np.bool_], stray: NDArray[np.bool_]) -> bool:
        """Tell whether the cells that are not numbers are too few to make this a text column."""
        rare = self._share(stray) <= STRAY_SHARE or self.counts[stray].sum() <= 2
        stand_in = stray.sum() <= 3 and valid.sum() > 20  # such as "unknown" among ages
        return bool((rare and self._share(valid) > 0.5) or stand_in)

    def _text(self, known: Sequence[str], reason: str | None = None) -> Column:
        """Give all spellings of a category the known one, or else the commonest."""
        notes = [f"Column {self.name!r} {reason}; --numeric overrides that."] if reason else []
        words = pa.concat_arrays([pa.array(known, TEXT), self.words])
        counts = np.concatenate([np.full(len(known), len(self.codes) + 1), self.counts])
        keys = _tidy(words)
        if not self.file.options.keep_case:
            keys = pc.replace_substring_regex(pc.utf8_lower(keys), r"(\pL)\.$", r"\1")
        groups = _numpy(keys.fill_null("").dictionary_encode().indices)
        if groups.max() + 1 < len(groups):
            order = np.argsort(-counts, kind="stable")
            merged = words.take(order[np.unique(groups[order], return_index=True)[1]][groups])
            changed = _numpy(pc.not_equal(merged, words).fill_null(False))[len(known) :]
            words = merged
            if changed.any():
                word = int(changed.argmax())
                spelling = shorten(words[len(known) + word].as_py())
                notes.append(
                    f"{self._place(word)} was read as {spelling!r} "
                    f"({count(int(self.counts[changed].sum()), 'cell')} respelled). "
                    "--keep-case keeps capitals apart."
                )
        return Column(words[len(known) :].take(self.codes), notes, faithful=False)
