"""``covey predict``: labels new rows with a saved model."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from covey._words import count
from covey.cli import console
from covey.cli.job import ADDED
from covey.cli.targets import protect_input
from covey.cli.threads import limit_threads
from covey.files.cells import ReadOptions
from covey.files.lessons import Lessons
from covey.files.model import read_model
from covey.files.names import added_names
from covey.files.source import Source, read_source
from covey.files.write import write_columns, writer_for
from covey.files.write_csv import print_csv
from covey.reporting.inputs import label_rows, used_columns


def _read(file: str, options: ReadOptions, model: Any, reading: Any) -> tuple[Source, pd.DataFrame]:
    """Return the file, and its columns under the model's names for them."""
    if reading is not None:
        lessons = Lessons(**reading)
        source = read_source(file, replace(options, keep_case=lessons.keep_case), lessons)
        return source, source.table[source.used].set_axis(list(lessons.kinds), axis=1)
    if hasattr(model, "feature_names_in_"):
        names = used_columns(model, [])[0]
        source = read_source(file, replace(options, columns=names))
        return source, source.table[source.used].set_axis(names, axis=1)
    source = read_source(file, options)
    return source, source.table[source.used]


def run_predict(
    model_path: Path, file: str, options: ReadOptions, out: Path | None, threads: int | None
) -> None:
    model, reading = read_model(model_path)
    model.set_params(n_threads=threads, verbose=False)
    if out is not None:
        out = out / "predicted.csv" if out.is_dir() or not out.suffix else out
        protect_input(file, [out])
        writer_for(out)

    with limit_threads(threads), console.warnings_as_notes() as warned:
        with console.working("Reading"):
            source, table = _read(file, options, model, reading)
        source.check_finite()
        added = dict(zip(ADDED, label_rows(model, table), strict=True))
        console.tell(source.notes + added_names(source.header, ADDED)[1])
        if out is None:
            notes = print_csv(sys.stdout.buffer, *source.with_columns(added, ".csv"))
        else:
            notes = write_columns(out, *source.with_columns(added, out.suffix))
            print(f"Wrote {count(len(table), 'row')} to {out}")
    console.tell(notes + warned)
