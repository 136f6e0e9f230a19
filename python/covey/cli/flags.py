"""The flags that several commands take."""

import csv
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from typer import Argument, Option

Command = Callable[..., None]


def _names(text: str) -> Any:
    return Option(metavar="COL,...", help=text)


File = Annotated[
    str, Argument(help="CSV, TSV, Excel, Parquet, JSON, ARFF or .npy; - for standard input.")
]
Label = Annotated[
    str | None, Option(metavar="COL", help="Known classes: left out, then scored against.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")]
Threads = Annotated[int | None, Option(min=1, max=1024, metavar="N", help="Default: all cores.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]

_COLUMN_FLAGS = {
    "columns": "Use only these columns.",
    "ignore": "Leave these columns out.",
    "categorical": "Read as categories.",
    "numeric": "Read as numbers; other cells become missing.",
}
# Each field of ReadOptions: its type, its default and its flag.
_READING: dict[str, tuple[Any, Any, Any]] = {
    **{name: (list[str] | None, None, _names(text)) for name, text in _COLUMN_FLAGS.items()},
    "header_row": (
        int | None, None, Option(min=0, metavar="N", help="The row of the column names; 0 if none.")
    ),
    "delimiter": (
        str | None, None, Option(metavar="CHAR", help="What parts the cells; 'tab' for a tab.")
    ),
    "decimal": (str | None, None, Option(metavar=".|,", help="The decimal mark.")),
    "date_order": (str | None, None, Option(metavar="dmy|mdy", help="How to read 01/02/2024.")),
    "encoding": (str, "utf-8", Option(metavar="NAME", help="The text encoding.")),
    "sheet": (str | None, None, Option(metavar="NAME", help="The sheet. Default: the largest.")),
    "keep_case": (bool, False, Option("--keep-case", help="Keep the categories Aa and aa apart.")),
}  # fmt: skip


def _split_names(values: Sequence[str] | None) -> list[str]:
    """Split repeated, comma-separated flags; a name with a comma goes in double quotes."""
    lines = (" ".join(value.splitlines()) for value in values or ())
    return [name for row in csv.reader(lines, skipinitialspace=True) for name in row if name]


def _read_options(given: dict[str, Any]) -> Any:
    from covey.files.cells import ReadOptions

    given |= {name: _split_names(given.get(name)) for name in _COLUMN_FLAGS}
    given["columns"] = given["columns"] or None
    if given["delimiter"] in ("tab", r"\t"):
        given["delimiter"] = "\t"
    return ReadOptions(**given)


def reads_tables(*left_out: str) -> Callable[[Command], Command]:
    """Give a command the reading flags, which it receives as its parameter `reading`."""
    flags = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
        )
        for name, (kind, default, flag) in _READING.items()
        if name not in left_out
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**given: Any) -> None:
            reading = _read_options({flag.name: given.pop(flag.name) for flag in flags})
            command(reading=reading, **given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
        with_flags.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {p.name: p.annotation for p in own + flags}
        return with_flags

    return decorate


def parse_k(text: str) -> int | str:
    if text == "auto":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"--k must be a whole number from 1, or auto; got {text!r}.")
    return int(text)
