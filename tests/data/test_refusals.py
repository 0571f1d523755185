"""A file that cannot be read safely is refused, at the line that an editor shows."""

import gzip
import io
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from data.reading_helpers import read, refusal, saved

from rocaudit import InputError, limits

# Seven lines: a title, a blank, the header, a row of two lines, a blank and a row.
ABOVE = 'Study 7\n\ny,s,n,id,note\n0,0.1,1,a,"two\nlines"\n\n1,0.9,1,b,\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("line", "options", "expected"),
    [
        ("0,low,1,c,", {}, "In line 8, column 's': 'low' is not a number. Correct it"),
        ("unknown,0.5,1,c,", {}, "In line 8, column 'y': 'unknown' is a third label; the column holds '0', '1', 'unk"),
        ("0,0,5,1,c,", {}, "In line 8 there are 6 cells, where the header has 5"),
        ("0,0.5", {}, "In line 8 there are 2 cells, where the header has 5"),
        ('0,0.5,1,c,"open\n1,0.6,1,d,', {}, "In line 8 a cell opens with a quotation mark"),
        ('0,0.5,1,c,"\n1,0.6,1,d,"', {}, "In line 8 a cell opens with a quotation mark"),
        ('0,"0."5,1,c,', {}, "In line 8 a cell opens with a quotation mark"),
        ("y,s,n,id,note", {}, "In line 8, column 's': 's' is not a number"),
        ("0,0.5,1,a ,", {"id": "id"}, "In line 8, column 'id': 'a' repeats the id of line 4."),
        ("0,0.5,1,,", {"cluster": "id"}, "In line 8, column 'id': the empty cell names no cluster"),
        ("0,0.5,1,NA,", {"cluster": "id"}, "In line 8, column 'id': 'NA' names no cluster"),
        ("0,0.5,,c,", {"count": "n"}, "In line 8, column 'n': the missing value gives no count"),
        ("0,0.5,-2,c,", {"count": "n"}, "In line 8, column 'n': '-2' is negative"),
        ("0,0.5,2.5,c,", {"count": "n"}, "In line 8, column 'n': '2.5' is not a whole number"),
        ("0,0.5,inf,c,", {"count": "n"}, "In line 8, column 'n': 'inf' is infinite"),
        ("0,0.5,1e16,c,", {"count": "n"}, "The counts in 'n' add up to more than the limit"),
        ("0,0.5,3,c,\n,,5,Total,", {"count": "n"}, "In line 9, column 'n': '5' is the total of the counts above it"),
        ("0,0.5,NA,c,", {"weight": "n"}, "In line 8, column 'n': the missing value gives no weight"),
        ("0,0.5,-0.1,c,", {"weight": "n"}, "In line 8, column 'n': '-0.1' is negative"),
        ("0,0.5,2.5,c,", {"credit": {"pd": "n"}}, "In line 8, column 'n': '2.5' is above 1"),
        ("0,0.5,,c,", {"credit": {"pd": "n"}}, "In line 8, column 'n': the missing value gives no PD"),
        ("0,0.5,-1,c,", {"credit": {"exposure": "n"}}, "In line 8, column 'n': '-1' is negative"),
        ("0,0.5,,c,", {"fraud": {"amount": "n"}}, "In line 8, column 'n': the missing value gives no amount"),
        ("0,0.5,1,,", {"credit": {"grade": "id"}}, "In line 8, column 'id': the empty cell is not a grade"),
        ("0,0.5,old,c,", {"groups": ["n"], "breaks": {"n": 5}}, "In line 8, column 'n': 'old' is not a number"),
    ],
)
def test_a_faulty_line(tmp_path, line_end, line, options, expected):
    path = saved(tmp_path, f"{ABOVE}{line}\n".replace("\n", line_end))
    assert refusal(path, **options).startswith(expected)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "The file is empty"),
        ("\ufeff\n \n", "The file is empty"),
        ("y,s\n", "no rows"),
        ("y,s\n,\n\n", "no rows"),
        ("y,s\n1,0.2\n1,0.3\n", "one class only, '1'"),
        ("y,s\n1,0.2\n0,\n", "one class only in the rows that are not excluded, '1'"),
        ("y,s\n1,\n0,NA\n", "all were excluded, 2 for no result"),
        ("y,s\n,1\nNA,2\n", "holds no labels"),
        ("Title\ny;ss;other\n0;1;2\n", "There is no column 's' in the header (line 2). Did you mean 'ss'?"),
        ("Title\n\nfirst,second\n0,1\n", "(line 3). Choose from 'first', 'second'"),
        ("y,s,s\n0,1,2\n", "'s' appears more than once in the header (line 1), as columns 2 and 3"),
        ("y,S,S \n0,1,2\n", "'s' appears more than once"),
        ("y,s\n1,0,0.5\n2,1,0.7\n", "In line 2 there are 3 cells, where the header has 2"),
        ("y,s,t\n0,1\n1,2,3,4\n", "In line 2 there are 2 cells"),
        ('{"y": 0, "s": 1}\n\n{"y": 1, "s": "x"}\n', "In line 3, column 's': 'x' is not a number"),
        ('{"y": 0, "s": 1}\n{"y": 1, "s": [0.2, 0.8]}\n', "In line 2, column 's': '[0.2, 0.8]' is not a number"),
        ('{"y": 0, "s": 1}\n{"y": 1, "s": 2, "s": 3}\n', "'s' appears more than once in line 2"),
        ('{"y": 0, "s": 0.5}\n{"y": 1, "s": true}\n', "In line 2, column 's': 'true' is not a number"),
        ('{"y": 0, "s": 1}\n{"y": 1, "s"', "Line 2 is not one whole JSON object"),
        ('{"y": 0, "s": 1}{"y": 1, "s": 2}', "Line 1 is not one whole JSON object"),
        ('[{"y": 0, "s": 1}]', "Write JSON Lines"),
        ('{"y": 0, "ss": 1}\n', "There is no column 's' in any line. Did you mean 'ss'?"),
        (gzip.compress(b"y,s\n0,1\n1,2\n", mtime=0)[:-6], "damaged or cut short"),
        (b"PAR1\x15\x00broken", "The Parquet file cannot be read"),
        (b"ARROW1\x00\x00broken", "The Arrow file cannot be read"),
        (b"PK\x03\x04broken", "The workbook cannot be read"),
        (bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011"), "The sas7bdat file cannot be read"),
        (b"$FL2broken", "The sav file cannot be read"),
        (np.random.default_rng(1).bytes(999), "is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_faulty_file(tmp_path, content, expected):
    assert expected in refusal(saved(tmp_path, content))


def test_a_refusal_leaves_no_thread_behind(tmp_path):
    before = set(threading.enumerate())
    # The traceback is kept, and with it everything that was reading the file.
    with pytest.raises(InputError) as kept:
        read(saved(tmp_path, "y,s\n0,low\n"))
    assert "not a number" in str(kept.value)
    assert set(threading.enumerate()) <= before


def test_an_exact_name_wins_over_another_case(tmp_path):
    assert read(saved(tmp_path, "y,S,s\n0,1,2\n1,3,4\n")).sample.scores["s"].tolist() == [2, 4]


def test_paths_and_encodings(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "Cannot read" in refusal(tmp_path)
    path = saved(tmp_path, "y,s,g\n0,1,é\n1,2,e\n".encode("cp1252"))
    assert "is not utf-8 text" in refusal(path, encoding="utf-8")
    assert "'klingon' is not an encoding" in refusal(path, encoding="klingon")


def test_a_statistical_file_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert "rocaudit[stat-files]" in refusal(saved(tmp_path, b"$FL2"))


def workbook(folder, sheets, hidden=()):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, scores in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write_column("B3", ["y", 0, None, 1])
            sheet.write_column("C3", ["s", scores[0], None, scores[1]])
            if name in hidden:
                sheet.hide()
    return saved(folder, content.getvalue(), "book.xlsx")


def test_sheets(tmp_path):
    path = workbook(tmp_path, {"Train": [1, 2], "Test": [3, 4], "{Bad}": [5, "x"]})
    assert "'Train', 'Test', '{Bad}' each have the wanted columns. Choose one with --sheet" in refusal(path)
    assert "no sheet 'Tset'. Did you mean 'Test'?" in refusal(path, sheet="Tset")
    assert refusal(path, sheet="{Bad}").startswith("In row 6 of sheet '{Bad}', column 's': 'x' is not a number")
    assert read(path, sheet="test").sample.scores["s"].tolist() == [3, 4]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    path = workbook(tmp_path, {"New": [1, 2], "Old": [3, 4]}, hidden=["Old"])
    assert (read(path).source.sheet, read(path, sheet="Old").source.sheet) == ("New", "Old")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"y": [0, 1], "s": [1, "x"]}, "In row 2 (counting from 1), column 's': 'x' is not a number"),
        ({"y": [0, 1], "s": [1, 2, 3]}, "y has 2, s has 3"),
        ({"y": [0, 1], "s": np.eye(2)}, "one dimension"),
        ({"y": [0, 1], "s": 0.5}, "one dimension"),
        ({"y": pd.Series([0, 1]), "s": pd.Series([1, 2], index=[1, 0])}, "different indexes"),
        ({"y": [], "s": []}, "no rows"),
        (pd.DataFrame([[0, 1, 2]], columns=["y", "s", "s"]), "more than once"),
        (
            pd.DataFrame({"y": [0, 1], "s": pd.to_datetime(["2026-01-01", "2026-01-02"])}),
            "'2026-01-01' is not a number",
        ),
        (pl.DataFrame({"y": [0, 1], "s": [[0.1, 0.9], [0.3, 0.7]]}), "values of the type List"),
        ([[0, 1], [1, 2]], "A list cannot be read as a table"),
    ],
)
def test_a_faulty_table(table, expected):
    assert expected in refusal(table)


