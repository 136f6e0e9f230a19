"""What the commands share: reading flags, guarding files and telling the user."""

import csv
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow as pa
from rich.console import Console
from threadpoolctl import threadpool_limits

from covey._words import shorten
from covey.files.cells import ReadOptions

MAX_NOTES = 20


def split_names(values: Sequence[str] | None) -> list[str]:
    """Split repeated, comma-separated flags; a name with a comma goes in double quotes."""
    rows = csv.reader([value.replace("\n", " ") for value in values or ()], skipinitialspace=True)
    return [name for row in rows for name in row if name]


def read_options(flags: Mapping[str, Any]) -> ReadOptions:
    given = {field.name: flags[field.name] for field in fields(ReadOptions) if field.name in flags}
    for name in given.keys() & {"columns", "ignore", "categorical", "numeric"}:
        given[name] = split_names(given[name])
    given["columns"] = given.get("columns") or None
    if given.get("delimiter") in ("tab", r"\t"):
        given["delimiter"] = "\t"
    return ReadOptions(**given)


def parse_k(text: str) -> int | str:
    if text == "auto":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"--k must be a whole number from 1, or auto; got {text!r}.")
    return int(text)


def protect_input(file: str | Path, targets: Iterable[Path]) -> None:
    """Refuse to write over the input, whatever link or redirection leads to it."""
    try:
        given = os.fstat(sys.stdin.fileno()) if file == "-" else Path(file).expanduser().stat()
    except OSError:
        return  # reading it will say what is wrong
    for target in targets:
        if target.exists() and os.path.samestat(given, target.stat()):
            raise ValueError(f"Writing {target} would overwrite the input. Choose another --out.")


def prepare_folder(folder: Path) -> None:
    """Fail before the search rather than after it."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--out must be a folder, but {folder} is a file.")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise ValueError(f"Cannot write in {folder.resolve()}. Choose another --out.")


def tell(notes: Sequence[str]) -> None:
    for note in notes[:MAX_NOTES]:
        print("note:", shorten(" ".join(note.split()), 1000), file=sys.stderr)
    if len(notes) > MAX_NOTES:
        print(f"note: and {len(notes) - MAX_NOTES:,} more; --json lists all.", file=sys.stderr)


@contextmanager
def warnings_as_notes() -> Iterator[list[str]]:
    """Yield a list that holds the block's warnings once it ends."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield notes
    notes += dict.fromkeys(str(warning.message) for warning in caught)


@contextmanager
def limit_threads(threads: int | None) -> Iterator[None]:
    if threads is None:
        yield
        return
    before = pa.cpu_count()
    pa.set_cpu_count(threads)
    try:
        with threadpool_limits(threads):
            yield
    finally:
        pa.set_cpu_count(before)


@contextmanager
def working(text: str) -> Iterator[None]:
    """Show a spinner, on a terminal only."""
    if sys.stderr.isatty():
        with Console(stderr=True).status(text):
            yield
    else:
        yield
