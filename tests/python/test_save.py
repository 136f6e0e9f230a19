import datetime
import decimal
import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import KMeans

import covey
from covey.files.state import decode, encode


@pytest.fixture
def saved(tmp_path):
    rows = np.random.default_rng(0).normal(size=(30, 2))
    covey.save(covey.KMeans(3, random_state=0).fit(rows), tmp_path / "m.covey")
    return tmp_path / "m.covey"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in members.items():
            archive.writestr(member, change(data) if member == name else data)


def round_trip(value):
    arrays = []
    form = json.loads(json.dumps(encode(value, arrays), allow_nan=False))
    return decode(form, arrays.__getitem__)


def test_plain_values_keep_their_types():
    value = {
        2: [np.float32(0.1), float("inf"), 2**70, None, b"\0"],
        ("a", True): {frozenset({1}), range(3), decimal.Decimal("1.10")},
        "time": [datetime.date(2024, 1, 2), pd.Timedelta(5), pd.NA, pd.NaT, pd.Period("2024Q1")],
    }
    assert repr(round_trip(value)[2]) == repr(value[2])
    assert repr(round_trip(value)["time"]) == repr(value["time"])
    assert round_trip(value)["a", True] == value["a", True]


def test_tables_keep_their_types():
    frame = pd.DataFrame(
        {
            "text": ["a", None, "c"],
            "objects": pd.array([1, "x", (1, 2)], dtype=object),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "flag": pd.array([True, None, False]),
            "band": pd.cut([1, 5, 9], 2),
            "zoned": pd.date_range("2024-03-30", periods=3, tz="Europe/Paris"),
            "day": pd.to_datetime(["2024-01-01", None, "2024-01-03"]),
            0: np.float32([1, 2, np.nan]),
        }
    )
    for table in frame, frame.set_index(["text", 0]), frame.iloc[[0, 0]], frame.iloc[:0]:
        pd.testing.assert_frame_equal(round_trip(table), table)
    for _, column in frame.items():
        pd.testing.assert_series_equal(round_trip(column), column)
        pd.testing.assert_index_equal(round_trip(pd.Index(column)), pd.Index(column))


def test_sparse_matrices_and_random_states():
    graph = round_trip(sparse.coo_array(np.eye(3)))
    assert isinstance(graph, sparse.coo_array)
    np.testing.assert_array_equal(graph.toarray(), np.eye(3))
    assert round_trip(np.random.RandomState(4)).rand() == np.random.RandomState(4).rand()


def test_every_truncation_is_refused(saved):
    data = saved.read_bytes()
    for length in range(0, len(data), 37):
        saved.write_bytes(data[:length])
        with pytest.raises(ValueError, match="truncated, damaged or not a covey model"):
            covey.load(saved)


def test_a_changed_number_is_noticed(saved):
    centers = covey.load(saved).cluster_centers_
    saved.write_bytes(saved.read_bytes().replace(centers.tobytes(), (centers + 1).tobytes()))
    with pytest.raises(ValueError, match="damaged"):
        covey.load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    rewrite(saved, "model.json", lambda data: json.dumps(json.loads(data) | {"format": 99}))
    with pytest.raises(ValueError, match=r"newer covey.*Upgrade"):
        covey.load(saved)


@pytest.mark.parametrize(
    "place", [["os", "system"], ["covey.files.model", "Path"], ["covey.__main__", "main"]]
)
def test_only_covey_classes_are_built(saved, place):
    model = {"model": {"object": [*place, {}]}}
    rewrite(saved, "model.json", lambda data: json.dumps(json.loads(data) | model))
    with pytest.raises(ValueError, match="no part of"):
        covey.load(saved)


def test_pickles_are_never_opened(saved):
    np.save(buffer := io.BytesIO(), np.array([{}]))
    rewrite(saved, "0.npy", lambda _: buffer.getvalue())
    with pytest.raises(ValueError, match="allow_pickle"):
        covey.load(saved)
    saved.write_bytes(pickle.dumps(covey.KMeans()))
    with pytest.raises(ValueError, match="not a covey model"):
        covey.load(saved)


@pytest.mark.parametrize(
    ("model", "message"), [(KMeans(), "Only covey's"), (covey.KMeans(init=max), "holds only data")]
)
def test_a_refused_save_keeps_the_old_file(saved, model, message):
    with pytest.raises(TypeError, match=message):
        covey.save(model, saved)
    assert covey.load(saved).n_clusters_ == 3
