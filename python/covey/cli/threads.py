"""``--threads`` for the libraries; the estimators have a parameter of their own."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
from threadpoolctl import threadpool_limits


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
