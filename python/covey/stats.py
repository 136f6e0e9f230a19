"""Rank tests for comparing methods over data sets, right under heavy ties.

Optimisers that reach the same optimum still differ in the last digits, and a rank test would take
that for evidence. So values within `rtol` of each other, relative to their size, count as tied.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

__all__ = ["Friedman", "Wilcoxon", "friedman", "holm", "wilcoxon"]

RTOL = 1e-9
EXACT_PAIRS = 50  # beyond this the normal approximation is good


@dataclass(frozen=True)
class Friedman:
    """The result of `friedman`; `ranks` holds each method's mean rank, where 1 is best."""

    ranks: pd.Series
    statistic: float
    pvalue: float
    n_datasets: int

    @property
    def standard_error(self) -> float:
        """That of the difference between two mean ranks."""
        k = len(self.ranks)
        return float(np.sqrt(k * (k + 1) / (6 * self.n_datasets)))

    def critical_difference(self, alpha: float = 0.05) -> float:
        """Return the least gap between two mean ranks that Nemenyi's test finds significant."""
        quantile = stats.studentized_range.ppf(1 - _check_alpha(alpha), len(self.ranks), np.inf)
        return float(quantile / np.sqrt(2) * self.standard_error)


@dataclass(frozen=True)
class Wilcoxon:
    """The result of `wilcoxon`; the statistic is the smaller of the two sums of ranks."""

    statistic: float
    pvalue: float
    wins: int  # the pairs in which a is greater
    ties: int
    losses: int


def _check_alpha(alpha: float) -> float:
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1; got {alpha}.")
    return alpha


def _rank(values: NDArray[np.float64], slack: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rank values from 1; those within their slack of the next share a mean rank."""
    order = np.argsort(values, kind="stable")
    values, slack = values[order], slack[order]
    steps = np.cumsum(values[1:] > values[:-1] + np.maximum(slack[1:], slack[:-1]))
    return stats.rankdata(np.append(0, steps))[np.argsort(order)]


def friedman(
    table: Any, higher_is_better: bool = False, *, tie_correction: bool = True, rtol: float = RTOL
) -> Friedman:
    """Test whether any of several methods differs from the others.

    Parameters
    ----------
    table : DataFrame or array of shape (n_datasets, n_methods)
    higher_is_better : bool
    tie_correction : bool
        True gives SciPy's statistic. Papers that used KEEL report the uncorrected one.
    rtol : float
    """
    scores = pd.DataFrame(table).astype(np.float64)
    n, k = scores.shape
    if n < 1 or k < 2:
        raise ValueError(f"The test needs a data set and two methods; the table is {n} x {k}.")
    if len(holes := np.argwhere(scores.isna())):
        row, column = holes[0]
        raise ValueError(
            f"Method {scores.columns[column]!r} has no score on data set {scores.index[row]!r}. "
            "Drop that row, or fill it in with the worst score."
        )
    values = scores.to_numpy() * (-1 if higher_is_better else 1)
    ranks = np.array([_rank(row, rtol * np.abs(np.where(np.isinf(row), 0, row))) for row in values])
    means = ranks.mean(axis=0)
    statistic = 12 * n / (k * (k + 1)) * ((means - (k + 1) / 2) ** 2).sum()
    if tie_correction and statistic > 0:
        statistic /= np.mean([stats.tiecorrect(row) for row in ranks])
    pvalue = stats.chi2.sf(statistic, k - 1)
    return Friedman(
        pd.Series(means, scores.columns, name="rank"), float(statistic), float(pvalue), n
    )


def holm(
    table: Any, higher_is_better: bool = False, *, control: Any = None, alpha: float = 0.05
) -> pd.DataFrame:
    """Compare each method with one of them, holding the chance of any false finding to `alpha`.

    Parameters
    ----------
    table : DataFrame or array of shape (n_datasets, n_methods), Friedman, or p-values
        The scores, `friedman`'s result on them, or a one-dimensional list of p-values to adjust.
    higher_is_better : bool
    control : column name, optional
        By default the method with the best mean rank.
    alpha : float

    Returns
    -------
    tests : DataFrame
        One row for each other method, from the least p-value: ``rank``, ``z``, ``pvalue``,
        ``threshold`` (alpha / i), ``adjusted`` (the adjusted p-value) and ``reject``.
    """
    if np.ndim(table) == 1:
        tests = pd.DataFrame({"pvalue": pd.Series(table, dtype=np.float64)})
        if not tests["pvalue"].between(0, 1).all():
            raise ValueError("p-values must lie between 0 and 1.")
    else:
        test = table if isinstance(table, Friedman) else friedman(table, higher_is_better)
        control = test.ranks.idxmin() if control is None else control
        if control not in test.ranks.index:
            raise ValueError(f"The control {control!r} is none of {test.ranks.index.tolist()}.")
        z = (test.ranks - test.ranks[control]) / test.standard_error
        tests = pd.DataFrame({"rank": test.ranks, "z": z, "pvalue": 2 * stats.norm.sf(z.abs())})
        tests = tests.drop(index=control)
    tests = tests.sort_values("pvalue", kind="stable")
    remaining = np.arange(len(tests), 0, -1)
    tests["threshold"] = _check_alpha(alpha) / remaining
    tests["adjusted"] = (tests["pvalue"] * remaining).cummax().clip(upper=1)
    tests["reject"] = tests["adjusted"] <= alpha
    return tests


def _exact_pvalue(ranks: NDArray[np.float64], statistic: float) -> float:
    """Count over all ways to sign these very ranks; SciPy's exact table allows no ties."""
    chances = np.ones(1)  # of each sum, in half ranks
    for step in (2 * ranks).astype(int):
        chances = (np.pad(chances, (0, step)) + np.pad(chances, (step, 0))) / 2
    return min(2 * chances[: int(2 * statistic) + 1].sum(), 1.0)


def wilcoxon(a: ArrayLike, b: ArrayLike, *, rtol: float = RTOL) -> Wilcoxon:
    """Test, on both sides, whether paired scores differ, by Wilcoxon's signed ranks.

    Tied pairs are dropped. The p-value is exact up to 50 other pairs, and 1 if there are none.
    """
    first, second = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(
            f"a and b must be two series of one length; got {first.shape}, {second.shape}."
        )
    if not np.isfinite([first, second]).all():
        raise ValueError("a and b must hold no NaN or infinity. Drop those pairs.")
    gaps, slack = first - second, rtol * np.maximum(np.abs(first), np.abs(second))
    differ = np.abs(gaps) > slack
    gaps, wins = gaps[differ], int((gaps > slack).sum())
    if not len(gaps):
        return Wilcoxon(0.0, 1.0, 0, len(first), 0)
    ranks = _rank(np.abs(gaps), slack[differ])
    statistic = float(min(ranks[gaps > 0].sum(), ranks[gaps < 0].sum()))
    if len(gaps) <= EXACT_PAIRS:
        pvalue = _exact_pvalue(ranks, statistic)
    else:
        pvalue = stats.wilcoxon(np.sign(gaps) * ranks).pvalue
    return Wilcoxon(statistic, float(pvalue), wins, len(first) - len(gaps), len(gaps) - wins)
