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


def _names(text: str) -> Any:
    return Option(metavar="COL,...", help=text)


File = Annotated[
    str, Argument(help="CSV, TSV, Excel, Parquet, ARFF or .npy; - for standard input.")
]
Columns = Annotated[list[str] | None, _names("Use only these columns.")]
Ignore = Annotated[list[str] | None, _names("Leave these columns out.")]
Categorical = Annotated[list[str] | None, _names("Read as categories.")]
Label = Annotated[
    str | None, Option(metavar="COL", help="Known classes: left out, then scored against.")
]
Numeric = Annotated[list[str] | None, _names("Read as numbers; other cells become missing.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")]
Threads = Annotated[int | None, Option(min=1, max=1024, metavar="N", help="Default: all cores.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
OutFormat = Annotated[Format, Option("--format", help="The format of the labelled table.")]
HeaderRow = Annotated[
    int | None, Option(min=0, metavar="N", help="The row of the column names; 0 if none.")
]
Delimiter = Annotated[
    str | None, Option(metavar="CHAR", help="What parts the cells; 'tab' for a tab.")
]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark.")]
DateOrder = Annotated[str | None, Option(metavar="dmy|mdy", help="How to read 01/02/2024.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The text encoding.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet. Default: the largest.")]
KeepCase = Annotated[bool, Option("--keep-case", help="Keep 'Aa' and 'aa' apart as categories.")]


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
def cluster(
    context: typer.Context,
    file: File,
    k: Annotated[str, Option("--k", "-k", metavar="N", help="The number of groups.")] = "auto",
    method: Annotated[Method, Option(help="How to search.")] = Method.auto,
    max_clusters: Annotated[
        int | None, Option(min=2, metavar="N", help="The most groups to try.")
    ] = None,
    columns: Columns = None,
    ignore: Ignore = None,
    categorical: Categorical = None,
    numeric: Numeric = None,
    label: Label = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write. Default: here.")
    ] = None,
    out_format: OutFormat = Format.csv,
    seed: Seed = 0,
    threads: Threads = None,
    max_time: Annotated[
        float | None, Option(min=0, metavar="SECONDS", help="Stop the search early.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on Parquet files with this Dask cluster.")
    ] = None,
    as_json: Json = False,
    header_row: HeaderRow = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    date_order: DateOrder = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    keep_case: KeepCase = False,
) -> None:
    """Find the groups in FILE.

    Writes clustered.csv (the rows with their groups), report.html and model.covey.
    A folder of Parquet files, or a pattern such as 'data/*.parquet', need not fit in memory.
    """
    from covey.cli.cluster import Job, run_cluster
    from covey.cli.shared import parse_k, read_options

    job = Job(
        file, read_options(context.params), parse_k(k), Method(method).value, max_clusters, label,
        out, Format(out_format).value, seed, threads, max_time, as_json, command=context.obj,
    )  # fmt: skip
    if scheduler is not None or _names_many_files(file):
        from covey.cli.out_of_core import run_out_of_core

        source = context.get_parameter_source("out_format")
        run_out_of_core(job, scheduler, format_given=getattr(source, "name", "") != "DEFAULT")
    else:
        run_cluster(job)


def _names_many_files(file: str) -> bool:
    path = Path(file).expanduser()
    return path.is_dir() or (not path.exists() and any(mark in file for mark in "*?["))


@app.command()
def predict(
    context: typer.Context,
    model: Annotated[Path, Argument(help="A model.covey file.")],
    file: File,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="A .csv, .parquet or .xlsx file, or a folder. Default: print."),
    ] = None,
    threads: Threads = None,
    numeric: Numeric = None,
    header_row: HeaderRow = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    date_order: DateOrder = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
) -> None:
    """Put the rows of FILE into a saved model's groups."""
    from covey.cli.predict import run_predict
    from covey.cli.shared import read_options

    run_predict(model, file, read_options(context.params), out, threads)


@app.command()
def compare(
    context: typer.Context,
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
    columns: Columns = None,
    ignore: Ignore = None,
    categorical: Categorical = None,
    numeric: Numeric = None,
    header_row: HeaderRow = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    date_order: DateOrder = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    keep_case: KeepCase = False,
) -> None:
    """Compare methods over data sets and seeds, with rank tests."""
    from covey.cli.compare import run_compare
    from covey.cli.shared import read_options

    run_compare(
        files, read_options(context.params), methods, k, label, out, as_json, context.obj,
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
    from covey.cli.demo import run_demo

    run_demo(out, rows, seed, as_json)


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
