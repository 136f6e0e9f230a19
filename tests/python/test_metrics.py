import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import metrics as reference

from covey import metrics
from mixed_tables import gower, heom, mixed_table

SHARED = ["silhouette_score", "davies_bouldin_score", "calinski_harabasz_score"]
INTERNAL = [*SHARED, "dunn_score", "cs_score"]
EXTERNAL = ["adjusted_rand_score", "normalized_mutual_info_score", "f_measure", "cluster_error"]


def labelled(n_rows, n_columns, n_labels, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_labels, size=n_rows)
    return rng.normal(size=(n_rows, n_columns)) + labels[:, None] % 5, labels


def wide_table():
    """More code columns than a word holds, one with too many levels for a byte, and odd ones."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(3, size=(330, 11)).astype(str)).add_prefix("c")
    table["name"] = (np.arange(330) % 320).astype(str)
    table = pd.concat([table, pd.DataFrame(rng.normal(size=(330, 3))).add_prefix("x")], axis=1)
    table = table.assign(constant=4.0, empty=np.nan).mask(rng.random((330, 17)) < 0.05)
    table.iloc[7] = np.nan
    return table


@pytest.mark.parametrize("shape", [(5, 1, 2), (203, 3, 4), (1500, 17, 600), (150, 300, 3)])
@pytest.mark.parametrize("name", [*SHARED, "silhouette_samples"])
def test_internal_indices_equal_scikit_learns(name, shape):
    X, labels = labelled(*shape)
    if name == "davies_bouldin_score":
        # Its distance from a lone row to itself is not quite zero.
        X = X.round(1) * 10
    expected = getattr(reference, name)(X, labels)
    for rows in (X, np.asfortranarray(X), pd.DataFrame(X)):
        assert_allclose(getattr(metrics, name)(rows, labels), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "precomputed"])
def test_silhouette_takes_scikit_learns_metrics_and_samples(metric):
    X, labels = labelled(300, 4, 3)
    X[5:7] = 0
    X = reference.pairwise_distances(X) if metric == "precomputed" else X
    options = {"metric": metric, "sample_size": 200, "random_state": 3}
    assert metrics.silhouette_score(X, labels, **options) == pytest.approx(
        reference.silhouette_score(X, labels, **options), rel=1e-9
    )


def test_silhouette_of_three_points():
    X, labels = [[0], [0.1], [1]], [0, 0, 1]
    assert_allclose(metrics.silhouette_samples(X, labels), [0.9, 8 / 9, 0])
    assert_allclose(metrics.silhouette_samples(X, labels, variant="swarm"), [0.95, 17 / 18, 1])
    swarm = metrics.silhouette_score(X, labels, variant="swarm")
    assert swarm == pytest.approx((0.95 + 17 / 18) / 4 + 0.5)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "formula"), [("heom", heom), ("gower", gower)])
def test_mixed_distances_equal_their_formulas(name, formula, weighted):
    table = wide_table()
    weights = np.arange(17) % 4 / 2 if weighted else None
    expected = formula(table, weights)
    distances = getattr(metrics, f"{name}_distances")
    assert_allclose(distances(table, feature_weights=weights), expected, atol=1e-12)
    between = distances(table[:9], table.iloc[9:, ::-1], feature_weights=weights, dtype=np.float32)
    assert_allclose(between, expected[:9, 9:], atol=1e-6)


@pytest.mark.parametrize("offset", [0, 30, 1e9])
def test_distances_of_many_columns_keep_their_precision(offset):
    X = labelled(37, 700, 2)[0] + offset
    X[5], X[30] = X[20], X[2] + 1e-7
    assert_allclose(metrics.pairwise_distances(X), cdist(X, X), rtol=1e-11)


@pytest.mark.parametrize("metric", ["heom", "euclidean"])
def test_indices_equal_their_formulas(metric):
    table, labels = mixed_table(260) if metric == "heom" else labelled(260, 3, 3)
    full = heom(table) if metric == "heom" else cdist(table, table)
    apart = full * ~np.eye(260, dtype=bool)
    members = [np.flatnonzero(labels == c) for c in range(3)]
    blocks = [apart[np.ix_(rows, rows)] for rows in members]
    medoids = [rows[b.sum(axis=1).argmin()] for rows, b in zip(members, blocks, strict=True)]
    spreads = np.array([full[m, rows].mean() for m, rows in zip(medoids, members, strict=True)])
    gaps = full[np.ix_(medoids, medoids)] + np.diag([np.inf] * 3)
    within = sum((block**2).sum() / (2 * len(block)) for block in blocks)
    reach = sum(block.max(axis=1).mean() for block in blocks)

    def check(name, expected, **options):
        found = getattr(metrics, name)(table, labels, metric=metric, **options)
        assert found == pytest.approx(expected, rel=1e-9)

    check("silhouette_score", reference.silhouette_score(apart, labels, metric="precomputed"))
    check("dunn_score", apart[labels[:, None] != labels].min() / max(b.max() for b in blocks))
    check("dunn_score", gaps.min() / spreads.max(), variant="swarm")
    check("calinski_harabasz_score", ((apart**2).sum() / 520 - within) / within * 257 / 2)
    ratios = (spreads[:, None] + spreads) / gaps
    check("davies_bouldin_score", ratios.max(axis=1).mean(), medoids=medoids[::-1])
    if metric == "euclidean":
        means = np.array([table[rows].mean(axis=0) for rows in members])
        gaps = cdist(means, means) + np.diag([np.inf] * 3)
        rms = np.sqrt([table[rows].var(axis=0).sum() for rows in members])
        check("davies_bouldin_score", ((rms[:, None] + rms) / gaps).max(axis=1).mean(), q=2)
    check("cs_score", reach / gaps.min(axis=1).sum())


@pytest.mark.parametrize("metric", ["euclidean", "heom"])
@pytest.mark.parametrize("name", INTERNAL)
def test_weights_count_as_repeated_rows(name, metric):
    X, labels = labelled(120, 2, 4)
    X[:2], X[9, 0] = [[-9, -9], [9, 9]], np.nan if metric == "heom" else 0
    counts = np.r_[1, 1, np.random.default_rng(0).integers(4, size=118)]
    index = getattr(metrics, name)
    expected = index(X.repeat(counts, axis=0), labels.repeat(counts), metric=metric)
    assert index(X, labels, metric=metric, sample_weight=counts) == pytest.approx(expected)


@pytest.mark.parametrize("name", INTERNAL)
def test_threads_and_units_change_nothing(name):
    X, labels = labelled(3000, 5, 6)
    index = getattr(metrics, name)
    assert index(X, labels, n_threads=1) == index(X, labels, n_threads=3)
    for moved in (X * 1e-12, X * 1e12, X + 1e6):
        assert index(moved, labels) == pytest.approx(index(X, labels), rel=1e-7)


@pytest.mark.parametrize("name", SHARED)
def test_degenerate_clusters_score_as_in_scikit_learn(name):
    for X in ([[0.1], [0.1], [0.7], [0.7]], [[0], [2], [-1], [3]], [[1]] * 4):
        expected = getattr(reference, name)(X, [0, 0, 1, 1])
        assert getattr(metrics, name)(X, [0, 0, 1, 1]) == pytest.approx(expected)


@pytest.mark.parametrize("name", EXTERNAL[:2])
def test_external_indices_equal_scikit_learns(name):
    rng = np.random.default_rng(0)
    truth = rng.integers(-1, 6, size=500)
    close = np.where(rng.random(500) < 0.7, truth, 9)
    pairs = [
        (truth, close),
        (truth * 10**12, close.astype(str)),
        (rng.integers(300, size=500), truth),
    ]
    pairs += [([], []), ([0], [1]), ([0] * 4, [1] * 4), (range(4), range(4)), ([0] * 4, range(4))]
    pairs += [(np.tile(np.int8([-100, 100]), 250), pd.Series(truth, dtype="category"))]
    for a, b in pairs:
        expected = getattr(reference, name)(a, b)
        assert getattr(metrics, name)(a, b) == pytest.approx(expected, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("average", ["geometric", "min", "max"])
def test_mutual_information_averages(average):
    pair = [0, 0, 1, 1, 2], [0, 0, 0, 1, 1]
    assert metrics.normalized_mutual_info_score(*pair, average_method=average) == pytest.approx(
        reference.normalized_mutual_info_score(*pair, average_method=average)
    )


def test_f_measure_and_cluster_error():
    truth, labels = list("aaabbc"), [0, 0, 1, 1, 1, 1]
    assert metrics.cluster_error(truth, labels) == pytest.approx(2 / 6)
    assert metrics.f_measure(truth, labels) == pytest.approx((3 * 4 / 5 + 2 * 4 / 6 + 2 / 5) / 6)


@pytest.mark.parametrize("name", EXTERNAL)
def test_external_weights_count_as_repeated_rows(name):
    a, b, counts = np.random.default_rng(0).integers(4, size=(3, 50))
    index = getattr(metrics, name)
    expected = index(a.repeat(counts), b.repeat(counts))
    assert index(a, b, sample_weight=counts) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
def test_a_long_run_is_announced_before_it_starts():
    X, labels = labelled(400_000, 2, 2)
    with pytest.raises(metrics.LongRunWarning, match="sample_size"):
        metrics.silhouette_score(X, labels)
    assert 0 < metrics.silhouette_score(X, labels, sample_size=500, random_state=0) < 1


@pytest.mark.parametrize("name", INTERNAL)
@pytest.mark.parametrize(
    ("X", "labels", "options", "message"),
    [
        ([[0], [1], [2]], [0, 0, 0], {}, "Number of labels is 1"),
        ([[0], [1], [2]], [0, 1, 2], {}, "Number of labels is 3"),
        ([[0], [1], [2]], [0, 1], {}, "3 rows, but there are 2 labels"),
        ([[0], [1], [2]], [0, 1, None], {}, "missing value"),
        (np.array([[0], [1], [np.nan]]), [0, 0, 1], {}, "NaN"),
        (np.array([[0], [1], [np.inf]]), [0, 0, 1], {}, "infinity"),
        ([["a"], ["b"], ["c"]], [0, 0, 1], {}, "metric='heom'"),
        (np.eye(3), [0, 0, 1], {"metric": "precomputed"}, "not similarities"),
        (np.tri(3, k=-1), [0, 0, 1], {"metric": "precomputed"}, "symmetric"),
    ],
)
def test_bad_input_is_refused_with_the_cause(name, X, labels, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(metrics, name)(X, labels, **options)


def test_numbers_whose_squares_overflow_are_refused():
    with pytest.raises(ValueError, match="beyond 1e150"):
        metrics.silhouette_score([[1e200], [-1e200], [0], [1e199]], [0, 0, 1, 1])


def test_a_matrix_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match="2,000,000 x 2,000,000"):
        metrics.heom_distances(np.zeros((2_000_000, 1)))


def test_ordered_categories_keep_their_order_beside_plain_text():
    sizes = pd.DataFrame({"size": pd.Categorical(list("SL"), list("SML"), ordered=True)})
    found = metrics.heom_distances(sizes, pd.DataFrame({"size": ["M", "XL"]}))
    assert_array_equal(found, [[0.5, 1], [0.5, 1]])
