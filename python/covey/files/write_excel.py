"""Writes an Excel sheet that rounds no number and runs no text."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from covey.files.text import TEXT, plain_type

SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_575, 16_384, 32_767


def check_sheet_size(columns: Sequence[pa.Array], added: int = 0) -> None:
    texts = (column for column in map(plain_type, columns) if column.type == TEXT)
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
    if pa.types.is_decimal(column.type):
        return [
            v if v is None or len(v.as_tuple().digits) <= 15 else str(v) for v in column.to_pylist()
        ]
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    values = (column := plain_type(column)).to_pylist()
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


def write_excel(path: Path, names: Sequence[str], columns: Sequence[pa.Array]) -> list[str]:
    import xlsxwriter

    check_sheet_size(columns)
    with (
        path.open("wb") as file,
        xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book,
    ):
        sheet = book.add_worksheet()
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        bold, styles = book.add_format({"bold": True}), []
        for place, (name, column) in enumerate(zip(names, columns, strict=True)):
            style = day if pa.types.is_date(column.type) else None
            if pa.types.is_timestamp(column.type):
                timed = pc.not_equal(pc.floor_temporal(column, unit="day"), column).true_count
                style = moment if timed else day
            styles.append(style)
            sheet.write_string(0, place, name, bold)
            sheet.set_column(
                place, place, min(max(len(name) + 2, 19 if style is moment else 11), 40)
            )
        sheet.freeze_panes(1, 0)
        writers = {str: sheet.write_string, int: sheet.write_number, float: sheet.write_number}
        for row, values in enumerate(zip(*map(_sheet_values, columns), strict=True), 1):
            for place, value in enumerate(values):
                # Left to itself, XlsxWriter turns some text into formulas and links.
                if value is not None and value != "":
                    writers.get(type(value), sheet.write)(row, place, value, styles[place])
    return []
