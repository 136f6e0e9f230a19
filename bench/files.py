"""Reading, writing, the report, saved models and the command line, beside pandas and pickle."""

import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn import metrics
from sklearn.cluster import KMeans

import covey
from common import Table, blobs, parser, timed
from covey.files.cells import ReadOptions
from covey.files.source import read_source
from covey.files.write import write_columns

# The script that an analyst would write for the command's job, given k and with no report.
PEER_SCRIPT = """
import sys, pandas as pd
from sklearn.cluster import KMeans
table = pd.read_csv(sys.argv[1])
X = pd.get_dummies(table.drop(columns="customer"), dtype=float)
X = ((X - X.mean()) / X.std()).fillna(0)
table.assign(cluster=KMeans(4, random_state=0).fit_predict(X)).to_csv(sys.argv[2], index=False)
"""


def make_table(rows: int, cols: int) -> pd.DataFrame:
    """Return the demo's seven mixed columns, or else that many columns of numbers."""
    if cols == 7:
        return covey.datasets.make_customers(rows)[0]
    return pd.DataFrame(blobs(rows, cols, 8).round(5)).add_prefix("x")


def fit(table: pd.DataFrame) -> Any:
    mixed = "customer" in table
    return (covey.AutoCluster(4, method="kmeans") if mixed else covey.KMeans(8)).fit(table)


def csv_row(folder: Path, rows: int, cols: int) -> list[object]:
    given, out, page = folder / "in.csv", folder / "out.csv", folder / "report.html"
    frame = make_table(rows, cols)
    write_columns(given, *arrow_columns(frame))
    read = timed(lambda: covey.read_table(given), 9, 0.5)[0]
    read_cells, source = timed(lambda: read_source(given, ReadOptions()))
    model = fit(source.table)
    added = {"cluster": model.labels_, "outlier": model.outliers_}
    write = timed(lambda: write_columns(out, *source.with_columns(added, ".csv")))[0]
    report = timed(lambda: covey.report(model, source.table, page))[0]
    peer_read, frame = timed(lambda: pd.read_csv(given), 9, 0.5)
    peer_write = timed(lambda: frame.assign(**added).to_csv(out, index=False))[0]
    ratio = (read_cells + write + report) / (peer_read + peer_write)
    return [read, peer_read, write, peer_write, report, page.stat().st_size / 1e6, ratio]


def arrow_columns(frame: pd.DataFrame) -> tuple[list[str], list[Any]]:
    table = pa.Table.from_pandas(frame)
    return table.column_names, [column.combine_chunks() for column in table.columns]


def csv(folder: Path, shapes: list[tuple[int, int]]) -> None:
    names = ["read", "read_csv", "write", "to_csv", "report", "page (MB)", "all three / pandas"]
    table = Table("CSV, in seconds", ["rows x columns", *names])
    for rows, cols in shapes:
        table.row(f"{rows:,} x {cols:,}", *csv_row(folder, rows, cols))


def formats(folder: Path, _: Any) -> None:
    table = Table("Other formats, in seconds", ["file", "read", "pandas", "write", "pandas"])
    for kind, suffix, rows in [("excel", ".xlsx", 20_000), ("parquet", ".parquet", 2_000_000)]:
        frame, path = make_table(rows, 7), folder / f"t{suffix}"
        peer_write = timed(partial(getattr(frame, f"to_{kind}"), path, index=False))[0]
        peer_read = timed(partial(getattr(pd, f"read_{kind}"), path))[0]
        read = timed(partial(covey.read_table, path))[0]
        write = timed(partial(write_columns, path, *arrow_columns(frame)))[0]
        table.row(f"{suffix}, {rows:,} x 7", read, peer_read, write, peer_write)
    frame, path = make_table(1_000_000, 7), folder / "t.csv"
    frame.to_csv(path, sep=";", decimal=",", index=False)
    peer_read = timed(lambda: pd.read_csv(path, sep=";", decimal=","))[0]
    table.row(
        "decimal commas, 1,000,000 x 7", timed(lambda: covey.read_table(path))[0], peer_read, "", ""
    )


def models(folder: Path, shapes: list[tuple[int, int]]) -> None:
    table = Table(
        "Saved models, in milliseconds",
        ["rows x columns", "save", "pickle", "load", "unpickle", "MB"],
    )
    ours, theirs = folder / "model.covey", folder / "model.pickle"
    for rows, cols in shapes:
        model = fit(make_table(rows, cols))
        actions = [
            partial(covey.save, model, ours),
            lambda model=model: theirs.write_bytes(pickle.dumps(model)),
            partial(covey.load, ours),
            lambda: pickle.loads(theirs.read_bytes()),
        ]
        times = [1000 * timed(action)[0] for action in actions]
        table.row(f"{rows:,} x {cols:,}", *times, ours.stat().st_size / 1e6)


def command(folder: Path, shapes: list[tuple[int, int]]) -> None:
    def seconds(*arguments: object) -> float:
        line = [sys.executable, *map(str, arguments)]
        return timed(lambda: subprocess.run(line, check=True, capture_output=True))[0]

    table = Table(
        "Commands, in seconds", ["input", "cluster", "cluster --k 4", "predict", "script, k = 4"]
    )
    given, out = folder / "in.csv", folder / "out"
    for rows, cols in (shape for shape in shapes if shape[1] == 7):
        write_columns(given, *arrow_columns(make_table(rows, cols)))
        cluster = ["-m", "covey", "cluster", given, "--out", out]
        table.row(
            f"{rows:,} x {cols}",
            seconds(*cluster),
            seconds(*cluster, "--k", 4),
            seconds("-m", "covey", "predict", out / "model.covey", given, "--out", out),
            seconds("-c", PEER_SCRIPT, given, folder / "peer.csv"),
        )
    print(f"\ncovey --help: {seconds('-m', 'covey', '--help'):.2f} s")


def study(folder: Path, _: Any) -> None:
    table = Table(
        "A study of 20 k-means runs, in seconds", ["rows", "compare", "resumed", "plain loop"]
    )
    for rows in (200, 20_000):
        X, truth = blobs(rows, 8, 5), np.arange(rows) % 5

        def loop(X: Any = X, truth: Any = truth) -> None:
            for seed in range(20):
                labels = KMeans(5, random_state=seed).fit_predict(X)
                metrics.adjusted_rand_score(truth, labels)
                metrics.normalized_mutual_info_score(truth, labels)
                metrics.silhouette_score(X, labels, sample_size=5000)
                metrics.davies_bouldin_score(X, labels)
                metrics.calinski_harabasz_score(X, labels)

        run = partial(covey.compare, [KMeans(5)], [(X, truth)], 20, cache=folder / "runs")
        table.row(f"{rows:,}", timed(run, 1)[0], timed(run)[0], timed(loop, 1)[0])


PARTS = {"csv": csv, "formats": formats, "models": models, "command": command, "study": study}
SHAPES = ["200x7", "20000x7", "1000000x7", "2000000x7", "1000000x20", "5000x1000", "200x10000"]

if __name__ == "__main__":
    options = parser(__doc__, PARTS)
    options.add_argument("--shapes", nargs="+", default=SHAPES, metavar="ROWSxCOLUMNS")
    arguments = options.parse_args()
    sizes = [(int(rows), int(cols)) for rows, cols in (s.split("x") for s in arguments.shapes)]
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            PARTS[part](Path(scratch), sizes)
