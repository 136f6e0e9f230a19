"""Tabu search for the least sum of squares."""

from numbers import Real
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from covey._checks import check_choice, check_clusters, check_count, check_weights
from covey._memory import check_memory
from covey._native import core
from covey.estimators.centers import CenterClusterer


class TabuKMeans(CenterClusterer):
    """k-means that escapes local optima by tabu search (MHTSASM, Alotaibi 2022).

    Parameters
    ----------
    n_clusters : int, default=8
    effort : float, default=1
        Multiplies the patience and the budget of the default stopping rule.
    max_iter : int or None, default=None
        A fixed number of iterations in place of that rule.
    moves : "guided" or "cells", default="guided"
        "guided" relocates centres by removal cost and error, and recombines elite solutions.
        "cells" redraws coordinates as published, steered by the adaptive search memory.
    n_trials : int, default=8
        Trial solutions in each iteration. They run in parallel.
    patience : int or None, default=None
        Iterations without a change before a jump. None grows with ``n_clusters``.
    elite_size, tabu_size : int, default=5, 10
        How many best solutions, and how many recent partitions, are remembered.
    single_row_moves : bool, default=True
        Finish each adjustment with Hartigan's moves.
    summarize : bool, default=True
        Search on a weighted sample of a large table, then polish on all rows.
    random_state, n_threads, max_time, verbose
        As in :class:`KMeans`. Without ``max_time`` a seed fixes the result.

    Attributes
    ----------
    cluster_centers_, labels_, n_clusters_, inertia_, n_iter_
        As in :class:`KMeans`.
    objective_ : float
        The same as ``inertia_``.
    history_ : ndarray of shape (n_iter_,)
        The least sum of squares after each iteration; an estimate while on a sample.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        effort: float = 1.0,
        max_iter: int | None = None,
        moves: str = "guided",
        n_trials: int = 8,
        patience: int | None = None,
        elite_size: int = 5,
        tabu_size: int = 10,
        single_row_moves: bool = True,
        summarize: bool = True,
        random_state: Any = None,
        n_threads: int | None = None,
        max_time: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.effort = effort
        self.max_iter = max_iter
        self.moves = moves
        self.n_trials = n_trials
        self.patience = patience
        self.elite_size = elite_size
        self.tabu_size = tabu_size
        self.single_row_moves = single_row_moves
        self.summarize = summarize
        self.random_state = random_state
        self.n_threads = n_threads
        self.max_time = max_time
        self.verbose = verbose

    @classmethod
    def paper(cls, n_clusters: int = 8, **parameters: Any) -> Self:
        """Return the estimator with the published settings; ``parameters`` override them."""
        published: dict[str, Any] = {
            "moves": "cells",
            "max_iter": 300,
            "n_trials": 10,
            "patience": 3,
            "single_row_moves": False,
            "summarize": False,
        }
        return cls(n_clusters, **(published | parameters))

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster X, shape (n_samples, n_features)."""
        rows = self._numeric_rows(X, reset=True)
        clusters = check_clusters(self.n_clusters, len(rows))
        trials = check_count(self.n_trials, "n_trials")
        searched_rows = min(len(rows), 2**15 + 256 * clusters) if self.summarize else len(rows)
        check_memory(searched_rows * (14 * rows.shape[1] + 12 * trials), "The tabu search")
        with self._fit_control() as control:
            result = core.tabu_kmeans(
                rows,
                check_weights(sample_weight, len(rows)),
                clusters,
                guided=check_choice(self.moves, "moves", ["guided", "cells"]) == "guided",
                iterations=0 if self.max_iter is None else check_count(self.max_iter, "max_iter"),
                effort=check_scalar(
                    self.effort, "effort", Real, min_val=0, include_boundaries="neither"
                ),
                trials=trials,
                patience=0 if self.patience is None else check_count(self.patience, "patience"),
                elite_size=check_count(self.elite_size, "elite_size", minimum=0),
                tabu_size=check_count(self.tabu_size, "tabu_size", minimum=0),
                single_row_moves=bool(self.single_row_moves),
                summarize=bool(self.summarize),
                seed=self._seed(),
                control=control,
            )
        self._store(result, rows.dtype)
        self.objective_ = self.inertia_
        self.history_ = result["history"]
        self._warn_if_fewer(clusters)
        return self
