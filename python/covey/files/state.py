"""Fitted state as JSON and plain arrays, and back.

Strings, booleans, integers, finite floats, None and lists stand for themselves. Anything else is
an object with one key, its tag. Saved models depend on the tags: add new ones, change none.
"""

import dataclasses
import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from importlib import import_module
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator

# tag: (type, to text, from text). A subclass stands before its base.
_AS_TEXT: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "float": (float, repr, float),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "na": (type(pd.NA), str, lambda _: pd.NA),
    "nat": (type(pd.NaT), str, lambda _: pd.NaT),
    "timestamp": (datetime.datetime, str, pd.Timestamp),
    "timedelta": (datetime.timedelta, lambda value: str(pd.Timedelta(value)), pd.Timedelta),
    "date": (datetime.date, str, datetime.date.fromisoformat),
    "time": (datetime.time, str, datetime.time.fromisoformat),
}
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def _is_saved_class(kind: Any) -> bool:
    return (
        isinstance(kind, type)
        and kind.__module__.startswith("covey.")
        and (issubclass(kind, BaseEstimator) or dataclasses.is_dataclass(kind))
    )


def encode(value: Any, arrays: list[NDArray[Any]]) -> Any:
    """Return the JSON form of a value, and append the arrays that it refers to."""

    def each(*values: Any) -> list[Any]:
        return [encode(item, arrays) for item in values]

    if value is None or type(value) in (str, bool, int):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, np.str_):
        return str(value)
    if isinstance(value, np.generic):
        return {"scalar": [value.dtype.str, value.tobytes().hex()]}
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OT":
            return {"objects": [value.shape, each(*value.ravel())]}
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, list):
        return each(*value)
    if isinstance(value, dict):
        return {"dict": [each(*pair) for pair in value.items()]}
    if isinstance(value, range):
        return {"range": [value.start, value.stop, value.step]}
    if _is_saved_class(kind := type(value)):
        state = {name: encode(item, arrays) for name, item in vars(value).items()}
        return {"object": [kind.__module__, kind.__name__, state]}
    if kind in _COLLECTIONS.values():
        return {kind.__name__: each(*value)}
    for tag, (base, write, _) in _AS_TEXT.items():
        if isinstance(value, base):
            return {tag: write(value)}
    if isinstance(value, np.random.RandomState):
        return {"random": each(*value.get_state())}
    if sparse.issparse(value):
        rows, matrix = value.tocsr(), isinstance(value, sparse.spmatrix)
        return {
            "sparse": each(rows.data, rows.indices, rows.indptr, rows.shape, value.format, matrix)
        }
    tag, parts = _pandas_parts(value)
    return {tag: each(*parts)}


def _pandas_parts(value: Any) -> tuple[str, list[Any]]:
    def values(holder: pd.Series | pd.Index) -> Any:
        return holder.to_numpy() if isinstance(holder.dtype, np.dtype) else holder.array

    match value:
        case pd.DataFrame():
            return "frame", [value.index, value.columns, [values(c) for _, c in value.items()]]
        case pd.Series():
            return "series", [value.index, values(value), value.name]
        case pd.RangeIndex():
            return "range_index", [value.start, value.stop, value.step, value.name]
        case pd.MultiIndex():
            return "multi_index", [list(value.levels), list(value.codes), None, list(value.names)]
        case pd.Index():
            return "index", [values(value), value.name]
        case pd.Categorical():
            return "categorical", [value.codes, value.categories, value.ordered]
        case pd.api.extensions.ExtensionArray():
            return "extension", [list(value), str(value.dtype)]
        case pd.Interval():
            return "interval", [value.left, value.right, value.closed]
        case pd.Period():
            return "period", [value.ordinal, value.freqstr]
    raise TypeError(
        f"A model that holds a {type(value).__name__} cannot be saved: a saved model holds only "
        "data, so that loading it runs no code. Use pickle for this one."
    )


def _object(module: str, name: str, state: dict[str, Any]) -> Any:
    parts = module.split(".")
    if parts[0] != "covey" or any(part.startswith("__") for part in parts):
        raise ValueError(f"{module} is no part of covey")
    kind = vars(import_module(module)).get(name)
    if not _is_saved_class(kind):
        raise ValueError(f"{module}.{name} is no part of a model")
    value = object.__new__(kind)  # type: ignore[arg-type]
    vars(value).update(state)
    return value


def _random(*state: Any) -> np.random.RandomState:
    random = np.random.RandomState()
    random.set_state(state)
    return random


def _sparse(data: Any, indices: Any, starts: Any, shape: Any, form: str, matrix: bool) -> Any:
    rows = (sparse.csr_matrix if matrix else sparse.csr_array)((data, indices, starts), shape)
    rows.check_format()
    return rows.asformat(form)


def _extension(values: list[Any], name: str) -> Any:
    dtype = pd.api.types.pandas_dtype(name)
    # Before pandas 3, "str" names no extension type.
    return pd.array(values, dtype=object if isinstance(dtype, np.dtype) else dtype)


def _frame(index: pd.Index, names: pd.Index, columns: list[Any]) -> pd.DataFrame:
    series = {i: pd.Series(values, dtype=values.dtype) for i, values in enumerate(columns)}
    frame = pd.DataFrame(series, index=pd.RangeIndex(len(index)))
    return frame.set_axis(index).set_axis(names, axis=1)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "scalar": lambda dtype, data: np.frombuffer(bytes.fromhex(data), dtype)[0],
    "objects": lambda shape, items: np.fromiter(items, object, len(items)).reshape(shape),
    "dict": lambda *pairs: dict(pairs),
    "range": range,
    "random": _random,
    "sparse": _sparse,
    "frame": _frame,
    "series": lambda index, values, name: pd.Series(values, index, values.dtype, name),
    "range_index": lambda *steps: pd.RangeIndex(*steps[:3], name=steps[3]),
    "multi_index": pd.MultiIndex,
    "index": lambda values, name: pd.Index(values, values.dtype, name=name, tupleize_cols=False),
    "categorical": pd.Categorical.from_codes,
    "extension": _extension,
    "interval": pd.Interval,
    "period": lambda ordinal, freq: pd.Period(ordinal=ordinal, freq=freq),
}


def decode(form: Any, array: Callable[[int], NDArray[Any]]) -> Any:
    """Undo `encode`; `array` returns the array of a number."""
    if isinstance(form, list):
        return [decode(item, array) for item in form]
    if not isinstance(form, dict):
        return form
    ((tag, content),) = form.items()
    if tag == "array":
        return array(content)
    if tag == "object":
        module, name, state = content
        return _object(module, name, {key: decode(item, array) for key, item in state.items()})
    if tag in _AS_TEXT:
        return _AS_TEXT[tag][2](content)
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](decode(content, array))
    return _BUILDERS[tag](*decode(content, array))
