import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.files import write, write_csv
from covey.files.atomic import replacing
from covey.files.cells import ReadOptions
from covey.files.source import read_source
from covey.files.text import TEXT

GIVEN = """id;price;=note;Cluster;day
007;1,50;=1+1;a;15/01/2024
012;-2,25;{=A1};b;16/01/2024
013;N/A; @x ;b;17/01/2024
"""


def written(path):
    source = read_source(io.StringIO(GIVEN), ReadOptions())
    added = {"cluster": np.array([0, 1, 1]), "outlier": np.array([False, False, True])}
    write.write_columns(path, *source.with_columns(added, path.suffix))
    return path


def test_csv_keeps_the_cells_as_given_and_formulas_as_text(tmp_path):
    assert written(tmp_path / "t.csv").read_text() == (
        "id,price,'=note,Cluster,day,cluster_2,outlier\n"
        '007,"1,50",\'=1+1,a,15/01/2024,0,false\n'
        '012,"-2,25",{=A1},b,16/01/2024,1,false\n'
        "013,N/A,' @x ,b,17/01/2024,1,true\n"
    )


def test_parquet_has_types_where_they_lose_nothing(tmp_path):
    table = pd.read_parquet(written(tmp_path / "t.parquet"))
    assert table.iloc[0].tolist() == ["007", 1.5, "=1+1", "a", pd.Timestamp(2024, 1, 15), 0, False]


def test_excel_holds_no_formula(tmp_path):
    path = written(tmp_path / "t.xlsx")
    assert b"<f" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    row = read_source(path, ReadOptions()).table.iloc[1].tolist()
    assert row == ["012", -2.25, "{=A1}", "b", pd.Timestamp(2024, 1, 16), 1, False]


def test_a_table_too_large_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(ValueError, match="1,048,575 rows"):
        write.write_columns(tmp_path / "t.xlsx", ["a"], [pa.nulls(2**20)])
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    (path := tmp_path / "t.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("t.csv", "old")]


def test_batches_keep_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr(write_csv, "BATCH_CELLS", 1)
    write.write_columns(tmp_path / "t.csv", ["a", "b"], [pa.array(range(10_000))] * 2)
    assert pd.read_csv(tmp_path / "t.csv")["b"].tolist() == list(range(10_000))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text('a1 ,;"\r\n=+é', max_size=5), min_size=1, max_size=5))
def test_any_text_comes_back(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    write.write_columns(path, ["a", "b"], [pa.array(cells, TEXT)] * 2)
    with path.open(newline="", encoding="utf-8") as file:
        found = [row[1] for row in csv.reader(file)][1:]
    assert [cell.removeprefix("'") for cell in found] == cells
    assert not any(cell.lstrip().startswith(("=", "+a")) for cell in found)
