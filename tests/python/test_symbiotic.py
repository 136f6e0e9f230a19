import numpy as np
import pytest
from scipy.spatial.distance import cdist

from covey import SymbioticKMeans
from covey.metrics import adjusted_rand_score, cs_score


def grid_blobs(k, size, d=2, gap=7, seed=0):
    rng = np.random.default_rng(seed)
    centers = np.zeros((k, d))
    centers[:, :2] = gap * np.column_stack(np.divmod(np.arange(k), int(np.ceil(k**0.5))))
    labels = np.repeat(np.arange(k), size)
    return centers[labels] + rng.normal(size=(len(labels), d)), labels


@pytest.mark.parametrize(
    ("k", "size", "d"),
    [
        (2, 30, 2),
        (15, 100, 2),
        (120, 40, 2),
        (2, 4000, 10),
        (6, 80, 100),
        (4, [2000, 2000, 60, 40], 3),
    ],
)
def test_finds_the_number_of_blobs(k, size, d):
    X, labels = grid_blobs(k, size, d, gap=8)
    model = SymbioticKMeans(random_state=0).fit(X)
    assert model.n_clusters_ == k == max(model.k_scores_, key=model.k_scores_.get)
    assert adjusted_rand_score(labels, model.labels_) > 0.98


def test_rounded_values_are_no_clusters_of_their_own():
    X, _ = grid_blobs(3, 1500, gap=6)
    assert SymbioticKMeans(random_state=0).fit((2 * X).round()).n_clusters_ == 3


@pytest.mark.parametrize("d", [2, 10])
def test_one_cloud_is_one_cluster(d):
    X = np.random.default_rng(0).normal(size=(3000, d))
    assert SymbioticKMeans(random_state=0).fit(X).n_clusters_ == 1


@pytest.mark.parametrize("variant", ["sos", "sosk", "isosk"])
def test_published_objective_is_davies_bouldin_around_the_organisms_centres(variant):
    X, _ = grid_blobs(3, 60)
    model = SymbioticKMeans.paper(variant, max_clusters=5, max_iter=40, random_state=0).fit(X)
    squares = cdist(X, model.cluster_centers_).min(axis=1) ** 2
    spreads = np.sqrt(np.bincount(model.labels_, squares) / np.bincount(model.labels_))
    apart = cdist(model.cluster_centers_, model.cluster_centers_)
    np.fill_diagonal(apart, np.inf)
    assert model.objective_ == pytest.approx(((spreads[:, None] + spreads) / apart).max(1).mean())
    assert np.all(np.diff(model.history_) <= 0)
    assert model.history_[-1] < model.history_[0]
    assert model.n_iter_ == 40


def test_published_cs_objective_equals_the_metric():
    X, _ = grid_blobs(3, 30)
    model = SymbioticKMeans.paper("isosk", "cs", 4, max_iter=10, random_state=0).fit(X)
    assert model.objective_ == pytest.approx(cs_score(X, model.labels_))


@pytest.mark.parametrize(("d", "k", "gap"), [(40, 12, 5), (500, 20, 8)])
def test_groups_that_all_lie_beside_each_other_are_counted(d, k, gap):
    X = np.random.default_rng(0).normal(size=(5000, d))
    X[np.arange(5000), np.arange(5000) % k] += gap / np.sqrt(2)
    assert SymbioticKMeans(random_state=0).fit(X).n_clusters_ == k
