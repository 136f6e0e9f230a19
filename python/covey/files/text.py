"""Columns of text as Arrow stores them: all cells end to end, and where each starts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TEXT = pa.large_string()

# Holes in any column. "None" and "-" are left out, as they can be categories.
MISSING = {
    "", "?", "NA", "N/A", "n/a", "N/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>",
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!",
}  # fmt: skip
# Holes in a column of numbers or dates, in any case.
NO_NUMBER = {*map(str.lower, MISSING), "none", "n.a.", "\\n", "-", "--", "\u2013", "\u2014", "."}
PADDING = " \t\r\n\0\u00a0\u3000"

_MISSING = pa.array(sorted(MISSING), TEXT)
_MISSING_INITIALS = {word.encode()[0] for word in MISSING if word}


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def plain_type(column: pa.Array) -> pa.Array:
    """Reduce Arrow's many types to numbers, times, booleans, categories and text."""
    kind, types = column.type, pa.types
    if kind in (TEXT, pa.float64()) or types.is_dictionary(kind):
        return column
    if types.is_decimal(kind) or types.is_float16(kind) or types.is_null(kind):
        return column.cast(pa.float64())
    if types.is_primitive(kind) and not types.is_time(kind):
        return column
    if types.is_string(kind) or types.is_string_view(kind):
        return column.cast(TEXT)
    return pa.array([None if value is None else str(value) for value in column.to_pylist()], TEXT)


def _offsets(cells: pa.Array) -> NDArray[np.int64]:
    return np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1, 8 * cells.offset)


def all_text(cells: pa.Array) -> bytes:
    """Return the text of all cells. Searching it can rule out a far slower pass, cell by cell."""
    offsets = _offsets(cells)
    return bytes(memoryview(cells.buffers()[2] or b"")[offsets[0] : offsets[-1]])


def lengths(cells: pa.Array) -> NDArray[np.int64]:
    offsets = _offsets(cells)
    return offsets[1:] - offsets[:-1]


def first_bytes(cells: pa.Array) -> NDArray[np.uint8]:
    """Return each cell's first byte; that of an empty cell means nothing."""
    text = np.frombuffer(cells.buffers()[2] or b"\0", np.uint8)
    return text.take(_offsets(cells)[:-1], mode="clip")


def mask_of(flags: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    """Return Arrow's booleans as NumPy's, with False for a hole."""
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return mask_of(pc.match_substring_regex(cells, pattern))


def masked(cells: pa.Array, known: NDArray[np.bool_]) -> pa.Array:
    """Turn the cells that are not known into holes, without copying the text."""
    if cells.null_count:
        known = known & mask_of(cells.is_valid())
    if known.all():
        return cells
    buffers = [np.packbits(known, bitorder="little"), _offsets(cells), cells.buffers()[2] or b""]
    return pa.Array.from_buffers(TEXT, len(cells), list(map(pa.py_buffer, buffers)))


def cleaned(cells: pa.Array) -> tuple[pa.Array, bytes]:
    """Return the cells without padding and with holes for missing values, and all their text."""
    text = all_text(cells)
    if b" " in text or b"\t" in text or not text.isascii():
        cells = pc.utf8_trim(cells, PADDING)
    if any(initial in text for initial in _MISSING_INITIALS):
        return masked(cells, ~mask_of(pc.is_in(cells, _MISSING))), text
    return masked(cells, lengths(cells) > 0), text


def try_cast(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    try:
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None
