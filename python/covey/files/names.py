"""Finds columns by name, and gives them names that are distinct."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from covey._words import listing


def fold(name: str) -> str:
    """Return the text apart from case, spacing and how its letters are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_columns(wanted: Collection[str], names: Iterable[str]) -> list[str]:
    """Match names exactly, or else apart from case and spaces."""
    if not len(wanted):
        return []
    exact = dict.fromkeys(names)
    folded = {fold(name): name for name in exact}
    found = []
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name not in exact and fold(name) not in folded:
            close = difflib.get_close_matches(fold(name), folded, 1)
            hint = (
                f"Did you mean {folded[close[0]]!r}?"
                if close
                else f"It has {listing([*exact], 12)}."
            )
            raise ValueError(f"The table has no column {name!r}. {hint}")
        found.append(name if name in exact else folded[fold(name)])
    return found


def free_name(name: str, taken: Collection[str]) -> str:
    """Return the name, or else the first of name_2, name_3, ... that is not taken."""
    candidates = (f"{name}_{n}" if n > 1 else name for n in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def distinct_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return a name for each column, and notes. A name that we make up displaces none."""
    given = [unicodedata.normalize("NFC", name).strip() for name in header]
    taken, seen, names, notes = set(given), set(), [], []
    for place, name in enumerate(given):
        own = name
        if not name or name in seen:
            taken.add(own := free_name(name or f"x{place}", taken))
        if name and own != name:
            notes.append(f"Column {place + 1} repeats a name, so it is called {own!r}.")
        seen.add(name)
        names.append(own)
    return names, notes


def added_names(header: Sequence[str], wanted: Sequence[str]) -> tuple[list[str], list[str]]:
    """Name new columns so that they clash with none of the user's, in any case; and notes."""
    taken = set(map(fold, header))
    names = [free_name(name, taken) for name in wanted]
    return names, [
        f"The table has its own {name!r} column, so the new one is called {new!r}."
        for name, new in zip(wanted, names, strict=True)
        if new != name
    ]
