"""The commands and their flags. Heavy imports wait until a command runs, so --help is quick."""

import os
import shlex
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import covey
from covey.cli.flags import File, Json, Label, Seed, Threads, parse_k, reads_tables
from covey.cli.startup import quick_imports

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


class Method(StrEnum):
    auto = "auto"
    kmeans = "kmeans"
    gaussian = "gaussian"
    ensemble = "ensemble"
    medoids = "medoids"
    symbiotic = "symbiotic"
    tabu = "tabu"


class Format(StrEnum):
    csv = "csv"
    parquet = "parquet"
    xlsx = "xlsx"


def _show_version(asked: bool) -> None:
    if asked:
        print(f"covey {covey.__version__}")
        raise typer.Exit


@app.callback()
def _covey(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the groups in a table."""


@app.command()
@reads_tables()
def cluster(
    context: typer.Context,
    reading: Any,
    file: File,
    k: Annotated[str, Option("--k", "-k", metavar="N", help="The number of groups.")] = "auto",
    method: Annotated[Method, Option(help="How to search.")] = Method.auto,
    max_clusters: Annotated[
        int | None, Option(min=2, metavar="N", help="The most groups to try.")
    ] = None,
    label: Label = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path(),
    out_format: Annotated[
        Format | None, Option("--format", help="The format of the labelled table. Default: csv.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    max_time: Annotated[
        float | None, Option(min=0, metavar="SECONDS", help="Stop the search early.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on Parquet files with this Dask cluster.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the groups in FILE.

    Writes clustered.csv (the rows with their groups), report.html and model.covey.
    A folder of Parquet files, or a pattern such as 'data/*.parquet', need not fit in memory.
    """
    with quick_imports():
        from covey.cli.cluster import run_cluster
        from covey.cli.job import Job

    partitioned = scheduler is not None or _names_many_files(file)
    job = Job(
        file, reading, parse_k(k), str(method), max_clusters, label, out.expanduser(),
        str(out_format or ("parquet" if partitioned else "csv")), seed, threads, max_time, as_json,
        command=context.obj,
    )  # fmt: skip
    if partitioned:
        from covey.cli.out_of_core import run_out_of_core

        run_out_of_core(job, scheduler)
    else:
        run_cluster(job)


def _names_many_files(file: str) -> bool:
    path = Path(file).expanduser()
    return path.is_dir() or (not path.exists() and any(mark in file for mark in "*?["))


@app.command()
@reads_tables("columns", "ignore", "categorical", "keep_case")
def predict(
    reading: Any,
    model: Annotated[Path, Argument(help="A model.covey file.")],
    file: File,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="A .csv, .parquet or .xlsx file, or a folder. Default: print."),
    ] = None,
    threads: Threads = None,
) -> None:
    """Put the rows of FILE into a saved model's groups."""
    with quick_imports():
        from covey.cli.predict import run_predict

    run_predict(model, file, reading, out and out.expanduser(), threads)


@app.command()
@reads_tables()
def compare(
    context: typer.Context,
    reading: Any,
    files: Annotated[list[str], Argument(help="The data sets.")],
    methods: Annotated[
        list[str] | None,
        Option(
            "--methods",
            "--method",
            metavar="NAME,...",
            help="auto, kmeans, symbiotic, tabu, ensemble, medoids, or a class with its "
            "arguments: 'sklearn.cluster.HDBSCAN(min_cluster_size=20)'.",
        ),
    ] = None,
    label: Label = None,
    k: Annotated[
        str,
        Option("--k", "-k", metavar="N", help="The number of groups; 'true' for that of --label."),
    ] = "auto",
    runs: Annotated[int, Option(min=1, max=100_000, metavar="N", help="Seeds for each pair.")] = 10,
    seed: Seed = 0,
    jobs: Annotated[int, Option(min=1, max=1024, metavar="N", help="Runs at a time.")] = 1,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write, and resume from.")] = Path(
        "covey-compare"
    ),
    as_json: Json = False,
) -> None:
    """Compare methods over data sets and seeds, with rank tests."""
    from covey.cli.compare import run_compare

    run_compare(
        files, reading, methods, k, label, out.expanduser(), as_json, context.obj,
        runs=runs, seed=seed, n_jobs=jobs,
    )  # fmt: skip


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("covey-demo"),
    rows: Annotated[int, Option(min=20, max=10**7, metavar="N", help="The table's size.")] = 2000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Generate a table of customers and find its groups."""
    with quick_imports():
        from covey.cli.demo import run_demo

    run_demo(out.expanduser(), rows, seed, as_json)


def _cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    text = error.format_message() if hasattr(error, "format_message") else str(error)
    return text or type(error).__name__


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return the exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # the terminal may lack a category's letters
    try:
        status = app(
            arguments, "covey", standalone_mode=False, obj=shlex.join(["covey", *arguments])
        )
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # as Python's manual advises
        return 1
    except Exception as error:
        # Typer's own errors carry an exit code; their class is not public.
        if not (
            isinstance(error, ValueError | OSError | MemoryError) or hasattr(error, "exit_code")
        ):
            raise
        from covey._words import shorten

        print("covey: error:", shorten(" ".join(_cause(error).split()), 1000), file=sys.stderr)
        return getattr(error, "exit_code", 1)
    return status or 0
