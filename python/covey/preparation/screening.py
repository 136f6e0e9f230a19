"""Which columns say nothing about groups: identifiers, free text and constants."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covey.tables import Column, Encoded, Schema
from covey.tables.frames import Table

MAX_LEVELS = 30
_FEWEST_ROWS = 10  # among fewer, all values can well be distinct by chance
_CODE_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|code|zip|zipcode|postcode|no|nr|number)$|^(index|unnamed: ?0)$)"
    r"|[a-z](Id|ID|Key|Code|No|Number)$"
)


def named_as_codes(table: Table) -> list[int]:
    """Return the positions of whole-number columns whose name says that they label, not measure."""
    if not isinstance(table, pd.DataFrame):
        return []
    return [
        position
        for position, name in enumerate(table.columns)
        if isinstance(name, str) and _CODE_NAME.search(name) and _whole(table.iloc[:1000, position])
    ]


def _whole(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf" and bool((values.dropna() % 1 == 0).all())


def flaws(schema: Schema, encoded: Encoded, forced: set[Any]) -> dict[Any, str]:
    """Return the columns to leave out, each with the reason."""
    found = {
        column.name: _flaw_of_numbers(column, values, forced=column.name in forced)
        for column, values in zip(schema.numbers, encoded.numbers.T, strict=True)
    } | {
        column.name: _flaw_of_categories(column, forced=column.name in forced)
        for column in schema.categories
    }
    if all(found.values()):
        # A lone run of whole numbers is the data, and constant rows are one group.
        counted = [c.name for c in schema.numbers if found[c.name] == "an identifier"]
        found |= dict.fromkeys(counted or [name for name in found if found[name] == "constant"])
    if all(found.values()):
        reasons = ", ".join(f"{name!r} is {flaw}" for name, flaw in list(found.items())[:5])
        raise ValueError(f"No column is left to cluster on: {reasons}.")
    return {name: flaw for name, flaw in found.items() if flaw}


def _flaw_of_categories(column: Column, *, forced: bool) -> str | None:
    """Return why a categorical column is left out, if it is. A ``forced`` one need only vary."""
    assert column.counts is not None
    assert column.levels is not None
    levels, rows = np.count_nonzero(column.counts), column.counts.sum()
    if levels < 2:
        return "constant" if levels else "empty"
    if forced or rows < _FEWEST_ROWS:
        return None
    unique = levels > (0.5 if levels > MAX_LEVELS else 0.9) * rows
    scattered = levels > MAX_LEVELS and np.sort(column.counts)[-MAX_LEVELS:].sum() < 0.2 * rows
    if not (unique or scattered):
        return None
    words = np.mean([len(str(level).split()) for level in column.levels[:100]])
    return "free text" if words > 3 else "an identifier" if unique else "too many rare values"


def _flaw_of_numbers(column: Column, values: NDArray[Any], *, forced: bool) -> str | None:
    """Return why a column of numbers is left out, if it is."""
    if not column.low < column.high:
        return "constant" if column.low == column.high else "empty"
    counts_rows = column.kind == "numeric" and not forced and _counts_rows(column, values)
    return "an identifier" if counts_rows else None


def _counts_rows(column: Column, values: NDArray[Any]) -> bool:
    """Whether the values are distinct whole numbers, and either close-packed or a steady count."""
    if len(values) < 2 * _FEWEST_ROWS or column.low % 1 or column.high % 1 or values[1] % 1:
        return False
    span, head = column.high - column.low, values[:100]
    if span < len(values) - 1 or np.any(head % 1):
        return False
    if span < 1.2 * len(values):
        return len(pd.unique(values)) == len(values)
    if np.any(np.diff(head) <= 0) or np.any(np.diff(values) <= 0):
        return False
    return bool(
        np.abs(values - np.linspace(column.low, column.high, len(values))).max() < span / 20
    )
