"""Threads, the time limit, Ctrl-C and the progress bar for one call into the core."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

from sklearn.utils import check_scalar

from covey._native import core

MAX_THREADS = 1024


@contextmanager
def control(
    n_threads: int | None = None, max_time: float | None = None, bar_title: str | None = None
) -> Iterator[Any]:
    """Yield the ``control`` argument of the core's functions; a title shows a progress bar."""
    threads = 0
    if n_threads is not None and n_threads != -1:
        threads = check_scalar(n_threads, "n_threads", Integral, min_val=1, max_val=MAX_THREADS)
    seconds = math.inf if max_time is None else check_scalar(max_time, "max_time", Real, min_val=0)
    if bar_title is None:
        yield core.Control(threads, seconds, None)
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(bar_title, total=1)
        yield core.Control(threads, seconds, lambda done: bar.update(task, completed=done))
        bar.update(task, completed=1)
