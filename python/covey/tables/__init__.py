"""The one encoder of tables: any input becomes float columns and integer code columns."""

from covey.tables.cells import MISSING, UNSEEN
from covey.tables.encoding import Encoded, encode, fit_encode
from covey.tables.frames import as_frame, as_table
from covey.tables.schema import Column, Schema

__all__ = [
    "MISSING",
    "UNSEEN",
    "Column",
    "Encoded",
    "Schema",
    "as_frame",
    "as_table",
    "encode",
    "fit_encode",
]
