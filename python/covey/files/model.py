"""Saves and loads estimators: a ZIP archive of ``model.json`` and ``.npy`` arrays, no pickle."""

import io
import json
from functools import cache
from os import PathLike
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

import covey
from covey._memory import check_memory
from covey.files.atomic import replacing
from covey.files.state import decode, encode

FORMAT = 1
MANIFEST = "model.json"


class NewerModelError(ValueError):
    """The file was saved in a later format than this release knows."""


def write_model(model: Any, path: Path, reading: dict[str, Any] | None = None) -> None:
    """Write a model, and how its table was read from a file, if it was."""
    if not isinstance(model, BaseEstimator) or not type(model).__module__.startswith("covey."):
        raise TypeError(f"Only covey's estimators can be saved; got {type(model).__name__}.")
    arrays: list[NDArray[Any]] = []
    manifest = {
        "format": FORMAT,
        "covey": covey.__version__,
        "model": encode(model, arrays),
        "reading": reading,
    }
    # A bare ZipInfo has a fixed date, so one model always gives the same bytes.
    with ZipFile(path, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST), json.dumps(manifest, allow_nan=False))
        for number, array in enumerate(arrays):
            with archive.open(
                ZipInfo(f"{number}.npy"), "w", force_zip64=array.nbytes > 2**30
            ) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _read_archive(file: IO[bytes]) -> tuple[Any, dict[str, Any] | None]:
    with ZipFile(file) as archive:
        check_memory(2 * sum(member.file_size for member in archive.infolist()), "The model")
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] > FORMAT:
            raise NewerModelError(
                f"was saved by a newer covey ({manifest['covey']}, format {manifest['format']}); "
                f"this is {covey.__version__}, which reads up to format {FORMAT}. Upgrade covey."
            )

        @cache
        def array(number: int) -> NDArray[Any]:
            data = archive.read(f"{number}.npy")  # read to the end, where the checksum is tested
            return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)

        model = decode(manifest["model"], array)
    if not isinstance(model, BaseEstimator):
        raise ValueError("it holds no estimator")
    model.get_params()  # fails if one is missing
    return model, manifest["reading"]


def read_model(path: str | PathLike[str]) -> tuple[Any, dict[str, Any] | None]:
    """Undo `write_model`."""
    with Path(path).expanduser().open("rb") as file:
        try:
            return _read_archive(file)
        except NewerModelError as error:
            raise NewerModelError(f"{path} {error}") from None
        except Exception as error:  # damage can surface anywhere in zipfile, NumPy or pandas
            cause = f"{type(error).__name__}: {error}"[:200]
            raise ValueError(
                f"{path} is truncated, damaged or not a covey model ({cause})."
            ) from error


def save(model: Any, path: str | PathLike[str]) -> None:
    """Save an estimator to a file that `covey.load` opens in this and every later release."""
    with replacing(path) as draft:
        write_model(model, draft)


def load(path: str | PathLike[str]) -> Any:
    """Load an estimator that `covey.save` or ``covey cluster`` saved. No code in it is run."""
    return read_model(path)[0]
