import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from covey.tables import MISSING, UNSEEN, encode, fit_encode

CELLS = {
    "age": [30, None, 50, 40],
    "town": ["b", "a", None, "b"],
    "member": [True, False, None, True],
    "joined": [datetime.date(1970, 1, day) if day else None for day in (1, 2, 0, 3)],
}


def rows():
    return [list(row) for row in zip(*CELLS.values(), strict=True)]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(CELLS),
        pd.DataFrame(CELLS).convert_dtypes(),
        pd.DataFrame(CELLS).astype({"town": "category"}),
        pa.table(CELLS).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame(CELLS),
        pa.table(CELLS),
        np.array(rows(), dtype=object),
        rows(),
        CELLS,
    ],
)
def test_every_container_gives_the_same_encoding(table):
    schema, encoded = fit_encode(table)
    assert [c.kind for c in schema.columns] == ["numeric", "categorical", "boolean", "date"]
    assert_array_equal(encoded.numbers.T, [[30, np.nan, 50, 40], [0, 86400, np.nan, 172800]])
    assert_array_equal(encoded.codes.T, [[0, 1, MISSING, 0]] * 2)
    assert (schema.columns[0].low, schema.columns[0].high) == (30, 50)
    assert schema.columns[1].levels.tolist() == ["b", "a"]
    assert schema.columns[1].counts.tolist() == [2, 1]
    again = encode(pd.DataFrame(CELLS), schema)
    assert_array_equal(again.numbers, encoded.numbers)
    assert_array_equal(again.codes, encoded.codes)


def test_every_kind_of_missing_value_is_missing():
    holes = [np.nan, None, pd.NA, pd.NaT]
    table = pd.DataFrame({"text": ["a", *holes], "number": [Decimal(2), *holes]}, dtype=object)
    _, encoded = fit_encode(table)
    assert encoded.codes.ravel().tolist() == [0, *[MISSING] * 4]
    assert_array_equal(encoded.numbers.ravel(), [2, *[np.nan] * 4])


def test_columns_match_by_name_and_new_levels_are_unseen():
    schema, _ = fit_encode(pd.DataFrame(CELLS), ignore=["joined", "member"])
    encoded = encode(pd.DataFrame({"new": 0, "town": ["a", "z", None], "age": 7}), schema)
    assert encoded.codes.ravel().tolist() == [1, UNSEEN, MISSING]
    assert encoded.numbers.ravel().tolist() == [7] * 3
    with pytest.raises(ValueError, match=r"lacks columns.*town"):
        encode(pd.DataFrame({"age": [1]}), schema)


def test_levels_match_across_the_types_that_files_give():
    schema, _ = fit_encode(pd.DataFrame({"a": ["7", "x"], "b": [1, 2]}), categorical="b")
    encoded = encode(pd.DataFrame({"a": [7.0, np.nan], "b": ["2", "q"]}), schema)
    assert encoded.codes.tolist() == [[0, 1], [MISSING, UNSEEN]]


def test_ordered_levels_become_ranks():
    sizes = pd.Categorical(["L", "S", None], ["S", "M", "L"], ordered=True)
    schema, encoded = fit_encode(pd.DataFrame({"size": sizes}))
    assert_array_equal(encoded.numbers.ravel(), [2, 0, np.nan])
    assert_array_equal(encode([["M"], ["XL"]], schema).numbers.ravel(), [1, np.nan])


@pytest.mark.parametrize("chosen", ["zip", ["zip"], [0], [True, False]])
def test_kinds_can_be_overridden(chosen):
    table = pd.DataFrame({"zip": [10, 99], "price": ["1.5", "2"]})
    _, encoded = fit_encode(table, categorical=chosen, numeric="price")
    assert encoded.codes.tolist() == [[0], [1]]
    assert encoded.numbers.tolist() == [[1.5], [2]]


def test_a_float_matrix_is_not_copied():
    matrix = np.ones((3, 2))
    assert np.shares_memory(fit_encode(matrix)[1].numbers, matrix)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.DataFrame({"a": [1, np.inf]}), {}, "'a' contains infinity"),
        (pd.DataFrame({"a": ["x"]}), {"numeric": "a"}, "'a' must hold numbers"),
        (pd.DataFrame({"a": [1]}), {"ignore": "b"}, "'b', which is not a column"),
        (pd.DataFrame({"a": [1]}), {"ignore": "a"}, "Every column is ignored"),
        (pd.DataFrame({"a": [[1]]}), {}, "'a' has cells that cannot be compared"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "repeat"),
        (np.ones((2, 2), dtype=complex), {}, "Complex"),
        (np.ones((0, 2)), {}, "empty"),
        ([[1, 2], [3]], {}, "rows of one length"),
        (sparse.eye(2), {}, "Sparse"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(table, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit_encode(table, **options)
