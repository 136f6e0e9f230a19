"""How one file was read, so that a later file, however small, is read the same way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

MAX_SPELLINGS = 1000  # columns with more categories than this are not remembered

_KINDS = {**dict.fromkeys("iufm", "number"), "M": "date", "b": "flag"}


@dataclass(frozen=True)
class Lessons:
    """Saved models hold these fields by name."""

    kinds: Mapping[str, str]  # "number", "date", "flag" or "text"
    spellings: Mapping[str, Sequence[str]]
    keep_case: bool

    @classmethod
    def of(cls, table: pd.DataFrame, names: Iterable[str], keep_case: bool) -> Self:
        kinds, spellings, dtypes = {}, {}, table.dtypes.to_dict()
        for name in names:
            dtype = dtypes[name]
            stored = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
            kinds[name] = _KINDS.get(stored.kind, "text")
            if kinds[name] == "text":
                levels = pd.Series(table[name].unique()).dropna()
                if len(levels) <= MAX_SPELLINGS:
                    spellings[name] = list(map(str, levels))
        return cls(kinds, spellings, keep_case)
