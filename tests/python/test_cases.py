"""Inputs that have broken other clustering libraries, for every estimator that they apply to."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning

import covey
from covey.metrics import adjusted_rand_score

CENTERED = [covey.KMeans, covey.TabuKMeans, covey.SymbioticKMeans]
NUMERIC = [*CENTERED, covey.EnsembleKMeans]
MIXED = [covey.AutoCluster, covey.SwarmMedoids]
ALL = [*NUMERIC, *MIXED]
AUTOMATIC = [covey.SymbioticKMeans, covey.EnsembleKMeans, *MIXED]


def each(estimators):
    return pytest.mark.parametrize("make", estimators, ids=lambda make: make.__name__)


def blobs(n=300):
    return make_blobs(n, centers=[[0, 0], [12, 0], [5, 12]], random_state=0)


def same(a, b):
    return adjusted_rand_score(a, b) == 1


@each(ALL)
def test_fewer_distinct_rows_than_clusters(make):
    X = np.random.default_rng(0).normal(size=(9, 2))[np.arange(17) % 9]
    with pytest.warns(ConvergenceWarning, match=r"\b9\b"):
        model = make(10, random_state=0).fit(X)
    assert model.n_clusters_ == 9
    assert same(model.labels_, np.arange(17) % 9)
    if make in CENTERED:
        assert len(np.unique(model.cluster_centers_, axis=0)) == 9


@each(ALL)
@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.eye(2), "n_clusters=3"),
        (np.empty((0, 2)), "0 sample"),
        (np.ones((1, 2)), "n_samples=1"),
        ([[0, 1], [2, np.inf], [4, 5]], "infinity"),
    ],
)
def test_impossible_input_is_named(make, X, message):
    with pytest.raises(ValueError, match=message):
        make(3).fit(X)


@each(NUMERIC)
def test_nan_points_to_the_estimators_that_take_it(make):
    with pytest.raises(ValueError, match=r"NaN.*AutoCluster and SwarmMedoids"):
        make(2).fit([[0, 1], [2, np.nan], [4, 5]])


@each(AUTOMATIC)
@pytest.mark.parametrize("groups", [1, 2, 5])
def test_groups_without_spread(make, groups):
    truth = np.arange(20 * groups) % groups
    model = make(random_state=0).fit(np.column_stack([truth, truth**2]).astype(float))
    assert model.n_clusters_ == groups
    assert same(model.labels_, truth)
    assert np.isfinite(list(model.k_scores_.values())).all()


@each([covey.SymbioticKMeans, *MIXED])
def test_more_groups_than_the_bound(make):
    X, _ = make_blobs(1200, centers=12 * np.indices((4, 3)).reshape(2, -1).T, random_state=0)
    with pytest.warns(ConvergenceWarning, match="max_clusters=5"):
        assert make(max_clusters=5, random_state=0).fit(X).n_clusters_ <= 5


@each([covey.SymbioticKMeans, covey.AutoCluster])
def test_too_many_clusters_are_refused(make):
    with pytest.raises(ValueError, match="at most 2,048 clusters"):
        make(max_clusters=5000).fit(blobs(6000)[0])


@each(AUTOMATIC)
@pytest.mark.parametrize("distance", [40, 1e4])
def test_strays_are_flagged_and_are_no_clusters(make, distance):
    X, truth = blobs(600)
    strays = distance * np.array([[1, 1], [-1, 1.5], [1.2, -1], [-2, -1]])
    model = make(random_state=0).fit(np.vstack([X, strays]))
    assert model.n_clusters_ == 3
    assert same(model.labels_[:600], truth)
    assert model.outliers_[600:].all()
    assert model.outliers_[:600].mean() < 0.03


@each(ALL)
def test_float32_far_from_zero(make):
    truth = np.arange(200) % 2
    near = (truth[:, None] + np.random.default_rng(0).normal(0, 0.05, (200, 2))).astype(np.float32)
    far = near + np.float32(100_000)
    model = make(2, random_state=0).fit(far)
    assert same(model.labels_, truth)
    np.testing.assert_array_equal(model.predict(far), model.labels_)


@each(CENTERED)
def test_tiny_float32_inertia(make):
    X = np.array([[-1.0001], [-0.9999], [0.9999], [1.0001]], np.float32)
    assert make(2, random_state=0).fit(X).inertia_ == pytest.approx(4e-8, rel=0.01)


@each(ALL)
def test_many_rows_give_one_result_on_any_threads(make):
    X, _ = make_blobs(50_000, 3, centers=6, cluster_std=2, random_state=0)
    first, *others = (make(6, random_state=0, n_threads=n).fit(X) for n in (1, 2, 4))
    for model in others:
        for name in ("labels_", "cluster_centers_", "inertia_", "objective_", "stability_"):
            np.testing.assert_array_equal(getattr(model, name, None), getattr(first, name, None))
    np.testing.assert_array_equal(first.predict(X), first.labels_)
    if make in CENTERED:
        errors = X - first.cluster_centers_[first.labels_]
        assert first.inertia_ == pytest.approx((errors**2).sum(), rel=1e-12)


@each(ALL)
@pytest.mark.parametrize("max_time", [None, 0])
def test_predict_agrees_on_ties_and_when_stopped_early(make, max_time):
    X = np.random.default_rng(0).integers(5, size=(400, 3))
    model = make(6, random_state=0, max_time=max_time).fit(X)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    np.testing.assert_array_equal(np.unique(model.labels_), np.arange(6))


@each(AUTOMATIC)
def test_new_rows_get_only_final_labels(make):
    X, _ = blobs()
    model = make(random_state=0).fit(X)
    labels = model.predict(np.random.default_rng(0).uniform(-30, 30, (2000, 2)))
    assert set(labels) == set(range(model.n_clusters_))


@each(ALL)
def test_very_uneven_weights(make):
    X, truth = make_blobs(600, centers=[[0, 0], [10, 10], [60, 60]], random_state=0)
    weights = np.where(truth == 2, 1e-6, 1e6)
    labels = make(2, random_state=0).fit(X, sample_weight=weights).labels_
    assert same(labels[truth < 2], truth[truth < 2])


@each(ALL)
def test_any_memory_layout_is_accepted_and_left_alone(make):
    X, _ = blobs()
    expected = make(3, random_state=0).fit(X).labels_
    for form in (X.copy(), np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2]):
        form.flags.writeable = False
        np.testing.assert_array_equal(make(3, random_state=0).fit(form).labels_, expected)
        np.testing.assert_array_equal(form, X)


@each(ALL)
def test_a_constant_column_and_one_row_queries(make):
    X, truth = blobs()
    X = np.column_stack([X, np.full(len(X), 7e5)])
    model = make(3, random_state=0).fit(X)
    assert same(model.labels_, truth)
    assert [model.predict(X[i : i + 1])[0] for i in range(20)] == model.labels_[:20].tolist()


@each(MIXED)
@pytest.mark.parametrize("n_clusters", [2, "auto"])
@pytest.mark.parametrize("values", [[3, 8], ["a", "b"], [False, True]])
def test_tables_of_one_type(make, values, n_clusters):
    truth = np.arange(200) % 2
    flipped = np.random.default_rng(0).random((200, 9)) < 0.05
    table = pd.DataFrame(np.array(values)[truth[:, None] ^ flipped])
    assert same(make(n_clusters, random_state=0).fit(table).labels_, truth)


@each(MIXED)
def test_every_kind_of_missing_text_is_a_hole(make):
    table, _ = covey.datasets.make_customers(300, missing=0)
    channel = table["channel"].astype(object)
    plain, mixed = channel.copy(), channel.copy()
    plain[:30] = None
    mixed[:30] = [np.nan, None, pd.NA] * 10
    first, second = (make(4, random_state=0).fit(table.assign(channel=c)) for c in (plain, mixed))
    np.testing.assert_array_equal(first.labels_, second.labels_)


@each(MIXED)
def test_categories_matter_beside_a_salary_in_any_unit(make):
    truth = np.arange(300) % 3
    table = pd.DataFrame({name: np.array(list("xyz"))[truth] for name in "abcd"})
    salary = np.random.default_rng(0).normal(50_000, 12_000, 300)
    for unit in (1, 1e-3):
        assert same(make(3, random_state=0).fit(table.assign(salary=unit * salary)).labels_, truth)


@each(MIXED)
def test_unseen_categories_and_reordered_columns(make):
    table, _ = covey.datasets.make_customers(400, missing=0, outliers=0)
    model = make(4, random_state=0).fit(table.drop(columns="customer"))
    np.testing.assert_array_equal(model.predict(table[table.columns[::-1]]), model.labels_)
    first, second = (model.predict(table.assign(channel=level)) for level in ("fax", "pigeon"))
    np.testing.assert_array_equal(first, second)
    assert (first == model.labels_).mean() > 0.9


@pytest.mark.parametrize("make", [covey.AutoCluster, covey.SwarmMedoids])
def test_a_table_that_is_labelled_in_parts(make):
    X = np.random.default_rng(0).normal(size=(3000, 400))
    X[::3] += 2
    model = make(2, random_state=0).fit(X)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    np.testing.assert_array_equal(model.predict_outliers(X), model.outliers_)
    np.testing.assert_allclose(model.transform(X)[-5:], model.transform(X[-5:]))
    X[2900, 17] = np.inf
    with pytest.raises(ValueError, match=r"Column 17 contains infinity \(first in row 2,901 of"):
        model.predict(X)
