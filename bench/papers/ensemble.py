"""Zhou, Lu and Saeidlou (2022): the ensemble's ARI, NMI and scaling."""

from functools import partial

import numpy as np

from common import Table, timed
from covey import EnsembleKMeans, metrics
from covey.datasets import make_shapes
from papers.study import Study, mean, repeat

# The paper gives a radius only for KDD Cup. The others were picked with the labels.
RADII = {"imbalance": 0.053, "aggregation": 0.021, "banana": 0.043, "ring": 0.027}
RADII |= {"iris": 0.184, "wine": 0.5, "wdbc": 0.386, "digits": 1.287}
KDD_RADIUS = 0.14
# Generated in the published sizes, as the originals could not be found.
STAND_INS = {"imbalance": ("imbalance", 2250), "banana": ("bananas", 2000), "ring": ("rings", 1500)}
OURS = "Proposed method"


def quality(study: Study) -> None:
    figures = study.published("ensemble")
    figures = figures[figures.scheme.isna()].set_index(["dataset", "method"])
    rivals = ["NSC", "DBSCAN", "CFSFDP"]
    columns = ["set", "radius", "runs", *rivals, "published", "paper()", "sd", "default, k given"]
    columns += ["default", "NMI published", "NMI paper()"]
    table = Table("Ensemble: ARI; the default also on columns scaled to [0, 1]", columns)
    for name, radius in RADII.items():
        rows, truth = make_shapes(*STAND_INS[name]) if name in STAND_INS else study.load(name)
        k, runs = len(set(truth)), study.runs(30, 10 if name == "digits" else 30)
        labels = [fitted.labels_ for fitted in repeat(EnsembleKMeans.paper(k, radius), rows, runs)]
        scores = [metrics.adjusted_rand_score(truth, each) for each in labels]
        defaults = [EnsembleKMeans(count, scale=True).fit_predict(rows) for count in (k, "auto")]
        table.row(
            name,
            str(radius),
            runs,
            *(f"{figures.ari[name, method]:.4f}" for method in [*rivals, OURS]),
            mean(scores),
            f"{np.std(scores):.3f}",
            *(f"{metrics.adjusted_rand_score(truth, each):.3f}" for each in defaults),
            f"{figures.nmi[name, OURS]:.3f}",
            mean(metrics.normalized_mutual_info_score(truth, each) for each in labels),
        )


def scaling(study: Study) -> None:
    seconds = study.published("ensemble_runtime").query("method == @OURS")
    seconds = seconds.set_index("n_samples").seconds
    rows, truth = study.load("kddcup99")
    order = np.random.default_rng(0).permutation(len(rows))  # the file is in bursts
    models = [
        EnsembleKMeans.paper(2, KDD_RADIUS, sample_size=len(rows), random_state=0),
        EnsembleKMeans.paper(2, KDD_RADIUS, random_state=0),
        EnsembleKMeans(2, scale=True, random_state=0),
    ]
    columns = ["rows", "published", "paper() on all rows", "paper()", "default, k = 2"]
    table = Table("Ensemble: seconds (ARI) on KDD Cup 1999, one seed", columns)
    sizes = [5000, 10_000, 25_000, 50_000] if study.quick else list(seconds.index)
    for size in [*sizes, len(rows)]:
        part, classes = rows[order[:size]], truth[order[:size]]
        skipped = int(study.quick and size > 50_000)
        runs = [timed(partial(model.fit_predict, part), budget=0.5) for model in models[skipped:]]
        cells = (
            f"{t:.3g} ({metrics.adjusted_rand_score(classes, found):z.2f})" for t, found in runs
        )
        table.row(f"{size:,}", seconds.get(size, "-"), *["-"] * skipped, *cells)


def reproduce(study: Study) -> None:
    quality(study)
    scaling(study)
