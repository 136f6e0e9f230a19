"""Keeps finished runs on disk, under a key that changes with anything that could change them."""

import json
import pickle
import sys
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd

import covey
from covey.files.atomic import replacing


def _version(thing: Any) -> str | None:
    """Return the version of the installed package that defines a class or function, if any."""
    package = sys.modules.get(str(thing.__module__).partition(".")[0])
    if thing.__module__ in sys.stdlib_module_names:
        return sys.version
    return None if thing.__module__ == "__main__" else getattr(package, "__version__", None)


def _names_in(code: CodeType) -> list[str]:
    inner = (_names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return sorted({*code.co_names}.union(*inner))


def _describe(value: Any, seen: tuple[int, ...] = ()) -> Any:
    """Spell out the user's own code, which pickle, and so joblib.hash, knows only by name."""
    if id(value) in seen:
        return "itself"
    inner = partial(_describe, seen=(*seen, id(value)))
    match value:
        case list() | tuple():
            return list(map(inner, value))
        case dict():
            return [(inner(key), inner(item)) for key, item in value.items()]
        case frozenset():
            return sorted(map(repr, value))
        case ModuleType():
            return value.__name__, getattr(value, "__version__", None)
        case CodeType():
            return value.co_code, value.co_names, inner(value.co_consts)
        case type() | FunctionType() if version := _version(value):
            if "<locals>" not in value.__qualname__:
                return value.__module__, value.__qualname__, version
    match value:
        case type():
            own = {
                n: item
                for n, item in vars(value).items()
                if n in ("__init__", "__call__") or not n.startswith(("__", "_abc", "set_"))
            }
            return value.__qualname__, inner(value.__bases__), inner(own)
        case FunctionType():
            outer = [cell.cell_contents for cell in value.__closure__ or ()]
            used = [value.__globals__.get(name) for name in _names_in(value.__code__)]
            return inner([value.__code__, value.__defaults__, value.__kwdefaults__, outer, used])
        case MethodType() | classmethod() | staticmethod():
            return inner([value.__func__, getattr(value, "__self__", None)])
        case property():
            return inner(value.fget)
        case partial():
            return inner([value.func, value.args, value.keywords])
        case pd.DataFrame():
            return inner([value.columns.tolist(), [column for _, column in value.items()]])
        case pd.Series():  # the hash of its pickle would depend on how it was built
            return repr(value.dtype), pd.util.hash_pandas_object(value, index=False).to_numpy()
        case np.ndarray():
            return value
    if hasattr(value, "get_params"):
        return inner([type(value), value.get_params(deep=False)])
    if hasattr(value, "__dict__") and not _version(type(value)):
        return inner([type(value), vars(value)])
    return value


def fingerprint(value: Any) -> str | None:
    """Return a digest of an estimator or a data set, or None if it cannot be vouched for."""
    try:
        return joblib.hash([covey.__version__, _describe(value)], "sha1")
    except (pickle.PicklingError, TypeError, ValueError, RecursionError):
        return None


class RunCache:
    """One small JSON file for each finished run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> dict[str, Any] | None:
        try:
            return dict(json.loads((self.folder / f"{key}.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def put(self, key: str, result: dict[str, Any]) -> None:
        with replacing(self.folder / f"{key}.json") as draft:
            draft.write_text(json.dumps(result))
