"""Worker processes on this machine."""

import logging
from typing import Any

from distributed import LocalCluster


def local_cluster(n_workers: int, **options: Any) -> LocalCluster:
    """Start one-thread workers that listen on the loopback interface only."""
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        **options,
    )
