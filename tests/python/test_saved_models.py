import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import covey

ESTIMATORS = [name for name in covey.__all__ if name[0].isupper()]
RELEASES = Path(__file__).with_name("saved_models")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_model_comes_back_whole(name, tmp_path):
    table = covey.datasets.make_customers(120)[0]
    table["joined"] = np.datetime64("2024-01-01") + np.arange(120) % 7
    if name not in ("AutoCluster", "SwarmMedoids"):
        table = table[["age", "basket"]].dropna()
    model = getattr(covey, name)(random_state=0).fit(table)
    covey.save(model, tmp_path / "first.covey")
    loaded = covey.load(tmp_path / "first.covey")
    covey.save(loaded, tmp_path / "second.covey")
    assert (tmp_path / "first.covey").read_bytes() == (tmp_path / "second.covey").read_bytes()
    for copy in loaded, pickle.loads(pickle.dumps(model)), clone(loaded).fit(table):
        assert vars(copy).keys() == vars(model).keys()
        np.testing.assert_array_equal(copy.predict(table), model.labels_)


def test_this_release_has_saved_every_estimator():
    saved = (RELEASES / covey.__version__).glob("*.covey")
    assert {path.stem for path in saved} == set(ESTIMATORS), "run saved_models/make.py"


@pytest.mark.parametrize(
    "path", sorted(RELEASES.glob("*/*.covey")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_models_of_every_release_open(path, tmp_path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    table = covey.read_table(path.with_name("rows.csv")).loc[expected["rows"], expected["columns"]]
    model = covey.load(path)
    assert all(hasattr(model, attribute) for attribute in expected["attributes"])
    assert model.predict(table).tolist() == model.labels_.tolist() == expected["labels"]
    if hasattr(model, "predict_outliers"):
        np.testing.assert_array_equal(model.predict_outliers(table), model.outliers_)
    assert "3 groups" in covey.report(model, table, tmp_path / "r.html").read_text("utf-8")
