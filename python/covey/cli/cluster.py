"""``covey cluster``: from a file to a labelled table, a report and a model."""

from dataclasses import asdict, replace
from typing import Any

from covey._words import listing
from covey.cli import console
from covey.cli.job import ADDED, Job
from covey.cli.summary import agreement, describe_agreement, print_summary
from covey.cli.targets import prepare_folder
from covey.cli.threads import limit_threads
from covey.files.atomic import replacing
from covey.files.lessons import Lessons
from covey.files.model import write_model
from covey.files.names import added_names, find_columns
from covey.files.source import Source, read_source
from covey.files.write import writer_for
from covey.files.write_excel import check_sheet_size
from covey.reporting.findings import Findings
from covey.reporting.page import render_report


def _checked_model(job: Job, source: Source) -> Any:
    """Make the model, and say in the command's words what would stop it."""
    model = job.make_model(source.table.columns, source.used)
    if job.method in ("symbiotic", "tabu"):
        columns = source.table[source.used].items()
        if unfit := [name for name, c in columns if c.dtype.kind not in "iuf" or c.hasnans]:
            raise ValueError(
                f"--method {job.method} needs complete numbers, unlike {listing(unfit)}. "
                "Leave those out with --ignore, or use --method kmeans."
            )
    if len(source.rows) == 1 and job.k == "auto":
        raise ValueError("The table has one row of data, and finding groups takes at least two.")
    if isinstance(job.k, int) and job.k > len(source.rows):
        raise ValueError(f"--k {job.k} is more than the number of rows, {len(source.rows):,}.")
    source.check_finite()
    if job.format == "xlsx":
        check_sheet_size(source.typed_cells, added=len(ADDED))
    return model


def _write(job: Job, source: Source, findings: Findings, notes: list[str]) -> list[str]:
    """Write the three files, and return the notes of the table's writer."""
    table_path, report_path, model_path = job.targets.values()
    added = dict(zip(ADDED, [findings.labels, findings.outliers], strict=True))
    lessons = Lessons.of(source.table, findings.used, job.reading.keep_case)
    # The three files belong together, so none is replaced until all are written.
    with (
        replacing(table_path) as table,
        replacing(report_path) as page,
        replacing(model_path) as model,
    ):
        written = writer_for(table)(table, *source.with_columns(added, table.suffix))
        page.write_bytes(render_report(findings, job.title, job.full_command, notes + written))
        write_model(findings.model, model, asdict(lessons))
    return written


def run_cluster(job: Job) -> None:
    job.check_targets()
    labelled = [] if job.label is None else [job.label]
    reading = replace(job.reading, ignore=[*job.reading.ignore, *labelled])
    with limit_threads(job.threads):
        with console.working("Reading"):
            source = read_source(job.file, reading)
        notes = console.tell(source.notes + added_names(source.header, ADDED)[1])
        model = _checked_model(job, source)
        prepare_folder(job.out)

        with console.warnings_as_notes() as warned:
            model.fit(source.table[source.used]).set_params(verbose=False)
        notes += console.tell([*getattr(model, "notes_", ()), *warned])

        with console.working("Writing"):
            findings = Findings(model, source.table, fitted=True, row_numbers=source.rows)
            truth = find_columns(labelled, source.table.columns)
            scores = agreement(source.table[truth[0]], findings.labels) if truth else None
            written = _write(job, source, findings, notes + describe_agreement(scores))
        notes += console.tell(written)
    print_summary(findings, job.title, job.targets, notes, scores, job.as_json)
