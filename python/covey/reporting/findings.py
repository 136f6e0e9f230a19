"""What there is to show about a fitted model and a table, for the report and the plots alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted

from covey._words import column_name, count, percent
from covey.profiles import Profiles, as_numbers, profile_clusters
from covey.reporting.clarity import Clarity, measure_clarity
from covey.reporting.inputs import model_input, used_columns
from covey.tables import as_frame, fit_encode

Rows = NDArray[np.intp]
Floats = NDArray[np.float64]

MAP_ROWS = 6000
CLARITY_ROWS = 2000
MAP_OUTLIERS = 500
SAMPLE_CELLS = 5_000_000  # wide tables get a smaller sample


@dataclass(frozen=True)
class Map:
    """Two coordinates for each row of `Findings.sample`."""

    points: Floats
    names: tuple[str, str]
    caption: str
    to_scale: bool  # whether both axes have one unit
    in_units: bool  # whether the axes are columns of the table


class Findings:
    """Each part is worked out on first use; all but sizes and profiles rest on a sample."""

    def __init__(
        self, model: Any, table: Any, *, fitted: bool = False, weights: Floats | None = None
    ) -> None:
        """`fitted` says that this is the table that the model was fitted on.

        With `weights` the table is a sample, and each row stands for that many of the whole.
        """
        check_is_fitted(model)
        self.model, self.table = model, as_frame(table)
        if isinstance(self.table.columns, pd.RangeIndex) and hasattr(model, "feature_names_in_"):
            self.table = self.table.set_axis(model.feature_names_in_, axis=1)
        self.used, self.categorical = used_columns(model, list(self.table.columns))
        self.is_fitted_table = fitted or self._is_fitted_table()
        labels = model.labels_ if self.is_fitted_table else model.predict(self._input())
        self.labels: Rows = np.asarray(labels, dtype=np.intp)
        self.k = int(self.labels.max()) + 1
        self.outliers: NDArray[np.bool_] = np.zeros(len(self.table), bool)
        if self.is_fitted_table:
            self.outliers = getattr(model, "outliers_", self.outliers)
        elif hasattr(model, "predict_outliers"):
            self.outliers = model.predict_outliers(self._input())
        self.weights = weights
        self.sizes = np.bincount(self.labels, weights).round().astype(np.int64)
        self.n_rows = len(self.labels) if weights is None else round(weights.sum())
        self.n_outliers = round(float(np.bincount(self.outliers, weights, 2)[1]))

    def _input(self, rows: Any = slice(None)) -> Any:
        return model_input(self.model, self.table.iloc[rows])

    def _is_fitted_table(self) -> bool:
        if len(self.table) != len(self.model.labels_):
            return False
        if getattr(self.model, "metric", None) == "precomputed":
            return True
        rows = np.arange(0, len(self.table), len(self.table) // 200 + 1)
        return np.array_equal(self.model.predict(self._input(rows)), self.model.labels_[rows])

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
    def places(self) -> list[Rows]:
        """Where in the sample each group lies, and last the outliers."""
        return np.split(np.arange(len(self.sample)), np.cumsum(self._sample_quotas))

    @cached_property
    def _ordinary(self) -> slice:
        return slice(int(self._sample_quotas.sum()) or None)

    @cached_property
    def points(self) -> Floats:
        """The sample in the space that was clustered, centred and of unit size."""
        rows = self.table.iloc[self.sample]
        if hasattr(self.model, "columns_"):
            points = np.array(self.model.transform(self._input(self.sample)), dtype=np.float64)
        elif getattr(self.model, "metric", None) in ("heom", "gower"):
            points = _mixed_points(rows[self.used], self.categorical)
        elif hasattr(self.model, "_scaled_rows"):
            points = self.model._scaled_rows(self._input(self.sample)).astype(np.float64)
        else:
            points = np.array(rows[self.used], dtype=np.float64)
        points = np.nan_to_num(points - np.nanmean(points[self._ordinary], axis=0))
        return points / (np.abs(points[self._ordinary]).max() or 1)

    @cached_property
    def map(self) -> Map:
        columns = [name for name in self.used[:3] if name not in self.categorical]
        rows = self.table[columns].iloc[self.sample]
        plain = all(dtype.kind in "iuf" for dtype in rows.dtypes) and rows.notna().all(axis=None)
        if plain and len(columns) == len(self.used) <= 2:
            values = rows.to_numpy(np.float64)
            if len(columns) == 1:
                values = np.column_stack([values, np.random.default_rng(0).random(len(rows))])
                return Map(values, (column_name(columns[0]), ""), "Height is random.", False, True)
            spans = np.ptp(values[self._ordinary], axis=0)
            names = (column_name(columns[0]), column_name(columns[1]))
            return Map(values, names, "", bool(spans.max() < 3 * spans.min()), True)

        points = np.pad(self.points, ((0, 0), (0, max(2 - self.points.shape[1], 0))))
        # A few far rows would take the first axis for themselves and squeeze the rest.
        radii = np.linalg.norm(points, axis=1)
        reach = 1.5 * np.percentile(radii[self._ordinary], 90) or np.inf
        points[radii > reach] *= (reach / radii[radii > reach])[:, None]
        ordinary = np.pad(points[self._ordinary], ((0, 1), (0, 0)))
        _, lengths, axes = randomized_svd(ordinary, 2, random_state=0)
        kept = (lengths**2).sum() / ((ordinary**2).sum() or 1)
        caption = (
            f"This flat view of {count(len(self.used), 'column')} keeps {percent(kept)} of their "
            "spread, so groups that overlap here may still be apart."
        ) + " Far rows are drawn nearer than they are." * bool((radii > reach).any())
        return Map(
            points @ axes.T, ("first principal axis", "second principal axis"), caption, True, False
        )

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
        return Clarity(*np.average(self._clarities[known], 0, self.sizes[known]))

    def central(self, cluster: int) -> Rows:
        """Return a group's places in the sample, from its centre outwards."""
        places = self.places[cluster]
        points = self.points[places]
        center = points.sum(axis=0) / max(len(places), 1)
        return places[np.argsort(((points - center) ** 2).sum(axis=1), kind="stable")]

    def typical_rows(self, cluster: int, most: int) -> Rows:
        """Return the medoid if there is one, and complete rows near the group's centre."""
        rows = self.sample[self.central(cluster)]
        holes = self._holes[self.central(cluster)]
        rows = rows[np.argsort(holes > np.median(self._holes), kind="stable")]
        if self.is_fitted_table and hasattr(self.model, "medoid_indices_"):
            rows = pd.unique(np.append(self.model.medoid_indices_[cluster], rows))
        return rows[:most]

    @cached_property
    def _holes(self) -> Rows:
        return self.table.iloc[self.sample][self.used].isna().to_numpy().sum(axis=1)

    def farthest_outliers(self, most: int) -> Rows:
        places = self.places[-1]
        centers = np.array([self.points[p].sum(axis=0) / max(len(p), 1) for p in self.places[:-1]])
        gaps = self.points[places] - centers[self.labels[self.sample[places]]]
        return self.sample[places[np.argsort(-(gaps**2).sum(axis=1), kind="stable")[:most]]]

    def quantiles(self, name: Any) -> Floats:
        """Return the 5th, 25th, 50th, 75th and 95th percentile of a column in each group."""
        result = np.full((self.k, 5), np.nan)
        for cluster in range(self.k):
            numbers = as_numbers(self.table[name].iloc[self.members(cluster, 5000)])
            if numbers and len(values := numbers[0][np.isfinite(numbers[0])]):
                result[cluster] = np.percentile(values, [5, 25, 50, 75, 95])
        return result

    def ranked_columns(self) -> Rows:
        """Return the places of `profiles.columns`, the most telling first."""
        return np.argsort(-self.profiles.importance(), kind="stable")


def _mixed_points(rows: pd.DataFrame, categorical: set[Any]) -> Floats:
    """Place rows so that their distances are HEOM's, holes and rare categories apart."""
    schema, (numbers, codes) = fit_encode(rows, categorical=list(categorical))
    spans = np.array([column.high - column.low for column in schema.numbers])
    parts = [numbers / np.where(spans > 0, spans, 1)]
    for place, column in enumerate(schema.categories):
        common = np.argsort(-np.asarray(column.counts), kind="stable")[:30]
        parts.append((codes[:, [place]] == common) / np.sqrt(2))
    return np.hstack(parts)
