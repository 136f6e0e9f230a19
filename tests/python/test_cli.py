import csv
import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import covey
from covey.cli.app import main

TABLE, SEGMENTS = covey.datasets.make_customers(300)
TABLE["customer"] = TABLE["customer"].str.removeprefix("C")
TABLE["segment"] = pd.Series(SEGMENTS).map(dict(enumerate("abcd")))
CLUSTER = "cluster in.csv --ignore segment"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("in.csv", index=False)

    def command(line, status=0):
        found = main(shlex.split(line))
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return command


def labels(path="clustered.csv"):
    return pd.read_csv(path)["cluster"].tolist()


def test_the_demo_finds_its_segments(run):
    assert run("demo").out.startswith("4 groups in")
    truth = covey.datasets.make_customers()[1]
    result = pd.read_csv("covey-demo/clustered.csv")
    assert covey.metrics.adjusted_rand_score(truth, result["cluster"]) > 0.9
    assert result["outlier"][truth < 0].all()


def test_the_rows_come_back_as_given_and_predict_agrees(run):
    printed = run(CLUSTER)
    with open("in.csv") as given, open("clustered.csv") as result:
        assert [row[:-2] for row in csv.reader(result)] == list(csv.reader(given))
    assert "codes such as '000001'" in printed.err
    assert "\x1b" not in printed.out + printed.err
    assert f"covey {CLUSTER} --seed 0" in Path("report.html").read_text("utf-8")
    assert run("predict model.covey in.csv").out == Path("clustered.csv").read_text()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.xlsx", lambda path: TABLE.to_excel(path, index=False, startrow=2, engine="xlsxwriter")),
        ("t.parquet", TABLE.to_parquet),
        (
            "t.csv.gz",
            lambda path: TABLE.to_csv(path, sep=";", decimal=",", na_rep="?", index=False),
        ),
    ],
)
def test_every_form_gives_the_same_groups(run, name, write):
    write(name)
    run(CLUSTER)
    run(f"cluster {name} --ignore segment --out other")
    assert labels("other/clustered.csv") == labels()


@pytest.mark.parametrize("method", ["auto", "kmeans", "gaussian", "ensemble", "medoids"])
def test_json_and_scores(run, method):
    facts = json.loads(
        run(f"cluster in.csv --method {method} --k 4 --label segment --ignore customer --json").out
    )
    known = SEGMENTS >= 0
    found = pd.Series(labels())
    assert facts["scores"]["ari"] == pytest.approx(
        covey.metrics.adjusted_rand_score(SEGMENTS[known], found[known])
    )
    assert facts["sizes"] == found.value_counts().sort_index().tolist()
    assert "segment" not in facts["columns"]


@pytest.mark.parametrize("method", ["symbiotic", "tabu"])
def test_methods_for_plain_numbers(run, method):
    TABLE.dropna().to_csv("full.csv", index=False)
    run(f"cluster full.csv --method {method} --k 3 --columns age,basket --format parquet")
    run("predict model.covey full.csv --out new.csv --threads 1")
    assert labels("new.csv") == pd.read_parquet("clustered.parquet")["cluster"].tolist()


def test_a_new_row_is_read_as_the_fitted_table_was(run):
    Path("a.csv").write_text("Size,City\n" + "1,Paris\n2,Lyon\nmany,Nice\nmany,Nice\n" * 10)
    run("cluster a.csv --k 3 --method medoids")
    for row, place in [("LYON ,?", 1), ("?,2", 1), ("paris,", 0)]:
        Path("b.csv").write_text(f"city,size\n{row}\n")
        assert labels(io.StringIO(run("predict model.covey b.csv").out)) == [labels()[place]]


def test_a_model_saved_in_python_predicts(run):
    table = TABLE.dropna()[["basket", "age"]]
    table[["age", "basket"]].assign(note="x").to_csv("new.csv", index=False)
    covey.save(model := covey.KMeans(3).fit(table), "m.covey")
    run("predict m.covey new.csv --out folder")
    assert labels("folder/predicted.csv") == model.labels_.tolist()


def test_no_file_or_column_of_the_users_is_replaced(run):
    Path("report.html").write_text("mine")
    assert "not from covey" in run(CLUSTER, 1).err
    run(f"{CLUSTER} --out a")
    Path("link.csv").symlink_to("a/clustered.csv")
    assert "overwrite the input" in run("cluster link.csv --out a", 1).err
    assert "overwrite the input" in run("predict a/model.covey in.csv --out in.csv", 1).err
    assert "'cluster_2'" in run("cluster link.csv --k 2 --out b").err
    assert labels("b/clustered.csv") == labels("a/clustered.csv")
    assert Path("report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cluster absent.csv", "absent.csv: No such file"),
        ("cluster in.csv --ignore incme", "Did you mean 'income'"),
        ("cluster in.csv --k 0", "--k"),
        ("cluster in.csv --k 999 --ignore customer", "more than the number of rows"),
        ("cluster in.csv --method best", "--method"),
        ("cluster in.csv --method tabu --k 2 --ignore customer", "needs complete numbers"),
        ("cluster in.csv --columns age --ignore age", "No column is left"),
        ("cluster in.csv --out in.csv --ignore customer", "must be a folder"),
        ("predict in.csv in.csv", "not a covey model"),
        ("compare in.csv --methods os.system", "not a clusterer"),
        ("compare in.csv --methods 'kmeans(print(1))'", "plain values"),
        ("compare in.csv --methods kmeans", "--k or --label"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(run, capsys, line, cause):
    assert main(shlex.split(line)) in (1, 2)
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_compare(run):
    TABLE.dropna().to_csv("full.csv", index=False)
    methods = "kmeans,sklearn.cluster.AgglomerativeClustering(linkage='average')"
    run(f'compare full.csv --columns age,basket --label segment --runs 2 --methods "{methods}"')
    runs = pd.read_csv("covey-compare/runs.csv")
    assert runs["n_clusters"].tolist() == [4] * 4
    assert len(list(Path("covey-compare/runs").iterdir())) == 4
    assert {"min", "max", "mean", "sd"} < set(pd.read_csv("covey-compare/summary.csv"))


def test_standard_input(tmp_path):
    line = [sys.executable, "-m", "covey", "cluster", "-", "--k", "2", "--json", "--out", tmp_path]
    done = subprocess.run(line, input=b"0 0\n0 1\n9 8\n9 9\n", capture_output=True, check=True)
    assert json.loads(done.stdout)["sizes"] == [2, 2]


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "covey", "cluster", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "--max-time" in done.stdout
    assert not [name for name in ("numpy", "pandas", "rich.console") if name in done.stderr]
