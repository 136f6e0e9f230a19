"""Generated tables whose groups are known."""

from covey.datasets.customers import make_customers

__all__ = ["make_customers"]
