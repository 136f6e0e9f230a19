"""Shortens the imports, which are most of a command's time on a small table."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


class _Deferred(ModuleType):
    """Stands in for a module, and imports it once one of its names is used."""

    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


@contextmanager
def quick_imports() -> Iterator[None]:
    """Import without scipy.stats and without looking for garbage.

    scikit-learn imports scipy.stats for functions that covey never calls, in a third of the whole
    time. If they are called after all, SciPy loads the subpackage on first use.
    """
    if "sklearn" in sys.modules:  # a program that calls main() keeps its own settings
        yield
        return
    stats = _Deferred("scipy.stats")
    sys.modules.setdefault(stats.__name__, stats)
    gc.disable()
    try:
        yield
    finally:
        stats.withdraw()
        gc.freeze()  # modules live to the end, so no collection need visit them, even at exit
        gc.enable()
