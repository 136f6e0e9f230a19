"""Decides, once, what becomes of each column."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covey._native import core
from covey.preparation import relevance, scaling, screening
from covey.preparation.matrix import Preparation
from covey.preparation.scaling import Floats, Scaling
from covey.tables import Column, Encoded, Schema, fit_encode
from covey.tables.frames import Table, names_of
from covey.tables.kinds import positions_of


def prepare(
    table: Table, weights: Floats | None, settings: dict[str, Any], control: Any
) -> tuple[Preparation, Encoded, pd.DataFrame]:
    """Return the preparation, the table's used cells, and what was decided for each column.

    ``settings`` holds AutoCluster's ``ignore``, ``categorical``, ``numeric`` and ``scale``.
    """
    names = names_of(table)
    chosen = {key: positions_of(settings[key], names, key) for key in ("categorical", "numeric")}
    forced = {names[position] for positions in chosen.values() for position in positions}
    coded = chosen["categorical"] | (set(screening.named_as_codes(table)) - chosen["numeric"])
    schema, encoded = fit_encode(
        table,
        categorical=[position in coded for position in range(len(names))],
        numeric=settings["numeric"],
        ignore=settings["ignore"],
    )
    kinds = dict.fromkeys(names, "ignored") | {c.name: c.kind for c in schema.columns}
    treatments = dict.fromkeys(names, "left out: as asked")
    schema, encoded = _without(
        screening.flaws(schema, encoded, forced), schema, encoded, treatments
    )

    preparation, sample = _learn(schema, encoded, weights, settings["scale"], treatments)
    if schema.categories and not _weigh_categories(
        preparation, sample, forced, treatments, control
    ):
        flaws = {column.name: "unrelated to the other columns" for column in schema.categories}
        schema, encoded = _without(flaws, schema, encoded, treatments)
        preparation, sample = _learn(schema, encoded, weights, settings["scale"], treatments)
    preparation.prototypes = _find_prototypes(
        preparation.matrix(sample, control, fill=False), control
    )

    used = {column.name for column in schema.columns}
    decisions = pd.DataFrame(
        {
            "kind": list(kinds.values()),
            "treatment": list(treatments.values()),
            "used": [name in used for name in names],
        },
        index=pd.Index(names, name="column", tupleize_cols=False),
    )
    return preparation, encoded, decisions


def _without(
    flaws: dict[Any, str], schema: Schema, encoded: Encoded, treatments: dict[Any, str]
) -> tuple[Schema, Encoded]:
    """Drop the flawed columns, so that neither `predict` nor a saved model needs them."""
    treatments |= {name: f"left out: {flaw}" for name, flaw in flaws.items()}

    def kept(cells: NDArray[Any], own: list[Column]) -> NDArray[Any]:
        wanted = [column.name not in flaws for column in own]
        return cells if all(wanted) else cells[:, wanted]

    numbers, codes = kept(encoded.numbers, schema.numbers), kept(encoded.codes, schema.categories)
    columns = [column for column in schema.columns if column.name not in flaws]
    return replace(schema, columns=columns), Encoded(numbers, codes)


def _learn(
    schema: Schema,
    encoded: Encoded,
    weights: Floats | None,
    scale: bool | str,
    treatments: dict[Any, str],
) -> tuple[Preparation, Encoded]:
    """Return a preparation without prototypes, and the sample that it was learnt from."""
    picked = _pick_rows(schema.n_rows, len(schema.columns), weights)
    sample = Encoded(encoded.numbers[picked], encoded.codes[picked])
    ordered = np.sort(np.asfortranarray(sample.numbers), axis=0)
    numbers = _scale_numbers(schema, ordered, scale, treatments)
    if weights is not None:
        # Drawing by weight repeats rows, which would look like rounding.
        evenly = _pick_rows(schema.n_rows, len(schema.columns), None)
        ordered = np.sort(np.asfortranarray(encoded.numbers[evenly]), axis=0)
    indicators = [_indicators(column, treatments) for column in schema.categories]
    level_steps = np.full(sum(cells.shape[1] for cells in indicators), scaling.INDICATOR)
    steps = np.concatenate([scaling.steps_of(numbers(ordered)), level_steps])
    dtype = "float32" if schema.n_rows * len(steps) > 2**24 else "float64"
    return Preparation(schema, numbers, indicators, steps, np.empty(0), dtype), sample


def _weigh_categories(
    preparation: Preparation,
    sample: Encoded,
    forced: set[Any],
    treatments: dict[Any, str],
    control: Any,
) -> bool:
    """Play down the unrelated categories. Return False if the numbers do better without any."""
    columns, n_numbers = preparation.schema.categories, len(preparation.schema.numbers)
    widths = [1] * n_numbers + [cells.shape[1] for cells in preparation.indicators]
    owners = np.repeat(np.arange(len(widths)), widths)
    cells = _mean_filled(preparation.matrix(sample, control, fill=False))
    explained = relevance.explained_shares(cells, owners)
    wanted = np.array([column.name in forced for column in columns])
    numbers_as_one = np.maximum(owners, n_numbers - 1)
    preparation.related = bool(explained[n_numbers:].any()) or relevance.move_together(
        cells, numbers_as_one
    )
    if n_numbers and not preparation.related and not wanted.any():
        complete = cells[~np.isnan(sample.numbers).any(axis=1), :n_numbers]
        if len(complete) > 1 and relevance.has_gaps(
            complete[:: 1 + len(complete) // 3000], control
        ):
            return False
    weights = np.where(wanted, 1, relevance.weights_of(explained)[n_numbers:])
    preparation.steps[n_numbers:] *= np.repeat(weights, widths[n_numbers:])
    for column, indicators, weight in zip(columns, preparation.indicators, weights, strict=True):
        indicators *= weight
        if weight < 0.95:
            treatments[column.name] += f", at {weight:.0%} weight: little related to the rest"
    return True


def _mean_filled(sample: NDArray[Any]) -> Floats:
    holes = np.isnan(sample)
    if not holes.any():
        return sample
    means = np.where(holes, 0, sample).sum(axis=0) / np.maximum((~holes).sum(axis=0), 1)
    return np.where(holes, means, sample)


def _pick_rows(n_rows: int, n_columns: int, weights: Floats | None) -> Any:
    """Return enough rows for the columns' statistics, each as often as its weight says."""
    size = int(np.clip(2**20 // n_columns, 1000, 10_000))
    if weights is None and n_rows <= size:
        return slice(None)
    marks = (np.arange(size) + np.random.default_rng(0).random(size)) / size
    totals = np.arange(1, n_rows + 1) if weights is None else weights.cumsum()
    return np.searchsorted(totals, marks * totals[-1], side="right").clip(max=n_rows - 1)


def _scale_numbers(
    schema: Schema, ordered: Floats, scale: bool | str, treatments: dict[Any, str]
) -> Scaling:
    columns = schema.numbers
    constant = all(column.low == column.high for column in columns)
    if scale == "auto":
        scale = bool(schema.categories) or not scaling.share_a_unit(columns, ordered)
    if constant or not scale:
        treatments |= {column.name: "as it is: the numbers share a unit" for column in columns}
        return scaling.common_scaling(columns, ordered)
    numbers, long_tails = scaling.own_scaling(columns, ordered)
    openings = {"numeric": "", "date": "as a point in time, ", "ordered": "by rank, "}
    for column, long_tail in zip(columns, long_tails, strict=True):
        tail = ", long tail shortened" if long_tail else ""
        treatments[column.name] = f"{openings[column.kind]}standardised{tail}"
    return numbers


def _indicators(column: Column, treatments: dict[Any, str]) -> Floats:
    """Return cells that put any two of the commonest levels a mismatch apart."""
    assert column.counts is not None
    levels = np.count_nonzero(column.counts)
    common = np.argsort(-column.counts, kind="stable")[: min(levels, screening.MAX_LEVELS)]
    if levels == 2:
        cells = np.zeros((len(column.counts) + 2, 1))
        cells[common, 0] = -scaling.MISMATCH / 2, scaling.MISMATCH / 2
    else:
        cells = np.zeros((len(column.counts) + 2, len(common)))
        cells[common, range(len(common))] = scaling.INDICATOR
    cells[-1] = np.nan
    rare = f", the {levels - len(common):,} rarest as one" if levels > len(common) else ""
    treatments[column.name] = f"{levels:,} categories{rare}"
    return cells


def _find_prototypes(sample: NDArray[Any], control: Any) -> Floats:
    """Return typical rows: first of the most complete tenth, then of all once those fill them."""
    sample = sample[:: 1 + len(sample) // 2000].copy()
    holes = np.isnan(sample).sum(axis=1)
    prototypes = _typical_rows(_mean_filled(sample)[holes <= np.quantile(holes, 0.1)], control)
    if not holes.any():
        return prototypes
    core.fill_holes(sample, prototypes, control)
    return _typical_rows(sample, control)


def _typical_rows(rows: Floats, control: Any) -> Floats:
    found = core.kmeans(
        rows,
        weights=None,
        clusters=int(np.clip(len(rows) // 10, 1, 64)),
        random_rows=False,
        initial_centers=None,
        starts=1,
        max_iterations=5,
        tolerance=0,
        exclude_outliers=False,
        seed=0,
        control=control,
    )
    # A prototype on a few strays would lend their wild values to ordinary rows.
    sizes = np.bincount(found["labels"])
    return found["centers"][sizes >= min(5, sizes.max())]
