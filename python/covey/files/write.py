"""Writes tables as CSV, Parquet or Excel, with text that stays text."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from covey.files.atomic import replacing
from covey.files.cells import TEXT, all_text
from covey.files.read import Source, free_name

SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_575, 16_384, 32_767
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


def _csv_cells(column: pa.Array) -> pa.Array:
    """Quote only the cells that need it, where Arrow's writer would quote every one."""
    cells = column if column.type == TEXT else column.cast(TEXT)
    cells = cells.fill_null("") if cells.null_count else cells
    text = all_text(cells)
    only_digits = not text.translate(None, b"0123456789.-")
    if only_digits and text.count(b"-") == pc.starts_with(cells, "-").true_count:
        return cells
    if any(sign in text for sign in b"=@+-"):
        risky = pc.match_substring_regex(cells, _FORMULA)
        if risky.true_count:
            risky = pc.and_not(risky, pc.match_substring_regex(cells, _SIGNED_NUMBER))
            cells = pc.if_else(risky, _join("'", cells), cells) if risky.true_count else cells
    # A spreadsheet set to semicolons or tabs would start a new cell after one.
    if any(mark in text for mark in b'",;\t\r\n'):
        quoted = _join('"', pc.replace_substring(cells, '"', '""'), '"')
        cells = pc.if_else(pc.match_substring_regex(cells, r'[",;\t\r\n]'), quoted, cells)
    return cells


def print_csv(file: IO[bytes], names: Sequence[str], columns: Sequence[pa.Array]) -> None:
    step = max(BATCH_CELLS // len(columns), 4096)

    def lines(start: int) -> pa.Array:
        cells = [_csv_cells(column[start : start + step]) for column in columns]
        return _join(*cells[:-1], _join(cells[-1], "\n"), separator=",")

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        file.write((",".join(_csv_cells(pa.array(names, TEXT)).to_pylist()) + "\n").encode())
        for batch in pool.map(lines, range(0, len(columns[0]), step)):
            file.write(all_text(batch))


def _write_csv(path: Path, names: Sequence[str], columns: Sequence[pa.Array]) -> None:
    with path.open("wb") as file:
        print_csv(file, names, columns)


def _write_parquet(path: Path, names: Sequence[str], columns: Sequence[pa.Array]) -> None:
    import pyarrow.parquet

    distinct: dict[str, pa.Array] = {}
    for name, column in zip(names, columns, strict=True):
        distinct[free_name(name, distinct)] = column
    pyarrow.parquet.write_table(pa.table(distinct), path)


def check_sheet_size(columns: Sequence[pa.Array], added: int = 0) -> None:
    texts = (column for column in columns if column.type == TEXT)
    longest = max((pc.max(pc.utf8_length(column)).as_py() or 0 for column in texts), default=0)
    for size, limit, what in [
        (len(columns[0]), SHEET_ROWS, "rows"),
        (len(columns) + added, SHEET_COLUMNS, "columns"),
        (longest, SHEET_CHARACTERS, "characters in a cell"),
    ]:
        if size > limit:
            raise ValueError(
                f"An Excel sheet holds {limit:,} {what}, and this table has {size:,}. "
                "Write CSV or Parquet instead."
            )


def _sheet_values(column: pa.Array) -> list[Any]:
    """Return Python values, with text for what a sheet would round or cannot store."""
    values = column.to_pylist()
    if pa.types.is_floating(column.type):
        if column.type == pa.float32():  # 0.1 rather than 0.100000001490116
            values = column.cast(TEXT).cast(pa.float64()).to_pylist()
        return [
            v if v is None or math.isfinite(v) else None if math.isnan(v) else str(v)
            for v in values
        ]
    if pa.types.is_integer(column.type):
        return [v if v is None or abs(v) < 10**15 else str(v) for v in values]
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        return [
            v if v is None or (v.year > 1900 and not getattr(v, "tzinfo", None)) else str(v)
            for v in values
        ]
    return values


def _write_excel(path: Path, names: Sequence[str], columns: Sequence[pa.Array]) -> None:
    import xlsxwriter

    check_sheet_size(columns)
    with (
        path.open("wb") as file,
        xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book,
    ):
        sheet = book.add_worksheet()
        # Left to itself, XlsxWriter turns some text into formulas and links.
        sheet.add_write_handler(
            str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0
        )
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        styles = []
        for place, (name, column) in enumerate(zip(names, columns, strict=True)):
            style = day if pa.types.is_date(column.type) else None
            if pa.types.is_timestamp(column.type):
                timed = pc.not_equal(pc.floor_temporal(column, unit="day"), column).true_count
                style = moment if timed else day
            styles.append(style)
            sheet.set_column(
                place, place, min(max(len(name) + 2, 19 if style is moment else 11), 40)
            )
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, names, book.add_format({"bold": True}))
        for row, values in enumerate(zip(*map(_sheet_values, columns), strict=True), 1):
            for place, value in enumerate(values):
                if value is not None:
                    sheet.write(row, place, value, styles[place])


WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_excel}


def write_columns(
    path: str | PathLike[str], names: Sequence[str], columns: Sequence[pa.Array]
) -> None:
    """Write a table in the format that the path's suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise ValueError(f"Cannot write {path}: the name must end in {', '.join(WRITERS)}.")
    with replacing(path) as draft:
        WRITERS[suffix](draft, names, columns)


def added_names(header: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """Name new columns so that they clash with none of the user's, in any case."""
    taken = {name.strip().lower() for name in header}
    return [free_name(name, taken) for name in wanted]


def renaming_notes(header: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return [
        f"The table has its own {name!r} column, so the new one is called {new!r}."
        for name, new in zip(wanted, added_names(header, wanted), strict=True)
        if new != name
    ]


def result_columns(
    source: Source, added: Mapping[str, Any], suffix: str
) -> tuple[list[str], list[pa.Array]]:
    """Return the input's columns as given, then the added ones."""
    cells = source.cells if suffix.lower() == ".csv" else source.typed_cells
    names = source.header + added_names(source.header, list(added))
    return names, cells + [pa.array(values) for values in added.values()]
