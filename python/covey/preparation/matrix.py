"""Turns a table into AutoCluster's matrix, in the way that was learnt at fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey._memory import check_memory
from covey._native import core
from covey.preparation.scaling import Floats, Scaling
from covey.tables import Encoded, Schema


@dataclass(eq=False)
class Preparation:
    """Everything that is fixed at fit, so that a row's place never depends on its batch.

    Attributes
    ----------
    schema : Schema
        The columns that are used. The matrix has their numbers first, then their categories.
    scaling : Scaling
    indicators : list of ndarray of shape (n_levels + 2, width)
        For each categorical column, the cells of each code; the last two rows are for an unseen
        level and for a hole.
    steps : ndarray of shape (n_matrix_columns,)
        The gap between the values that each column of the matrix can take, or 0.
    prototypes : ndarray of shape (n_prototypes, n_matrix_columns)
        Typical rows. A hole is filled from the one that is nearest in the row's other columns.
    dtype : str
    related : bool
        Whether some category depends on other columns.
    """

    schema: Schema
    scaling: Scaling
    indicators: list[Floats]
    steps: Floats
    prototypes: Floats
    dtype: str
    related: bool = False

    @property
    def names(self) -> list[str]:
        """The name of each column of the matrix."""
        names = [str(column.name) for column in self.schema.numbers]
        for column, cells in zip(self.schema.categories, self.indicators, strict=True):
            assert column.levels is not None
            names += [
                f"{column.name}={level}" for level in column.levels[cells[:-2].argmax(axis=0)]
            ]
        return names

    def matrix(self, encoded: Encoded, control: Any, *, fill: bool = True) -> NDArray[np.floating]:
        """Return the prepared rows; without ``fill``, a hole is NaN."""
        shape = len(encoded.numbers), len(self.steps)
        check_memory(shape[0] * shape[1] * np.dtype(self.dtype).itemsize, "The prepared table")
        matrix = np.empty(shape, self.dtype)
        holes = self.scaling.write(encoded, self.indicators, matrix, control)
        if holes and fill:
            core.fill_holes(matrix, self.prototypes, control)
        return matrix

    def levels(self, encoded: Encoded) -> NDArray[np.int8]:
        """Return each row's level in each category, the rare ones as one, and -1 if unknown."""
        levels = np.empty(encoded.codes.shape, np.int8)
        for j, cells in enumerate(self.indicators):
            numbers = np.where(cells.max(axis=1) > 0, cells.argmax(axis=1), cells.shape[1])
            numbers[-2:] = -1
            levels[:, j] = numbers.astype(np.int8).take(encoded.codes[:, j])
        return levels