@pytest.mark.parametrize("rows_above", [0, 300])
def test_the_limit_on_a_line(tmp_path, rows_above):
    above = "y,s,note\n" + "0,1,\n" * rows_above
    assert read(saved(tmp_path, f'{above}0,1,"{"x" * 500_000}"\n\n1,2,\n')).account.read == rows_above + 2
    message = refusal(saved(tmp_path, f"{above}0,1,{'x' * limits.LINE_BYTES}\n1,2,\n"))
    assert message.startswith(f"Line {rows_above + 2} is longer than the limit")


def test_the_limits_on_levels_and_classes():
    def table(levels):
        return {"y": np.arange(5000) % 2, "s": np.arange(5000), "g": np.arange(5000) % levels}

    assert len(read(table(limits.GROUP_LEVELS), groups=["g"]).sample.factors["g"].levels) == limits.GROUP_LEVELS
    assert "'g' has 101 different values" in refusal(table(101), groups=["g"])
    assert "gives 5,000 classes" in refusal(table(2), label="s", models=[{"score": "y"}])
    assert "gives 51 classes" in refusal(table(51), label="g", models=[{"prediction": "y"}])
    assert "limit of 200 characters" in refusal({"y": [0, 1], "s": [1, 2], "g": ["a", "b" * 201]}, groups=["g"])


