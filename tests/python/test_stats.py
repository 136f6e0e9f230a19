import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats

from covey import stats


@pytest.mark.parametrize("levels", [3, 1000])
def test_friedman_equals_scipy(levels):
    table = np.random.default_rng(0).integers(levels, size=(12, 5))
    found, expected = stats.friedman(table), scipy_stats.friedmanchisquare(*table.T)
    assert (found.statistic, found.pvalue) == pytest.approx(tuple(expected))
    np.testing.assert_allclose(found.ranks, scipy_stats.rankdata(table, axis=1).mean(axis=0))
    np.testing.assert_allclose(stats.friedman(table, True).ranks, 6 - found.ranks)


def test_the_tie_correction_can_be_left_out():
    table = [[1, 1, 2]] * 4
    assert stats.friedman(table).statistic == pytest.approx(8)
    assert stats.friedman(table, tie_correction=False).statistic == pytest.approx(6)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_rounding_noise_is_no_evidence(scale):
    same = np.linspace(1, 2, 30) * scale
    table = np.column_stack([same, same * (1 + 1e-14), same])
    assert stats.friedman(table).pvalue == 1
    assert not stats.holm(table)["reject"].any()
    assert stats.wilcoxon(table[:, 0], table[:, 1]) == stats.Wilcoxon(0, 1, 0, 30, 0)


def test_holm_steps_down_and_stops():
    tests = stats.holm([0.04, 0.01, 0.03, 0.005])
    assert tests.index.tolist() == [3, 1, 2, 0]
    np.testing.assert_allclose(tests["adjusted"], [0.02, 0.03, 0.06, 0.06])
    assert tests["reject"].tolist() == [True, True, False, False]


def test_holm_compares_with_the_best_rank():
    table = pd.DataFrame([[3, 1, 2]] * 8, columns=[*"abc"])
    assert stats.holm(table)["z"].to_dict() == {"a": 4, "c": 2}
    assert stats.holm(table, control="c")["z"].to_dict() == {"a": 2, "b": -2}


def test_critical_difference_for_two_methods_is_the_normal_one():
    assert stats.friedman([[1, 2]] * 16).critical_difference() == pytest.approx(1.959964 / 4)


@pytest.mark.parametrize("n", [8, 40, 200])
def test_wilcoxon_equals_scipy_without_ties(n):
    a, b = np.random.default_rng(n).normal(size=(2, n))
    found = stats.wilcoxon(a, b)
    assert (found.statistic, found.pvalue) == pytest.approx(tuple(scipy_stats.wilcoxon(a, b)))


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxon_with_ties_equals_counting_all_signs(seed):
    a, b = np.random.default_rng(seed).integers(4, size=(2, 12))
    gaps = (a - b)[a != b]
    ranks = scipy_stats.rankdata(abs(gaps))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(gaps)))) @ ranks
    expected = np.mean(abs(sums) >= abs(np.sign(gaps) @ ranks))
    assert stats.wilcoxon(a / 10, b / 10).pvalue == pytest.approx(expected)


def test_a_few_wins_among_many_ties_are_not_significant():
    assert stats.wilcoxon([1] * 96 + [2] * 4, [1] * 100).pvalue == 0.125


def test_holes_are_named():
    with pytest.raises(ValueError, match="'b' has no score on data set 'iris'"):
        stats.friedman(pd.DataFrame({"a": [1], "b": [np.nan]}, index=["iris"]))
    with pytest.raises(ValueError, match="NaN"):
        stats.wilcoxon([1, np.nan], [1, 2])
