"""Generated tables whose groups are known."""

from covey.datasets.customers import make_customers
from covey.datasets.shapes import SHAPES, make_shapes

__all__ = ["SHAPES", "make_customers", "make_shapes"]
