"""Tells the user what is going on, on standard error."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from covey._words import shorten

MAX_NOTES = 20


def tell(notes: Sequence[str]) -> list[str]:
    """Print each note once, and return them."""
    notes = list(dict.fromkeys(notes))
    for note in notes[:MAX_NOTES]:
        print("note:", shorten(" ".join(note.split()), 1000), file=sys.stderr)
    if len(notes) > MAX_NOTES:
        print(f"note: and {len(notes) - MAX_NOTES:,} more; --json lists all.", file=sys.stderr)
    return notes


@contextmanager
def warnings_as_notes() -> Iterator[list[str]]:
    """Yield a list that holds the block's warnings once it ends."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield notes
    notes += dict.fromkeys(str(warning.message) for warning in caught)


@contextmanager
def working(text: str) -> Iterator[None]:
    """Show a spinner, on a terminal only."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status(text):
            yield
    else:
        yield
