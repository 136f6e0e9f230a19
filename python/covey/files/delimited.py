"""Reads text files whose cells are parted by a delimiter or by white space."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from covey._words import count, shorten
from covey.files.cells import Cells, ReadOptions, UnclearTableError, each_column
from covey.files.layout import HEAD_ROWS, Layout, Rows, filled, find_layout, fits_numbers
from covey.files.numbers import find_decimal_mark
from covey.files.text import MISSING, TEXT, whole
from covey.files.trim import empty_rows

# A tie goes to the earlier one, as commas also stand inside numbers and sentences.
DELIMITERS = "\t;|,"
_END = "\ufdd0end"  # put after the last line, where only an open quote can swallow it


def decode(data: bytes, encoding: str) -> str:
    try:
        return str(data, encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"There is no text encoding named {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise UnclearTableError(
            f"Line {line} is not {encoding} text. Save the file as UTF-8, or name its encoding, "
            "such as --encoding cp1252 (Excel on Windows) or --encoding utf-16."
        ) from None


def _lines(data: bytes) -> Iterator[str]:
    try:
        yield from io.TextIOWrapper(pa.BufferReader(data), "utf-8-sig", newline="")
    except UnicodeDecodeError:
        decode(data, "utf-8")  # names the line
        raise


def _find_delimiter(lines: list[str]) -> str:
    """Return the delimiter that gives most lines one width.

    csv.Sniffer cannot serve: it counts characters, so titles, ragged ends and lists mislead it.
    """
    lines = [line for line in lines if not line.isspace()]
    text = "".join(lines)

    def agreeing(delimiter: str) -> int:
        try:
            widths = Counter(
                map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
            )
        except csv.Error:
            return 0
        most, width = max((n, width) for width, n in widths.items())
        return most if width > 1 else 0

    scores = {delimiter: agreeing(delimiter) for delimiter in DELIMITERS if delimiter in text}
    best = max(scores.values(), default=0)
    if best < len(lines) and not any(";" in line for line in lines[-2:]):
        rows = [row for row in map(str.split, lines) if len(row) > 1]
        widths = Counter(len(row) for row in rows if 2 * sum(map(fits_numbers, row)) > len(row))
        if (aligned := max(widths.values(), default=0)) > best and 2 * aligned >= len(lines):
            return " "
    return max(scores, key=scores.__getitem__) if best else ","


def _single_spaced(data: bytes) -> bytes:
    """Leave one space between cells and none around them. numpy.savetxt's header starts with #."""
    data = data.removeprefix("\ufeff".encode()).lstrip(b"#").replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    for padded in (b" \n", b"\n ", b" \r", b"\r "):
        data = data.replace(padded, padded.strip(b" "))
    return data.strip(b" ")


