"""The memory guard, apart from the other checks as they import scikit-learn."""

import os
import resource


def check_memory(n_bytes: float, what: str) -> None:
    """Refuse at once a request that cannot fit, rather than swap or be killed half-way."""
    limit = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    cap, _ = resource.getrlimit(resource.RLIMIT_AS)
    if cap != resource.RLIM_INFINITY:
        limit = min(limit, cap)
    if n_bytes > limit:
        raise MemoryError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB of memory, "
            f"but this process can have only {limit / 1e9:,.1f} GB."
        )
