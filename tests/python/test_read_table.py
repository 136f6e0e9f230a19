import bz2
import datetime
import gzip
import io
import warnings

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import covey

CLEAN = """name,city,joined,amount,visits,active
Ann,Paris,2024-01-15,1234.5,1200,true
Bob,Lyon,2024-02-03,17.25,3,false
Cé,Paris,2023-12-25,-2000.75,45000,true
Di,Paris,2024-03-04,,7,false
"""
EXPECTED = pd.DataFrame(
    {
        "name": ["Ann", "Bob", "Cé", "Di"],
        "city": ["Paris", "Lyon", "Paris", "Paris"],
        "joined": np.array(["2024-01-15", "2024-02-03", "2023-12-25", "2024-03-04"], "M8[us]"),
        "amount": [1234.5, 17.25, -2000.75, np.nan],
        "visits": [1200, 3, 45000, 7],
        "active": [True, False, True, False],
    }
)


def edit(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def dates(form):
    days = [(str(day.date()), day.strftime(form)) for day in EXPECTED["joined"]]
    return edit(CLEAN, *(text for pair in days for text in pair))


def read(text, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return covey.read_table(io.StringIO(text, newline=""), **options)


EUROPEAN = edit(CLEAN, ",", ";", ".", ",")
FORMS = {
    "clean": CLEAN,
    "mark and crlf": "\ufeff" + edit(CLEAN, "\n", "\r\n"),
    "cr": edit(CLEAN, "\n", "\r"),
    "tabs": edit(CLEAN, ",", "\t"),
    "pipes": edit(CLEAN, ",", "|"),
    "decimal commas": EUROPEAN,
    "thousands points": edit(EUROPEAN, "1234", "1.234", "1200", "1.200", "45000", "45.000"),
    "thousands spaces": edit(EUROPEAN, "1234", "1\u00a0234", "45000", "45 000"),
    "thousands commas": edit(CLEAN, "1234.5", '"1,234.5"', "1200", '"1,200"'),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Customers, 2024\n\n" + CLEAN,
    "padded title": "Customers,,,,,\nExported,2024-05-01,,,,\n,,,,,\n" + CLEAN,
    "empty rows": edit(CLEAN, "Bob", "\n,,,,,\n   \nBob") + "\n\n",
    "ruled line": edit(CLEAN, "Ann", "---,-,-,-,-,-\nAnn"),
    "padding": edit(CLEAN, ",", " ,  "),
    "space before quote": edit(CLEAN, ",Lyon", ', "Lyon"'),
    "trailing separator": edit(CLEAN, "\n", ",\n"),
    "trailing separator below the header": edit(CLEAN, "true", "true,", "false", "false,"),
    "spellings": edit(CLEAN, "Ann,Paris", "Ann, PARIS ", "true", "TRUE", "é", "e\u0301"),
    "currency": edit(CLEAN, "1234.5", "$1234.5", "17.25", "$17.25", "-2000.75", "($2000.75)"),
    "minus": edit(CLEAN, "-2000", "\u22122000"),
    "footnote": CLEAN + ",,,,,\nSource: our shop,,,,,\n",
    "totals": CLEAN + "Total,,,-749,46210,\n",
    **{
        f"hole {hole}": edit(CLEAN, ",,", f",{hole},")
        for hole in ["?", "NA", "N/A", "#DIV/0!", "-"]
    },
    **{form: dates(form) for form in ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y"]},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_table(form):
    pd.testing.assert_frame_equal(read(FORMS[form]), EXPECTED)


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("title", "Skipped 1 row above"),
        ("empty rows", "3 empty rows, from row 3"),
        ("footnote", "1 row below the table, from row 7|1 empty row"),
        ("totals", "row 6, which holds the totals"),
        ("spellings", "Row 2, column 'city': 'PARIS' was read as 'Paris'"),
        ("currency", "'amount' was read as numbers in '\\$'"),
    ],
)
def test_nothing_is_dropped_or_changed_silently(form, note):
    with pytest.warns(UserWarning, match=note):
        covey.read_table(io.StringIO(FORMS[form]))


@pytest.mark.parametrize(
    ("text", "message", "options", "value"),
    [
        ("a,b\n1,x\n\nsoon,x\n3,x", "Row 4, column 'a'.*--numeric 'a'", {"numeric": ["a"]}, 1),
        ("a,b\n1,x\nsoon,x\n3,x", "--categorical 'a'", {"categorical": ["a"]}, "1"),
        ("a;b\n1.234;x\n5;x", "Row 2, column 'a'.*--decimal", {"decimal": ","}, 1234),
        ("a\tb\n1,234\tx\n5\tx", "Row 2, column 'a'.*--decimal", {"decimal": ","}, 1.234),
        ("a\n1,5\n2,5\n", "--delimiter", {"delimiter": ";"}, 1.5),
        ("a\n01/02/2024", "Row 2.*--date-order", {"date_order": "mdy"}, pd.Timestamp(2024, 1, 2)),
    ],
)
def test_an_unclear_file_names_the_place_and_the_flag(text, message, options, value):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert read(text, **options)["a"][0] == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "Row 4 has 2 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "opens on line 3"),
    ],
)
def test_a_broken_file_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_a_stray_word_in_a_column_that_is_left_out_does_no_harm():
    assert read("a,b\n1,4\nsoon,5\n3,6", ignore=["A"]).to_dict("list") == {"b": [4, 5, 6]}
    with pytest.raises(ValueError, match="Did you mean 'amount'"):
        read(CLEAN, columns=["amont"])