class _File:
    """A text whose delimiter is known."""

    def __init__(self, data: bytes, delimiter: str) -> None:
        self.data, self.delimiter = data, delimiter
        self.quoted = b'"' in data
        # As in `1, "a, b"`, which Arrow would split. Doubled quotes stand inside a cell.
        opening = re.escape(delimiter.encode()) + b' +"(?!")'
        self.padded_quotes = self.quoted and b' "' in data and bool(re.search(opening, data))

    def rows(self) -> Iterator[list[str]]:
        """Yield the rows that Python's reader finds, which is slow but forgiving."""
        lines = chain(_lines(self.data), [_END])
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.padded_quotes)
        start = 1
        try:
            for row in reader:
                if row and row[-1].endswith(_END):
                    if row == [_END]:
                        return
                    raise ValueError(f"A quotation mark opens on line {start} and never closes.")
                yield row
                start = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"Line {start} may lack a closing quotation mark: {error}.") from None

    def regular_columns(
        self, first: int, width: int, floats: Collection[int] = (), decimal: str = "."
    ) -> list[pa.Array] | None:
        """Read at Arrow's speed, or return None unless each row has `width` cells.

        The columns at the places `floats` skip the step through text, if they all hold numbers.
        """
        if self.padded_quotes:
            return None
        tail = self.data[-4096:]
        size = len(self.data) - len(tail) + len(tail.rstrip(b"\r\n"))  # without empty last lines
        types = {str(place): pa.float64() if place in floats else TEXT for place in range(width)}
        # Each block has a cost for each column, and each thread needs a few blocks.
        block = min(
            max(size // (4 * pa.cpu_count()), 1 << 17, width << 10), max(1 << 20, width << 13)
        )
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(self.data)[:size]),
                pyarrow.csv.ReadOptions(
                    use_threads=size > block,
                    block_size=min(block, 1 << 30),
                    column_names=list(types),
                    skip_rows_after_names=first,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=self.quoted,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types, null_values=list(MISSING), decimal_point=decimal
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = table.columns
        texts = [place for place in range(width) if place not in floats]
        for place, column in zip(
            texts, each_column(whole, len(table), [columns[i] for i in texts]), strict=True
        ):
            columns[place] = column
        if self.quoted and len(table) and self._is_open(str(columns[-1][-1].as_py()), size):
            return None
        # As a float, a hole no longer shows whether its cell was empty.
        return None if floats and len(empty_rows(columns)) else columns

    def _is_open(self, last_cell: str, end: int) -> bool:
        """Arrow takes the end of the file for a closing quote, so the rest is in the last cell."""
        opened = ('"' + last_cell.replace('"', '""')).encode()
        return bool(last_cell) and self.data[max(end - len(opened), 0) : end] == opened

    def irregular_columns(self, layout: Layout, width: int) -> list[pa.Array]:
        needed = width
        while layout.header and needed > 1 and not layout.header[needed - 1].strip():
            needed -= 1
        rows = list(islice(self.rows(), layout.first, None))
        for number, row in enumerate(rows, layout.first + 1):
            if len(row) == width:
                continue
            if filled(row[width:]) or (len(row) < needed and filled(row)):
                raise UnclearTableError(
                    f"Row {number} has {count(len(row), 'cell')} where the table has {width}: "
                    f"{shorten(self.delimiter.join(row), 60)!r}. Mend or remove that row, or, if "
                    "the table was misjudged, pass --delimiter or --header-row."
                )
            row[:] = (row + [""] * width)[:width]
        return [pa.array([row[place] for row in rows], TEXT) for place in range(width)]


def _float_places(rows: Rows, decimal: str) -> set[int]:
    """Return the columns that start with bare numbers. A decimal mark shows them to be no codes."""
    mark = re.escape(decimal)
    numbers = re.compile(rf"(?: *[-+]?\d+(?:{mark}\d+)?(?:[eE][-+]?\d+)? *\n)*", re.ASCII)
    columns = zip(*filter(None, rows), strict=False)
    texts = ("\n".join([cell for cell in cells if cell not in MISSING]) + "\n" for cells in columns)
    return {i for i, text in enumerate(texts) if decimal in text and numbers.fullmatch(text)}


def _check_names(head: Rows, layout: Layout, delimiter: str) -> None:
    """Refuse to skip as a title what may be a header that is too short."""
    if layout.header is not None or delimiter == " ":
        return
    rows = head[: layout.first]
    if above := [row for row in rows if filled(row) and not row[0].startswith(("#", "%"))]:
        raise UnclearTableError(
            f"Row {layout.first + 1} has {count(len(head[layout.first]), 'cell')} but the row "
            f"above it, {shorten(delimiter.join(above[-1]))!r}, has {len(above[-1])}. Give each "
            "column a name, or, if commas are decimal marks, pass --delimiter ';'."
        )


def read_delimited(data: bytes, options: ReadOptions, keep_text: bool = True) -> Cells:
    """Without `keep_text`, columns of plain decimal numbers may come as numbers."""
    if options.encoding != "utf-8":
        data = decode(data, options.encoding).encode()
    delimiter, above_header = options.delimiter, max((options.header_row or 0) - 1, 0)
    # Excel's own hint
    if declared := re.match(rb'(?:\xef\xbb\xbf)?"?sep=([\t;|,])"?(?=[\r\n])', data[:12]):
        data, delimiter = data[declared.end() :], delimiter or declared[1].decode()
    # Very wide rows are slow to judge, and few are needed.
    start = data[: 1 << 15]
    head_rows = above_header + min(HEAD_ROWS, 20 + max(start.count(b"\n"), start.count(b"\r")))
    delimiter = delimiter or _find_delimiter(list(islice(_lines(data), above_header, head_rows)))
    file = _File(_single_spaced(data) if delimiter == " " else data, delimiter)

    head = list(islice(file.rows(), head_rows))
    layout = find_layout(head, options.header_row)
    _check_names(head, layout, delimiter)
    first, width = layout.first, len(layout.header or head[layout.first])
    decimal = options.decimal or find_decimal_mark(chain.from_iterable(head[first:]))
    columns = None
    if decimal and not keep_text and (floats := _float_places(head[first:][:10], decimal)):
        columns = file.regular_columns(first, width, floats, decimal)
    columns = columns or file.regular_columns(first, width) or file.irregular_columns(layout, width)
    rows = np.arange(first + 1, first + 1 + len(columns[0]))
    return Cells(layout.header, columns, rows, layout.notes, delimiter, decimal)
