"""``covey cluster`` on Parquet files that need not fit in memory."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

try:
    import dask
    from distributed import Client, KilledWorker
except ImportError:
    raise ValueError('Several files at once need Dask: pip install "covey[dask]".') from None

import covey
from covey._words import listing
from covey.cli import console
from covey.cli.job import ADDED, Job
from covey.cli.summary import agreement, describe_agreement, print_summary
from covey.cli.targets import prepare_folder
from covey.distributed.labelling import for_workers
from covey.distributed.parquet import Labelled, ParquetFiles, to_frame, write_labelled
from covey.distributed.workers import local_cluster
from covey.files.atomic import replacing
from covey.files.lessons import Lessons
from covey.files.model import write_model
from covey.files.names import added_names, find_columns
from covey.reporting.findings import Findings
from covey.reporting.page import render_report

REPORT_ROWS = 100_000
REPORT_CELLS = 5_000_000


def run_out_of_core(job: Job, scheduler: str | None) -> None:
    if job.format != "parquet":
        raise ValueError("Partitioned output is always Parquet; leave out --format.")
    files = ParquetFiles(job.file)
    _check_folder(job, files)
    truth = find_columns([] if job.label is None else [job.label], files.columns)
    left_out = {*find_columns(job.reading.ignore, files.columns), *truth}
    chosen = find_columns(job.reading.columns or files.columns, files.columns)
    used = [name for name in dict.fromkeys(chosen) if name not in left_out]
    model = job.make_model(files.columns, used)
    collection = files.collection(used)
    text = [name for name, dtype in collection.dtypes.items() if dtype.kind not in "iuf"]
    if text and "categorical" not in model.get_params():
        raise ValueError(
            f"--method {job.method} needs numbers; leave out {listing(text)} with --ignore."
        )
    table_path, report_path, model_path = job.targets.values()

    with _draft_folder(table_path) as draft:
        with _workers(scheduler, job.threads, len(files.pieces)):
            with console.warnings_as_notes() as warned:
                covey.distributed.fit(model, collection).set_params(verbose=False)
            with console.working("Writing"):
                pieces = _write_pieces(files, model, used, draft, job.seed)
        sample, weights = _weighted_sample(pieces)
        findings = Findings(model, sample[files.columns], weights=weights, is_sample=True)
        scores = agreement(sample[truth[0]], findings.labels) if truth else None
        notes = [*getattr(model, "notes_", ()), *warned]
        notes += added_names(files.schema.names, ADDED)[1]
        if len(sample) < files.n_rows:
            notes.append(f"Sizes count all rows; the profiles rest on {len(sample):,} of them.")
        notes = console.tell(notes)
        lessons = Lessons.of(sample, findings.used, keep_case=True)
        with replacing(report_path) as page, replacing(model_path) as saved:
            shown = notes + describe_agreement(scores)
            page.write_bytes(render_report(findings, job.title, job.full_command, shown))
            write_model(model, saved, asdict(lessons))
    print_summary(findings, job.title, job.targets, notes, scores, job.as_json)


def _check_folder(job: Job, files: ParquetFiles) -> None:
    job.check_targets()
    target = job.targets["table"].resolve()
    if any(path.resolve().is_relative_to(target) for path in files.paths):
        raise ValueError(f"Writing {target} would overwrite the input. Choose another --out.")
    if target.is_dir() and not all(path.match("covey-*.parquet") for path in target.iterdir()):
        raise ValueError(f"{target} holds files that are not from covey. Choose another --out.")
    prepare_folder(target.parent)


@contextmanager
def _draft_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `target` if the block ends without an error."""
    target = target.resolve()
    scratch = Path(tempfile.mkdtemp(prefix=".covey-", dir=target.parent))
    try:
        (scratch / "new").mkdir()
        yield scratch / "new"
        if target.exists():
            target.rename(scratch / "old")
        (scratch / "new").rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _workers(scheduler: str | None, count: int | None, n_pieces: int) -> Iterator[None]:
    """Connect to the scheduler, or else start worker processes."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set({"dataframe.convert-string": False}))
        n_workers = min(count or dask.system.CPU_COUNT, n_pieces)
        stack.enter_context(Client(scheduler or stack.enter_context(local_cluster(n_workers))))
        try:
            yield
        except KilledWorker as error:
            raise MemoryError(
                "Workers died repeatedly on one partition, most likely for lack of memory. Use "
                "fewer workers (--threads) or smaller Parquet row groups."
            ) from error


def _write_pieces(
    files: ParquetFiles, model: Any, used: list[str], folder: Path, seed: int
) -> list[Labelled]:
    added = added_names(files.schema.names, ADDED)[0]
    share = max(min(REPORT_ROWS, REPORT_CELLS // len(files.columns)), 1000) / files.n_rows
    light = dask.delayed(for_workers(model), traverse=False)
    tasks = [
        dask.delayed(write_labelled)(
            dask.delayed(piece, traverse=False),
            light,
            used,
            added,
            folder / f"covey-{number:07}.parquet",
            share,
            (seed, number),
        )
        for number, piece in enumerate(files.pieces)
    ]
    return list(dask.compute(*tasks))


def _weighted_sample(pieces: list[Labelled]) -> tuple[pd.DataFrame, Any]:
    """Return sampled rows of every kind, with weights that add up to each kind's true count."""
    counts = pd.concat([piece.counts for piece in pieces])
    kinds = np.concatenate([piece.sample_kinds for piece in pieces])
    unsampled = ~counts.index.duplicated() & ~counts.index.isin(kinds)
    examples = pa.concat_tables([piece.examples for piece in pieces]).filter(unsampled)
    sample = pa.concat_tables([*(piece.sample for piece in pieces), examples])
    kinds = np.concatenate([kinds, counts.index[unsampled]])
    totals = np.bincount(counts.index, counts)
    return to_frame(sample), totals[kinds] / np.bincount(kinds)[kinds]
