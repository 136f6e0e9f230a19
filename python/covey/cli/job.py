"""What ``covey cluster`` was asked to do, whether or not the table fits in memory."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import covey
from covey.cli.targets import protect_input, protect_others
from covey.files.cells import ReadOptions
from covey.files.names import find_columns

ADDED = ["cluster", "outlier"]


@dataclass(frozen=True)
class Job:
    """The command's flags."""

    file: str
    reading: ReadOptions = field(default_factory=ReadOptions)
    k: int | str = "auto"
    method: str = "auto"
    max_clusters: int | None = None
    label: str | None = None
    out: Path = Path()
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
        return {role: self.out / name for role, name in names.items()}

    @property
    def full_command(self) -> str:
        return self.command if "--seed" in self.command else f"{self.command} --seed {self.seed}"

    def check_targets(self) -> None:
        protect_input(self.file, self.targets.values())
        protect_others(self.targets.values())

    def make_model(self, columns: Iterable[str], used: list[str]) -> Any:
        if not used:
            raise ValueError("No column is left to cluster on.")
        settings: dict[str, Any] = {
            "n_clusters": self.k,
            "random_state": self.seed,
            "n_threads": self.threads,
            "max_time": self.max_time,
            "verbose": sys.stderr.isatty(),
        }
        if self.method == "tabu":
            if self.k == "auto":
                raise ValueError("--method tabu needs the number of groups: pass --k.")
            return covey.TabuKMeans(**settings)
        if self.max_clusters is not None:
            settings["max_clusters"] = self.max_clusters
        if self.method == "symbiotic":
            return covey.SymbioticKMeans(**settings)
        categorical, numeric = (
            [name for name in find_columns(names, columns) if name in used] or None
            for names in (self.reading.categorical, self.reading.numeric)
        )
        if self.method == "medoids":
            return covey.SwarmMedoids(**settings, categorical=categorical)
        return covey.AutoCluster(
            **settings, method=self.method, categorical=categorical, numeric=numeric
        )
