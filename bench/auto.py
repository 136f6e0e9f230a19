"""AutoCluster and SymbioticKMeans beside the peers.

The peers' ARI on the public suites comes from reference/peers_ari.csv, beside the data folder.
All times, and all scores on generated data, are measured in this run.
"""

import resource
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn.cluster
import sklearn.metrics
from sklearn.mixture import GaussianMixture

import covey
from common import Table, load_numeric, parser, timed
from covey.datasets import SHAPES, make_customers, make_shapes

GROUPS = {"convex": "synthetic", "nonconvex": "synthetic", "real": "real", "mixed": "mixed"}
ROUND_SETS = [
    "a1",
    "a2",
    "a3",
    "s1",
    "s2",
    "s3",
    "s4",
    "d31",
    "r15",
    "unbalance",
    "birch1",
    "birch2",
]
ROUND_SETS += [f"dim{width:03}" for width in (32, 64, 128, 256, 512, 1024)]


def ari(truth: Any, labels: Any) -> float:
    return covey.metrics.adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def suite_sets(data: Path) -> Iterator[tuple[str, Any, Any]]:
    index = pd.read_csv(data / "index.csv", index_col="name")
    listed = pd.read_csv(data.parent / "reference" / "peers_ari.csv")
    for suite, name in listed[["suite", "dataset"]].drop_duplicates().to_numpy():
        if suite == "mixed":
            table = covey.read_table(data / index["file"][name])
            truth = pd.factorize(table.pop(index["label_column"][name]))[0]
            yield suite, table, truth
        else:
            yield GROUPS[suite], *load_numeric(data, name)


def quality(data: Path) -> None:
    scores = [
        (group, mode, ari(truth, covey.AutoCluster(k, random_state=seed).fit(X).labels_))
        for group, X, truth in suite_sets(data)
        for mode, k in (("auto", "auto"), ("given", len(set(truth) - {-1})))
        for seed in range(3)
    ]
    ours = pd.DataFrame(scores, columns=["group", "mode", "ari"]).groupby(
        ["group", "mode"], sort=False
    )
    peers = pd.read_csv(data.parent / "reference" / "peers_ari.csv")
    peers = peers.groupby([peers["suite"].map(GROUPS), "mode"])
    table = Table(
        "Mean ARI, 3 seeds", ["suite", "k", "covey", "best single peer", "best peer for each set"]
    )
    for key, own in ours:
        means = peers.get_group(key).groupby("peer")["ari"].mean()
        picked = peers.get_group(key).groupby("dataset")["ari"].max().mean()
        table.row(*key, own["ari"].mean(), f"{means.max():.2f} ({means.idxmax()})", f"{picked:.2f}")


def sweep(rows: Any, counts: range, score: Any) -> Any:
    """Return the best labels of one scikit-learn start for each count."""
    found = (sklearn.cluster.KMeans(k, random_state=0).fit_predict(rows) for k in counts)
    return max(found, key=partial(score, rows))


