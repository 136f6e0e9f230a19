"""covey.metrics beside scikit-learn, genieclust and the gower package."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics as reference

from common import Table, parser, timed
from covey import metrics
from medoids import load_adult


def labelled(n_rows: int, n_columns: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    labels = rng.integers(10, size=n_rows)
    rows = rng.random((n_rows, n_columns))
    rows[:, 0] += labels
    return rows, labels


def versus(name: str, *arguments: Any) -> str:
    """Return covey's time and its ratio to scikit-learn's function of that name."""
    ours, found = timed(partial(getattr(metrics, name), *arguments), 20, 0.3)
    theirs, expected = timed(partial(getattr(reference, name), *arguments), 20, 0.3)
    np.testing.assert_allclose(found, expected, rtol=1e-9)
    return f"{1e3 * ours:,.{0 if ours > 0.01 else 2}f} ms, {theirs / ours:.1f}x"


def linear(_: Path) -> None:
    out = Table("Beside scikit-learn", ["rows x columns", "Davies-Bouldin", "Calinski-Harabasz"])
    for shape in [
        (200, 2),
        (200, 1000),
        (20_000, 2),
        (20_000, 1000),
        (10**6, 16),
        (2 * 10**6, 2),
        (2 * 10**6, 64),
    ]:
        data = labelled(*shape)
        cells = [versus(f"{name}_score", *data) for name in ("davies_bouldin", "calinski_harabasz")]
        out.row(f"{shape[0]:,} x {shape[1]:,}", *cells)


def external(_: Path) -> None:
    out = Table("Beside scikit-learn", ["rows, labels", "ARI", "NMI"])
    rng = np.random.default_rng(0)
    for n_rows, n_labels in [(200, 10), (20_000, 10), (10**6, 10), (2 * 10**6, 10), (10**6, 10**4)]:
        truth, noise = rng.integers(n_labels, size=(2, n_rows))
        labels = np.where(rng.random(n_rows) < 0.5, truth, noise)
        names = ("adjusted_rand_score", "normalized_mutual_info_score")
        out.row(f"{n_rows:,}, {n_labels:,}", *(versus(name, truth, labels) for name in names))


def silhouette(_: Path) -> None:
    from genieclust.cluster_validity import silhouette_index

    out = Table("Exact silhouette", ["rows x columns", "beside scikit-learn", "beside genieclust"])
    for shape in [
        (200, 2),
        (200, 100),
        (200, 1000),
        (3000, 100),
        (3000, 1000),
        (20_000, 2),
        (20_000, 16),
    ]:
        data = labelled(*shape)
        ours = timed(partial(metrics.silhouette_score, *data), 20, 0.3)[0]
        genie = timed(partial(silhouette_index, *data), 20, 0.3)[0]
        out.row(
            f"{shape[0]:,} x {shape[1]:,}",
            versus("silhouette_score", *data),
            f"{genie / ours:.1f}x",
        )


def wide(_: Path) -> None:
    out = Table("Exact silhouette", ["rows x columns", "beside scikit-learn"])
    for n_columns in (100, 1000):
        out.row(f"20,000 x {n_columns:,}", versus("silhouette_score", *labelled(20_000, n_columns)))


def matrices(data: Path) -> None:
    import gower

    out = Table(
        "Distance matrices of adult beside the gower package",
        ["rows", "gower, s", "heom_distances", "gower_distances", "gower_distances, float32"],
    )
    for n_rows in (200, 5000, 10_000):
        table = load_adult(data, n_rows)
        text = table.dtypes.map(lambda dtype: dtype.kind == "O").to_numpy(bool)
        # The package is several times faster on codes than on text.
        codes = {name: table[name].factorize()[0] for name in table.columns[text]}
        plain = table.assign(**codes).to_numpy(float)
        theirs = timed(partial(gower.gower_matrix, plain, cat_features=text), 3, 0.5)[0]
        single = partial(metrics.gower_distances, dtype=np.float32)
        ours = [
            timed(partial(f, table))[0]
            for f in (metrics.heom_distances, metrics.gower_distances, single)
        ]
        out.row(f"{n_rows:,}", theirs, *(f"{t:.3g} s, {theirs / t:.0f}x" for t in ours))


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (linear, external, silhouette, wide, matrices)}
    arguments = parser(__doc__, PARTS).parse_args()
    for name in arguments.only:
        PARTS[name](arguments.data)
