"""The rest of the suite runs one build of the core; this runs the others that the CPU supports."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from covey._native import level, levels

CORE = ["auto", "ensemble", "kmeans", "medoids", "metrics", "symbiotic", "tabu"]


def python_at(chosen, *arguments):
    environment = {**os.environ, "COVEY_LEVEL": chosen}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("other", [name for name in levels if name != level])
def test_the_core_tests_pass_at_another_level(other):
    loaded = python_at(other, "-c", "from covey._native import core; print(core.__name__)")
    assert loaded.stdout.strip() == f"covey._core_{other}"
    files = [path for name in CORE for path in Path(__file__).parent.glob(f"test_{name}*.py")]
    done = python_at(other, "-m", "pytest", "-q", "-k", "not scikit_learn", *files)
    assert done.returncode == 0, done.stdout + done.stderr


def test_an_unknown_level_is_refused():
    assert "COVEY_LEVEL is 'sse9'" in python_at("sse9", "-c", "import covey._native").stderr