def speed(data: Path) -> None:
    totals = np.zeros(3)
    for group, X, _ in suite_sets(data):
        seconds, model = timed(partial(covey.AutoCluster(random_state=0).fit, X), 1)
        rows = model.transform(X) if group == "mixed" else X
        counts = range(2, min(60, len(rows) // 5) + 1)
        # The whole sweep takes a quarter of an hour, so every twelfth k is timed.
        some = counts[min(5, len(counts) // 2) :: 12]
        swept, _ = timed(partial(sweep, rows, some, sklearn.metrics.silhouette_score), 1)
        density, _ = timed(partial(sklearn.cluster.HDBSCAN(copy=True).fit, rows), 1)
        totals += seconds, swept * len(counts) / len(some), density
    table = Table(
        "Seconds over all 74 sets",
        ["covey", "silhouette sweep (scaled up)", "ratio", "HDBSCAN", "ratio"],
    )
    table.row(totals[0], totals[1], totals[1] / totals[0], totals[2], totals[2] / totals[0])


def mixed_table(rows: int, numbers: int, categories: int, k: int, seed: int) -> tuple[Any, Any]:
    """Return groups in columns of different units, with holes; every fourth category is noise."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(k, size=rows)
    columns: dict[str, Any] = {}
    for j in range(numbers):
        values = (2 * rng.normal(size=k)[truth] + rng.normal(size=rows)) * 10.0 ** rng.integers(4)
        columns[f"number{j}"] = np.where(rng.random(rows) < 0.03, np.nan, values)
    for j in range(categories):
        levels = rng.integers(2, 7)
        typical = rng.random(rows) < (0.75 if j % 4 < 3 else 0)
        codes = np.where(
            typical, rng.integers(levels, size=k)[truth], rng.integers(levels, size=rows)
        )
        codes[rng.random(rows) < 0.03] = -1
        columns[f"category{j}"] = pd.Categorical.from_codes(codes, list("abcdef"))
    return pd.DataFrame(columns), truth


def large(_: Path) -> None:
    table = Table(
        "20 mixed columns, 8 groups",
        ["rows", "covey s", "k", "ARI", "peak GB", "scikit-learn x10 s"],
    )
    for rows in (100_000, 1_000_000):
        frame, truth = mixed_table(rows, 12, 8, 8, seed=0)
        seconds, model = timed(partial(covey.AutoCluster(random_state=0).fit, frame), 1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        peer = sklearn.cluster.KMeans(8, n_init=10, random_state=0)
        theirs, _ = timed(partial(peer.fit, model.transform(frame)), 1)
        table.row(rows, seconds, model.n_clusters_, ari(truth, model.labels_), peak, theirs)


def fresh(_: Path) -> None:
    rng = np.random.default_rng(2027)
    shapes = [
        make_shapes(shape, 1000, n_features=width, background=noise, random_state=rng)
        for shape in SHAPES
        for width, noise in ((2, 0), (2, 0.1), (12, 0))
    ]
    tables = [mixed_table(800, *rng.integers(2, 9, size=3), seed=100 + seed) for seed in range(20)]
    tables += [make_customers(800, random_state=100 + seed) for seed in range(4)]
    table = Table(
        "Generated data, automatic k: mean ARI",
        ["data", "covey", "silhouette sweep", "mixture with BIC", "HDBSCAN"],
    )
    for name, sets in (("shapes", shapes), ("mixed tables", tables)):
        scores = []
        for X, truth in sets:
            rows = X if name == "shapes" else standardized(X)
            mixtures = (GaussianMixture(k, random_state=0).fit(rows) for k in range(1, 11))
            labels = [
                covey.AutoCluster(random_state=0).fit(X).labels_,
                sweep(rows, range(2, 16), sklearn.metrics.silhouette_score),
                min(mixtures, key=partial(GaussianMixture.bic, X=rows)).predict(rows),
                sklearn.cluster.HDBSCAN(copy=True).fit_predict(rows),
            ]
            scores.append([ari(truth, found) for found in labels])
        table.row(f"{len(sets)} {name}", *np.mean(scores, axis=0))


def standardized(frame: pd.DataFrame) -> Any:
    numbers = frame.select_dtypes("number")
    levels = pd.get_dummies(frame.drop(columns=[*numbers, "customer"], errors="ignore"))
    return np.hstack([((numbers - numbers.mean()) / numbers.std()).fillna(0), levels])


def symbiotic(data: Path) -> None:
    missed = []
    for name in ROUND_SETS:
        rows, truth = load_numeric(data, name)
        found = [covey.SymbioticKMeans(random_state=s).fit(rows).n_clusters_ for s in range(10)]
        missed += [(name, k) for k in found if k != len(set(truth))]
    print(f"\nSymbioticKMeans' wrong k in {10 * len(ROUND_SETS)} runs: {missed}")
    rows, _ = load_numeric(data, "a3")
    ours, model = timed(partial(covey.SymbioticKMeans(random_state=0).fit, rows))
    theirs, labels = timed(
        partial(sweep, rows, range(2, 61), sklearn.metrics.calinski_harabasz_score)
    )
    table = Table("Automatic k on a3", ["covey s", "k", "Calinski-Harabasz sweep s", "k", "ratio"])
    table.row(ours, model.n_clusters_, theirs, labels.max() + 1, theirs / ours)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # `large` comes first because it reads the process's peak memory.
    parts = {f.__name__: f for f in (large, quality, speed, fresh, symbiotic)}
    arguments = parser(__doc__, parts).parse_args()
    for part in arguments.only:
        parts[part](arguments.data)
