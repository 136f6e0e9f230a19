"""Where the C++ library lies in an installed package."""

from importlib import import_module
from pathlib import Path


def get_include() -> str:
    """Return the folder that holds ``covey/covey.hpp``.

    Its parent is a prefix in which CMake's ``find_package(covey)`` finds the library.
    """
    # In an editable install the headers lie beside the compiled modules, not beside this file.
    return str(Path(str(import_module("covey._cpu").__file__)).with_name("include"))
