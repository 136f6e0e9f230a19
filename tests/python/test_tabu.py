from itertools import product

import numpy as np
import pytest
import sklearn.cluster
from sklearn.datasets import load_iris

from covey import TabuKMeans

# The least sums of squares known for Fisher's iris data, k = 2 to 10.
IRIS = [
    152.34795,
    78.851441,
    57.228473,
    46.446182,
    39.039987,
    34.29823,
    29.988944,
    27.786092,
    25.834055,
]


@pytest.mark.parametrize("make", [TabuKMeans, TabuKMeans.paper])
def test_reaches_the_best_known_solutions_of_iris(make):
    found = [make(k, random_state=0).fit(load_iris().data).inertia_ for k in range(2, 11)]
    np.testing.assert_allclose(found, IRIS, rtol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_equals_exhaustive_search_with_weights(seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(8, 2)), rng.exponential(size=8)
    members = np.eye(3)[np.array(list(product(range(3), repeat=8)))] * weights[:, None]
    explained = (np.einsum("pik,id->pkd", members, X) ** 2).sum(2) / (members.sum(1) + 1e-300)
    least = weights @ (X**2).sum(1) - explained.sum(1).max()
    model = TabuKMeans(3, random_state=seed).fit(X, sample_weight=weights)
    assert model.inertia_ == pytest.approx(least)


def test_beats_ten_starts_of_kmeans():
    X = np.random.default_rng(0).uniform(size=(800, 2))
    restarts = sklearn.cluster.KMeans(40, n_init=10, random_state=0).fit(X)
    assert TabuKMeans(40, random_state=0).fit(X).inertia_ < 0.99 * restarts.inertia_


@pytest.mark.parametrize("rows", [500, 40_000])
def test_history_falls_to_the_inertia(rows):
    X = np.random.default_rng(0).uniform(size=(rows, 2))
    model = TabuKMeans(12, effort=0.2, random_state=0).fit(X)
    assert np.all(np.diff(model.history_) <= 0)
    assert model.history_[-1] == model.inertia_ == model.objective_
    assert len(model.history_) == model.n_iter_


def test_paper_is_a_preset_of_ordinary_parameters():
    model = TabuKMeans.paper(4, max_iter=7)
    assert type(model) is TabuKMeans
    assert (model.moves, model.n_trials, model.max_iter) == ("cells", 10, 7)


def test_empty_columns_of_a_short_table_change_no_optimum():
    X = np.random.default_rng(0).uniform(size=(60, 3))
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(400, 3)))[0].T
    narrow, wide = (TabuKMeans(6, random_state=0).fit(rows) for rows in (X, X @ turn))
    assert wide.inertia_ == pytest.approx(narrow.inertia_)


@pytest.mark.parametrize("unit", [1e-7, 100])
def test_a_search_that_spends_its_budget_ignores_the_unit(unit):
    X = np.random.default_rng(0).normal(size=(300, 60))
    model = TabuKMeans(4, effort=0.3, random_state=0)
    history = model.fit(X).history_
    np.testing.assert_allclose(model.fit(X * unit).history_, history * unit**2)
