"""EnsembleKMeans beside Genie and HDBSCAN: quality on public and generated shapes, and speed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from fast_hdbscan import HDBSCAN
from genieclust import Genie
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.cluster import HDBSCAN as ScikitHDBSCAN
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

from common import Table, load_numeric, parser, timed
from covey import EnsembleKMeans
from covey.datasets import SHAPES, make_shapes

NONCONVEX = [
    *["aggregation", "compound", "flame", "jain", "pathbased", "spiral", "t4_8k"],
    *[f"fcps_{name}" for name in ("atom", "chainlink", "target")],
    *[f"graves_{name}" for name in ("parabolic", "ring", "ring_noisy", "ring_outliers")],
    *[f"graves_{name}" for name in ("zigzag", "zigzag_noisy", "zigzag_outliers")],
]
METHODS: dict[str, Callable[[int], Any]] = {
    "covey, k given": lambda k: EnsembleKMeans(k, random_state=0),
    "Genie, k given": lambda k: Genie(n_clusters=k),
    "covey, auto": lambda k: EnsembleKMeans(random_state=0),
    "HDBSCAN": lambda k: ScikitHDBSCAN(copy=True),
}


def ari(truth: NDArray[Any], labels: NDArray[Any]) -> float:
    """Rows whose reference label is noise are not scored."""
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def scores(rows: NDArray[Any], truth: NDArray[Any]) -> list[float]:
    k = int(truth.max()) + 1
    return [ari(truth, make(k).fit_predict(rows)) for make in METHODS.values()]


def print_scores(title: str, results: dict[str, Any]) -> None:
    table = Table(title, ["set", *METHODS])
    for name, row in {**results, "mean": np.mean(list(results.values()), axis=0)}.items():
        table.row(name, *(f"{value:.3f}" for value in row))


def public(data: Path) -> None:
    print_scores(
        "ARI on public sets", {name: scores(*load_numeric(data, name)) for name in NONCONVEX}
    )


def generated(data: Path) -> None:
    settings = [(cols, background) for cols in (2, 3, 10, 50) for background in (0, 0.2)]
    results = {
        shape: np.mean(
            [
                scores(*make_shapes(shape, n_features=cols, background=share, random_state=seed))
                for seed, (cols, share) in enumerate(settings, start=2000)
            ],
            axis=0,
        )
        for shape in SHAPES
    }
    print_scores("ARI on generated sets: 2 to 50 columns, with and without noise", results)


def background(data: Path) -> None:
    columns = ["columns", "background", "of it flagged", "of the other rows flagged"]
    table = Table("outliers_ on the generated shapes", columns)
    for cols, share in [(2, 0), (2, 0.05), (2, 0.2), (10, 0), (10, 0.2)]:
        sets = [make_shapes(shape, n_features=cols, background=share) for shape in SHAPES]
        flags = np.concatenate([EnsembleKMeans().fit(rows).outliers_ for rows, _ in sets])
        noise = np.concatenate([truth < 0 for _, truth in sets])
        found = f"{flags[noise].mean():.0%}" if share else "-"
        table.row(cols, f"{share:.0%}", found, f"{flags[~noise].mean():.1%}")


def fit_afresh(model: Any, rows: NDArray[Any]) -> NDArray[Any]:
    """Genie would reuse its spanning tree."""
    return clone(model).fit_predict(rows)


def speed(data: Path) -> None:
    cases = {
        "bananas, 200 x 2": make_shapes("bananas", 200),
        "rings, 10,000 x 2": make_shapes("rings", 10_000),
        "worms, 10,000 x 20": make_shapes("worms", 10_000, n_features=20),
        "sizes, 2,000 x 1,000": make_shapes("sizes", 2000, n_features=1000),
        "moons, 1,000,000 x 2": make_moons(1_000_000, noise=0.05, random_state=0),
        "rings, 1,000,000 x 2": make_shapes("rings", 1_000_000),
    }
    HDBSCAN().fit(make_shapes("rings")[0])  # Numba compiles on the first call.
    table = Table("Seconds (ARI)", ["set", "covey, auto", "Genie", "HDBSCAN", "speed-ups"])
    for name, (rows, truth) in cases.items():
        hdbscan = HDBSCAN(min_samples=10, min_cluster_size=max(10, len(rows) // 100))
        if rows.shape[1] > 100:  # fast_hdbscan has no exact search here.
            hdbscan = ScikitHDBSCAN(copy=True)
        models = [EnsembleKMeans(random_state=0), Genie(n_clusters=int(truth.max()) + 1), hdbscan]
        runs = [timed(partial(fit_afresh, model, rows), budget=1) for model in models]
        cells = [f"{seconds:.3g} ({ari(truth, labels):.3f})" for seconds, labels in runs]
        table.row(name, *cells, ", ".join(f"{run[0] / runs[0][0]:.1f}x" for run in runs[1:]))


PARTS = {part.__name__: part for part in (public, generated, background, speed)}

if __name__ == "__main__":
    arguments = parser(__doc__, PARTS).parse_args()
    for part in arguments.only:
        PARTS[part](arguments.data)