@pytest.mark.parametrize("error", ["#DIV/0!", "#REF!", "#VALUE!", "#N/A"])
def test_a_workbooks_failed_formula_is_treated_as_in_a_csv(tmp_path, error):
    with xlsxwriter.Workbook(path := tmp_path / "table.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for row, values in enumerate([("y", "s"), (0, 0.1), (1, 0.8), (1,)], 2):
            sheet.write_row(row, 2, values)
        sheet.write_formula(5, 3, "=A1", None, error)
        sheet.write_formula(3, 4, "=A1", None, "#NUM!")  # In a column that is not read.
    if error == "#N/A":
        assert read(path).account.excluded == 1
    else:
        assert f"row 6 of sheet 'Sheet1', column 's': '{error}' is not a number" in refusal(path)
        assert f"'{error}' is not a number" in refusal(path, decimal=",")


def test_a_failed_formula_is_refused_in_xls_and_ods(tmp_path, monkeypatch):
    import xlwt
    from odf import namespaces, opendocument, table, text

    calcext = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
    monkeypatch.setitem(namespaces.nsdict, calcext, "calcext")

    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    ods = opendocument.OpenDocumentSpreadsheet()
    ods.spreadsheet.addElement(rows := table.Table(name="Data"))
    for row, values in enumerate([("y", "s"), ("0", "0.1"), ("1", "0.8"), ("1", "#DIV/0!")]):
        rows.addElement(cells := table.TableRow())
        for column, value in enumerate(values):
            cells.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=value))
            if value.startswith("#"):
                sheet.row(row).set_cell_error(column, value)
                # As LibreOffice writes it: the value is empty, and only the text shows the error.
                cell.setAttribute("stringvalue", "")
                cell.setAttribute("formula", "of:=1/0")
                cell.setAttrNS(calcext, "value-type", "error")
            else:
                sheet.write(row, column, value)
    book.save(tmp_path / "t.xls")
    ods.save(tmp_path / "t.ods")
    for name in ("t.xls", "t.ods"):
        assert "row 4 of sheet 'Data', column 's': '#DIV/0!' is not a number" in refusal(tmp_path / name)
