"""What the reproductions share: the folders, the mode and repeated runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone

from common import load_numeric


@dataclass(frozen=True)
class Study:
    data: Path
    reference: Path
    quick: bool

    def runs(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def load(self, name: str) -> tuple[Any, Any]:
        return load_numeric(self.data, name)

    def published(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.reference / f"{name}.csv")


def repeat(model: Any, rows: Any, runs: int) -> list[Any]:
    """Return the model fitted with the seeds 0, 1, ...; several runs take one core each."""
    threads = 1 if runs > 1 else None
    models = [clone(model).set_params(random_state=seed, n_threads=threads) for seed in range(runs)]
    return Parallel(n_jobs=-1, prefer="threads")(delayed(each.fit)(rows) for each in models)


def mean(values: Iterable[float], digits: int = 3) -> str:
    return f"{np.mean(list(values)):.{digits}f}"