def test_text_that_only_looks_like_something_else_stays_text():
    table = read(
        "code,long,version,size,plan,firm\n"
        "007,12345678901234567890,1.2.3,3G,None,Shell\n"
        "120,12345678901234567891,1.2.4,4G,Gold,BP\n"
        "121,12345678901234567892,1.2.4,4G,Gold,Total\n"
    )
    assert table.iloc[0].tolist() == ["007", "12345678901234567890", "1.2.3", "3G", "None", "Shell"]
    assert len(table) == 3
    assert read("phone,b\n555 123 456,x\n555 123 999,x\n")["phone"][0] == "555 123 456"


def test_long_columns_are_read_as_short_ones():
    table = read("id;x\n" + "".join(f"A{i};{i},5\n" for i in range(1500)) + "?;?\nB;1\n")
    assert table["x"][:1500].tolist() == [i + 0.5 for i in range(1500)]
    assert table["id"].isna().tolist() == [False] * 1500 + [True, False]


def test_a_late_cell_of_another_column_shows_the_decimal_mark():
    assert read("a;b\n" + "2.174;77.516\n" * 300 + "0;1.455.435\n")["a"][0] == 2174


def test_case_can_be_kept():
    assert read("gene\nAA\nAa\naa\n", keep_case=True)["gene"].nunique() == 3


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("  1.5   2\n 3\t4e2\n", ["x0", "x1"], 2),
        ("# a b\n1.5 2\n3 4\n", ["a", "b"], 2),
        ("1.5\n2\n", ["x0"], 2),
        ("5.1,,setosa\n4.9,3,setosa\n4.7,3.2,setosa\n", ["x0", "x1", "x2"], 3),
        ("land,2019,2020\nFR,1.5,2\nDE,3,7\n", ["land", "2019", "2020"], 2),
        ("0,1,2\n1.5,2,3\n4,5,9\n", ["0", "1", "2"], 2),
        ("0,1\n1,0\n1,1\n", ["x0", "x1"], 3),
        ("0,1\n1.5,0.5\n1.25,0.75\n", ["0", "1"], 2),
        ("Exported,today\nBy,me\n\na,b\nx,1\ny,2\n", ["a", "b"], 2),
        ("a,b\nx,1\n\ny,soon\nz,late\n", ["a", "b"], 3),
        (",a,a\n0,5,2\n1,3,7\n", ["x0", "a", "a_2"], 2),
        ("a,,\n9,5,2\n1,3,7\n", ["a", "x1", "x2"], 2),
        ("city\nNew York\nSan Jose\n", ["city"], 2),
        ('a,b\n1,"two\nlines"\n2,x\n', ["a", "b"], 2),
    ],
)
def test_the_header_is_found(text, names, rows):
    table = read(text)
    assert (table.columns.tolist(), len(table)) == (names, rows)


def test_other_encodings_are_named_not_guessed(tmp_path):
    (path := tmp_path / "t.csv").write_text(CLEAN, "cp1252")
    with pytest.raises(ValueError, match=r"Line 4.*--encoding"):
        covey.read_table(path)
    pd.testing.assert_frame_equal(covey.read_table(path, encoding="cp1252"), EXPECTED)


@pytest.mark.parametrize(("name", "pack"), [("t.CSV.gz", gzip.compress), ("t.bz2", bz2.compress)])
def test_compressed_files(tmp_path, name, pack):
    (path := tmp_path / name).write_bytes(pack(CLEAN.encode()))
    pd.testing.assert_frame_equal(covey.read_table(path), EXPECTED)
    path.write_bytes(pack(CLEAN.encode())[:-20])
    with pytest.raises(ValueError, match="not a whole"):
        covey.read_table(path)


