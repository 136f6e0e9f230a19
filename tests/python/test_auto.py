import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.pipeline import make_pipeline

from covey import AutoCluster
from covey.datasets import make_customers
from covey.metrics import adjusted_rand_score


def fit(X, *args, **settings):
    return AutoCluster(*args, random_state=0, **settings).fit(X)


def agreement(model, truth):
    return adjusted_rand_score(truth[truth >= 0], model.labels_[truth >= 0])


def blobs(n=600, seed=0):
    return make_blobs(n, centers=[[0, 0], [9, 0], [4, 9]], random_state=seed)


def bars():
    X, labels = make_blobs(900, centers=[[0, 0], [0, 5], [0, 10]], random_state=0)
    return X * [8, 1] @ [[0.8, 0.6], [-0.6, 0.8]], labels


CASES = {
    "blobs": blobs,
    "many columns": lambda: make_blobs(600, 80, centers=7, cluster_std=4, random_state=0),
    "bars": bars,
    "moons": lambda: make_moons(800, noise=0.06, random_state=0),
    "rings": lambda: make_circles(800, noise=0.04, factor=0.5, random_state=0),
    "customers": make_customers,
}


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_finds_the_groups(case, given):
    X, truth = CASES[case]()
    model = fit(X, truth.max() + 1 if given else "auto")
    assert model.n_clusters_ == truth.max() + 1
    assert agreement(model, truth) > 0.93
    assert model.stability_.min() > 0.7
    assert model.candidates_.loc[0, "method"] == model.method_
    assert model.n_clusters_ in model.k_scores_
    assert np.all(np.diff(np.bincount(model.labels_)) <= 0)


@pytest.mark.parametrize("method", ["kmeans", "gaussian", "ensemble"])
def test_a_named_method_is_used(method):
    X, truth = blobs()
    model = fit(X, method=method)
    assert (model.method_, agreement(model, truth)) == (method, 1)


@pytest.mark.parametrize("d", [2, 5, 30])
@pytest.mark.parametrize("cloud", ["normal", "uniform", "correlated"])
def test_one_cloud_is_one_cluster_with_advice(cloud, d):
    rng = np.random.default_rng(d)
    X = rng.uniform(size=(1500, d)) if cloud == "uniform" else rng.normal(size=(1500, d))
    model = fit(X @ rng.normal(size=(d, d)) if cloud == "correlated" else X)
    assert model.n_clusters_ == 1
    assert "n_clusters=" in model.notes_[-1]


def test_independent_categories_are_one_cluster():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(list("abc"), (1000, 5))).assign(x=rng.normal(size=1000))
    assert fit(table).n_clusters_ == 1


def test_useless_columns_are_left_out_and_named():
    X, truth = blobs()
    rng = np.random.default_rng(0)
    table = pd.DataFrame(X, columns=["x", "y"]).assign(
        row=np.arange(600),
        customer_id=rng.choice(10**8, 600, replace=False),
        name=[f"name{i}" for i in range(600)],
        comment=[f"the caller asked about order {i}" for i in range(600)],
        country="NL",
        nothing=np.nan,
        coin=rng.choice(["heads", "tails"], 600),
    )
    model = fit(table)
    assert model.columns_.index[model.columns_["used"]].tolist() == ["x", "y"]
    assert model.columns_.loc["comment", "treatment"] == "left out: free text"
    assert all(repr(name) in " ".join(model.notes_) for name in table.columns[2:])
    assert agreement(model, truth) == 1
    np.testing.assert_array_equal(model.predict(table[["y", "x"]]), model.labels_)
    kept = fit(table, numeric=["row"], categorical=["coin"], ignore=["y"]).columns_["used"]
    assert kept[kept].index.tolist() == ["x", "row", "coin"]


def test_a_table_of_identifiers_is_refused():
    with pytest.raises(ValueError, match="No column is left"):
        fit(pd.DataFrame({"name": [f"n{i}" for i in range(50)]}))


def test_units_count_fairly_and_coordinates_keep_their_geometry():
    X, truth = blobs()
    assert agreement(fit(X * [1e4, 1e-2]), truth) == 1
    wide = X * [3, 1]
    ratios = fit(wide).transform(wide).std(axis=0) / wide.std(axis=0)
    assert ratios[0] == pytest.approx(ratios[1])
    ratios = fit(wide, scale=True).transform(wide).std(axis=0)
    np.testing.assert_allclose(ratios, 1)


def test_dates_are_numbers():
    X, truth = blobs()
    days = pd.Timestamp("2020-06-01") + pd.to_timedelta(30 * X[:, 0], unit="D")
    assert agreement(fit(pd.DataFrame({"joined": days, "spend": X[:, 1]})), truth) == 1


