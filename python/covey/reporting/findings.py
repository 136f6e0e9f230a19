"""What there is to show about a fitted model and a table, for the report and the plots alike."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from covey._checks import check_weights
from covey.profiles import Profiles, as_numbers, profile_clusters
from covey.reporting.clarity import Clarity, measure_clarity
from covey.reporting.inputs import label_rows, model_input, used_columns
from covey.tables import as_frame, fit_encode

Rows = NDArray[np.intp]
Floats = NDArray[np.float64]

MAP_ROWS = 6000
CLARITY_ROWS = 2000
MAP_OUTLIERS = 500
BOX_ROWS = 5000  # of each group
SAMPLE_CELLS = 5_000_000  # wide tables get a smaller sample


class Findings:
    """Each part is worked out on first use; all but sizes and profiles rest on a sample."""

    def __init__(
        self,
        model: Any,
        table: Any,
        *,
        fitted: bool = False,
        weights: Any = None,
        is_sample: bool = False,
        row_numbers: Rows | None = None,
    ) -> None:
        """`fitted` says that this is the table that the model was fitted on.

        If the table `is_sample`, each row stands for as many of the whole as its weight says.
        `row_numbers` are those that the rows have in their file.
        """
        check_is_fitted(model)
        self.model, self.table = model, as_frame(table)
        if isinstance(self.table.columns, pd.RangeIndex) and hasattr(model, "feature_names_in_"):
            self.table = self.table.set_axis(model.feature_names_in_, axis=1)
        self.used, self.categorical = used_columns(model, list(self.table.columns))
        self.weights = check_weights(weights, len(self.table))
        self.is_sample, self.row_numbers = is_sample, row_numbers
        self.is_fitted_table = fitted or self._is_fitted_table()
        if self.is_fitted_table:
            labels = model.labels_
            self.outliers = getattr(model, "outliers_", np.zeros(len(labels), bool))
        else:
            labels, self.outliers = label_rows(model, self.table)
        self.labels: Rows = np.asarray(labels, dtype=np.intp)
        self.k = int(self.labels.max()) + 1
        copies = self.weights if is_sample else None
        self.sizes = np.bincount(self.labels, copies).round().astype(np.int64)
        self.n_rows = len(self.labels) if copies is None else round(copies.sum())
        self.n_outliers = round((self.outliers if copies is None else copies[self.outliers]).sum())

    def _is_fitted_table(self) -> bool:
        if len(self.table) != len(getattr(self.model, "labels_", ())):
            return False
        if getattr(self.model, "metric", None) == "precomputed":
            return True
        rows = np.arange(0, len(self.table), len(self.table) // 200 + 1)
        found = self.model.predict(model_input(self.model, self.table.iloc[rows]))
        return np.array_equal(found, self.model.labels_[rows])

    @cached_property
    def profiles(self) -> Profiles:
        return profile_clusters(
            self.table[self.used],
            self.labels,
            self.weights,
            outliers=self.outliers,
            categorical=self.categorical,
        )

    @cached_property
    def _shuffled(self) -> list[Rows]:
        """Each group's ordinary rows in random order, then the outliers."""
        rows = np.random.default_rng(0).permutation(len(self.labels))
        groups = np.where(self.outliers, self.k, self.labels).astype(np.min_scalar_type(self.k))
        ends = np.cumsum(np.bincount(groups, minlength=self.k + 1))
        return np.split(rows[np.argsort(groups[rows], kind="stable")], ends[:-1])

    def members(self, cluster: int, most: int) -> Rows:
        return self._shuffled[cluster][:most]

    def _quotas(self, total: int) -> Rows:
        """Share a sample out by size, with enough for small groups to be seen."""
        sizes = np.array([len(rows) for rows in self._shuffled[:-1]])
        least = np.clip(total // self.k, 1, 30)
        return np.minimum(sizes, np.maximum(sizes * total // max(sizes.sum(), 1), least))

    @cached_property
    def _sample_quotas(self) -> Rows:
        return self._quotas(min(MAP_ROWS, max(SAMPLE_CELLS // len(self.used), 500)))

    @cached_property
    def sample(self) -> Rows:
        """Rows of group 0, then of group 1 and so on, then outliers."""
        quotas = [*self._sample_quotas, MAP_OUTLIERS]
        return np.concatenate([self.members(group, most) for group, most in enumerate(quotas)])

    @cached_property
    def sample_rows(self) -> pd.DataFrame:
        return self.table.iloc[self.sample]

    @cached_property
    def places(self) -> list[Rows]:
        """Where in the sample each group lies, and last the outliers."""
        return np.split(np.arange(len(self.sample)), np.cumsum(self._sample_quotas))

    @cached_property
    def ordinary(self) -> slice:
        return slice(int(self._sample_quotas.sum()) or None)

    @cached_property
    def points(self) -> Floats:
        """The sample in the space that was clustered, centred and of unit size."""
        rows = self.sample_rows
        if hasattr(self.model, "columns_"):
            points = np.array(self.model.transform(model_input(self.model, rows)), dtype=np.float64)
        elif getattr(self.model, "metric", None) in ("heom", "gower"):
            points = _mixed_points(rows[self.used], self.categorical)
        elif hasattr(self.model, "_scaled_rows"):
            points = self.model._scaled_rows(model_input(self.model, rows)).astype(np.float64)
        else:
            points = np.array(rows[self.used], dtype=np.float64)
        known = np.maximum(np.isfinite(points[self.ordinary]).sum(axis=0), 1)
        points = np.nan_to_num(points - np.nansum(points[self.ordinary], axis=0) / known)
        return points / (np.abs(points[self.ordinary]).max(initial=0) or 1)

    @cached_property
    def _clarities(self) -> Floats:
        if self.k > CLARITY_ROWS // 2:
            return np.full((self.k, 2), np.nan)
        quotas = zip(self.places, self._quotas(CLARITY_ROWS), strict=False)
        places = np.concatenate([group[:most] for group, most in quotas])
        return measure_clarity(self.points[places], self.labels[self.sample[places]], self.k)

    def clarity(self, cluster: int | None = None) -> Clarity | None:
        """Return the clarity of one group or of all, or None if there is nothing to compare."""
        known = ~np.isnan(self._clarities[:, 0])
        if cluster is not None:
            return Clarity(*self._clarities[cluster]) if known[cluster] else None
        if not known.any():
            return None
        return Clarity(*np.average(self._clarities[known], 0, self.profiles.shares[known] + 1e-300))

    def _central(self, cluster: int) -> Rows:
        """Return a group's places in the sample, from its centre outwards."""
        places = self.places[cluster]
        gaps = self.points[places] - self._centers[cluster]
        return places[np.argsort(np.einsum("ij,ij->i", gaps, gaps), kind="stable")]

    @cached_property
    def _centers(self) -> Floats:
        weights = self._weights_of(self.sample)
        return np.array(
            [weights[p] @ self.points[p] / (weights[p].sum() or 1) for p in self.places[:-1]]
        )

    def _weights_of(self, rows: Rows) -> Floats:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]

    def typical_rows(self, cluster: int, most: int) -> Rows:
        """Return the medoid if there is one, and complete rows near the group's centre."""
        places = self._central(cluster)
        rows, holes = self.sample[places], self._holes[places]
        rows = rows[np.argsort(holes > np.median(self._holes), kind="stable")]
        if self.is_fitted_table and hasattr(self.model, "medoid_indices_"):
            rows = pd.unique(np.append(self.model.medoid_indices_[cluster], rows))
        return rows[:most]

    @cached_property
    def _holes(self) -> Rows:
        return self.sample_rows[self.used].isna().to_numpy().sum(axis=1)

    def farthest_outliers(self, most: int) -> Rows:
        places = self.places[-1]
        gaps = self.points[places] - self._centers[self.labels[self.sample[places]]]
        return self.sample[places[np.argsort(-(gaps**2).sum(axis=1), kind="stable")[:most]]]

    def quantiles(self, name: Any) -> Floats:
        """Return the 5th, 25th, 50th, 75th and 95th percentile of a column in each group."""
        result = np.full((self.k, 5), np.nan)
        members = [self.members(cluster, BOX_ROWS) for cluster in range(self.k)]
        if (numbers := as_numbers(self.table[name].iloc[np.concatenate(members)])) is None:
            return result
        parts = np.split(numbers[0], np.cumsum(list(map(len, members)))[:-1])
        for cluster, (rows, values) in enumerate(zip(members, parts, strict=True)):
            weights = self._weights_of(rows)
            if (known := np.isfinite(values) & (weights > 0)).any():
                result[cluster] = _percentiles(values[known], weights[known])
        return result

    def ranked_columns(self) -> Rows:
        """Return the places of `profiles.columns`, the most telling first."""
        return np.argsort(-self.profiles.importance(), kind="stable")


def _percentiles(values: Floats, weights: Floats) -> Floats:
    """Each value stands at the middle of its share of the weight."""
    order = np.argsort(values)
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp([0.05, 0.25, 0.5, 0.75, 0.95], middles, values[order])


def _mixed_points(rows: pd.DataFrame, categorical: set[Any]) -> Floats:
    """Place rows so that their distances are HEOM's, holes and rare categories apart."""
    schema, (numbers, codes) = fit_encode(rows, categorical=list(categorical))
    spans = np.array([column.high - column.low for column in schema.numbers])
    parts = [numbers / np.where(spans > 0, spans, 1)]
    for place, column in enumerate(schema.categories):
        common = np.argsort(-np.asarray(column.counts), kind="stable")[:30]
        parts.append((codes[:, [place]] == common) / np.sqrt(2))
    return np.hstack(parts)
