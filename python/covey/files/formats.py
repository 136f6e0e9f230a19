"""Reads the formats that store types: Excel, Parquet, JSON, ARFF and NumPy."""

import datetime
import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from covey._memory import check_memory
from covey._words import listing
from covey.files.cells import Cells, ReadOptions
from covey.files.delimited import decode
from covey.files.layout import HEAD_ROWS, find_layout
from covey.files.text import TEXT

_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(\S.*)""", re.I | re.M
)
_ARFF_TYPES = {"integer": "numeric", "real": "numeric", "numeric": "numeric", "date": "string"}


def _typed(header: list[str] | None, columns: list[pa.Array]) -> Cells:
    return Cells(header, columns, np.arange(len(columns[0]) if columns else 0) + 1, typed=True)


def _cell_text(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _sheet_column(values: Sequence[Any]) -> pa.Array:
    kinds = {type(value) for value in values if value != ""}
    known = [None if value == "" else value for value in values]
    if kinds and (kinds <= {int, float} or kinds in ({bool}, {datetime.date}, {datetime.datetime})):
        column = pa.array(known)
        if pa.types.is_floating(column.type) and all(
            v is None or (v % 1 == 0 and abs(v) < 2**53) for v in known
        ):
            return column.cast(pa.int64())
        return column
    return pa.array([_cell_text(value) for value in values], TEXT)


def read_excel(data: bytes, options: ReadOptions) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if options.sheet is not None and options.sheet not in names:
            raise ValueError(f"There is no sheet {options.sheet!r}, only {listing(names, 20)}.")
        wanted = names if options.sheet is None else [options.sheet]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
        if sheet is None or not sheet.height:
            raise ValueError("The file holds no table: it is empty.")
        check_memory(64 * (sheet.total_height + 1) * (sheet.total_width + 1), "Reading the sheet")
        grid = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValueError(f"This is not a readable spreadsheet: {error}") from None

    head = [list(map(_cell_text, row)) for row in grid[: HEAD_ROWS + (options.header_row or 0)]]
    layout = find_layout(head, options.header_row)
    if options.sheet is None and len(names) > 1:
        layout.notes.append(
            f"Read sheet {sheet.name!r} of {listing(names)}. --sheet picks another."
        )
    body = grid[layout.first :]
    columns = [_sheet_column(values) for values in zip(*body, strict=True)]
    return Cells(layout.header, columns, np.arange(len(body)) + layout.first + 1, layout.notes)


def read_parquet(data: bytes, options: ReadOptions) -> Cells:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        check_memory(16 * file.metadata.num_rows * file.metadata.num_columns, "Reading the file")
        table = file.read()
        table.validate(full=True)
        names = table.column_names
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ValueError(f"This is not a readable Parquet file: {error}") from None
    return _typed(names, table.unify_dictionaries().columns)


def _json_cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def _from_records(records: Any) -> Cells:
    """Give the values as text, to be judged and written out as those of a CSV file are."""
    if not isinstance(records, list) or not all(isinstance(row, dict) for row in records):
        raise ValueError('A JSON table is a list of records, such as [{"age": 30}, {"age": 41}].')
    names = list(dict.fromkeys(chain.from_iterable(records)))
    check_memory(16 * len(names) * len(records), "Reading the records")
    try:
        "".join(names).encode()
        columns = [pa.array([_json_cell(row.get(n)) for row in records], TEXT) for n in names]
    except UnicodeEncodeError as error:
        raise ValueError(f"The text {error.object[:40]!a} holds half a character.") from None
    return Cells(names, columns, np.arange(len(records)) + 1)


def _parse_json(text: str, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"Line {line + error.lineno - 1} is not JSON: {error.msg}.") from None
    except RecursionError:
        raise ValueError("The JSON is nested too deeply to be a table.") from None


def read_json(data: bytes, options: ReadOptions) -> Cells:
    return _from_records(_parse_json(decode(data, options.encoding)))


def read_json_lines(data: bytes, options: ReadOptions) -> Cells:
    lines = enumerate(decode(data, options.encoding).split("\n"), 1)
    return _from_records([_parse_json(line, number) for number, line in lines if line.strip()])


def read_arff(data: bytes, options: ReadOptions) -> Cells:
    import arff

    names: list[str] = []
    kinds: list[str] = []

    def simplify(attribute: re.Match[str]) -> str:
        """liac-arff trips on some quoted names, on ranges ("integer [0,9]") and on dates."""
        names.append(attribute[1].strip("'\""))
        kinds.append(attribute[2].split()[0].lower())
        kind = _ARFF_TYPES.get(kinds[-1], attribute[2])
        return f"@attribute a{len(names)} {kind}"

    text = _ATTRIBUTE.sub(simplify, decode(data, options.encoding))
    try:
        content = arff.loads(text)
    except arff.ArffException as error:
        cause = error.message.replace("%d", str(error.line))
        raise ValueError(f"This is not a readable ARFF file: {cause}") from None
    except (ValueError, IndexError, TypeError) as error:
        raise ValueError(f"This is not a readable ARFF file: {error}") from None

    columns = []
    for place, (_, kind) in enumerate(content["attributes"]):
        values = [row[place] for row in content["data"]]
        if isinstance(kind, list):
            levels = [level for level in dict.fromkeys(kind) if level is not None]
            codes = list(map({level: code for code, level in enumerate(levels)}.get, values))
            columns.append(
                pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32()), pa.array(levels, TEXT))
            )
        else:
            columns.append(pa.array(values, TEXT if kind == "STRING" else pa.float64()))
    if len(names) != len(columns):
        raise ValueError("This is not a readable ARFF file: an @attribute is out of place.")
    for place in (place for place, kind in enumerate(kinds) if kind == "date"):
        with suppress(pa.ArrowInvalid):  # dates other than ISO 8601 stay text
            columns[place] = columns[place].cast(pa.timestamp("us"))
    return _typed(names, columns)


def read_npy(data: bytes, options: ReadOptions) -> Cells:
    try:
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # a damaged header fails in many ways inside NumPy's parser
        raise ValueError(f"This is not a readable .npy file: {error}") from None
    names = array.dtype.names
    if array.ndim != 1 and (names or array.ndim != 2):
        raise ValueError(f"A table has one or two dimensions; this array has shape {array.shape}.")
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    columns = [array[name] for name in names] if names else np.atleast_2d(array.T)
    try:
        return _typed(list(names) if names else None, [pa.array(column) for column in columns])
    except pa.ArrowException:
        raise ValueError(f"A table cannot hold values of type {array.dtype}.") from None
