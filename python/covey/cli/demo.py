"""``covey demo``: the main job on a generated table."""

import shlex
from pathlib import Path

from covey.cli import shared
from covey.cli.cluster import Job, run_cluster
from covey.datasets import make_customers
from covey.files.atomic import replacing

FILE = "demo-customers.csv"


def run_demo(out: Path, rows: int, seed: int, as_json: bool) -> None:
    shared.prepare_folder(out := out.expanduser())
    with replacing(out / FILE) as draft:
        make_customers(rows, random_state=seed)[0].to_csv(draft, index=False)
    command = shlex.join(["covey", "cluster", str(out / FILE), "--out", str(out)])
    shared.tell(
        [f"Generated {rows:,} customers in 4 segments, with holes and outliers. Running: {command}"]
    )
    run_cluster(Job(str(out / FILE), out=out, seed=seed, as_json=as_json, command=command))
