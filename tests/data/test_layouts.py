"""Tables in other layouts are read, or refused with a message that names the layout."""

import pytest
import xlsxwriter
from data.reading_helpers import cells, read, refusal, saved

from rocaudit import InputError
from rocaudit.data.preview import preview
from rocaudit.data.sample import PERIOD


@pytest.mark.parametrize(
    "content",
    [
        '"y" "s"\n1 0.9\n0 0.2\n1 0.4\n',
        "y s\n1   0.9\n0   0.2\n1   0.4\n",
        '"y" "s"\n"1" 1 0.9\n"2" 0 0.2\n"7" 1 0.4\n',
        '"y"\t"s"\n"a"\t1\t0.9\n"b"\t0\t0.2\n"c"\t1\t0.4\n',
        '"y","s"\n"1",1,0.9\n"2",0,0.2\n"3",1,0.4\n',
    ],
)
def test_rs_write_table(tmp_path, content):
    sample = read(path := saved(tmp_path, content)).sample
    assert (cells(sample.label), sample.scores["s"].tolist()) == (["1", "0", "1"], [0.9, 0.2, 0.4])
    assert preview(path).header == ("y", "s")


@pytest.mark.parametrize("content", ['"id","y","s"\n"a",1,0,9\n"b",0,0,2\n', '"id";"y";"s"\n"a";1;0.9;\n"b";0;0.2;\n'])
def test_another_extra_cell_is_not_a_row_name(tmp_path, content):
    assert "there are 4 cells" in refusal(saved(tmp_path, content))


def test_excels_serial_dates_are_periods():
    # 1 January 2025 is day 45658.
    sample = read({"y": [0, 1, 0], "s": [1, 2, 3], "d": [45657, 45658, 45689.5]}, period="d").sample
    assert cells(sample.factors[PERIOD]) == ["2024-12", "2025-01", "2025-02"]


@pytest.mark.parametrize("cell", ["[0.1,0.9]", "[0.1 0.9]", "tensor(0.9)", "np.float32(0.9)", "(0.1, 0.9)"])
def test_wrapped_numbers(cell):
    assert "vector or a tensor" in refusal({"y": [1, 0], "s": [cell, cell]})


@pytest.mark.parametrize("score", ["Score", "Model A", "Model A Score"])
def test_a_header_of_two_rows(tmp_path, score):
    rows = [["Truth", "Model A", "", "Model B", ""], ["", "Score", "Call", "Score", "Call"]]
    rows += [[1, 0.9, 1, 0.6, 1], [0, 0.2, 0, 0.7, 1]]
    with xlsxwriter.Workbook(workbook := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    for path in (workbook, saved(tmp_path, "\n".join(",".join(map(str, row)) for row in rows))):
        assert "header takes two rows" in refusal(path, label="Truth", models=[{"score": score}])
        with pytest.raises(InputError, match="header takes two rows"):
            preview(path)


def test_headings_above_a_whole_header_are_titles(tmp_path):
    assert read(saved(tmp_path, "Truth,Models,\ny,s,t\n1,0.9,0.8\n0,0.2,0.3\n")).account.analysed == 2


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (",cat,dog,fox\ncat,9,1,0\ndog,2,7,1\nfox,0,0,10\n", {"label": "cat", "models": [{"prediction": "dog"}]}),
        ("truth,0,1\n0,50,3\n1,4,20\n", {}),
        ("band,goods,bads\n1,90,2\n2,70,9\n3,30,25\n", {"label": "bads", "models": [{"score": "band"}]}),
        ("grade,n_default,n_non_default\nA,2,90\nB,9,70\n", {}),
    ],
)
def test_a_tallied_table_is_shown_the_layout_for_counts(tmp_path, content, options):
    path = saved(tmp_path, content)
    assert "--count n" in refusal(path, **options)
    with pytest.raises(InputError, match="--count n"):
        preview(path)
