"""``covey demo``: the main job on a generated table."""

import shlex
from pathlib import Path

from covey.cli import console
from covey.cli.cluster import run_cluster
from covey.cli.job import Job
from covey.cli.targets import prepare_folder
from covey.datasets import make_customers
from covey.files.atomic import replacing

FILE = "demo-customers.csv"


def run_demo(out: Path, rows: int, seed: int, as_json: bool) -> None:
    command = shlex.join(["covey", "cluster", str(out / FILE), "--out", str(out)])
    job = Job(str(out / FILE), out=out, seed=seed, as_json=as_json, command=command)
    job.check_targets()
    prepare_folder(out)
    with replacing(job.file) as draft:
        make_customers(rows, random_state=seed)[0].to_csv(draft, index=False)
    console.tell(
        [f"Generated {rows:,} customers in 4 segments, with holes and outliers. Running: {command}"]
    )
    run_cluster(job)
