import json
import os
import signal
from itertools import pairwise

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_blobs

import covey
from covey.cli.app import main
from covey.distributed.workers import local_cluster
from covey.metrics import adjusted_rand_score
from mixed_tables import mixed_table

CUTS = [0, 0, 3, 9000, 9000, 9100, *range(10_000, 20_001, 2000), 20_000]


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as started:
        yield started


@pytest.fixture
def on_cluster(cluster):
    with Client(cluster):
        yield


def sorted_blobs():
    centers = [[0, 0, 0], [12, 0, 0], [0, 12, 0], [0, 0, 12], [60, 60, 60]]
    X, truth = make_blobs(
        [9000, 5000, 3000, 2700, 300], centers=centers, shuffle=False, random_state=0
    )
    return X, truth, da.from_array(X, chunks=(tuple(np.diff(CUTS)), 2))


def sorted_table():
    table, truth = mixed_table(20_000, holes=0.02)
    order = np.argsort(truth, kind="stable")
    table = table.iloc[order].reset_index(drop=True)
    table.loc[9050, "town"] = "only here"
    return table, truth[order]


def partitioned(table):
    """Uneven and empty partitions, each of which knows only its own towns."""
    parts = [table[a:b].astype({"town": "category"}) for a, b in pairwise(CUTS)]
    return dd.from_delayed([dask.delayed(part) for part in parts], parts[0], verify_meta=False)


@pytest.mark.usefixtures("on_cluster")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("KMeans", {"n_clusters": 5}),
        ("KMeans", {"n_clusters": 4, "exclude_outliers": True}),
        ("TabuKMeans", {"n_clusters": 5}),
        ("SymbioticKMeans", {}),
        ("EnsembleKMeans", {"n_clusters": 5}),
        ("SwarmMedoids", {"n_clusters": 5, "metric": "euclidean"}),
    ],
)
def test_every_method_fits_sorted_uneven_partitions(name, options):
    X, truth, array = sorted_blobs()
    estimator = getattr(covey, name)(**options, random_state=0)
    model = covey.distributed.fit(clone(estimator), array, summary_size=2000)
    labels = covey.distributed.predict(model, array).compute()
    assert model.get_params() == estimator.get_params()
    assert_array_equal(labels, model.predict(X))
    assert_array_equal(labels[model.summary_indices_], model.labels_)
    assert_array_equal(np.bincount(labels), model.cluster_sizes_)
    assert adjusted_rand_score(truth, labels) > 0.95
    if hasattr(model, "inertia_"):
        assert model.inertia_ == pytest.approx(-model.score(X), rel=1e-9)
        assert model.inertia_ < 1.005 * estimator.fit(X).inertia_


@pytest.mark.usefixtures("on_cluster")
def test_medoids_of_a_mixed_table_know_all_its_ranges_and_levels(tmp_path):
    table, truth = sorted_table()
    frame = partitioned(table)
    model = covey.distributed.fit(covey.SwarmMedoids(random_state=0), frame, summary_size=1000)
    covey.save(model, tmp_path / "model.covey")
    labels = covey.distributed.predict(covey.load(tmp_path / "model.covey"), frame).compute()
    assert_array_equal(labels.index, table.index)
    assert adjusted_rand_score(truth, labels) > 0.95
    salary, _, town, *_ = model.schema_.columns
    assert (salary.low, salary.high) == (table.salary.min(), table.salary.max())
    assert "only here" in town.levels
    assert_array_equal(model.medoids_.salary, table.salary[model.medoid_indices_])
    assert model.objective_ == pytest.approx(-model.score(table))
    assert model.objective_ < 1.005 * covey.SwarmMedoids(3, random_state=0).fit(table).objective_


@pytest.mark.usefixtures("on_cluster")
def test_auto_cluster_describes_the_whole_table():
    table, truth = sorted_table()
    frame = partitioned(table.assign(id=range(len(table))))
    model = covey.distributed.fit(covey.AutoCluster(random_state=0), frame, summary_size=3000)
    labels = covey.distributed.predict(model, frame).compute()
    assert adjusted_rand_score(truth, labels) > 0.95
    assert not model.columns_.used["id"]
    assert model.describe()["size"].tolist() == np.bincount(labels).tolist()


def test_a_killed_worker_changes_nothing(cluster, tmp_path):
    X, _, array = sorted_blobs()
    trigger = tmp_path / "armed"

    def die_once(block):
        if len(block) == 100 and trigger.exists():
            trigger.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    fragile = array.rechunk({1: -1}).map_blocks(die_once, meta=X[:0])
    expected = covey.distributed.fit(covey.KMeans(7, random_state=0), array, summary_size=2000)
    with Client(cluster):
        trigger.touch()
        model = covey.distributed.fit(covey.KMeans(7, random_state=0), fragile, summary_size=2000)
    assert not trigger.exists()
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert model.inertia_ == expected.inertia_
    assert model.cluster_sizes_.sum() == len(X)


