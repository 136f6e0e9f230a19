import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import covey
from covey import SwarmMedoids, metrics
from mixed_tables import gower, heom, mixed_table

ALGORITHMS = ["bee", "firefly", "bat"]


def fit(X, k="auto", sample_weight=None, **options):
    return SwarmMedoids(k, **{"random_state": 0} | options).fit(X, sample_weight=sample_weight)


def grid_blobs(n_rows, side):
    centers = 12 * np.array(list(itertools.product(range(side), repeat=2)))
    return make_blobs(n_rows, centers=centers, random_state=0)


@parametrize_with_checks([SwarmMedoids(2, n_init=2)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("metric", ["heom", "gower", "euclidean", "cosine", "precomputed"])
def test_the_default_finds_the_optimum_of_a_small_table(metric):
    X = mixed_table(24)[0]
    if metric in ("euclidean", "cosine"):
        X = np.random.default_rng(0).normal(size=(24, 3))
        distances = cdist(X, X, metric)
    else:
        distances = gower(X) if metric == "gower" else heom(X)
    X = distances if metric == "precomputed" else X
    model = fit(X, 3, metric=metric)
    triples = np.array(list(itertools.combinations(range(24), 3)))
    assert model.inertia_ == pytest.approx(distances[triples].min(axis=1).sum(axis=1).min())
    assert_allclose(model.transform(X), distances[:, model.medoid_indices_], atol=1e-12)
    assert_array_equal(model.predict(X), model.labels_)


def test_no_swap_improves_the_result():
    table = mixed_table(150, seed=1)[0]
    weights = np.random.default_rng(0).lognormal(0, 2, 150)
    model = fit(table, 7, weights, n_init=1)
    distances = heom(table)
    for slot in range(7):
        others = distances[np.delete(model.medoid_indices_, slot)].min(axis=0)
        assert (np.minimum(distances, others) @ weights).min() == pytest.approx(model.inertia_)


@pytest.mark.parametrize("fitness", ["dunn", "davies_bouldin", "silhouette", "deviation"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_published_swarms_improve_their_fitness(algorithm, fitness):
    table = mixed_table(90, groups=7)[0]
    model = SwarmMedoids.paper(4, algorithm, fitness=fitness, random_state=0).fit(table)
    options = {"metric": "heom", "medoids": model.medoid_indices_}
    expected = {
        "dunn": metrics.dunn_score(table, model.labels_, **options),
        "davies_bouldin": metrics.davies_bouldin_score(table, model.labels_, **options),
        "silhouette": metrics.silhouette_score(
            table, model.labels_, metric="heom", variant="swarm"
        ),
        "deviation": heom(table)[model.medoid_indices_].min(axis=0).sum(),
    }
    assert model.objective_ == pytest.approx(expected[fitness])
    unsearched = clone(model).set_params(max_iter=0).fit(table).objective_
    gains = np.diff([unsearched, *model.history_]) * (
        1 if fitness in ("dunn", "silhouette") else -1
    )
    assert len(model.history_) == 50
    assert gains.min() >= 0 < gains.sum()


def test_a_sampled_search_covers_all_rows_on_any_thread_count():
    table, truth = mixed_table(12_000, holes=0.03)
    model, other = fit(table, 3, n_threads=1), fit(table, 3, n_threads=3)
    assert_array_equal(model.labels_, other.labels_)
    assert model.objective_ == other.objective_ == pytest.approx(-model.score(table))
    assert_array_equal(model.predict(table), model.labels_)
    assert adjusted_rand_score(truth, model.labels_) > 0.95


def test_a_sample_does_not_miss_a_small_far_group():
    X = np.random.default_rng(0).normal(size=(30_000, 2))
    X[:4] += 1e4
    assert np.bincount(fit(X, 2, metric="euclidean").labels_).min() == 4


@pytest.mark.parametrize("preset", [SwarmMedoids, SwarmMedoids.paper])
def test_medoids_of_tied_rows_are_distinct_and_in_their_own_clusters(preset):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = np.where(rng.random((12, 3)) < seed % 2 / 8, np.nan, rng.integers(3, size=(12, 3)))
        model = preset(4, random_state=seed).fit(X)
        assert model.labels_[model.medoid_indices_].tolist() == [0, 1, 2, 3]
        assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("preset", [SwarmMedoids, SwarmMedoids.paper])
def test_too_few_distinct_rows_give_fewer_clusters(preset):
    with pytest.warns(ConvergenceWarning, match="only 9 distinct"):
        model = preset(10, random_state=0).fit(np.arange(17)[:, None] % 9)
    assert sorted(model.cluster_centers_.ravel()) == list(range(9))


def test_automatic_k_on_a_mixed_table_whose_holes_form_no_cluster():
    table, truth = mixed_table(500, holes=0)
    table.loc[:99, ["salary", "town", "job"]] = np.nan
    model = fit(table)
    assert model.n_clusters_ == max(model.k_scores_, key=model.k_scores_.get) == 3
    assert adjusted_rand_score(truth[:100], model.labels_[:100]) > 0.6
    assert model.outliers_[:100].mean() < 0.25


@pytest.mark.parametrize(("n_rows", "groups"), [(200, 4), (1000, 3), (1500, 4)])
def test_automatic_k_does_not_drift_to_every_combination_of_levels(n_rows, groups):
    assert fit(mixed_table(n_rows, holes=0, groups=groups)[0].iloc[:, 2:]).n_clusters_ == groups


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_automatic_k_ignores_the_unit_of_the_weights(unit):
    assert fit(mixed_table(90)[0], sample_weight=np.full(90, unit)).n_clusters_ == 3


def test_automatic_k_finds_many_groups_and_warns_at_its_bound():
    X = grid_blobs(2500, 5)[0]
    assert fit(X).n_clusters_ == 25
    with pytest.warns(ConvergenceWarning, match="max_clusters=20"):
        assert fit(X, max_clusters=20).n_clusters_ == 20


@pytest.mark.parametrize("sizes", [[5], [3, 3], [40, 40, 2, 9, 30]])
def test_automatic_k_counts_groups_that_have_no_spread(sizes):
    X = np.repeat(np.arange(len(sizes)) ** 2, sizes)[:, None]
    assert fit(X).n_clusters_ == len(sizes)


@pytest.mark.parametrize("n_rows", [400, 6000])
@pytest.mark.parametrize("metric", ["heom", "euclidean"])
def test_strays_are_flagged_and_are_no_clusters(metric, n_rows):
    X, truth = grid_blobs(n_rows, 2)
    strays = [[90, 5], [-3000, 2000], [700, -900], [5, 4000], [-2000, -2000]]
    model = fit(np.vstack([X, strays]), metric=metric)
    assert adjusted_rand_score(truth, model.labels_[:-5]) == 1
    assert model.outliers_[-5:].all()
    assert model.outliers_.mean() < 0.02
    assert_array_equal(model.predict_outliers(np.vstack([X, strays])), model.outliers_)


def test_units_constant_columns_and_containers_change_nothing():
    table = mixed_table(1500)[0]
    labels = fit(table, 6).labels_
    for variant in (
        table.assign(salary=table.salary * 1e-12, age=table.age * 0.1 + 3),
        table.assign(constant=7, same="x"),
        pl.from_pandas(table),
        table.to_numpy(),
    ):
        assert_array_equal(fit(variant, 6).labels_, labels)


def test_medoids_are_the_original_rows_and_queries_are_matched_by_name(tmp_path):
    table = mixed_table(200)[0].assign(id=range(200)).set_axis(range(1000, 1200))
    covey.save(fit(table, 3, ignore="id"), tmp_path / "model.covey")
    model = covey.load(tmp_path / "model.covey")
    pd.testing.assert_frame_equal(model.medoids_, table.iloc[model.medoid_indices_])
    queries = table.drop(columns="id").iloc[:, ::-1]
    assert [model.predict(queries[i : i + 1])[0] for i in range(30)] == model.labels_[:30].tolist()
    assert_allclose(
        model.transform(queries.assign(town="unseen")), model.transform(queries.assign(town=None))
    )


def test_feature_weights_and_kinds_steer_the_result():
    table = pd.DataFrame({"zip": [10, 11, 99] * 8, "flag": [True] * 12 + [False] * 12})
    by_zip = fit(table, 3, categorical="zip", feature_weights={"flag": 0.01})
    assert adjusted_rand_score(table.zip, by_zip.labels_) == 1
    assert adjusted_rand_score(table.flag, fit(table, 2, feature_weights=[1, 9]).labels_) == 1


def test_a_row_of_weight_zero_changes_nothing():
    table = mixed_table(120)[0]
    table.loc[0, "salary"] = 1e9
    model = fit(table, 4, np.r_[0, np.ones(119)])
    assert_array_equal(model.labels_[1:], fit(table[1:], 4).labels_)


@pytest.mark.parametrize("k", [4, "auto"])
def test_a_fit_that_is_stopped_at_once_is_consistent(k):
    table = mixed_table(5000)[0]
    model = fit(table, k, max_time=0)
    assert_array_equal(model.predict(table), model.labels_)
    assert np.unique(model.labels_).tolist() == list(range(model.n_clusters_))
