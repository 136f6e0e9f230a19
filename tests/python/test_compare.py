import os

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, metrics
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from threadpoolctl import threadpool_info

import covey
import covey.study.run
from covey.study.cache import fingerprint

DATA = {f"set {i}": make_blobs(60, centers=3, cluster_std=2, random_state=i) for i in range(3)}


class Stripes(ClusterMixin, BaseEstimator):
    """Deals the rows out in turn."""

    def __init__(self, n_clusters=2, random_state=None):
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(self, X, y=None):
        self.started()
        self.labels_ = np.arange(len(X)) % self.n_clusters
        return self

    def started(self):
        pass


@pytest.fixture
def fits(monkeypatch):
    """The seeds that were really run."""
    seeds, run_once = [], covey.study.run.run_once

    def counted(estimator, *arguments):
        seeds.append(estimator.random_state)
        return run_once(estimator, *arguments)

    monkeypatch.setattr("covey.study.run.run_once", counted)
    return seeds


@pytest.fixture(scope="module")
def results():
    estimators = {
        "ours_&<b>": lambda k: covey.TabuKMeans(k),
        "ward": make_pipeline(StandardScaler(), cluster.AgglomerativeClustering(3)),
        "=stripes": Stripes(),
        "broken": covey.KMeans(1000),
    }
    return covey.compare(estimators, DATA, runs=2)


def test_each_run_is_a_row_with_scikit_learns_scores():
    X, truth = DATA["set 0"]
    found = covey.compare([cluster.KMeans(4, n_init=1)], [(X, truth)], runs=2, seed=5)
    model = cluster.KMeans(4, n_init=1, random_state=6, tol=0).fit(X)
    assert found["seed"].tolist() == [5, 6]
    assert found.iloc[1][
        ["ari", "silhouette", "davies_bouldin", "sum_of_squares"]
    ].tolist() == pytest.approx(
        [
            metrics.adjusted_rand_score(truth, model.labels_),
            metrics.silhouette_score(X, model.labels_),
            metrics.davies_bouldin_score(X, model.labels_),
            model.inertia_,
        ]
    )


def test_mixed_tables_and_unknown_classes():
    table, truth = covey.datasets.make_customers(80, outliers=0.05)
    model = covey.SwarmMedoids(4, random_state=0)
    (run,) = covey.compare([model], [(table.iloc[:, 1:], truth)], runs=1).itertuples()
    labels = model.fit_predict(table.iloc[:, 1:])
    assert run.ari == pytest.approx(
        metrics.adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])
    )
    assert run.silhouette > 0
    assert np.isnan(run.sum_of_squares)


def test_a_failing_run_is_recorded_and_ranks_last(results):
    assert results.loc[results["error"].notna(), "estimator"].tolist() == ["broken"] * 6
    assert results.friedman("ari").ranks["broken"] == 4


def test_the_summary_equals_the_runs(results):
    runs = results.query("dataset == 'set 1' and estimator == 'ward'")["seconds"]
    summary = results.summary().loc["set 1", "ward", "seconds"]
    assert summary.tolist() == pytest.approx([runs.min(), runs.max(), runs.mean(), runs.std(), 2])


def test_an_interrupted_study_resumes(tmp_path, fits, monkeypatch):
    def interrupt(estimator, *arguments):
        if estimator.random_state == 2:
            raise KeyboardInterrupt
        return counted(estimator, *arguments)

    counted = covey.study.run.run_once
    with monkeypatch.context() as patch:
        patch.setattr("covey.study.run.run_once", interrupt)
        with pytest.raises(KeyboardInterrupt):
            covey.compare([Stripes()], [DATA["set 0"]], runs=4, cache=tmp_path)
    first = covey.compare([Stripes()], [DATA["set 0"]], runs=4, cache=tmp_path)
    again = covey.compare([Stripes()], [DATA["set 0"]], runs=4, cache=tmp_path)
    assert fits == [0, 1, 2, 3]
    pd.testing.assert_frame_equal(first, again)


def test_a_change_or_a_damaged_result_is_run_again(tmp_path, fits):
    X, truth = DATA["set 0"]
    for k, data in [(2, (X, truth)), (3, (X, truth)), (2, (X + 1, truth)), (2, (X, truth[::-1]))]:
        covey.compare({"same": Stripes(k)}, {"same": data}, runs=1, cache=tmp_path)
    for file in tmp_path.iterdir():
        file.write_text("{")
    covey.compare([Stripes()], [(X, truth)], runs=1, cache=tmp_path)
    assert len(fits) == 5


def test_the_users_own_code_is_part_of_the_key(monkeypatch):
    def scaled(factor):
        return FunctionTransformer(lambda X: X * factor)

    steps = [
        scaled(1),
        scaled(1),
        scaled(2),
        FunctionTransformer(lambda X: X + 1),
        FunctionTransformer(lambda X: X + 2),
    ]
    keys = [fingerprint(make_pipeline(step, Stripes())) for step in steps]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 4
    before = fingerprint(Stripes())
    monkeypatch.setattr(Stripes, "started", lambda self: print())
    assert fingerprint(Stripes()) not in (before, None)


def test_workers_share_the_cores():
    class Threads(Stripes):
        def started(self):
            most = max(pool["num_threads"] for pool in threadpool_info())
            assert most <= max(joblib.cpu_count() // 2, 1)

    with joblib.parallel_config("threading", n_jobs=2):
        assert covey.compare([Threads()], DATA, runs=2)["error"].isna().all()


def test_a_run_that_kills_its_worker_does_not_end_the_study():
    class Crash(BaseEstimator):
        def fit_predict(self, X):
            os._exit(1)

    found = covey.compare([covey.KMeans(3), Crash()], [DATA["set 0"]], runs=1, n_jobs=2)
    assert found["error"].notna().tolist() == [False, True]


def test_exports_keep_names_as_text(results, tmp_path):
    for name in ("t.csv", "t.md", "t.tex"):
        results.export(tmp_path / name)
    runs = pd.read_csv(tmp_path / "t.csv")
    np.testing.assert_allclose(runs["ari"], results["ari"])
    assert "'=stripes" in set(runs["estimator"])
    assert r"ours\_\&\<b\>" in (tmp_path / "t.md").read_text("utf-8")
    assert r"ours\_\&\textless{}b\textgreater{}" in (tmp_path / "t.tex").read_text("utf-8")


def test_the_report_has_its_figures(results, tmp_path):
    page = results.report(tmp_path / "c.html").read_text("utf-8")
    counts = [page.count(f'alt="{what}') for what in ("Critical", "Box", "Convergence")]
    assert counts == [1, 3, 3]
    assert "ours_&amp;&lt;b&gt;" in page
    assert "ours_&<b>" not in page
    assert "n_clusters=1000" in page
