"""Reads a table from a file as people save it."""

import warnings
from collections.abc import Collection, Sequence

import pandas as pd

from covey.files.cells import ReadOptions, UnclearTableError
from covey.files.opening import File
from covey.files.source import read_source


def read_table(
    source: File,
    *,
    columns: Sequence[str] | None = None,
    ignore: Collection[str] = (),
    categorical: Collection[str] = (),
    numeric: Collection[str] = (),
    header_row: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    keep_case: bool = False,
) -> pd.DataFrame:
    """Read a table from a CSV, TSV, Excel, Parquet, JSON, ARFF or ``.npy`` file.

    Whatever was skipped or respelled is told in a warning. A file that can be read in two ways
    raises a ValueError that names the row, the column and the option that settles it.

    Parameters
    ----------
    source : path, "-" or open file
        The suffix gives the format. Standard input ("-") and open files hold delimited text.
    columns, ignore : list of str, optional
        The only columns to return, and columns to leave out.
    categorical : list of str
        Columns to return as categories, even if they hold numbers.
    numeric : list of str
        Columns to read as numbers or dates; their other cells become missing.
    header_row : int, optional
        The row of the column names, counted from 1, or 0 if there is none.
    delimiter : str, optional
        One character; a space stands for any run of white space.
    decimal : {".", ","}, optional
    date_order : {"dmy", "mdy"}, optional
    encoding : str
    sheet : str, optional
        The name of a workbook's sheet; by default the largest.
    keep_case : bool
        Keep categories apart that differ only in case.
    """
    options = ReadOptions(
        columns, ignore, categorical, numeric, header_row, delimiter, decimal, date_order,
        encoding, sheet, keep_case,
    )  # fmt: skip
    try:
        read = read_source(source, options, table_only=True)
    except UnclearTableError as error:
        raise UnclearTableError(f"{error} (read_table has keywords of the same names.)") from None
    for note in read.notes:
        warnings.warn(note, stacklevel=2)
    return read.table
