"""``covey cluster``: from a file to a labelled table, a report and a model."""

import sys
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import covey
from covey._words import listing
from covey.cli import shared
from covey.cli.summary import agreement, describe_agreement, print_summary
from covey.files import write
from covey.files.atomic import replacing
from covey.files.cells import ReadOptions
from covey.files.model import write_model
from covey.files.read import Source, find_columns, read_source
from covey.reporting.findings import Findings
from covey.reporting.page import render_report


@dataclass(frozen=True)
class Job:
    """The command's flags."""

    file: str
    reading: ReadOptions = field(default_factory=ReadOptions)
    k: int | str = "auto"
    method: str = "auto"
    max_clusters: int | None = None
    label: str | None = None
    out: Path | None = None
    format: str = "csv"
    seed: int = 0
    threads: int | None = None
    max_time: float | None = None
    as_json: bool = False
    command: str = ""

    @property
    def title(self) -> str:
        return "standard input" if self.file == "-" else Path(self.file).name

    @property
    def targets(self) -> dict[str, Path]:
        names = {
            "table": f"clustered.{self.format}",
            "report": "report.html",
            "model": "model.covey",
        }
        return {role: (self.out or Path()).expanduser() / name for role, name in names.items()}


def make_model(job: Job, categorical: list[str], numeric: list[str]) -> Any:
    settings: dict[str, Any] = {
        "n_clusters": job.k,
        "random_state": job.seed,
        "n_threads": job.threads,
        "max_time": job.max_time,
        "verbose": sys.stderr.isatty(),
    }
    if job.method == "tabu":
        if job.k == "auto":
            raise ValueError("--method tabu needs the number of groups: pass --k.")
        return covey.TabuKMeans(**settings)
    if job.max_clusters is not None:
        settings["max_clusters"] = job.max_clusters
    if job.method == "symbiotic":
        return covey.SymbioticKMeans(**settings)
    if job.method == "medoids":
        return covey.SwarmMedoids(**settings, categorical=categorical or None)
    return covey.AutoCluster(
        **settings, method=job.method, categorical=categorical or None, numeric=numeric or None
    )


def check_targets(job: Job) -> None:
    """Refuse to replace the input or, unless --out says so, files that covey did not write."""
    table, report, model = job.targets.values()
    shared.protect_input(job.file, [table, report, model])
    if job.out is not None:
        return
    foreign = [table] if table.exists() and not model.exists() else []
    if report.is_file():
        with report.open("rb") as page:
            foreign += [] if b'content="covey ' in page.read(200) else [report]
    if foreign:
        raise ValueError(
            f"{foreign[0]} is already here and is not from covey. Choose a folder with --out "
            "(--out . replaces it)."
        )


def _fit(job: Job, source: Source) -> Any:
    if not source.used:
        raise ValueError("No column is left to cluster on.")
    table, used = source.table[source.used], set(source.used)
    if job.method in ("symbiotic", "tabu"):
        unfit = [name for name, c in table.items() if c.dtype.kind not in "iuf" or c.hasnans]
        if unfit:
            raise ValueError(
                f"--method {job.method} needs complete numbers, unlike {listing(unfit)}. "
                "Leave those out with --ignore, or use --method kmeans."
            )
    if isinstance(job.k, int) and job.k > len(table):
        raise ValueError(f"--k {job.k} is more than the number of rows, {len(table):,}.")
    categorical, numeric = (
        [name for name in find_columns(names, source.table.columns) if name in used]
        for names in (job.reading.categorical, job.reading.numeric)
    )
    model = make_model(job, categorical, numeric).fit(table)
    return model.set_params(verbose=False)


def _write(job: Job, source: Source, findings: Findings, notes: list[str]) -> None:
    table_path, report_path, model_path = job.targets.values()
    command = job.command if "--seed" in job.command else f"{job.command} --seed {job.seed}"
    added = {"cluster": findings.labels, "outlier": findings.outliers}
    # The three files belong together, so none is replaced until all are written.
    with (
        replacing(table_path) as table,
        replacing(report_path) as page,
        replacing(model_path) as model,
    ):
        write.WRITERS[table.suffix](table, *write.result_columns(source, added, table.suffix))
        page.write_bytes(render_report(findings, job.title, command, notes))
        write_model(
            findings.model, model, asdict(source.lessons(findings.used, job.reading.keep_case))
        )


def run_cluster(job: Job) -> None:
    check_targets(job)
    labelled = [] if job.label is None else [job.label]
    reading = replace(job.reading, ignore=[*job.reading.ignore, *labelled])
    with shared.limit_threads(job.threads):
        with shared.working("Reading"):
            source = read_source(job.file, reading)
        read_notes = source.notes + write.renaming_notes(source.header, ["cluster", "outlier"])
        shared.tell(read_notes)
        if job.format == "xlsx":
            write.check_sheet_size(source.typed_cells, added=2)
        shared.prepare_folder(job.targets["table"].parent)

        with shared.warnings_as_notes() as warned:
            model = _fit(job, source)
        fit_notes = list(dict.fromkeys([*getattr(model, "notes_", ()), *warned]))
        shared.tell(fit_notes)

        with shared.working("Writing"):
            findings, notes = Findings(model, source.table, fitted=True), read_notes + fit_notes
            truth = source.table[find_columns(labelled, source.table.columns)]
            scores = agreement(truth.iloc[:, 0], findings.labels) if labelled else None
            _write(job, source, findings, notes + describe_agreement(scores))
    print_summary(findings, job.title, job.targets, notes, scores, job.as_json)
