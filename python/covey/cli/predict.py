"""``covey predict``: labels new rows with a saved model."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from covey._words import count
from covey.cli import shared
from covey.files import write
from covey.files.cells import Lessons, ReadOptions
from covey.files.model import read_model
from covey.files.read import Source, read_source
from covey.reporting.inputs import model_input, used_columns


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
    return source, source.table


def run_predict(
    model_path: Path, file: str, options: ReadOptions, out: Path | None, threads: int | None
) -> None:
    model, reading = read_model(model_path)
    model.set_params(n_threads=threads, verbose=False)
    if out is not None:
        out = out / "predicted.csv" if out.is_dir() or not out.suffix else out
        shared.protect_input(file, [out.expanduser()])

    with shared.limit_threads(threads), shared.warnings_as_notes() as warned:
        with shared.working("Reading"):
            source, table = _read(file, options, model, reading)
        rows = model_input(model, table)
        labels = model.predict(rows)
        flag = getattr(model, "predict_outliers", lambda _: np.zeros(len(labels), bool))
        added = {"cluster": labels, "outlier": flag(rows)}
    shared.tell(source.notes + write.renaming_notes(source.header, list(added)) + warned)

    if out is None:
        write.print_csv(sys.stdout.buffer, *write.result_columns(source, added, ".csv"))
    else:
        write.write_columns(out, *write.result_columns(source, added, out.suffix))
        print(f"Wrote {count(len(labels), 'row')} to {out}")
