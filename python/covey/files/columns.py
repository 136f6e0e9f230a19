"""Decides what a column of text holds, and converts it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covey._words import count, shorten
from covey.files.cells import UnclearTableError
from covey.files.conventions import Conventions
from covey.files.dates import parse_dates
from covey.files.numbers import find_code, parse_numbers
from covey.files.text import MISSING, cleaned, matches, try_cast
from covey.files.words import Words

STRAY_SHARE = 0.05  # fewer words than this among numbers are slips, not categories
SAMPLE = 1000  # cells that can show a long column to be text without parsing it all
MANY = 100  # fewer different cells than this may be categories, however rarely they repeat

# How a number or a date may start; hashes and UUIDs have digits between letters.
_MAY_BE_VALUE = re.compile(r"(?i)(?!.*[a-z]\d+[a-z])[\W_]*\d|\s*[a-z]{3,9} +\d\d?,? +\d\d")
_ISO_DATE = re.compile(rb"\d{4}-\d\d-\d\d")
_DIALLED = r"^\d{3}([ .]\d{3}){2,}$"  # in every cell: phones or addresses, not thousands


@dataclass
class Column:
    values: pa.Array
    notes: list[str] = field(default_factory=list)
    faithful: bool = True  # whether the values say all that the cells did


@dataclass
class TextColumn:
    """A column to convert. `kind` is None, a kind that it had before, or "forced" to numbers."""

    name: str
    cells: pa.Array
    file: Conventions
    kind: str | None = None
    known: Sequence[str] = ()  # the spellings that its categories had before

    def convert(self) -> Column:
        if self.kind == "text":
            return self._text()
        if self.kind != "flag" and (plain := self._plain()):
            return plain
        if self.kind is None and self._distinct_sample is not None:
            some = self._distinct_sample[:64].to_pylist()
            if 4 * sum(bool(_MAY_BE_VALUE.match(cell)) for cell in some) < len(some):
                return self._text()
        if self.kind in (None, "flag") and (flags := self._flags()):
            return flags
        if self.kind is None:
            some = self._words.given[:: len(self._words.given) // SAMPLE + 1].to_pylist()
            if not any(map(_MAY_BE_VALUE.match, some)):
                return self._text()
        return self._values()

    @cached_property
    def _words(self) -> Words:
        return Words(self.name, self.cells, self.file.cells.rows)

    @cached_property
    def _distinct_sample(self) -> pa.Array | None:
        """A sample of the cells, if nearly all differ: then they are no categories."""
        if len(some := self.cells) > SAMPLE:
            some = some.take(np.random.default_rng(0).choice(len(some), SAMPLE, replace=False))
        some = cleaned(some)[0].drop_null()
        return some if len(some.unique()) > max(0.9 * len(some), MANY) else None

    def _cast(self, cells: pa.Array, text: bytes) -> pa.Array | None:
        if self.kind != "number" and _ISO_DATE.match(text):
            return try_cast(cells, pa.timestamp("us"))
        if self.kind == "date" or b"x" in text or b"X" in text:  # Arrow takes 0x1F for a number
            return None
        if b"." in text:
            return try_cast(cells, pa.float64()) if self.file.point_is_decimal else None
        if b"," in text and self.file.decimal == ",":
            return try_cast(pc.replace_substring(cells, ",", "."), pa.float64())
        integers = try_cast(cells, pa.int64()) if cells.null_count < len(cells) else None
        return try_cast(cells, pa.float64()) if integers is None else integers

    def _plain(self) -> Column | None:
        """Convert in one cast the common column of numbers or dates as programs write them."""
        # A cast that fails is slow, so the first cells go ahead.
        first = (self.cells[0].as_py() or "").strip()
        if first not in MISSING and not _MAY_BE_VALUE.match(first):
            return None
        if len(self.cells) > SAMPLE and self._cast(*cleaned(self.cells[:64])) is None:
            return None
        cells, text = cleaned(self.cells)
        if (values := self._cast(cells, text)) is None:
            return None
        if (
            self.kind is None
            and b"." not in text
            and b"," not in text
            and (code := find_code(cells))
        ):
            return self._text(f"holds codes such as {shorten(code)!r}")
        return Column(values)

    def _flags(self) -> Column | None:
        words = self._words
        if self.kind is None and len(words.given) >= 20:
            return None
        given = [word.strip() for word in words.given.to_pylist()]
        flags = [{"true": True, "false": False}.get(word.lower()) for word in given]
        others = [i for i, flag in enumerate(flags) if flag is None and given[i] not in MISSING]
        if others and self.kind:
            raise ValueError(f"{words.place(others[0])} is neither true nor false.")
        if others or (self.kind is None and set(flags) == {None}):
            return None
        return Column(pa.array(flags, pa.bool_()).take(words.codes))

    def _values(self) -> Column:
        """Read dates or numbers as people write them."""
        words, file = self._words, self.file
        dates = parse_dates(
            words.tidy, file.options.date_order, lambda word: file.settle_order(words.place(word))
        )
        is_date = ~np.isnat(dates)
        if self.kind == "date" or (self.kind != "number" and words.share(is_date) > 0.5):
            return self._without_strays(Column(pa.array(dates).take(words.codes)), is_date, "date")

        numbers = parse_numbers(
            words.tidy,
            file.options.decimal,
            lambda word: file.settle_decimal(words.place(word), "." in words.tidy[word].as_py()),
        )
        valid = numbers.valid
        if self.kind is None and valid.any():
            dialled = matches(words.tidy.filter(words.present), _DIALLED).all()
            code = words.tidy[int(valid.argmax())].as_py() if dialled else find_code(words.tidy)
            if code:
                reason = f"holds codes such as {shorten(code)!r}"
                return self._text(reason if words.share(valid) > 0.5 else None)
        values, found = pa.array(numbers.values, mask=~valid), numbers.values[valid]
        if np.all((np.abs(found) < 2**53) & (found == found.round())):
            values = values.cast(pa.int64())
        column = Column(values.take(words.codes), faithful=not numbers.unit)
        if numbers.unit:
            column.notes.append(f"Column {self.name!r} was read as numbers in {numbers.unit!r}.")
        return self._without_strays(column, valid, "number")

    def _without_strays(self, column: Column, valid: NDArray[np.bool_], noun: str) -> Column:
        """Deal with the words that are neither holes nor valid."""
        words = self._words
        if not (stray := words.present & ~valid).any():
            return column
        first, strays = int(stray.argmax()), int(words.counts[stray].sum())
        fault = f"{words.place(first)} is not a {noun}"
        if self.kind == "forced":
            note = f"{fault}; {count(strays, 'such cell')} now missing."
            return Column(column.values, [*column.notes, note], faithful=False)

        mostly_valid = words.share(valid) > 0.5
        rare = mostly_valid and (words.share(stray) <= STRAY_SHARE or strays <= 2)
        stand_in = stray.sum() <= 3 and valid.sum() > 20  # such as "unknown" among ages
        if self.kind is None and not (rare or stand_in):
            mix = f"mixes {noun}s with text such as {words.quote(first)}"
            return self._text(mix if mostly_valid else None)
        others = f", nor are {strays - 1:,} more" if strays > 1 else ""
        keep = "" if self.kind else f", or --categorical {self.name!r} to keep the column as text"
        header = " If that row is the header, pass --header-row." * bool(
            stray[words.codes[:3]].any()
        )
        raise UnclearTableError(
            f"{fault}{others}. Mend it, or pass --numeric {self.name!r} to read such cells as "
            f"missing{keep}.{header}"
        )

    def _text(self, reason: str | None = None) -> Column:
        notes = []
        if reason:
            notes = [
                f"Column {self.name!r} {reason}, so it was read as text; --numeric overrides that."
            ]
        if not self.known and self._distinct_sample is not None:
            return Column(cleaned(self.cells)[0], notes, faithful=False)
        values, respelled = self._words.categories(self.known, self.file.options.keep_case)
        return Column(values, notes + respelled, faithful=False)
