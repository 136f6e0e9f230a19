"""SwarmMedoids beside FasterPAM and k-prototypes."""

import resource
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import covey
from common import Table, blobs, parser, timed
from covey import SwarmMedoids, metrics


def paper_sets(data: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    """Yield the name, the columns and the classes of each of the paper's 15 sets."""
    index = pd.read_csv(data / "index.csv")
    for entry in index[index.papers.str.contains("swarm", na=False)].itertuples():
        table = covey.read_table(data / entry.file)
        classes = table.pop(entry.label_column)
        yield entry.name, table, classes


def faster_pam(matrix: NDArray[Any], k: int, seed: int) -> tuple[float, Any]:
    """Return the time and the medoids. Its matrix must have a zero diagonal."""
    import kmedoids

    diagonal = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0)
    # It reads by columns, so the transposed view is several times faster.
    seconds, result = timed(lambda: kmedoids.fasterpam(matrix.T, k, random_state=seed), 1)
    np.fill_diagonal(matrix, diagonal)
    return seconds, result.medoids


def deviation(matrix: NDArray[Any], medoids: Any, *, zero_diagonal: bool = False) -> float:
    near = matrix[medoids].min(axis=0)
    if zero_diagonal:
        near[medoids] = 0
    return float(near.sum(dtype=np.float64))


def small(data: Path) -> None:
    out = Table(
        "Deviation over FasterPAM's, mean of 10 seeds",
        ["set", "HEOM, %", "with a zero diagonal, %"],
    )
    excesses = []
    for name, table, classes in paper_sets(data):
        matrix, k = metrics.heom_distances(table), classes.nunique()
        ours = [SwarmMedoids(k, random_state=s).fit(table).medoid_indices_ for s in range(10)]
        theirs = [faster_pam(matrix, k, seed)[1] for seed in range(10)]
        totals = np.array(
            [
                [
                    sum(deviation(matrix, m, zero_diagonal=zero) for m in runs)
                    for zero in (False, True)
                ]
                for runs in (ours, theirs)
            ]
        )
        excesses.append(100 * (totals[0] / totals[1] - 1))
        out.row(name, *excesses[-1].round(3))
    out.row("mean", *np.mean(excesses, axis=0))


def load_adult(data: Path, n_rows: int) -> pd.DataFrame:
    return covey.read_table(data / "mixed" / "adult.csv.gz").drop(columns="income")[:n_rows]


def adult(data: Path) -> None:
    table, seeds = load_adult(data, 20_000), range(5)
    ours = [timed(lambda s=s: SwarmMedoids(10, random_state=s).fit(table), 1) for s in seeds]
    matrix = metrics.heom_distances(table, dtype=np.float32)
    theirs = [faster_pam(matrix, 10, seed) for seed in seeds]
    out = Table("20,000 rows of adult, k = 10, 5 seeds", ["method", "median s", "mean deviation"])
    for name, runs in (
        ("SwarmMedoids, from the table", [(t, model.medoid_indices_) for t, model in ours]),
        ("FasterPAM, matrix given", theirs),
    ):
        total = np.mean([deviation(matrix, medoids) for _, medoids in runs])
        out.row(name, np.median([seconds for seconds, _ in runs]), f"{total:.1f}")


def prototypes(data: Path) -> None:
    from kmodes.kprototypes import KPrototypes

    table = load_adult(data, 20_000)
    numbers = table.select_dtypes("number")
    text = table.drop(columns=numbers.columns).apply(
        lambda c: pd.factorize(c.fillna(c.mode()[0]))[0]
    )
    rows = np.hstack([(numbers - numbers.mean()) / numbers.std(), text])
    columns = list(range(numbers.shape[1], rows.shape[1]))
    ours = timed(lambda: SwarmMedoids(10, random_state=0).fit(table))[0]
    peer = KPrototypes(10, n_init=1, random_state=0)
    theirs = timed(lambda: peer.fit(rows, categorical=columns), 1)[0]
    out = Table("20,000 rows of adult, k = 10", ["covey, s", "KPrototypes, one start, s", "ratio"])
    out.row(ours, theirs, theirs / ours)


def fit_adult(data: Path, n_rows: int) -> tuple[float, float]:
    """Return seconds and the process's peak megabytes. More rows are drawn from it with noise."""
    table = load_adult(data, n_rows)
    if len(table) < n_rows:
        rng = np.random.default_rng(0)
        table = table.sample(n_rows, replace=True, random_state=0, ignore_index=True)
        for name, column in table.select_dtypes("number").items():
            table[name] = column + rng.normal(0, 0.05 * column.std(), n_rows)
    seconds = timed(lambda: SwarmMedoids(10, random_state=0).fit(table))[0]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def growth(data: Path) -> None:
    out = Table("Mixed rows, k = 10", ["rows", "s", "peak MB, Python and the table included"])
    for n_rows in (20_000, 100_000, 1_000_000):
        with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
            seconds, peak = fresh.submit(fit_adult, data, n_rows).result()
        out.row(f"{n_rows:,}", seconds, round(peak))


def shapes(_: Path) -> None:
    from sklearn.metrics import pairwise_distances

    out = Table(
        "Euclidean blobs beside FasterPAM, whose time includes its matrix",
        ["rows x columns, k", "covey, s", "FasterPAM, s", "ratio", "deviation over its, %"],
    )
    for n_rows, n_columns, k in [
        (200, 2, 5),
        (200, 1000, 5),
        (2000, 16, 10),
        (2000, 1000, 10),
        (10_000, 2, 100),
        (10_000, 100, 30),
    ]:
        rows = blobs(n_rows, n_columns, k)
        model = SwarmMedoids(k, metric="euclidean", random_state=0)
        ours = timed(lambda m=model, r=rows: m.fit(r))[0]
        building, matrix = timed(lambda r=rows: pairwise_distances(r))
        runs = [faster_pam(matrix, k, seed) for seed in range(3)]
        theirs = building + np.median([seconds for seconds, _ in runs])
        excess = model.inertia_ / np.mean([deviation(matrix, medoids) for _, medoids in runs]) - 1
        out.row(
            f"{n_rows:,} x {n_columns}, {k}", ours, theirs, theirs / ours, round(100 * excess, 3)
        )


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (small, adult, prototypes, growth, shapes)}
    arguments = parser(__doc__, PARTS).parse_args()
    for name in arguments.only:
        PARTS[name](arguments.data)
