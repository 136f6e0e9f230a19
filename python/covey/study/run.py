"""Runs every estimator on every data set with every seed."""

from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from covey._checks import check_count
from covey.files.names import free_name
from covey.study.cache import RunCache, fingerprint
from covey.study.comparison import Comparison
from covey.study.scoring import INDICES, class_codes, failure, run_once
from covey.tables import as_table


@dataclass
class _Run:
    place: dict[str, Any]  # data set, estimator and seed
    estimator: Any
    X: Any
    classes: Any
    key: str | None = None
    result: dict[str, Any] | None = None


def _named_estimators(estimators: Any) -> dict[str, Any]:
    if not isinstance(estimators, Mapping):
        listed, estimators = (
            estimators if isinstance(estimators, list | tuple) else [estimators],
            {},
        )
        for entry in listed:
            name, entry = entry if isinstance(entry, tuple) else (type(entry).__name__, entry)
            estimators[free_name(name, estimators)] = entry
    for name, entry in estimators.items():
        if isinstance(entry, type) or not (hasattr(entry, "fit_predict") or callable(entry)):
            raise TypeError(
                f"Estimator {name!r} must be an instance with fit_predict, or a function that "
                f"makes one from the number of classes; got {entry!r}."
            )
    return {str(name): entry for name, entry in estimators.items()}


def _named_datasets(datasets: Any) -> Iterator[tuple[str, Any, Any]]:
    if not isinstance(datasets, Mapping):
        listed = datasets if isinstance(datasets, list) else [datasets]
        datasets = {f"data {number}": entry for number, entry in enumerate(listed, 1)}
    for name, entry in datasets.items():
        X, truth = entry if isinstance(entry, tuple) else (entry, None)
        X, classes = as_table(X), None if truth is None else class_codes(truth)
        if classes is not None and len(classes) != len(X):
            raise ValueError(f"Data set {name!r} has {len(X)} rows but {len(classes)} classes.")
        yield str(name), X, classes


def _seeded(entry: Any, classes: Any, seed: int) -> Any:
    if not hasattr(entry, "fit_predict"):
        if classes is None:
            raise ValueError("this estimator is made from the number of classes, which is unknown")
        entry = entry(int(classes.max()) + 1)
    estimator = clone(entry)
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return estimator.set_params(**dict.fromkeys(names, seed))


def _plan(estimators: dict[str, Any], datasets: Any, seeds: range, keyed: bool) -> Iterator[_Run]:
    for dataset, X, classes in _named_datasets(datasets):
        data_key = keyed and fingerprint([X, classes])
        for name, entry in estimators.items():
            for seed in seeds:
                run = _Run({"dataset": dataset, "estimator": name, "seed": seed}, None, X, classes)
                try:
                    run.estimator = _seeded(entry, classes, seed)
                except Exception as error:
                    run.result = failure(error)
                if data_key and run.result is None:
                    run.key = fingerprint([run.estimator, seed, data_key])
                yield run


def _numbered(number: int, *arguments: Any) -> tuple[int, dict[str, Any]]:
    return number, run_once(*arguments)


def _execute(runs: list[_Run], n_jobs: int | None) -> Iterator[_Run]:
    """Yield runs as they finish; the cores are shared out among the workers."""
    workers = joblib.effective_n_jobs(n_jobs)
    threads = max(joblib.cpu_count() // workers, 1) if workers > 1 else None
    # A fresh clone each time, or every fitted model would be kept to the end.
    tasks = (
        joblib.delayed(_numbered)(number, clone(run.estimator), run.X, run.classes, threads)
        for number, run in enumerate(runs)
    )
    try:
        with threadpool_limits(threads):
            for number, result in joblib.Parallel(n_jobs, return_as="generator_unordered")(tasks):
                runs[number].result = result
                yield runs[number]
    except BrokenExecutor as error:
        # A worker died. Halving what is left finds the run that kills it.
        left = [run for run in runs if run.result is None]
        if len(runs) == 1:
            runs[0].result = failure(error)
            yield runs[0]
        else:
            yield from _execute(left[: len(left) // 2], n_jobs)
            yield from _execute(left[len(left) // 2 :], n_jobs)


def compare(
    estimators: Any,
    datasets: Any,
    runs: int = 10,
    *,
    seed: int = 0,
    n_jobs: int | None = None,
    cache: str | PathLike[str] | None = None,
    verbose: bool = False,
) -> Comparison:
    """Run scikit-learn clusterers over data sets and seeds, and score every run.

    Parameters
    ----------
    estimators : dict or list
        Clusterers or pipelines, by name. A function stands for the estimator that it makes from
        each data set's number of classes.
    datasets : dict or list
        Each is a table ``X`` or a tuple ``(X, classes)``.
    runs : int
        The runs of each pair, with ``random_state`` set to ``seed``, ``seed + 1`` and so on.
    seed : int
    n_jobs : int, optional
        Runs at a time, as in joblib. By default one, or what ``joblib.parallel_config`` says.
    cache : path, optional
        A folder that keeps finished runs, so that a study resumes or grows without redoing them.
    verbose : bool
        Show a progress bar.

    Returns
    -------
    results : Comparison
        A DataFrame with one row for each run. One that failed has its ``error`` and no scores.
    """
    seeds = range(check_count(seed, "seed", 0), seed + check_count(runs, "runs"))
    plan = list(_plan(_named_estimators(estimators), datasets, seeds, cache is not None))
    if not plan:
        raise ValueError("A study needs at least one estimator and one data set.")
    store = None if cache is None else RunCache(Path(cache).expanduser())
    for run in plan:
        if store and run.key:
            run.result = store.get(run.key)

    pending = [run for run in plan if run.result is None]
    finished = _execute(pending, n_jobs)
    for run in (
        track(finished, "Comparing", len(pending), console=Console(stderr=True))
        if verbose
        else finished
    ):
        if store and run.key and run.result and "error" not in run.result:
            store.put(run.key, run.result)

    records = [run.place | (run.result or {}) for run in plan]
    columns = ["dataset", "estimator", "seed", "n_clusters", *INDICES, "warning", "error"]
    results = Comparison(
        pd.DataFrame(records, columns=columns).astype(dict.fromkeys(INDICES, np.float64))
    )
    results.histories = {
        (record["dataset"], record["estimator"], record["seed"]): np.array(record["history"])
        for record in records
        if record.get("history")
    }
    return results
