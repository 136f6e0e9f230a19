import numpy as np
import pandas as pd
import pytest

from covey._words import number, percent
from covey.profiles import profile_clusters


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    group = np.arange(300) % 3
    return group, pd.DataFrame(
        {
            "noise": rng.normal(size=300),
            "salary": np.where(group == 0, 90_000, 30_000) + rng.normal(size=300) * 1000,
            "city": np.where(group == 1, "Lyon", rng.choice(["Paris", "Nice"], 300)),
            "score": np.where(group == 2, np.nan, rng.normal(size=300)),
        }
    )


def test_the_planted_difference_comes_first(table):
    labels, frame = table
    profiles = profile_clusters(frame, labels)
    first = [profiles.traits(cluster)[0] for cluster in range(3)]
    assert [(t.column, t.verdict) for t in first] == [
        ("salary", "high"),
        ("city", "Lyon"),
        ("score", "missing"),
    ]
    assert profiles.importance().argmin() == 0


def test_means_and_sizes_equal_a_group_by(table):
    labels, frame = table
    described = profile_clusters(frame, labels).to_frame()
    expected = frame.groupby(labels).mean(numeric_only=True)
    np.testing.assert_allclose(described[expected.columns], expected)
    assert described["size"].tolist() == [100] * 3


def test_weights_act_as_repeats(table):
    labels, frame = table
    weights = np.random.default_rng(1).integers(1, 4, 300)
    rows = np.repeat(np.arange(300), weights)
    pd.testing.assert_frame_equal(
        profile_clusters(frame, labels, weights).to_frame().drop(columns="size"),
        profile_clusters(frame.iloc[rows], labels[rows]).to_frame().drop(columns="size"),
    )


def test_outliers_are_counted_but_not_averaged():
    frame = pd.DataFrame({"size": [1e15, 1, 3, 10, 12]})
    described = profile_clusters(frame, [0, 0, 0, 1, 1], outliers=frame["size"] > 99).to_frame()
    assert described["size"].tolist() == [3, 2]
    assert described["size_typical"].tolist() == [2, 11]


def test_dates_booleans_and_empty_columns():
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2020-01-01", "2020-01-03", "2024-01-01", None], utc=True),
            "flag": pd.array([True, True, False, None]),
            "empty": np.nan,
            "blank": None,
            "constant": 7,
        }
    )
    profiles = profile_clusters(frame, [0, 0, 1, 1])
    assert set(map(str, profiles.traits(0))) == {
        "early day (2020-01-02 vs 2024-01-01)",
        "flag: True (100% vs 0%)",
    }
    assert profile_clusters(frame, [0] * 4).traits(0) == []


@pytest.mark.parametrize(
    ("value", "spread", "text"),
    [
        (43.921, 5, "43.9"),
        (2007.6, 0.8, "2007.6"),
        (1234567.8, 1e5, "1,234,568"),
        (2e-9, 1e-9, "2e-09"),
    ],
)
def test_numbers_keep_the_digits_that_matter(value, spread, text):
    assert number(value, spread) == text


def test_percentages_never_round_to_all_or_none():
    assert [percent(p) for p in (0, 1e-5, 0.999, 1)] == ["0%", "<0.1%", ">99%", "100%"]


def test_rings_are_told_apart_by_their_spread():
    labels = np.arange(200) % 2
    frame = pd.DataFrame({"x": (1 + 2 * labels) * np.cos(np.arange(200))})
    profiles = profile_clusters(frame, labels)
    assert [profiles.traits(ring)[0].verdict for ring in (0, 1)] == ["mid-range", "spread out"]
