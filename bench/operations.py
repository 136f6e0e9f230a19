"""Each operation of the centre-based estimators beside scikit-learn's KMeans, small to large.

A cell is covey's time and how many times faster that is. scikit-learn has no outlier exclusion
and no automatic k, so those columns stand beside its plain fit with k given, as a baseline.
"""

from functools import partial

import numpy as np
import sklearn.cluster

import covey
from common import Table, blobs, parser, timed

SHAPES = [
    (200, 2),
    (200, 1000),
    (20_000, 2),
    (20_000, 50),
    (20_000, 1000),
    (200_000, 8),
    (2_000_000, 8),
]
K = 12

if __name__ == "__main__":
    parser(__doc__).parse_args()
    columns = [
        "fit",
        "weighted fit",
        "predict",
        "transform",
        "exclude_outliers",
        "SymbioticKMeans",
        "TabuKMeans",
        "AutoCluster",
    ]
    table = Table(f"float64 blobs, k = {K}", ["rows x columns", *columns])
    for shape in SHAPES:
        rows = blobs(*shape, K, gap=6, seed=41)
        weights = np.random.default_rng(0).exponential(size=len(rows))
        ours, theirs = (
            [
                timed(partial(model.fit, rows), 5, 0.5)[0],
                timed(partial(model.fit, rows, sample_weight=weights), 5, 0.5)[0],
                timed(partial(model.predict, rows), 5, 0.5)[0],
                timed(partial(model.transform, rows), 5, 0.5)[0],
            ]
            for model in (
                covey.KMeans(K, random_state=0),
                sklearn.cluster.KMeans(K, random_state=0),
            )
        )
        others = [
            covey.KMeans(K, exclude_outliers=True),
            covey.SymbioticKMeans(),
            covey.TabuKMeans(K),
            covey.AutoCluster(),
        ]
        ours += [timed(partial(m.set_params(random_state=0).fit, rows), 3, 0.3)[0] for m in others]
        theirs += theirs[:1] * len(others)
        cells = (
            f"{1000 * a:,.{int(a < 0.01)}f} ms, {b / a:.2g}x"
            for a, b in zip(ours, theirs, strict=True)
        )
        table.row("{:,} x {:,}".format(*shape), *cells)
