"""covey finds the groups in a table."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `covey --help` need not import scikit-learn.
_HOMES = {
    "AutoCluster": "estimators.auto",
    "EnsembleKMeans": "estimators.ensemble",
    "KMeans": "estimators.kmeans",
    "SwarmMedoids": "estimators.medoids",
    "SymbioticKMeans": "estimators.symbiotic",
    "TabuKMeans": "estimators.tabu",
    "compare": "study.run",
    "get_include": "_include",
    "load": "files.model",
    "read_table": "files.read",
    "report": "reporting.page",
    "save": "files.model",
}
_SUBMODULES = ("datasets", "distributed", "metrics", "plot", "stats")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_SUBMODULES])
