"""TabuKMeans beside HG-means, breathing k-means and scikit-learn, and what its parts contribute.

hgmeans builds on Python 3.11 and later only with Cython at hand:
``pip install cython setuptools wheel && pip install --no-build-isolation hgmeans``.
"""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn.cluster
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

import covey
from common import Table, blobs, load_numeric, parser, timed

Rows = NDArray[np.float64]

# The least sums of squares known for k = 2, 3, ..., from 20,000 k-means++ starts each.
BEST_KNOWN = {
    "german_towns": [121425.75, 77008.637, 49600.589, 38716.02],
    "bavaria1": [
        6.0254722e11,
        2.9450656e11,
        1.0447466e11,
        5.9761527e10,
        3.5908538e10,
        2.1983208e10,
        1.3385415e10,
        8.4237506e9,
        6.4464836e9,
    ],
    "bavaria2": [4.8631322e10, 1.7398789e10, 7.559105e9, 5.3428859e9],
    "iris": [
        152.34795,
        78.851441,
        57.228473,
        46.446182,
        39.039987,
        34.29823,
        29.988944,
        27.786092,
        25.834055,
    ],
}
HELD_OUT = [("tsplib3038", 20), ("s4", 40), ("ionosphere", 15), ("pima", 30), ("wdbc", 50)]
LABELLED = ["a1", "a2", "a3", "s1", "s2", "s3", "s4", "unbalance", "birch1", "birch2"]


def means_of(rows: Rows, labels: Any) -> Rows:
    return pd.DataFrame(rows).groupby(np.asarray(labels)).mean().to_numpy()


def mean_run(make: Any, rows: Rows, seeds: int = 3) -> tuple[float, float]:
    """Return the mean seconds and the mean sum of squares."""
    runs = [timed(partial(make(random_state=s).fit, rows), repeats=1) for s in range(seeds)]
    return float(np.mean([t for t, _ in runs])), float(np.mean([m.inertia_ for _, m in runs]))


def hgmeans_run(rows: Rows, k: int) -> tuple[float, float]:
    import hgmeans

    stdout = os.dup(1)  # it prints from C++
    with open(os.devnull, "w") as silence:
        os.dup2(silence.fileno(), 1)
        run = partial(hgmeans.PyHGMeans().run, rows, [0] * len(rows), 10, 5000, 1, [k])
        seconds, (labels,) = timed(run, repeats=1)
        os.dup2(stdout, 1)
    return seconds, float(((rows - means_of(rows, labels)[labels]) ** 2).sum())


def known_optima(data: Path) -> None:
    table = Table("The paper's 26 cases", ["settings", "runs", "at the best known", "mean ms"])
    for name, make, seeds in [
        ("default", covey.TabuKMeans, 100),
        ("paper", covey.TabuKMeans.paper, 20),
    ]:
        hits, times = [], []
        for dataset, optima in BEST_KNOWN.items():
            rows, _ = load_numeric(data, dataset)
            for k, best in enumerate(optima, start=2):
                for seed in range(seeds):
                    seconds, model = timed(partial(make(k, random_state=seed).fit, rows), repeats=1)
                    hits.append(model.inertia_ <= best * (1 + 1e-6))
                    times.append(1000 * seconds)
        table.row(name, len(hits), sum(hits), float(np.mean(times)))


def peers(data: Path) -> None:
    from bkmeans import BKMeans

    listed = pd.read_csv(data.parent / "reference" / "peers_sse.csv")
    columns = [
        "instance",
        "k",
        "covey s",
        "HG-means s",
        "ratio",
        "vs HG-means %",
        "bkmeans s",
        "vs bkmeans in half its time %",
        "vs scikit-learn x10 %",
    ]
    table = Table("Hard instances; the last five were not used in tuning", columns)
    points = []
    for name, k in [*zip(listed["dataset"], listed["k"], strict=True), *HELD_OUT]:
        rows, _ = load_numeric(data, name)
        found = {
            "TabuKMeans": mean_run(partial(covey.TabuKMeans, k), rows),
            "covey KMeans": mean_run(partial(covey.KMeans, k), rows),
            "bkmeans": mean_run(partial(BKMeans, n_clusters=k), rows),
            "scikit-learn, 1 start": mean_run(partial(sklearn.cluster.KMeans, k), rows),
            "scikit-learn, 10 starts": mean_run(
                partial(sklearn.cluster.KMeans, k, n_init=10), rows
            ),
            # The reference has no HG-means run on birch1 either: it takes too long.
            "HG-means": hgmeans_run(rows, k) if len(rows) <= 20_000 else (np.nan, np.nan),
        }
        hurried = mean_run(partial(covey.TabuKMeans, k, max_time=found["bkmeans"][0] / 2), rows)
        found["TabuKMeans, half bkmeans' time"] = hurried
        (seconds, ours), (hg_seconds, hg) = found["TabuKMeans"], found["HG-means"]
        gaps = [
            ours / hg,
            hurried[1] / found["bkmeans"][1],
            ours / found["scikit-learn, 10 starts"][1],
        ]
        texts = [f"{100 * (gap - 1):+.3f}" for gap in gaps]
        table.row(
            name,
            k,
            seconds,
            hg_seconds,
            hg_seconds / seconds,
            texts[0],
            found["bkmeans"][0],
            *texts[1:],
        )
        if np.isfinite(hg):
            best = min(inertia for _, inertia in found.values())
            points += [(method, t, 100 * (s / best - 1)) for method, (t, s) in found.items()]
    plot(pd.DataFrame(points, columns=["method", "seconds", "excess"]))


