"""What ten times the rows cost in time and in memory, for each operation."""

import re
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import covey
from common import Table, blobs, parser, timed

K = 12
SIZES = (200_000, 2_000_000)
MODELS = {
    "KMeans": covey.KMeans(K),
    "exclude_outliers": covey.KMeans(K, exclude_outliers=True),
    "TabuKMeans": covey.TabuKMeans(K),
    "SymbioticKMeans": covey.SymbioticKMeans(),
    "EnsembleKMeans": covey.EnsembleKMeans(),
    "SwarmMedoids": covey.SwarmMedoids(K),
    "AutoCluster": covey.AutoCluster(),
}
OTHERS = ["davies_bouldin_score", "adjusted_rand_score", "read_table", "report"]


def action_of(name: str, n_rows: int, folder: Path) -> Callable[[], Any]:
    rows = blobs(n_rows, 8, K, gap=6)
    labels = np.arange(n_rows) % K
    if name in MODELS:
        return lambda: MODELS[name].set_params(random_state=0).fit(rows).predict(rows)
    if name.endswith("_score"):
        first = rows if name == "davies_bouldin_score" else labels[::-1].copy()
        return partial(getattr(covey.metrics, name), first, labels)
    table, _ = covey.datasets.make_customers(n_rows)
    if name == "report":
        return partial(covey.report, covey.AutoCluster(4).fit(table), table, folder / "page.html")
    table.to_csv(folder / "table.csv", index=False)
    return partial(covey.read_table, folder / "table.csv")


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(name: str, n_rows: int) -> tuple[float, float]:
    """Return the seconds, and the peak memory over that of the imports, input included."""
    imports = peak_megabytes()
    with tempfile.TemporaryDirectory() as folder:
        return timed(action_of(name, n_rows, Path(folder)), 5)[0], peak_megabytes() - imports


if __name__ == "__main__":
    parser(__doc__).parse_args()
    out = Table("From 200,000 rows to 2,000,000", ["operation", "s", "growth", "MB", "growth"])
    for name in [*MODELS, *OTHERS]:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            small, large = (fresh.submit(measure, name, n_rows).result() for n_rows in SIZES)
        times, memory = np.divide(large, small)
        out.row(name, large[0], f"{times:.1f}x", round(large[1]), f"{memory:.1f}x")
