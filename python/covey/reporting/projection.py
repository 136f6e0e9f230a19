"""The map: two coordinates for each row of the sample."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from covey._words import column_name, count, percent
from covey.reporting.findings import Findings, Floats


@dataclass(frozen=True)
class Map:
    points: Floats
    ordinary: slice  # the points that are not outliers
    names: tuple[str, str]
    caption: str
    to_scale: bool  # whether both axes have one unit
    in_units: bool  # whether the axes are columns of the table

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """Frame the ordinary rows, so that far outliers do not shrink them to a dot."""
        low, high = self.points[self.ordinary].min(axis=0), self.points[self.ordinary].max(axis=0)
        margin = np.where(high > low, 0.05 * (high - low), np.maximum(np.abs(high), 1e-9) / 20)
        return low - margin, high + margin


def _own_columns(findings: Findings) -> Map | None:
    """Return the table itself, if it is one or two complete columns of numbers."""
    if len(findings.used) > 2 or findings.categorical:
        return None
    rows, ordinary = findings.sample_rows[findings.used], findings.ordinary
    if any(column.dtype.kind not in "iuf" or column.hasnans for _, column in rows.items()):
        return None
    values, names = rows.to_numpy(np.float64), [*map(column_name, findings.used), ""]
    if values.shape[1] == 1:
        values = np.column_stack([values, np.random.default_rng(0).random(len(rows))])
        return Map(values, ordinary, (names[0], ""), "Height is random.", False, True)
    spans = np.ptp(values[ordinary], axis=0)
    return Map(values, ordinary, (names[0], names[1]), "", spans.max() < 3 * spans.min(), True)


def _principal_axes(findings: Findings) -> Map:
    points, ordinary = findings.points, findings.ordinary
    points = np.pad(points, ((0, 1), (0, max(2 - points.shape[1], 0))))
    # A few far rows would take the first axis for themselves and squeeze the rest.
    radii = np.sqrt(np.einsum("ij,ij->i", points, points))
    reach = 1.5 * np.percentile(radii[:-1][ordinary], 90) or np.inf
    far = radii > reach
    points[far] *= (reach / radii[far])[:, None]
    fitted = points[ordinary] if len(points[ordinary]) > 1 else points
    _, lengths, axes = randomized_svd(fitted, 2, n_oversamples=6, n_iter=3, random_state=0)
    kept = (lengths**2).sum() / (np.vdot(fitted, fitted) or 1)
    caption = (
        f"This flat view of {count(len(findings.used), 'column')} keeps {percent(kept)} of their "
        "spread, so groups that overlap here may still be apart."
    ) + " Far rows are drawn nearer than they are." * bool(far.any())
    names = ("first principal axis", "second principal axis")
    return Map(points[:-1] @ axes.T, ordinary, names, caption, True, False)


def project(findings: Findings) -> Map:
    return _own_columns(findings) or _principal_axes(findings)
