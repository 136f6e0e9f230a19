"""Numbers and lists as a person would write them."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any


def number(value: float, spread: float = math.inf) -> str:
    """Round to three digits, or to as many more as it takes to show a tenth of `spread`."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(value)))
    decimals = 2 - magnitude
    if 0 < spread < math.inf:
        decimals = min(max(decimals, 1 - math.floor(math.log10(spread))), 14 - magnitude)
    if not -5 < magnitude < 12:
        return f"{value:.{decimals + magnitude + 1}g}"
    text = f"{value:{',' if magnitude >= 4 else ''}.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    """Say 0% and 100% only of none and all."""
    if 1e-12 < share < 0.01:
        return "<0.1%" if share < 0.001 else f"{share:.1%}"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def shorten(value: Any, length: int = 40) -> str:
    """Return one line of at most `length` printable characters."""
    text = "".join(c if c.isprintable() else " " for c in str(value)[: length + 1])
    return text if len(text) <= length else text[: length - 1] + "…"


def column_name(name: Any, length: int = 40) -> str:
    return f"column {name}" if isinstance(name, Integral) else shorten(name, length)


def listing(items: Sequence[Any], most: int = 5) -> str:
    shown = ", ".join(repr(shorten(item)) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
