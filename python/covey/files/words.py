"""A column of text, examined through its distinct cells."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covey._words import count, shorten
from covey.files.names import fold
from covey.files.text import MISSING, NO_NUMBER, PADDING, TEXT, mask_of, masked

_NO_NUMBER = pa.array(sorted(NO_NUMBER), TEXT)


class Words:
    def __init__(self, name: str, cells: pa.Array, rows: NDArray[np.int64]) -> None:
        self.name, self.cells, self.rows = name, cells, rows
        encoded = (cells.fill_null("") if cells.null_count else cells).dictionary_encode()
        self.codes, self.given = encoded.indices.to_numpy(), encoded.dictionary

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.given))

    @cached_property
    def tidy(self) -> pa.Array:
        """The words with one form for full-width characters and for runs of spaces."""
        words = self.given
        if pc.string_is_ascii(words).false_count:
            words = pc.utf8_normalize(words, "NFKC")
        return pc.utf8_trim(pc.replace_substring_regex(words, r"\s\s+|[\t\n\r]", " "), PADDING)

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """Which words would not be holes among numbers or dates."""
        return ~mask_of(pc.is_in(pc.utf8_lower(self.tidy), _NO_NUMBER))

    def share(self, chosen: NDArray[np.bool_]) -> float:
        return float(self.counts[chosen].sum() / max(self.counts[self.present].sum(), 1))

    def quote(self, word: int) -> str:
        return repr(shorten(self.given[word].as_py().strip()))

    def place(self, word: int) -> str:
        row = self.rows[np.argmax(self.codes == word)]
        return f"Row {row}, column {self.name!r}: {self.quote(word)}"

    def categories(self, known: Sequence[str], keep_case: bool) -> tuple[pa.Array, list[str]]:
        """Give all spellings of a category the known one, or else the commonest; and notes."""
        given = self.given.to_pylist()
        words = [_plain_spelling(word) for word in given]
        keys = [_category(word, keep_case) for word in words]
        order: Sequence[int] = range(len(words))
        if len(set(keys)) < len(keys):
            order = np.argsort(-self.counts, kind="stable").tolist()
        chosen = {keys[i]: words[i] for i in reversed(order) if words[i] not in MISSING}
        chosen |= {_category(word, keep_case): word for word in known}
        spelt = [w if w in MISSING else chosen[key] for w, key in zip(words, keys, strict=True)]

        notes = []
        if changed := [i for i, word in enumerate(words) if spelt[i] != word]:
            notes.append(
                f"{self.place(changed[0])} was read as {shorten(spelt[changed[0]])!r} "
                f"({count(int(self.counts[changed].sum()), 'cell')} respelled). "
                "--keep-case keeps capitals apart."
            )
        cells = self.cells if spelt == given else pa.array(spelt, TEXT).take(self.codes)
        if not all(filled := [word not in MISSING for word in spelt]):
            cells = masked(cells, np.take(filled, self.codes))
        return cells, notes


def _plain_spelling(word: str) -> str:
    return unicodedata.normalize("NFC", word).replace("\u00a0", " ").strip(PADDING)


def _category(word: str, keep_case: bool) -> str:
    if keep_case:
        return " ".join(unicodedata.normalize("NFKC", word).split())
    key = fold(word)
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key
