"""Fit and predict on Dask arrays and tables, which may be larger than memory."""

try:
    import dask  # noqa: F401
except ImportError as error:
    raise ImportError('covey.distributed needs Dask: pip install "covey[dask]".') from error

from covey.distributed.fitting import fit
from covey.distributed.labelling import predict

__all__ = ["fit", "predict"]