def plot(points: pd.DataFrame) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    ax = figure.subplots()
    for method, own in points.groupby("method"):
        dots = ax.scatter(own["seconds"], own["excess"], s=10, alpha=0.35)
        center = np.exp(np.log(own["seconds"]).mean()), own["excess"].mean()
        ax.scatter(*center, s=110, color=dots.get_facecolor()[0][:3], ec="black", label=method)
    ax.set(xscale="log", xlabel="seconds", ylabel="% above the least sum of squares found")
    ax.set_yscale("symlog", linthresh=0.01)
    ax.set_ylim(bottom=-0.001)
    ax.set_title("Small dots are instances, large ones their means", fontsize=10)
    figure.legend(loc="outside right center", fontsize=8, frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs/images/time-against-quality.png", dpi=110)


def ablation(data: Path) -> None:
    instances = [("tsplib1060", 100), ("tsplib3038", 50), ("yeast", 40), ("page", 25), *HELD_OUT]
    published = {"moves": "cells", "patience": 3, "single_row_moves": False}
    variants: dict[str, dict[str, Any]] = {
        "default": {},
        "no single-row moves": {"single_row_moves": False},
        "no elite list (restarts only)": {"elite_size": 0},
        "no jumps": {"patience": 10**9},
        "no tabu list": {"tabu_size": 0},
        "published moves and adaptive memory": published,
        "published moves, no memory (no jumps)": published | {"patience": 10**9},
    }
    loaded = [(load_numeric(data, name)[0], k) for name, k in instances]
    sums = {
        name: [
            mean_run(partial(covey.TabuKMeans, k, max_time=0.1, effort=1e3, **settings), rows, 5)[1]
            for rows, k in loaded
        ]
        for name, settings in variants.items()
    }
    table = Table("Ablation: 0.1 s a run, 9 instances, 5 seeds", ["variant", "% above the default"])
    for name, values in sums.items():
        table.row(name, f"{100 * np.mean(np.divide(values, sums['default']) - 1):+.3f}")


def true_clusters(data: Path) -> None:
    table = Table("Runs with one centre in every true cluster", ["set", "of 10", "mean seconds"])
    for name in LABELLED:
        rows, labels = load_numeric(data, name)
        truth = means_of(rows, labels)
        runs = [
            timed(partial(covey.TabuKMeans(len(truth), random_state=s).fit, rows), 1)
            for s in range(10)
        ]
        apart = [cdist(truth, model.cluster_centers_) for _, model in runs]
        right = sum(len({*d.argmin(0)}) == len({*d.argmin(1)}) == len(truth) for d in apart)
        table.row(name, right, float(np.mean([seconds for seconds, _ in runs])))


def large(_: Path) -> None:
    columns = ["gap between blobs", "covey s", "scikit-learn s a start", "vs its best of 10 %"]
    table = Table("1e6 x 16, k = 100", columns)
    for gap in (4, 10):
        rows = blobs(1_000_000, 16, 100, gap=gap)
        seconds, ours = mean_run(partial(covey.TabuKMeans, 100), rows, 1)
        ten, theirs = mean_run(partial(sklearn.cluster.KMeans, 100, n_init=10), rows, 1)
        table.row(gap, seconds, ten / 10, f"{100 * (ours / theirs - 1):+.3f}")


if __name__ == "__main__":
    parts = {f.__name__: f for f in (known_optima, peers, ablation, true_clusters, large)}
    arguments = parser(__doc__, parts).parse_args()
    for part in arguments.only:
        parts[part](arguments.data)
