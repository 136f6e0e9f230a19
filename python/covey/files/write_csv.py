"""Writes CSV with the cells as given, and with text that stays text."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from covey._words import count
from covey.files.text import TEXT, all_text, first_bytes, lengths, plain_type, whole

BATCH_CELLS = 1 << 20

_FORMULA = r"^\s*[=@]|^\s*[-+]."
_SIGNED_NUMBER = (
    r"^\s*[-+](\p{Sc}?[\d.,'\x{a0}\x{202f} ]*\d\.?([eE][-+]?\d+)? ?[%\p{Sc}]?"
    r"|(?i)inf(inity)?|-+)\s*$"
)


def _join(*parts: Any, separator: str = "") -> pa.Array:
    texts = [
        pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, separator)
    ]
    return pc.binary_join_element_wise(*texts)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type) and not column.type.tz:
        for unit, kind in [("day", pa.date32()), ("second", pa.timestamp("s"))]:
            if pc.all(pc.equal(pc.floor_temporal(column, unit=unit), column)).as_py():
                return column.cast(kind).cast(TEXT)
    return (column if pa.types.is_decimal(column.type) else plain_type(column)).cast(TEXT)


def _csv_cells(column: pa.Array) -> tuple[pa.Array, int]:
    """Quote only the cells that need it, where Arrow's writer would quote every one.

    Also return how many cells were kept from running as formulas.
    """
    cells = whole(column if column.type == TEXT else _as_text(column))
    cells = cells.fill_null("") if cells.null_count else cells
    text, formulas = all_text(cells), 0
    only_digits = not text.translate(None, b"0123456789.-")
    if (
        only_digits
        and text.count(b"-") == (first_bytes(cells)[lengths(cells) > 0] == ord("-")).sum()
    ):
        return cells, 0
    if any(sign in text for sign in b"=@+-"):
        risky = pc.match_substring_regex(cells, _FORMULA)
        if risky.true_count:
            risky = pc.and_not(risky, pc.match_substring_regex(cells, _SIGNED_NUMBER))
            if formulas := risky.true_count:
                cells = pc.if_else(risky, _join("'", cells), cells)
    # A spreadsheet set to semicolons or tabs would start a new cell after one.
    if any(mark in text for mark in b'",;\t\r\n'):
        quoted = _join('"', pc.replace_substring(cells, '"', '""'), '"')
        cells = pc.if_else(pc.match_substring_regex(cells, r'[",;\t\r\n]'), quoted, cells)
    return cells, formulas


def print_csv(file: IO[bytes], names: Sequence[str], columns: Sequence[pa.Array]) -> list[str]:
    step = max(BATCH_CELLS // len(columns), 4096)
    # All batches of a column of times need one form.
    columns = [_as_text(c) if pa.types.is_timestamp(c.type) else c for c in columns]

    def lines(start: int) -> tuple[bytes, int]:
        cells, formulas = zip(*(_csv_cells(c[start : start + step]) for c in columns), strict=True)
        return all_text(_join(*cells[:-1], _join(cells[-1], "\n"), separator=",")), sum(formulas)

    header, marked = _csv_cells(pa.array(names, TEXT))
    file.write((",".join(header.to_pylist()) + "\n").encode())
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for text, formulas in pool.map(lines, range(0, len(columns[0]), step)):
            file.write(text)
            marked += formulas
    note = (
        f"A spreadsheet would run {count(marked, 'cell')} as a formula, so the CSV has ' before "
        "each. Excel and Parquet output need no such mark."
    )
    return [note] if marked else []


def write_csv(path: Path, names: Sequence[str], columns: Sequence[pa.Array]) -> list[str]:
    with path.open("wb") as file:
        return print_csv(file, names, columns)
