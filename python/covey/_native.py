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


def _load_core() -> Any:
    """Import the core, and with it OpenMP, which reads its settings as it loads.

    By default libgomp's idle threads spin for milliseconds. On a busy machine that holds up the
    thread they wait for, and a search of many short steps becomes several times slower.
    """
    unset = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if unset:
        os.environ["GOMP_SPINCOUNT"] = "5000"
    try:
        return import_module(f"covey._core_{level}")
    finally:
        if unset:
            del os.environ["GOMP_SPINCOUNT"]


core = _load_core()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=core.release_threads)
