"""Turns text into dates."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covey.files.text import matches

Dates = NDArray[np.datetime64]

_TIME = r"(,? \d{1,2}:\d\d(:\d\d)?( ?[AaPp][Mm])?)?$"
_YEAR_FIRST = r"^\d{4}[-/.]\d\d?[-/.]\d\d?([T ]\d\d?:\d\d.*)?$"
# With points and a short year, only 01.02.24 is a date: 1.2.24 is a version.
_YEAR_LAST = r"^(\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d)" + _TIME
_MONTH_NAME = r"^(\d\d?[- ][A-Za-z]{3,9}[- ]|[A-Za-z]{3,9} \d\d?,? )(\d\d|\d{4})" + _TIME
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %I:%M%p"]


def _parse(cells: pa.Array, chosen: NDArray[np.bool_], formats: list[str]) -> Dates:
    """Parse each chosen cell with the first format that fits it."""
    dates = np.full(len(cells), "NaT", "M8[us]")
    for form in formats:
        if (left := chosen & np.isnat(dates)).any():
            parsed = pd.to_datetime(
                cells.filter(left).to_pandas(), format=form, errors="coerce", utc=True
            )
            dates[left] = parsed.dt.tz_localize(None).to_numpy("M8[us]")
    return dates


def _with_year(starts: list[str]) -> list[str]:
    return [f"{start} {year}{time}" for time in _TIMES for start in starts for year in ("%Y", "%y")]


def parse_dates(cells: pa.Array, order: str | None, settle: Callable[[int], str]) -> Dates:
    """Return the dates, with NaT for other cells.

    If day and month fit both ways, `settle` is given the place of a cell that differs between
    them and returns the order. Times with a zone are converted to UTC.
    """
    shapes = [matches(cells, shape) for shape in (_YEAR_FIRST, _MONTH_NAME, _YEAR_LAST)]
    year_first, month_name, year_last = shapes
    dates = _parse(cells, year_first, ["ISO8601"])
    if not (month_name | year_last).any():
        return dates

    spaced = pc.replace_substring_regex(cells, r"[-/., ]+", " ")
    named = _parse(spaced, month_name, _with_year(["%d %b", "%b %d", "%d %B", "%B %d"]))
    starts = {"dmy": "%d %m", "mdy": "%m %d"}
    ways = {way: _parse(spaced, year_last, _with_year([starts[way]])) for way in starts}
    if order is None:
        holes = {way: np.isnat(parsed).sum() for way, parsed in ways.items()}
        order = min(holes, key=holes.__getitem__)
        differ = ways["dmy"].view(np.int64) != ways["mdy"].view(np.int64)
        # Nobody writes the month first with points.
        if holes["dmy"] == holes["mdy"] and (differ & ~matches(cells, r"^\d+\.")).any():
            order = settle(int(differ.argmax()))
    return np.where(year_last, ways[order], np.where(month_name, named, dates))
