"""Keeps a command from replacing its input, or any file that covey did not write."""

import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path


def protect_input(file: str | Path, targets: Iterable[Path]) -> None:
    """Refuse to write over the input, whatever link or redirection leads to it."""
    try:
        given = os.fstat(sys.stdin.fileno()) if file == "-" else Path(file).expanduser().stat()
    except OSError:
        return  # reading it will say what is wrong
    for target in targets:
        if target.exists() and os.path.samestat(given, target.stat()):
            raise ValueError(f"Writing {target} would overwrite the input. Choose another --out.")


def _is_signed(path: Path) -> bool:
    if path.suffix != ".html":
        return path.suffix == ".covey"
    with path.open("rb") as page:
        return b'content="covey ' in page.read(200)


def protect_others(targets: Collection[Path]) -> None:
    """A page says who wrote it. A table counts as ours beside a page or a model of ours."""
    present = [path for path in targets if path.is_file()]
    unsigned = [path for path in present if not _is_signed(path)]
    foreign = [path for path in unsigned if path.suffix == ".html" or unsigned == present]
    if foreign:
        raise ValueError(
            f"{foreign[0]} exists and is not from covey. Move it, or choose another --out."
        )


def prepare_folder(folder: Path) -> None:
    """Fail before the search rather than after it."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--out must be a folder, but {folder} is a file.")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise ValueError(f"Cannot write in {folder.resolve()}. Choose another --out.")
