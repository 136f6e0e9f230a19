"""Ctrl-C, time limits, progress bars, threads, forking and memory limits."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import covey
from covey._native import core

NAMES = ["KMeans", "TabuKMeans", "SymbioticKMeans", "EnsembleKMeans", "SwarmMedoids", "AutoCluster"]
each = pytest.mark.parametrize("make", [getattr(covey, name) for name in NAMES], ids=NAMES)
X = np.random.default_rng(0).normal(size=(20_000, 4))
# Each would run for hours, so these tests end only if stopping works.
ENDLESS = [
    covey.KMeans(50, n_init=10**8),
    covey.TabuKMeans(50, effort=1e9),
    covey.SymbioticKMeans.paper(max_iter=10**9),
    covey.SwarmMedoids.paper(5, max_iter=10**9),
]
endless = pytest.mark.parametrize("model", ENDLESS, ids=lambda model: type(model).__name__)


@endless
def test_ctrl_c_stops_a_fit(model):
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    # A test run in the background starts with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        model.set_params(max_time=None).fit(X)
    signal.signal(signal.SIGINT, previous)


@endless
def test_max_time_returns_the_best_so_far(model):
    model.set_params(max_time=0.1).fit(X)
    np.testing.assert_array_equal(model.predict(X), model.labels_)


@each
def test_verbose_shows_a_bar_on_stderr(make, capsys):
    make(2, verbose=True).fit(X[:200])
    printed = capsys.readouterr()
    assert (printed.out, "100%" in printed.err) == ("", True)


@each
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit(make):
    model = make(3, n_threads=2, random_state=0).fit(X)
    child = multiprocessing.get_context("fork").Process(target=model.fit, args=(X,), daemon=True)
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


def test_threadpoolctl_limits_are_honoured():
    with threadpool_limits(1):
        assert core.default_threads() == 1


def test_a_request_past_a_memory_cap_is_refused_with_its_size():
    script = """
import resource, numpy as np, covey
model = covey.KMeans(2000, max_iter=1).fit(np.arange(4000.0)[:, None])
resource.setrlimit(resource.RLIMIT_AS, (16 * 10**9, resource.RLIM_INFINITY))
model.transform(np.zeros((2_000_000, 1)))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "MemoryError: The table of distances needs 32.0 GB" in ended.stderr


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    unlimited, limited = tmp_path / "unlimited", tmp_path / "limited"
    unlimited.write_text("max\n")
    limited.write_text("500000000\n")
    monkeypatch.setattr("covey._memory.CONTAINER_LIMITS", [unlimited, tmp_path / "none", limited])
    with pytest.raises(MemoryError, match=r"needs 3\.2 GB .* only 0\.5 GB"):
        covey.metrics.heom_distances(X)
