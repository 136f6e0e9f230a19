"""What must hold for every estimator on any data."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

import covey
from covey.metrics import adjusted_rand_score

NAMES = ["KMeans", "TabuKMeans", "SymbioticKMeans", "EnsembleKMeans", "SwarmMedoids", "AutoCluster"]
each = pytest.mark.parametrize("make", [getattr(covey, name) for name in NAMES], ids=NAMES)
seeded = settings(max_examples=8, deadline=None, derandomize=True, database=None)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@st.composite
def tables(draw, gaps=(0, 2, 10)):
    """Rows around k centres that are a gap apart, and k."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    n, d, k = (
        draw(st.integers(60, 300)),
        draw(st.sampled_from([1, 2, 5, 17, 60])),
        draw(st.integers(2, 5)),
    )
    return rng.normal(size=(n, d)) + draw(st.sampled_from(gaps)) * (np.arange(n) % k)[:, None], k


def with_or_without_k(make, k, automatic):
    takes_auto = make().n_clusters == "auto"
    return make("auto" if automatic and takes_auto else k, random_state=0)


@each
@seeded
@given(tables(), st.integers(-12, 12), st.sampled_from([0, -1e3, 1e6]), st.booleans())
def test_shifting_and_rescaling_leave_the_partition(make, table, power, shift, automatic):
    X, k = table
    model = with_or_without_k(make, k, automatic)
    plain = model.fit(X).labels_
    assert adjusted_rand_score(plain, model.fit((X + shift) * 10.0**power).labels_) == 1


@each
@seeded
@given(tables(), st.booleans(), st.booleans())
def test_a_fit_agrees_with_itself(tmp_path_factory, make, table, weighted, automatic):
    X, k = table
    weights = np.random.default_rng(0).integers(4, size=len(X)) if weighted else np.ones(len(X))
    model = with_or_without_k(make, k, automatic).set_params(n_threads=1)
    labels = model.fit(X, sample_weight=weights if weighted else None).labels_
    np.testing.assert_array_equal(np.unique(labels), np.arange(model.n_clusters_))
    if hasattr(model, "inertia_") and make is not covey.SwarmMedoids:
        squares = ((X - model.cluster_centers_[labels]) ** 2).sum(axis=1)
        assert model.inertia_ == pytest.approx(weights @ squares)

    path = tmp_path_factory.mktemp("models") / "model.covey"
    covey.save(model, path)
    for copy in (model, covey.load(path), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(X), labels)
    model.set_params(n_threads=3).fit(X, sample_weight=weights if weighted else None)
    np.testing.assert_array_equal(model.labels_, labels)


def expected_failures(_):
    return {
        "check_sample_weight_equivalence_on_dense_data": "Random draws differ between repeated "
        "and weighted rows, as they do in scikit-learn's KMeans."
    }


# The other two estimators are checked in their own files.
@parametrize_with_checks(
    [covey.KMeans(3), covey.TabuKMeans(3), covey.SymbioticKMeans(), covey.AutoCluster()],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
