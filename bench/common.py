"""What the benchmark scripts share: arguments, data sets, timing and tables."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray


def parser(description: str | None, parts: Iterable[str] = ()) -> argparse.ArgumentParser:
    """Return a parser for ``--data`` and, if the script has ``parts``, for choosing among them."""
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--data", type=Path, help="the folder with index.csv, numeric/ and mixed/")
    if names := list(parts):
        result.add_argument("--only", nargs="+", choices=names, default=names)
    return result


def load_numeric(data: Path, name: str) -> tuple[NDArray[np.float64], Any]:
    """Return a numeric set's rows and its labels (noise is -1), or None if it has none."""
    table = pd.read_csv(data / "numeric" / f"{name}.csv.gz")
    labels = table.pop("label").to_numpy() if "label" in table else None
    return np.ascontiguousarray(table, dtype=np.float64), labels


def blobs(
    rows: int, cols: int, groups: int, dtype: DTypeLike = np.float64, gap: float = 4, seed: int = 0
) -> NDArray[Any]:
    """Return unit Gaussian blobs whose neighbouring centres are about ``gap`` apart."""
    rng = np.random.default_rng(seed)
    centers = rng.standard_normal((groups, cols))
    norms = (centers**2).sum(axis=1)
    squared = norms[:, None] + norms - 2 * centers @ centers.T + np.diag(np.full(groups, np.inf))
    centers *= gap / np.sqrt(np.median(squared.min(axis=1)))
    points = rng.standard_normal((rows, cols), dtype=np.float32)
    points += centers.astype(np.float32)[rng.integers(groups, size=rows)]
    return points.astype(dtype, copy=False)


def timed(action: Callable[[], Any], repeats: int = 3, budget: float = 2.0) -> tuple[float, Any]:
    """Return the best time and the last result; repeats stop once ``budget`` seconds are spent."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
    return min(times), result


class Table:
    """A Markdown table that prints each row as soon as it is measured."""

    def __init__(self, title: str, columns: Sequence[str]) -> None:
        print(f"\n### {title}\n")
        self.row(*columns)
        self.row(*["---"] * len(columns))

    @staticmethod
    def row(*cells: object) -> None:
        texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("|", " | ".join(texts), "|", flush=True)
