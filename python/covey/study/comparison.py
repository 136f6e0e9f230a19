"""The results of a study, and their summaries."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa

from covey import stats
from covey.files.atomic import replacing
from covey.files.write import WRITERS, write_columns
from covey.study.scoring import INDICES
from covey.study.tables import TEXT_FORMATS, index_table


def write_frame(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    write_columns(
        path,
        list(frame.columns),
        [pa.array(column.to_numpy(), from_pandas=True) for _, column in frame.items()],
    )


class Comparison(pd.DataFrame):
    """A DataFrame with one row for each run, as `covey.compare` returns it.

    Attributes
    ----------
    histories : dict
        The ``history_`` of each run that has one, by (data set, estimator, seed).
    """

    _metadata: ClassVar = ["histories"]
    histories: Mapping[tuple[str, str, int], Any] = MappingProxyType({})

    @property
    def _constructor(self) -> type["Comparison"]:
        return Comparison

    @property
    def indices(self) -> list[str]:
        """The indices that have a value in some run; the first is the main one."""
        return [name for name in INDICES if name in self and self[name].notna().any()]

    def summary(self) -> pd.DataFrame:
        """Return min, max, mean, sd and runs for each data set, estimator and index."""
        runs = pd.DataFrame(self).melt(
            ["dataset", "estimator"], ["n_clusters", *self.indices], "index"
        )
        groups = runs.groupby(["dataset", "estimator", "index"], sort=False)["value"]
        return groups.agg(min="min", max="max", mean="mean", sd="std", runs="count")

    def table(self, index: str, statistic: str = "mean") -> pd.DataFrame:
        """Return one statistic of an index, with data sets as rows and estimators as columns."""
        if index not in ("n_clusters", *INDICES):
            raise ValueError(f"index must be one of {', '.join(INDICES)}; got {index!r}.")
        values = pd.DataFrame(self).groupby(["dataset", "estimator"])[index]
        table = values.agg({"sd": "std"}.get(statistic, statistic)).unstack()
        return table.loc[self["dataset"].unique(), self["estimator"].unique()]

    def friedman(self, index: str) -> stats.Friedman:
        """Test the mean scores. An estimator without a score on a data set ranks last there."""
        table, higher = self.table(index).dropna(how="all"), INDICES.get(index, False)
        return stats.friedman(table.fillna(-np.inf if higher else np.inf), higher)

    def export(self, path: str | PathLike[str]) -> None:
        """Write the runs (.csv, .parquet, .xlsx), or each index's mean and sd (.md, .tex)."""
        suffix = Path(path).suffix.lower()
        if suffix in WRITERS:
            return write_frame(self, path)
        if suffix not in TEXT_FORMATS:
            raise ValueError(
                f"Cannot write {path}: it must end in {', '.join([*WRITERS, *TEXT_FORMATS])}."
            )
        tables = [TEXT_FORMATS[suffix](index_table(self, index)) for index in self.indices]
        with replacing(path) as draft:
            draft.write_text("\n".join(tables), "utf-8")

    def report(
        self, path: str | PathLike[str] = "comparison.html", *, command: str | None = None
    ) -> Path:
        """Write one self-contained HTML page of tables, tests and plots."""
        from covey.study.page import render_comparison

        page = render_comparison(self, command)
        with replacing(path) as draft:
            draft.write_bytes(page)
        return Path(path)
