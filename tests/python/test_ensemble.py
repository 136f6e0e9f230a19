import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from covey import EnsembleKMeans
from covey.datasets import SHAPES, make_shapes


def score(truth, labels):
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def expected_failures(estimator):
    reason = "A repeated row is evidence of a cluster; a heavy row is one observation."
    check = "check_sample_weight_equivalence_on_dense_data"
    return {} if estimator.n_clusters == "auto" else {check: reason}


@parametrize_with_checks(
    [EnsembleKMeans(), EnsembleKMeans(3)], expected_failed_checks=expected_failures
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n_features", "background"), [(2, 0), (2, 0.15), (3, 0), (20, 0.1)])
def test_finds_generated_shapes(shape, n_features, background):
    found, given = [], []
    for seed in range(3):
        X, truth = make_shapes(
            shape, 2000, n_features=n_features, background=background, random_state=seed
        )
        found.append(score(truth, EnsembleKMeans().fit_predict(X)))
        given.append(score(truth, EnsembleKMeans(truth.max() + 1).fit_predict(X)))
    least = 0.8 if shape == "touching" else 0.95
    assert np.median(given) > least
    if shape != "touching" or n_features <= 3:
        assert np.median(found) > least


@pytest.mark.parametrize("shape", ["sizes", "densities"])
def test_noise_dimensions_hide_no_cluster(shape):
    X, truth = make_shapes(shape, n_features=50)
    assert score(truth, EnsembleKMeans().fit_predict(X)) > 0.98


@pytest.mark.parametrize("draw", ["normal", "uniform"])
@pytest.mark.parametrize("size", [(40, 2), (500, 2), (3000, 2), (1000, 3), (300, 10), (1000, 50)])
def test_one_cloud_is_one_cluster(draw, size):
    model = EnsembleKMeans().fit(getattr(np.random.default_rng(0), draw)(size=size))
    assert model.n_clusters_ == 1
    assert model.outliers_.mean() < 0.08


def test_rounding_one_cloud_makes_no_clusters():
    X = np.random.default_rng(0).normal(0, 3, (5000, 2)).round()
    assert EnsembleKMeans().fit(X).n_clusters_ == 1


@pytest.mark.parametrize("groups", [1, 2, 3, 14, 40])
def test_groups_without_spread_are_counted(groups):
    X = np.repeat(np.random.default_rng(0).normal(size=(groups, 3)), 50, axis=0)
    model = EnsembleKMeans().fit(X)
    assert model.n_clusters_ == groups
    assert not model.outliers_.any()


def test_a_repeated_row_far_from_a_cloud_is_a_cluster():
    X = np.vstack([np.random.default_rng(0).normal(size=(500, 2)), np.full((300, 2), 8.0)])
    assert EnsembleKMeans().fit_predict(X).tolist() == [0] * 500 + [1] * 300


def test_strays_are_flagged_and_make_no_clusters():
    X, truth = make_shapes("bananas", 600)
    strays = [[30, 30], [30.1, 30], [30, 30.1], [-50, 4], [1e9, 0]]
    model = EnsembleKMeans().fit(np.vstack([X, strays]))
    assert model.n_clusters_ == 2
    assert score(truth, model.labels_[:600]) == 1
    assert model.outliers_[600:].all()
    assert model.predict_outliers([[0, 1], [0, 5]]).tolist() == [False, True]


def test_background_is_flagged():
    X, truth = make_shapes("worms", 3000, n_features=3, background=0.15)
    outliers = EnsembleKMeans().fit(X).outliers_
    assert outliers[truth < 0].mean() > 0.8
    assert outliers[truth >= 0].mean() < 0.02


@pytest.mark.parametrize("k", [1, 2, 7, 60, 200])
def test_gives_exactly_the_clusters_asked_for(k):
    X = np.random.default_rng(k).normal(size=(200, 4))
    assert set(EnsembleKMeans(k).fit_predict(X)) == set(range(k))


def test_weights_decide_whether_a_bridge_joins():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(3000, 2)) * [3, 1]
    weights = np.where(abs(X[:, 0] - 1.5) < 0.3, 0.01, 1.0)
    assert EnsembleKMeans().fit(X).n_clusters_ == 1
    labels = EnsembleKMeans().fit(X, sample_weight=weights).labels_
    assert score((X[:, 0] > 1.5)[weights == 1].astype(int), labels[weights == 1]) == 1


