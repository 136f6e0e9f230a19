import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from covey import KMeans

SHAPES = [(3000, 1, 7), (3000, 2, 40), (1500, 9, 5), (1500, 13, 3), (1200, 33, 21), (600, 200, 17)]


def overlapping(n, d, k, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + 2 * rng.normal(size=(k, d))[rng.integers(k, size=n)] / d**0.4


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n", "d", "k"), SHAPES)
def test_follows_the_reference_from_the_same_start(n, d, k, weighted):
    X = overlapping(n, d, k)
    weights = np.random.default_rng(1).exponential(size=n) if weighted else None
    ours = KMeans(k, init=X[:k]).fit(X, sample_weight=weights)
    theirs = sklearn.cluster.KMeans(k, init=X[:k], n_init=1).fit(X, sample_weight=weights)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10)
    assert ours.n_iter_ == theirs.n_iter_
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(X, sample_weight=weights) == pytest.approx(-theirs.inertia_)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "d", "k"), SHAPES)
def test_labels_and_distances_equal_brute_force(n, d, k, dtype):
    X = (1000 + overlapping(n, d, k)).astype(dtype)
    model = KMeans(k, max_iter=5, random_state=0).fit(X)
    distances = cdist(X, model.cluster_centers_)
    np.testing.assert_array_equal(model.labels_, distances.argmin(axis=1))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    np.testing.assert_allclose(model.transform(X), distances, rtol=1e-5)
    assert model.cluster_centers_.dtype == model.transform(X).dtype == dtype


@pytest.mark.parametrize("d", [2, 20])
def test_close_calls_far_from_the_middle_are_exact(d):
    X = np.random.default_rng(0).normal(size=(900, d))
    X[:300] += 1e9
    X[0] = -1e30
    model = KMeans(20, random_state=0).fit(X)
    np.testing.assert_array_equal(model.labels_, cdist(X, model.cluster_centers_).argmin(axis=1))


def test_an_empty_cluster_gets_the_farthest_row():
    X = overlapping(200, 2, 3)
    start = np.vstack([X[:2], [[500, 500]]])
    theirs = sklearn.cluster.KMeans(3, init=start, n_init=1).fit(X)
    np.testing.assert_array_equal(KMeans(3, init=start).fit(X).labels_, theirs.labels_)


def test_seeding_is_at_least_as_good_as_greedy_kmeans_plus_plus():
    X, _ = make_blobs(12_000, 4, centers=30, random_state=0)
    ours, theirs = (
        np.mean([estimator(30, random_state=seed).fit(X).inertia_ for seed in range(5)])
        for estimator in (KMeans, sklearn.cluster.KMeans)
    )
    assert ours <= theirs


def test_more_starts_are_no_worse():
    X = overlapping(500, 2, 12)
    one, many = (KMeans(12, init="random", n_init=n, random_state=0).fit(X) for n in (1, 20))
    assert many.inertia_ < one.inertia_


def test_a_callable_gives_the_start():
    X = overlapping(300, 3, 4)
    model = KMeans(4, init=lambda rows, k, random_state: rows[:k], n_init=1).fit(X)
    np.testing.assert_array_equal(model.labels_, KMeans(4, init=X[:4]).fit(X).labels_)


def test_outliers_follow_the_median_plus_mad_rule():
    X = np.random.default_rng(0).standard_t(3, size=(1001, 3))
    model = KMeans(3, exclude_outliers=True, tol=0, random_state=0).fit(X)
    distances = np.linalg.norm(X - model.cluster_centers_[model.labels_], axis=1)
    for label, center in enumerate(model.cluster_centers_):
        own = model.labels_ == label
        median = np.median(distances[own])
        radius = median + 4.4478 * np.median(np.abs(distances[own] - median))
        np.testing.assert_array_equal(model.outliers_[own], distances[own] > radius)
        np.testing.assert_allclose(center, X[own & ~model.outliers_].mean(axis=0), atol=1e-9)
    np.testing.assert_array_equal(model.predict_outliers(X), model.outliers_)


@pytest.mark.parametrize("clumped", [False, True])
@pytest.mark.parametrize(
    ("n", "d", "k"), [(1000, 2, 3), (2000, 2, 9), (1000, 30, 6), (20_000, 5, 8)]
)
def test_far_rows_leave_the_centres_where_they_were(n, d, k, clumped):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        centers = np.zeros((k, d))
        centers[:, :2] = 12 * np.column_stack(np.divmod(np.arange(k), 3))
        clean = centers[np.arange(n) % k] + rng.normal(size=(n, d))
        far = rng.normal(size=(n // 19, d))
        far = 300 + 10 * far if clumped else 500 * far / np.linalg.norm(far, axis=1, keepdims=True)
        model = KMeans(k, exclude_outliers=True, random_state=seed).fit(np.vstack([clean, far]))
        assert (
            np.abs(cdist(centers, model.cluster_centers_).min(axis=1)).max() < 0.15 * d**0.5 + 0.1
        )
        assert model.outliers_[n:].all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"init": "best"}, "init must be one of"),
        ({"init": np.zeros((2, 2))}, "shape of the initial centers"),
        ({"n_init": 0}, "n_init"),
        ({"tol": -1}, "tol"),
        ({"n_threads": 0}, "n_threads"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        KMeans(3, **settings).fit(overlapping(20, 2, 2))


@pytest.mark.parametrize(("bad", "name"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize(("d", "k"), [(2, 1), (9, 4), (30, 20)])
def test_predict_names_the_cell_that_is_not_finite(d, k, bad, name):
    X = overlapping(100, d, k)
    model = KMeans(k, random_state=0).fit(X)
    X[37, d - 1] = bad
    with pytest.raises(ValueError, match=f"{name} .first at row 37, column {d - 1}"):
        model.predict(X)


def test_values_whose_squares_overflow_are_refused():
    with pytest.raises(ValueError, match="too large"):
        KMeans(2).fit(overlapping(20, 2, 2) * 1e200)


def test_a_huge_row_leaves_no_trace_in_the_cluster_that_it_left():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    X[0] = 1e19
    model = KMeans(2, init=np.array([[0.0, 0], [-1e25, 0]])).fit(X)
    np.testing.assert_allclose(model.cluster_centers_[model.labels_[1]], X[1:].mean(axis=0))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_data_frame_gives_what_its_rows_give(dtype):
    X = overlapping(9000, 21, 5).astype(dtype)
    table = pd.DataFrame(np.asfortranarray(X)).add_prefix("x")
    model, plain = (KMeans(5, random_state=0).fit(rows) for rows in (table, X))
    np.testing.assert_array_equal(model.transform(table), plain.transform(X))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(table.iloc[:, ::-1])


def test_outliers_of_large_clusters_follow_the_rule():
    X = np.random.default_rng(0).standard_t(4, size=(30_001, 3))
    model = KMeans(2, exclude_outliers=True, random_state=0).fit(X)
    distances = model.transform(X).min(axis=1)
    for cluster, radius in enumerate(model.radii_):
        own = distances[model.labels_ == cluster]
        deviation = np.median(np.abs(own - np.median(own)))
        assert radius == pytest.approx(np.median(own) + 4.4478 * deviation, rel=1e-4)


def test_a_row_that_keeps_crossing_the_radius_does_not_use_up_the_iterations():
    for seed in range(60):
        X = overlapping(200, 2, 12)
        weights = np.random.default_rng(seed).exponential(size=len(X))
        model = KMeans(12, exclude_outliers=True, random_state=seed)
        assert model.fit(X, sample_weight=weights).n_iter_ < 100
