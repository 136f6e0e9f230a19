"""Reads text files whose cells are parted by a delimiter or by white space."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from covey._words import count, shorten
from covey.files.cells import TEXT, Cells, ReadOptions, UnclearTableError
from covey.files.layout import HEAD_ROWS, Layout, filled, find_layout, fits_numbers

# A tie goes to the earlier one, as commas also stand inside numbers and sentences.
DELIMITERS = "\t;|,"
_END = "\ufdd0end"  # put after the last line, where only an open quote can swallow it


def decode(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise ValueError(f"There is no text encoding named {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnclearTableError(
            f"Line {line} is not {encoding} text. Save the file as UTF-8, or name its encoding, "
            "such as --encoding cp1252 (Excel on Windows) or --encoding utf-16."
        ) from None
    return text.removeprefix(codecs.BOM_UTF8.decode())


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _records(data: bytes, delimiter: str) -> Iterator[list[str]]:
    """Yield the rows that Python's reader finds, which is slow but forgiving."""
    reader = csv.reader(chain(_lines(data), [_END]), delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                raise ValueError(f"A quotation mark opens on line {start} and never closes.")
            yield row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {start} may lack a closing quotation mark: {error}.") from None


def _find_delimiter(lines: list[str]) -> str:
    """Return the delimiter that gives most lines one width.

    csv.Sniffer cannot serve: it counts characters, so titles and decimal commas mislead it.
    """
    lines = [line for line in lines if line.strip()]

    def agreeing(delimiter: str) -> int:
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return 0
        width, lines_of_width = max(
            Counter(map(len, rows)).items(), key=lambda i: i[::-1], default=(1, 0)
        )
        return lines_of_width if width > 1 else 0

    best = max(DELIMITERS, key=agreeing)
    words = [line.split() for line in lines]
    spaced = [row for row in words if len(row) > 1 and 2 * sum(map(fits_numbers, row)) > len(row)]
    aligned = max(Counter(map(len, spaced)).values(), default=0)
    if (
        aligned > agreeing(best)
        and 2 * aligned >= len(lines)
        and not any(";" in line for line in lines[-2:])
    ):
        return " "
    return best if agreeing(best) else ","


def _read_regular(data: bytes, delimiter: str, first: int, width: int) -> list[pa.Array] | None:
    """Read at Arrow's speed, or return None unless each line is one row of `width` cells."""
    if b'"' in data and (f'{delimiter} "'.encode() in data or data.count(b'"') % 2):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=first, block_size=1 << 24),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if first + len(table) != data.count(b"\n") + (not data.endswith(b"\n")):
        return None
    return [column.combine_chunks() for column in table.columns]


def _read_irregular(data: bytes, delimiter: str, layout: Layout, width: int) -> list[pa.Array]:
    needed = width
    while layout.header and needed > 1 and not layout.header[needed - 1].strip():
        needed -= 1
    rows = list(islice(_records(data, delimiter), layout.first, None))
    for number, row in enumerate(rows, layout.first + 1):
        if len(row) == width:
            continue
        if filled(row[width:]) or (len(row) < needed and filled(row)):
            raise UnclearTableError(
                f"Row {number} has {count(len(row), 'cell')} where the table has {width}: "
                f"{shorten(delimiter.join(row), 60)!r}. Mend or remove that row, or, if the "
                "table was misjudged, pass --delimiter or --header-row."
            )
        row[:] = (row + [""] * width)[:width]
    return [pa.array([row[place] for row in rows], TEXT) for place in range(width)]


def read_delimited(data: bytes, options: ReadOptions) -> Cells:
    if options.encoding != "utf-8" or not data.isascii():
        data = decode(data, options.encoding).encode()
    delimiter = options.delimiter
    if declared := re.match(rb'"?sep=([\t;|,])"?(?=[\r\n])', data):  # Excel's own hint
        data, delimiter = data[declared.end() :], delimiter or declared[1].decode()
    # Very wide rows are slow to judge, and few are needed.
    head_rows = min(HEAD_ROWS, 20 + data.count(b"\n", 0, 1 << 18)) if b"\n" in data else HEAD_ROWS
    head_rows += options.header_row or 0
    if delimiter is None:
        delimiter = _find_delimiter(
            list(islice(_lines(data), head_rows))[max((options.header_row or 0) - 1, 0) :]
        )
    if delimiter == " ":
        # numpy.savetxt starts its header with '#'.
        data = b"\n".join(b" ".join(line.split()) for line in data.lstrip(b"#").splitlines())

    head = list(islice(_records(data, delimiter), head_rows))
    layout = find_layout(head, options.header_row)
    above = [
        row for row in head[: layout.first] if filled(row) and not row[0].startswith(("#", "%"))
    ]
    if layout.header is None and above and delimiter != " ":
        raise UnclearTableError(
            f"Row {layout.first + 1} has {count(len(head[layout.first]), 'cell')} but the row "
            f"above it, {shorten(delimiter.join(above[-1]))!r}, has {len(above[-1])}. Give each "
            "column a name, or, if commas are decimal marks, pass --delimiter ';'."
        )
    width = len(layout.header or head[layout.first])
    columns = _read_regular(data, delimiter, layout.first, width)
    columns = columns or _read_irregular(data, delimiter, layout, width)
    rows = np.arange(len(columns[0])) + layout.first + 1
    return Cells(layout.header, columns, rows, layout.notes, delimiter)