def test_rows_with_holes_go_by_the_values_they_have():
    X, truth = make_blobs(900, 5, centers=10 * np.arange(3)[:, None] * np.ones(5), random_state=0)
    X[:, 1:][np.random.default_rng(0).random((900, 4)) < 0.25] = np.nan
    model = fit(X)
    assert agreement(model, truth) == 1
    lone = [[np.nan, np.nan, 20, np.nan, np.nan]]
    assert model.predict(lone)[0] == model.labels_[truth == 2][0]


def test_strays_do_not_distort_the_scaling():
    X, truth = blobs()
    X *= [1000, 1]
    X[:8, 1] = 1e6 * np.arange(1, 9)
    truth[:8] = -1
    model = fit(X)
    assert (model.n_clusters_, agreement(model, truth)) == (3, 1)
    assert model.outliers_[:8].all()
    assert model.outliers_[8:].sum() < 3
    np.testing.assert_array_equal(model.predict_outliers(X), model.outliers_)


def test_very_many_levels_take_few_columns():
    table, truth = make_customers()
    towns = np.random.default_rng(0).zipf(1.5, len(table)).astype(str)
    model = fit(table.assign(town=towns))
    assert (
        model.transform(table.assign(town="new")).shape[1]
        == len(model.get_feature_names_out())
        <= 40
    )
    assert agreement(model, truth) > 0.9


def test_describe_gives_sizes_and_original_units():
    table, _ = make_customers(outliers=0)
    model = fit(table)
    description = model.describe()
    np.testing.assert_array_equal(description["size"], np.bincount(model.labels_))
    means = table["income"][~model.outliers_].groupby(model.labels_[~model.outliers_]).mean()
    np.testing.assert_allclose(description["income"], means)
    assert "high age" in description["traits"][description["age"].idxmax()]


def test_sizes_honour_weights():
    X, _ = blobs()
    model = AutoCluster(random_state=0).fit(X, sample_weight=np.full(600, 2))
    assert model.describe()["size"].tolist() == model.cluster_sizes_.tolist() == [400] * 3


def test_works_in_a_pipeline_with_pandas_output():
    table, _ = make_customers(300)
    pipeline = make_pipeline(AutoCluster(random_state=0)).set_output(transform="pandas").fit(table)
    assert "channel=web" in pipeline.transform(table)
    np.testing.assert_array_equal(pipeline.predict(table), pipeline[0].labels_)


@pytest.mark.parametrize("seed", range(8))
def test_chance_gaps_in_one_column_are_no_groups(seed):
    assert fit(np.random.default_rng(seed).random((500, 1))).n_clusters_ == 1


@pytest.mark.parametrize("given", [False, True])
def test_rings_are_found_beside_a_category(given):
    X, truth = CASES["rings"]()
    rng = np.random.default_rng(0)
    hint = np.where(rng.random(len(X)) < 0.8, truth, 1 - truth)
    table = pd.DataFrame(X, columns=["x", "y"]).assign(kind=np.array(["a", "b"])[hint])
    assert agreement(fit(table, 2 if given else "auto"), truth) > 0.98


def test_latent_classes_are_found_nearly_as_well_as_by_their_own_model():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 3000, p=[0.6, 0.3, 0.1])
    shares = rng.dirichlet(np.full(4, 0.7), size=(10, 3))
    codes = (rng.random((10, 3000, 1)) > shares.cumsum(axis=2)[:, truth]).sum(axis=2)
    logs = sum(np.log(own[:, levels]) for own, levels in zip(shares, codes, strict=True))
    best = adjusted_rand_score(truth, (logs.T + np.log([0.6, 0.3, 0.1])).argmax(axis=1))
    table = pd.DataFrame(np.array(list("abcd"))[codes.T]).add_prefix("q")
    model = fit(table, 3)
    assert agreement(model, truth) > best - 0.02
    np.testing.assert_array_equal(model.predict(table[::-1]), model.labels_[::-1])


def test_numbers_are_scaled_by_their_formula_in_any_batch():
    X = np.random.default_rng(0).lognormal(size=(301, 3)) * [1, 1e3, 1e-3]
    model = fit(X, 2)
    scaling = model._preparation.scaling
    expected = scaling.gain * np.arcsinh((X - scaling.center) / scaling.width)
    np.testing.assert_allclose(model.transform(X), expected, atol=1e-13)
    np.testing.assert_array_equal(model.transform(X[7:8]), model.transform(X)[7:8])
