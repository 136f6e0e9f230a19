"""The memory guard, apart from the other checks as they import scikit-learn."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# A container's limit, under control groups v2 and v1. Without one, v2's file says "max".
CONTAINER_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
ALWAYS_FITS = 1 << 26


def _limits() -> Iterator[int]:
    yield os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        yield cap
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            yield int(Path(path).read_text())


def check_memory(n_bytes: float, what: str) -> None:
    """Refuse at once a request that cannot fit, rather than swap or be killed half-way."""
    if n_bytes > ALWAYS_FITS and n_bytes > (limit := min(_limits())):
        raise MemoryError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB of memory, "
            f"but this process can have only {limit / 1e9:,.1f} GB."
        )
