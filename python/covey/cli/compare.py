"""``covey compare``: a study of estimators that are named on the command line."""

import ast
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator, clone

import covey
from covey.cli import console
from covey.cli.flags import parse_k
from covey.cli.summary import print_json
from covey.cli.targets import prepare_folder, protect_input, protect_others
from covey.files.cells import ReadOptions
from covey.files.names import find_columns, free_name
from covey.files.source import read_source
from covey.study.comparison import write_frame
from covey.study.page import problems, verdict
from covey.study.tables import index_table, markdown

SHORT_NAMES = {
    "auto": "AutoCluster",
    "kmeans": "KMeans",
    "symbiotic": "SymbioticKMeans",
    "tabu": "TabuKMeans",
    "ensemble": "EnsembleKMeans",
    "medoids": "SwarmMedoids",
}
OUTPUTS = ["comparison.html", "runs.csv", "summary.csv", "summary.md", "summary.tex"]


def _build(node: ast.expr) -> tuple[Any, bool]:
    """Make the estimator of a name or a call with literals, and tell if the call sets its k."""
    call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
    path = ast.unparse(call.func)
    module, _, name = path.removesuffix(".paper").rpartition(".")
    try:
        kind = getattr(import_module(module or "covey"), SHORT_NAMES.get(name, name))
    except (ImportError, AttributeError):
        kind = None
    if not (
        isinstance(kind, type) and issubclass(kind, BaseEstimator) and hasattr(kind, "fit_predict")
    ):
        raise ValueError(
            f"{path!r} is not a clusterer. Use {', '.join(SHORT_NAMES)}, or a class such as "
            "sklearn.cluster.HDBSCAN."
        )
    try:
        arguments = [ast.literal_eval(argument) for argument in call.args]
        keywords = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
        make = attrgetter("paper")(kind) if path.endswith(".paper") else kind
        estimator = make(*arguments, **keywords)
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(
            f"Cannot make {ast.unparse(node)}, whose arguments must be plain values: {error}"
        ) from None
    return estimator, bool(arguments) or bool(keywords.keys() & {"n_clusters", "n_components"})


def _with_k(estimator: Any, parameter: str, k: int | str) -> Any:
    return clone(estimator).set_params(**{parameter: k})


def parse_estimators(texts: Sequence[str], k: str, labelled: bool) -> dict[str, Any]:
    try:
        nodes = [node for text in texts for node in ast.parse(f"[{text}]", mode="eval").body.elts]  # type: ignore[attr-defined]
    except (SyntaxError, AttributeError):
        raise ValueError(
            "--methods takes names or calls, such as kmeans,'tabu(max_time=5)'."
        ) from None
    if k == "true" and not labelled:
        raise ValueError("--k true takes the number of classes from --label, which is not given.")
    estimators: dict[str, Any] = {}
    for node in nodes:
        estimator, has_k = _build(node)
        settings = estimator.get_params()
        parameter = next(
            (name for name in ("n_clusters", "n_components") if name in settings), None
        )
        name = ast.unparse(node).removeprefix("sklearn.cluster.")
        if parameter and not has_k:
            needs_k = isinstance(settings[parameter], int)
            if k not in ("auto", "true"):
                estimator = _with_k(estimator, parameter, parse_k(k))
            elif k == "true" or (needs_k and labelled):
                estimator = partial(_with_k, estimator, parameter)
            elif needs_k:
                raise ValueError(f"{name} needs the number of groups: pass --k or --label.")
        estimators[free_name(name, estimators)] = estimator
    return estimators


def _read(file: str, options: ReadOptions, label: str | None) -> Any:
    labelled = [] if label is None else [label]
    try:
        source = read_source(file, replace(options, ignore=[*options.ignore, *labelled]))
        source.check_finite()
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    console.tell([f"{file}: {note}" for note in source.notes])
    truth = [source.table[name] for name in find_columns(labelled, source.table.columns)]
    return source.table[source.used], truth[0] if truth else None


def run_compare(
    files: Sequence[str], options: ReadOptions, methods: Sequence[str] | None, k: str,
    label: str | None, out: Path, as_json: bool, command: str, **settings: Any,
) -> None:  # fmt: skip
    targets = [out / name for name in OUTPUTS]
    protect_others(targets)
    datasets: dict[str, Any] = {}
    chosen = methods and parse_estimators(methods, k, label is not None)
    for file in files:
        protect_input(file, targets)
        name = Path(Path(file).name.removesuffix(".gz")).stem
        datasets[free_name(name, datasets)] = _read(file, options, label)
    if not chosen:
        tables = [table for table, _ in datasets.values()]
        mixed = any(c.dtype.kind not in "iuf" or c.hasnans for t in tables for _, c in t.items())
        k_is_known = label is not None or k != "auto"
        defaults = (
            "auto,medoids" if mixed else "auto,symbiotic,ensemble" + ",kmeans,tabu" * k_is_known
        )
        chosen = parse_estimators([defaults], k, label is not None)
    prepare_folder(out)

    results = covey.compare(
        chosen, datasets, cache=out / "runs", verbose=sys.stderr.isatty(), **settings
    )
    console.tell(errors := problems(results, "error"))
    if not results.indices:
        raise ValueError(f"Every run failed. {errors[0]}")
    page, runs, summary, *texts = targets
    with console.working("Writing"):
        write_frame(results.summary().reset_index(), summary)
        for path in (runs, *texts):
            results.export(path)
        results.report(page, command=command)

    if as_json:
        records = results.summary().reset_index().to_dict("records")
        print_json(
            {"verdict": verdict(results), "summary": records, "errors": errors, "files": targets}
        )
    else:
        print(markdown(index_table(results, results.indices[0])), verdict(results), sep="\n")
        print("\nWrote", ", ".join(map(str, targets)))
