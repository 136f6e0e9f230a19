"""Builds and runs the C++ tests, and uses the library as other CMake projects would."""

import ast
import os
import subprocess
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

import pytest

import covey
from covey._native import levels

ROOT = Path(__file__).parents[2]

CONSUMER = """
#include <covey/index/adjusted_rand.hpp>

int main() {
    return covey::adjusted_rand_score(covey::Labels{0, 0, 1}, covey::Labels{1, 1, 0}) == 1 ? 0 : 1;
}
"""


def run(*command):
    # pip's cmake, ninja and Eigen must be found even if the environment is not activated.
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    eigen = Path(sysconfig.get_path("purelib"), "cmeel.prefix")
    environment = {**os.environ, "PATH": path, "CMAKE_PREFIX_PATH": str(eigen)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, folder, **settings):
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *flags)
    return run("cmake", "--build", folder)


def test_cpp_suite_passes_at_every_level(tmp_path):
    output = build(
        ROOT,
        tmp_path,
        COVEY_BUILD_TESTS="ON",
        COVEY_LEVELS=";".join(levels),
        CMAKE_BUILD_TYPE="None",
        CMAKE_CXX_FLAGS="-O1",
        CMAKE_UNITY_BUILD="ON",
        CMAKE_UNITY_BUILD_BATCH_SIZE=0,
    )
    run("ctest", "--test-dir", tmp_path, "--output-on-failure", "--no-tests=error")
    if os.environ.get("CI"):
        assert "warning:" not in output


@pytest.mark.parametrize("way", ["install", "subdirectory", "fetch", "wheel"])
def test_another_project_can_use_the_library(way, tmp_path):
    prefix = tmp_path / "prefix"
    if way == "install":
        build(ROOT, tmp_path / "library", CMAKE_DISABLE_FIND_PACKAGE_Python="ON")
        run("cmake", "--install", tmp_path / "library", "--prefix", prefix)
    if way == "wheel":
        if not list(distributions(name="covey")):
            pytest.skip("covey was built in place, not installed")
        assert Path(covey.get_include(), "covey", "covey.hpp").is_file()
        prefix = Path(covey.get_include()).parent
    find = {
        "subdirectory": f'add_subdirectory("{ROOT}" covey)',
        "fetch": "include(FetchContent)\n"
        f'FetchContent_Declare(covey SOURCE_DIR "{ROOT}")\n'
        "FetchContent_MakeAvailable(covey)",
    }.get(way, f"find_package(covey {covey.__version__} EXACT REQUIRED)")
    (tmp_path / "main.cpp").write_text(CONSUMER)
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(user LANGUAGES CXX)\n{find}\n"
        "add_executable(user main.cpp)\ntarget_link_libraries(user PRIVATE covey::covey)\n"
    )
    folder = tmp_path / "build"
    build(tmp_path, folder, CMAKE_PREFIX_PATH=prefix, CMAKE_DISABLE_FIND_PACKAGE_Python="ON")
    run(folder / "user")


def test_the_manual_shows_the_example_that_is_built():
    manual = (ROOT / "docs" / "cpp.md").read_text(encoding="utf-8")
    for path in (ROOT / "examples" / "cpp").iterdir():
        assert path.read_text(encoding="utf-8") in manual, path.name


def test_the_stub_lists_the_public_names():
    stub = ast.parse(Path(covey.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    names = [node.names[0].asname for node in stub.body if isinstance(node, ast.ImportFrom)]
    assert sorted(names) == dir(covey)
