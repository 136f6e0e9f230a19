"""What all columns of a file share: the decimal mark, and the order of day and month."""

from functools import cached_property

import pyarrow as pa

from covey.files.cells import Cells, ReadOptions, UnclearTableError
from covey.files.numbers import find_decimal_mark
from covey.files.text import TEXT, matches, whole

HEAD = 200  # the rows, and the columns of text, that are searched first


class Conventions:
    """Each is worked out when a column first needs it."""

    def __init__(self, cells: Cells, options: ReadOptions) -> None:
        self.cells, self.options = cells, options

    @cached_property
    def _texts(self) -> list[pa.Array]:
        return [column for column in self.cells.columns if column.type == TEXT]

    @cached_property
    def _head(self) -> pa.Array:
        return pa.concat_arrays([whole(column[:HEAD]) for column in self._texts[:HEAD]])

    @cached_property
    def decimal(self) -> str | None:
        if self.options.decimal or self.cells.delimiter:
            return self.options.decimal or self.cells.decimal
        return find_decimal_mark(self._head.drop_null().to_pylist())

    @property
    def point_is_decimal(self) -> bool:
        return self.decimal == "." or (self.decimal is None and self.cells.delimiter != ";")

    @cached_property
    def _decimal_anywhere(self) -> str | None:
        marked = (column.filter(matches(column, r"\d[.,]\d")).unique() for column in self._texts)
        return find_decimal_mark([cell for cells in marked for cell in cells.to_pylist()])

    def settle_decimal(self, place: str, has_point: bool) -> str:
        """Return the decimal mark for a column in which either would fit."""
        if mark := self.decimal or self._decimal_anywhere:
            return mark
        if self.point_is_decimal if has_point else self.cells.delimiter == ",":
            return "."
        raise UnclearTableError(
            f"{place} could have a decimal mark or a thousands separator. "
            "Name the decimal mark with --decimal , or --decimal ."
        )

    def settle_order(self, place: str) -> str:
        """Return the order for a column in which either would fit, as other columns show it."""
        late = r"(1[3-9]|[23]\d)"
        day_first = matches(self._head, rf"^\s*{late}[-/]\d\d?[-/]\d{{4}}").any()
        month_first = matches(self._head, rf"^\s*\d\d?[-/]{late}[-/]\d{{4}}").any()
        if day_first != month_first:
            return "dmy" if day_first else "mdy"
        raise UnclearTableError(
            f"{place} could have the day or the month first. "
            "Pass --date-order dmy or --date-order mdy."
        )
