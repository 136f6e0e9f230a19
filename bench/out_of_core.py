"""covey.distributed beside dask-ml and the fit in memory, on a local cluster of two workers."""

import resource
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import pandas as pd
from distributed import Client, get_task_stream
from sklearn.base import clone

import covey
from common import Table, blobs, parser, timed
from covey.distributed.parquet import ParquetFiles
from covey.distributed.workers import local_cluster


@contextmanager
def workers(**options: Any) -> Iterator[Client]:
    with local_cluster(2, **options) as cluster, Client(cluster) as client:
        client.run(lambda: covey.distributed.__name__)  # imports are not part of a fit
        yield client


def spread(client: Client, rows: Any, n_partitions: int) -> da.Array:
    """Return the rows as an array that lies in the workers' memory."""
    blocks = np.array_split(rows, n_partitions)
    held = client.scatter(blocks)
    return da.concatenate(
        [da.from_delayed(f, b.shape, b.dtype) for f, b in zip(held, blocks, strict=True)]
    )


def speed() -> None:
    from dask_ml.cluster import KMeans

    out = Table(
        "KMeans on 16 partitions in memory",
        [
            "rows x columns, k",
            "covey, s",
            "dask-ml, s",
            "ratio",
            "sum of squares over dask-ml's, %",
        ],
    )
    with workers() as client:
        for n_rows, n_columns, k in [(2_000_000, 2, 20), (2_000_000, 16, 32), (200_000, 256, 10)]:
            rows = blobs(n_rows, n_columns, k)
            array = spread(client, rows, 16)
            fit = partial(covey.distributed.fit, covey.KMeans(k, random_state=0), array)
            ours, model = timed(fit, 2)
            theirs, peer = timed(partial(KMeans(k, random_state=0).fit, array), 1)
            cost = covey.KMeans(k).fit(peer.cluster_centers_).score(rows)
            excess = round(100 * (model.score(rows) / cost - 1), 2)
            out.row(f"{n_rows:,} x {n_columns}, {k}", ours, theirs, theirs / ours, excess)


def quality() -> None:
    shapes = [(1_000_000, 2, 50), (500_000, 16, 32), (200_000, 128, 10)]
    out = Table(
        "Objective over that of the fit in memory, %, on rows sorted by their first column",
        ["estimator", *(f"{n:,} x {d}, k = {k}" for n, d, k in shapes)],
    )
    medoids = partial(covey.SwarmMedoids, metric="euclidean")
    makers = {name: getattr(covey, name) for name in ("KMeans", "TabuKMeans", "SymbioticKMeans")}
    for name, make in (makers | {"SwarmMedoids": medoids}).items():
        excesses = []
        for n_rows, n_columns, k in shapes:
            rows = blobs(n_rows, n_columns, k)
            rows = rows[rows[:, 0].argsort()]
            estimator = make(k, random_state=0)
            model = covey.distributed.fit(clone(estimator), da.from_array(rows, (n_rows // 20, -1)))
            excesses.append(round(100 * (model.inertia_ / estimator.fit(rows).inertia_ - 1), 3))
        out.row(name, *excesses)


def traffic() -> None:
    out = Table(
        "Bytes that a task returns, 16 columns, k = 32",
        ["rows in a partition", "summary", "each later pass"],
    )
    with workers() as client:
        for n_rows in (100_000, 1_000_000):
            array = spread(client, blobs(4 * n_rows, 16, 32), 4)
            with get_task_stream() as stream:
                covey.distributed.fit(covey.KMeans(32, random_state=0), array)
            tasks = sorted(stream.data, key=lambda task: task["startstops"][-1]["start"])
            sizes = [task["nbytes"] for task in tasks if "visit" in str(task["key"])]
            out.row(f"{n_rows:,}", f"{max(sizes[:4]):,}", f"{max(sizes[4:]):,}")


def memory() -> None:
    n_files, n_rows, n_columns, limit = 160, 200_000, 16, 1_000_000_000
    out = Table(
        "Parquet files larger than the workers' memory, KMeans(32)",
        ["table, GB", "workers' limit, GB", "s", "rows counted", "client's peak, GB"],
    )
    with tempfile.TemporaryDirectory() as folder:
        base = blobs(n_rows, n_columns, 32)
        for number in range(n_files):
            part = pd.DataFrame(base + 1e-3 * number).add_prefix("x")
            part.to_parquet(
                Path(folder, f"{number}.parquet"), compression=None, use_dictionary=False
            )
        files = ParquetFiles(folder)
        with workers(memory_limit=limit):
            fit = partial(covey.distributed.fit, covey.KMeans(32, random_state=0))
            seconds, model = timed(partial(fit, files.collection(files.columns)), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    out.row(
        n_files * base.nbytes / 1e9,
        2 * limit / 1e9,
        seconds,
        f"{model.cluster_sizes_.sum():,.0f}",
        peak,
    )


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (memory, speed, quality, traffic)}
    for name in parser(__doc__, PARTS).parse_args().only:
        PARTS[name]()
