"""Loads the widest build of the C++ core that this CPU runs."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import Any

levels: list[str] = [
    name
    for name in import_module("covey._cpu").supported_levels()
    if find_spec(f"covey._core_{name}")
]
level = os.environ.get("COVEY_LEVEL") or levels[-1]
if level not in levels:
    raise ImportError(f"COVEY_LEVEL is {level!r}, but this CPU and build offer {levels}")

core: Any = import_module(f"covey._core_{level}")

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=core.release_threads)