def test_a_table_that_fits_the_summary_gives_the_ordinary_fit():
    table = sorted_table()[0]
    model = covey.distributed.fit(covey.SwarmMedoids(4, random_state=0), partitioned(table))
    assert_array_equal(model.labels_, covey.SwarmMedoids(4, random_state=0).fit(table).labels_)


@pytest.mark.parametrize("as_frame", [False, True])
def test_weights_are_honoured(as_frame):
    X, truth, array = sorted_blobs()
    weights = np.where(truth == 0, 0, np.random.default_rng(0).lognormal(0, 1, len(X)))
    lazy = da.from_array(weights, chunks=7000)
    if as_frame:
        both = dd.from_pandas(pd.DataFrame(X).assign(w=weights), npartitions=9)
        array, lazy = both.drop(columns="w"), both["w"]
    estimator = covey.KMeans(4, random_state=0)
    model = covey.distributed.fit(estimator, array, sample_weight=lazy, summary_size=1000)
    assert model.inertia_ == pytest.approx(-model.score(X, sample_weight=weights))
    expected = [np.average(X[truth == c], 0, weights[truth == c]) for c in range(1, 5)]
    assert_allclose(np.sort(model.cluster_centers_, axis=0), np.sort(expected, axis=0), atol=1e-9)


def test_bad_collections_are_refused_with_the_cause():
    X = np.ones((30, 2))
    X[25, 1] = np.nan
    with pytest.raises(ValueError, match=r"partition 2.*NaN"):
        covey.distributed.fit(covey.KMeans(2), da.from_array(X, chunks=10))
    with pytest.raises(ValueError, match="no rows"):
        covey.distributed.fit(covey.KMeans(2), da.ones((0, 2)))
    with pytest.raises(TypeError, match="Dask array or DataFrame"):
        covey.distributed.fit(covey.KMeans(2), X)


@pytest.fixture
def folder(tmp_path):
    table, truth = mixed_table(120_000, holes=0.02)
    ids = pd.array(2**60 + np.arange(len(table)), dtype="Int64")
    ids[5] = None
    table = pa.Table.from_pandas(table.assign(id=ids, kind=truth), preserve_index=False)
    (tmp_path / "data").mkdir()
    for number, (start, end) in enumerate([(0, 100_000), (0, 0), (100_000, 120_000)]):
        pq.write_table(table[start:end], tmp_path / "data" / f"{number}.parquet", 30_000)
    return tmp_path, table


@pytest.mark.parametrize("remote", [False, True])
def test_the_command_labels_every_row_of_many_files(folder, cluster, capsys, remote):
    home, table = folder
    flags = ["--ignore", "id", "--label", "kind", "--out", str(home / "out"), "--json"]
    flags += ["--threads", "1"]
    flags += ["--method", "medoids", "--scheduler", cluster.scheduler_address] if remote else []
    assert main(["cluster", str(home / "data" / "*.parquet"), *flags]) == 0
    facts = json.loads(capsys.readouterr().out)
    written = pq.read_table(home / "out" / "clustered.parquet")
    assert written.select(table.column_names).equals(table)
    assert facts["sizes"] == np.bincount(written["cluster"]).tolist()
    assert facts["n_outliers"] == np.sum(written["outlier"].to_numpy())
    assert facts["scores"]["ari"] > 0.9
    assert_array_equal(covey.load(home / "out" / "model.covey").predict(table), written["cluster"])
    assert "120,000" in (home / "out" / "report.html").read_text()
    assert len(list((home / "out").iterdir())) == 3


def test_the_command_destroys_nothing_and_names_bad_files(folder, capsys):
    home, table = folder

    def refusal(pattern, out="out"):
        assert main(["cluster", str(home / pattern), "--out", str(home / out)]) == 1
        return capsys.readouterr().err

    assert "No file matches" in refusal("none/*.parquet")
    pq.write_table(table.drop_columns("age")[:5], home / "data" / "9.parquet")
    assert "do not both have" in refusal("data")
    (home / "data" / "9.parquet").write_text("a,b\n1,2\n")
    assert "must all be Parquet" in refusal("data")
    (home / "clustered.parquet").mkdir()
    pq.write_table(table[:5], home / "clustered.parquet" / "mine.parquet")
    assert "overwrite the input" in refusal("clustered.parquet", ".")
    assert "not from covey" in refusal("data/0*", ".")


def test_a_study_on_the_cluster_gives_the_local_scores(on_cluster):
    study = [covey.KMeans(3)], [make_blobs(200, random_state=0)], 3
    with joblib.parallel_config("dask", n_jobs=-1):
        spread = covey.compare(*study)
    scores = [results.drop(columns="seconds") for results in (spread, covey.compare(*study))]
    pd.testing.assert_frame_equal(*scores)