def test_rows_of_negligible_weight_get_no_cluster():
    X, truth = make_shapes("bananas", 600)
    far = np.random.default_rng(0).normal(20, 0.1, (200, 2))
    weights = np.repeat([1, 1e-9], [600, 200])
    for k in ("auto", 2):
        model = EnsembleKMeans(k).fit(np.vstack([X, far]), sample_weight=weights)
        assert model.n_clusters_ == 2
        assert score(truth, model.labels_[:600]) == 1


@pytest.mark.parametrize(
    "model",
    [
        EnsembleKMeans(),
        EnsembleKMeans(sample_size=2000),
        EnsembleKMeans(scale=True),
        EnsembleKMeans.paper(3, 0.027),
    ],
)
def test_the_model_is_consistent(model):
    X, truth = make_shapes("rings", 6000)
    model.set_params(random_state=0, n_threads=1).fit(X)
    labels, nodes = model.labels_, model.nodes_
    assert score(truth, labels) > 0.99
    assert np.array_equal(model.predict(X), labels)
    assert np.array_equal(model.predict_outliers(X), model.outliers_)
    assert np.mean(model.node_labels_[cdist(X, nodes).argmin(axis=1)] == labels) > 0.999
    graph = model.graph_
    assert graph.shape == (len(nodes), len(nodes))
    assert (graph != graph.T).nnz == 0
    a, b = graph.nonzero()
    assert np.mean(model.node_labels_[a] == model.node_labels_[b]) > 0.9
    assert np.array_equal(model.set_params(n_threads=3).fit(X).nodes_, nodes)
    assert np.array_equal(model.fit_predict(X * 1e-9 + 1e-6), labels)


def test_k_scores_peak_at_the_chosen_count():
    model = EnsembleKMeans().fit(make_shapes("densities")[0])
    assert [k for k, margin in model.k_scores_.items() if margin > 0] == [model.n_clusters_] == [4]
    assert set(model.k_scores_) >= set(range(1, 10))


@pytest.mark.parametrize(
    ("load", "radius", "published"), [(load_iris, 0.184, 0.755), (load_wine, 0.5, 0.867)]
)
def test_paper_reaches_the_published_score(load, radius, published):
    X, truth = load(return_X_y=True)
    runs = [EnsembleKMeans.paper(3, radius, random_state=seed).fit_predict(X) for seed in range(20)]
    assert np.mean([score(truth, labels) for labels in runs]) > published - 0.04


def test_paper_weighs_edges_by_equation_11():
    X = np.random.default_rng(0).uniform(size=(400, 3))
    model = EnsembleKMeans(2, 0.15, random_state=0).fit(X)
    nodes = model.nodes_
    counts = [(cdist((node + nodes) / 2, X) <= 0.15).sum(axis=1) for node in nodes]
    distances = cdist(nodes, nodes) + np.diag(np.full(len(nodes), np.inf))
    expected = np.where(distances <= 0.6, counts / distances, 0)
    np.testing.assert_allclose(model.graph_.toarray(), expected, rtol=1e-6)


def test_the_merge_threshold_sets_the_count():
    X, truth = make_shapes("bananas")
    low = EnsembleKMeans.paper("auto", 0.04, merge_threshold=1e-4, random_state=0).fit(X)
    high = EnsembleKMeans.paper("auto", 0.04, merge_threshold=0.5, random_state=0).fit(X)
    assert score(truth, low.labels_) > 0.99
    assert high.n_clusters_ > 2


def test_an_unusable_radius_is_named():
    with pytest.raises(ValueError, match="radius is too small"):
        EnsembleKMeans(60, 1e-9).fit(np.random.default_rng(0).normal(size=(9000, 2)))
    with pytest.raises(ValueError, match="radius"):
        EnsembleKMeans(2, -1).fit(np.eye(3))
    with pytest.warns(ConvergenceWarning, match="too few distinct rows"):
        EnsembleKMeans.paper(3, 0.1).fit(np.repeat(np.eye(2), 5, axis=0))
