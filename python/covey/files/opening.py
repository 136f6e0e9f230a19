"""Opens a file, unpacks it and hands it to the reader of its format."""

import sys
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from covey._memory import check_memory
from covey.files import formats
from covey.files.cells import Cells, ReadOptions
from covey.files.delimited import read_delimited

File = str | PathLike[str] | IO[Any]

GROWTH = 4  # the memory that reading takes, for each byte of the file

_READERS: dict[str, Callable[[bytes, ReadOptions], Cells]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], formats.read_excel),
    **dict.fromkeys([".parquet", ".pq"], formats.read_parquet),
    **dict.fromkeys([".jsonl", ".ndjson"], formats.read_json_lines),
    ".json": formats.read_json,
    ".arff": formats.read_arff,
    ".npy": formats.read_npy,
}
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_UNREAD = {".xml", ".html", ".zip", ".xz", ".npz", ".pkl", ".feather", ".covey"}


def _unpack(path: Path, codec: str) -> bytes:
    parts: list[bytes] = []
    packed = pa.BufferReader(path.read_bytes())
    try:
        with pa.CompressedInputStream(packed, codec) as stream:
            while part := stream.read(1 << 26):
                parts.append(part)
                check_memory(GROWTH * sum(map(len, parts)), f"Unpacking {path.name}")
    except OSError as error:
        raise ValueError(f"This is not a whole {codec} file: {error}") from None
    return b"".join(parts)


def read_cells(file: File, options: ReadOptions, keep_text: bool) -> Cells:
    if isinstance(file, str) and file == "-":
        file = sys.stdin.buffer
    if not isinstance(file, str | PathLike):
        data = file.read()
        data = data.encode(options.encoding) if isinstance(data, str) else data
        return read_delimited(data, options, keep_text)

    path = Path(file).expanduser()
    codec = _CODECS.get(path.suffix.lower())
    suffix = (Path(path.stem) if codec else path).suffix.lower()
    if suffix in _UNREAD:
        raise ValueError(
            f"{suffix} files are not read. Use CSV, TSV, Excel, Parquet, JSON, ARFF or .npy."
        )
    check_memory(GROWTH * path.stat().st_size, f"Reading {path.name}")
    data = _unpack(path, codec) if codec else path.read_bytes()
    if suffix in _READERS:
        return _READERS[suffix](data, options)
    return read_delimited(data, options, keep_text)