def test_excel_with_a_cover_sheet_and_a_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Read me").write(0, 0, "Exported by hand")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Customers")
        for row, values in enumerate([EXPECTED.columns, *EXPECTED.fillna({"amount": 0}).values]):
            sheet.write_row(row + 2, 1, values)
        sheet.write(6, 4, "N/A")
    with pytest.warns(UserWarning, match="Read sheet 'Data'|Skipped 1 row"):
        table = covey.read_table(tmp_path / "t.xlsx")
    pd.testing.assert_frame_equal(table, EXPECTED)


def test_parquet_keeps_its_types(tmp_path):
    frame = EXPECTED.assign(
        zip=["10", "20", "10", "30"], size=pd.Categorical([*"SLSL"], [*"SL"], True)
    )
    frame.to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(covey.read_table(tmp_path / "t.parquet"), frame)


def test_parquet_with_damaged_text_is_refused(tmp_path):
    EXPECTED.to_parquet(path := tmp_path / "t.parquet", compression=None)
    path.write_bytes(path.read_bytes().replace(b"Paris", b"P\xffris"))
    with pytest.raises(ValueError, match="not a readable"):
        covey.read_table(path)


def test_npy(tmp_path):
    rows = np.arange(6, dtype=">f4").reshape(3, 2)
    np.save(tmp_path / "t.npy", rows)
    np.testing.assert_array_equal(covey.read_table(tmp_path / "t.npy"), rows)
    np.save(tmp_path / "t.npy", np.array([{}, {}]))
    with pytest.raises(ValueError, match="not a readable"):
        covey.read_table(tmp_path / "t.npy")


def test_arff(tmp_path):
    (tmp_path / "t.arff").write_text(
        "% remark\n@RELATION t\n@attribute 'a b'\t{ 1 , 'x, y' }\n@ATTRIBUTE legs INTEGER [0,9]\n"
        "@attribute day date yyyy-MM-dd\n@data\n'x, y',4,2024-01-02\n?,?,?\n1,2,2024-01-03\n"
    )
    table = covey.read_table(tmp_path / "t.arff")
    assert table.iloc[0].tolist() == ["x, y", 4, datetime.datetime(2024, 1, 2)]
    assert table["a b"].cat.categories.tolist() == ["1", "x, y"]
    assert table.iloc[1].isna().all()


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".arff", ".npy"])
def test_a_file_of_the_wrong_format_is_refused(tmp_path, suffix):
    (path := tmp_path / f"t{suffix}").write_text(CLEAN, "utf-8")
    with pytest.raises(ValueError, match="not a readable"):
        covey.read_table(path)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_come_back_from_any_locale(values, marks):
    cells = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in values]
    table = read("a;b\n" + "".join(f"{cell};x\n" for cell in cells))
    assert table["a"].tolist() == [float(f"{value:.2f}") for value in values]


@pytest.mark.parametrize("lines", [False, True])
def test_json_records_give_the_same_table(tmp_path, lines):
    path = tmp_path / ("t.jsonl" if lines else "t.json")
    pd.read_csv(io.StringIO(CLEAN)).to_json(path, orient="records", lines=lines)
    pd.testing.assert_frame_equal(covey.read_table(path), read(CLEAN))


def test_json_that_is_no_table_is_named(tmp_path):
    (path := tmp_path / "t.json").write_text('{"age": {"0": 30}}')
    with pytest.raises(ValueError, match="list of records"):
        covey.read_table(path)


@pytest.mark.parametrize("late", ["1.5", "", " 2,5", "soon"])
def test_a_late_cell_of_a_long_file_reads_as_in_a_short_one(tmp_path, late):
    def last_row(n_rows):
        (path := tmp_path / "t.tsv").write_text("a\tb\n" + "0.25\tx\n" * n_rows + f"{late}\ty\n")
        with warnings.catch_warnings(action="ignore"):
            return covey.read_table(path, numeric=["a"]).tail(1).reset_index(drop=True)

    pd.testing.assert_frame_equal(last_row(200_000), last_row(5))


@pytest.mark.parametrize("record", [r'{"a": "x\ud800"}', r'{"x\ud800": 1}'])
def test_half_a_character_in_json_is_quoted(tmp_path, record):
    (path := tmp_path / "t.jsonl").write_text(record)
    with pytest.raises(ValueError, match=r"'x.ud800' holds half a character"):
        covey.read_table(path)
