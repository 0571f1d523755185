"""Ordinary files that could give a wrong number without a word: each is read rightly, or refused."""

import struct
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from data.reading_helpers import PREDICTION, cells, plan_of, read, refusal, saved

import rocaudit
from rocaudit import InputError
from rocaudit.data.baseline import read_baseline
from rocaudit.data.sample import PERIOD

CONFIDENCE = [{"score": "s", "confidence_in": "p"}]


def test_statas_floats_keep_their_precision(tmp_path):
    scores = np.array([0.7, 0.7, 0.9, 0.1, 0.2], np.float32)
    pd.DataFrame({"y": [1, 1, 1, 0, 0], "s": scores, "g": scores}).to_stata(tmp_path / "t.dta")
    results = rocaudit.validate(tmp_path / "t.dta", label="y", scores="s", threshold=0.7, n_resamples=200)
    assert results.find("sensitivity", "s", at="threshold=0.7").value == 1
    assert read(tmp_path / "t.dta", groups=["g"]).sample.factors["g"].levels == ("0.1", "0.2", "0.7", "0.9")


@pytest.mark.parametrize("width", [4, 5, 7])
def test_a_short_sas_number_is_the_decimal_that_was_cut(tmp_path, width):
    scores = [0.7, 0.1, 12.3, -0.35, 0.0, 300.0, 0.015]
    pyreadstat.write_xport(
        pd.DataFrame({"y": [1, 0, 1, 0, 1, 0, 1], "s": scores}), tmp_path / "t.xpt", file_format_version=5
    )
    raw = bytearray((tmp_path / "t.xpt").read_bytes())
    struct.pack_into(">h", raw, raw.index(b"NAMESTR HEADER") - 20 + 80 + 140 + 4, width)
    start = raw.index(b"OBS     HEADER") - 20 + 80
    rows = b"".join(raw[start + 16 * row :][: 8 + width] for row in range(len(scores)))
    path = saved(tmp_path, bytes(raw[:start]) + rows.ljust(160), "short.xpt")
    assert pyreadstat.read_xport(path)[0]["s"][0] < 0.7
    assert read(path).sample.scores["s"].tolist() == scores


@pytest.mark.parametrize(("unit", "expected"), [("tm", ["2025-01", "2025-12"]), ("tq", ["2025-Q1", "2025-Q4"])])
def test_statas_months_and_quarters_are_periods(tmp_path, unit, expected):
    frame = pd.DataFrame({"y": [0, 1], "s": [0.1, 0.2], "d": pd.to_datetime(["2025-01-01", "2025-12-01"])})
    frame.to_stata(tmp_path / "t.dta", convert_dates={"d": unit})
    assert cells(read(tmp_path / "t.dta", period="d").sample.factors[PERIOD]) == expected


@pytest.mark.parametrize("shown_as", ["MONYY7.", "YYQ6.", "YYMMN6.", "YYMMDD10."])
def test_sas_months_and_quarters_are_periods(tmp_path, shown_as):
    # 1 January 2025 is 65 years and 17 leap days after 1 January 1960.
    frame = pd.DataFrame({"y": [0, 1], "s": [0.1, 0.2], "d": [65 * 365 + 17, 65 * 365 + 17 + 31]})
    pyreadstat.write_xport(frame, tmp_path / "t.xpt", variable_format={"d": shown_as})
    assert cells(read(tmp_path / "t.xpt", period="d").sample.factors[PERIOD]) == ["2025-01", "2025-02"]


@pytest.mark.parametrize(
    "options",
    [
        {"models": [{"score": "y"}]},
        {"models": [{"prediction": "Y"}]},
        {"models": [{"class_scores": {"0": "s", "1": "y"}}]},
        {"models": [{"score": "s", "confidence_in": "y"}]},
        {"credit": {"pd": "y"}},
    ],
)
def test_the_label_cannot_be_a_models_output(options):
    assert "both the label and a model's output" in refusal({"y": [0, 1], "s": [0.6, 0.7]}, **options)


@pytest.mark.parametrize(("one", "other"), [("1.1", "1.10"), ("A", "a"), ("250", "250.0"), ("01", "1")])
def test_classes_that_look_alike_are_refused_or_kept_apart(one, other):
    table = {"y": [one, other, "1.2", other, one, "2.1"], "p": [other, one, "1.2", other, one, "2.1"]}
    message = refusal(table, models=PREDICTION)
    assert all(part in message for part in (repr(one), repr(other), "data.classes"))
    plan = {"data": {"classes": [one, other, "1.2", "2.1"]}}
    results = rocaudit.validate(table, label="y", predictions="p", plan=plan, n_resamples=200)
    assert results.find("accuracy", "p").value == pytest.approx(4 / 6)


def test_a_code_that_only_the_predictions_lengthen_is_refused():
    assert "'1.10' and '1.1'" in refusal({"y": ["1.1", "1.2", "2.1"], "p": ["1.10", "1.2", "2.1"]}, models=PREDICTION)


@pytest.mark.parametrize(
    ("labels", "predictions", "options"),
    [
        (["0", "1", "2"], ["0.0", "1.0", "2.0"], {}),
        (["Cat", "Dog", "Fox"], ["cat", "dog", "fox"], {}),
        (["Cat", "cat", "dog", "fox"], ["cat", "cat", "dog", "fox"], {"classes": ["cat", "dog", "fox"]}),
        (["1", "1.0", "0"], ["1", "1", "0.0"], {}),
        (["Poor", "poor", "Good"], ["poor", "POOR", "good"], {"positive": "poor"}),
    ],
)
def test_spellings_of_one_class_still_merge(labels, predictions, options):
    sample = read({"y": labels, "p": predictions}, models=PREDICTION, **options).sample
    assert sample.label.codes.tolist() == sample.predictions["p"].tolist()


def test_two_listed_classes_may_differ_in_case_alone():
    sample = read({"y": ["a", "A"], "s": [1, 2]}, classes=["A", "a"], positive="A").sample
    assert (sample.label.levels, sample.label.codes.tolist()) == (("a", "A"), [0, 1])


DIGITS = "a,1,1\nb,0,0\nc,1,0\nd,0,0\ne,1,1\nf,0,1\ng,1,1\nh,0,0\n"
WORDS = "a,cat,cat\nb,dog,cat\nc,dog,dog\nd,cat,dog\ne,cat,cat\nf,dog,dog\n"


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (DIGITS + "Total,4,4\n", 10),
        (DIGITS + "Mean,0.5,0.5\n", 10),
        (DIGITS + ",Total,8\n", 10),
        ("case,truth,model\n" + DIGITS, 2),
        (DIGITS + "id,y,p\n" + DIGITS, 10),
        (DIGITS + "i,2,2\nj,2,1\nTotal,8,7\n", 12),
        ("a,1,1\nb,1,1\n" + "c,0,0\n" * 6 + "Total,2,2\n", 10),
        ("case,truth,model\n" + WORDS, 2),
        (WORDS + "Count,6,6\n", 8),
        (WORDS + ",Grand Total,\n", 8),
    ],
)
def test_a_stray_row_is_not_a_class(tmp_path, body, line):
    assert refusal(saved(tmp_path, "id,y,p\n" + body), models=PREDICTION).startswith(f"In line {line},")


@pytest.mark.parametrize("body", [DIGITS + "i,2,2\n", WORDS + "g,fox,fox\n", "g,fox,cat\n" + WORDS])
def test_a_rare_class_is_a_class(tmp_path, body):
    assert len(read(saved(tmp_path, "id,y,p\n" + body), models=PREDICTION).sample.label.levels) == 3


@pytest.mark.parametrize("codes", [[-999, -999], [-1, -1], [-9], [999], [99, 99], [-999.9], [-8, -9, -9]])
def test_a_code_among_probabilities_is_refused_until_the_plan_explains_it(codes):
    table = {"y": [1, 0, 1, 0] + [0] * len(codes), "s": [0.9, 0.2, 0.4, 0.5, *codes]}
    for source in (table, pl.LazyFrame(table, strict=False)):
        message = refusal(source)
        assert "data.equivocal" in message
        assert "probability = false" in message
    assert read(table, equivocal=sorted(set(codes))).account.analysed == 4
    assert read(table, models=[{"score": "s", "probability": False}]).account.excluded == 0


@pytest.mark.parametrize("scores", [[-1, 0, 1, -1], [0.5, 1.2, 0.1, 1.2], [-1, -0.5, 0.3, -1], [0.5, 40, 99, 99]])
def test_scores_on_another_scale_are_not_codes(scores):
    assert read({"y": [0, 1, 0, 1], "s": scores}).account.analysed == 4


@pytest.mark.parametrize("dtype", [pl.Float64, pl.Float32])
def test_a_confidence_becomes_the_probability_of_the_positive_class(dtype):
    table = pl.DataFrame(
        {"y": [1, 0, 1, 0, 1], "p": [1, 0, 0, 1, None], "s": pl.Series([0.8, 0.9, 0.7, 0.6, 0.9], dtype=dtype)}
    )
    for source in (table, table.lazy()):
        dataset = read(source, models=CONFIDENCE)
        assert sorted(dataset.sample.scores["s"]) == pl.Series([0.1, 0.3, 0.6, 0.8], dtype=dtype).to_list()
        assert [(item.reason, item.total) for item in dataset.account.exclusions] == [("no_result", 1)]
    assert read(table, models=CONFIDENCE, positive="0").sample.scores["s"] == pytest.approx([0.2, 0.9, 0.7, 0.4])


def test_a_baselines_confidence_is_converted_too():
    plan = plan_of(CONFIDENCE, positive="bad")
    assert read_baseline({"p": ["bad", "good"], "s": [0.8, 0.9]}, plan).scores["s"].tolist() == [0.8, 0.1]
    with pytest.raises(InputError, match="no column 'p'"):
        read_baseline({"s": [0.8, 0.9]}, plan)


def test_a_confidence_must_be_a_probability_with_one_meaning():
    assert "is not a probability" in refusal({"y": [0, 1], "p": [0, 1], "s": [80, 90]}, models=CONFIDENCE)
    with pytest.raises(ValueError, match="also used as something else"):
        plan_of([*CONFIDENCE, {"name": "raw", "score": "s"}])


def with_groups(words):
    return "y,s,g\n" + "".join(f"{row % 2},0.{row * 37 % 100},{words[row % len(words)]}\n" for row in range(40))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp932", ["東京", "大阪", "名古屋"]),
        ("cp932", ["男", "女"]),
        ("cp949", ["서울", "부산", "대구"]),
        ("cp949", ["남", "여"]),
        ("cp1251", ["Москва", "Казань", "Самара"]),
        ("cp1251", ["М", "Ж"]),
        ("cp1251", ["м", "ж"]),
        ("cp1251", ["2б", "3"]),
    ],
)
def test_other_scripts_are_not_read_as_chinese(tmp_path, encoding, words):
    path = saved(tmp_path, with_groups(words).encode(encoding))
    assert "--encoding" in refusal(path, groups=["g"])
    assert set(read(path, groups=["g"], encoding=encoding).sample.factors["g"].levels) == set(words)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["男", "女"]),
        ("gbk", ["腺癌", "鳞癌"]),
        ("gbk", ["深圳", "杭州"]),
        ("cp1252", ["°C", "µg"]),
        ("cp1252", ["Leeds à côté", "Paris"]),
        ("cp1252", ["€", "£"]),
    ],
)
def test_chinese_and_western_text_are_read_unasked(tmp_path, encoding, words):
    path = saved(tmp_path, with_groups(words).encode(encoding))
    assert set(read(path, groups=["g"]).sample.factors["g"].levels) == set(words)


def merged_workbook(folder, format):
    """On the second sheet and from cell B2: labels 1, 1, 0, 0, and counts, in merged pairs."""
    path = folder / f"merged.{format}"
    frame = pd.DataFrame({"y": [1, 1, 0, 0], "n": [5, 5, 7, 7], "s": [0.9, 0.4, 0.5, 0.1]}).set_index(["y", "n", "s"])
    if format != "xls":
        with pd.ExcelWriter(path, engine="odf" if format == "ods" else "xlsxwriter") as writer:
            pd.DataFrame({"note": ["none"]}).to_excel(writer, sheet_name="Notes")
            frame.assign(x=1).to_excel(writer, sheet_name="Data", startrow=1, startcol=1)
        return path
    book = xlwt.Workbook()
    book.add_sheet("Notes").write_merge(0, 5, 3, 3, "none")
    sheet = book.add_sheet("Data")
    for column, name in enumerate(frame.index.names, 1):
        sheet.write(1, column, name)
    for row, (label, count, score) in enumerate(frame.index, 2):
        sheet.write(row, 3, score)
        if row % 2 == 0:
            sheet.write_merge(row, row + 1, 1, 1, int(label))
            sheet.write_merge(row, row + 1, 2, 2, int(count))
    book.save(path)
    return path


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods"])
def test_merged_labels_are_filled_and_merged_numbers_refused(tmp_path, format):
    path = merged_workbook(tmp_path, format)
    assert cells(read(path).sample.label) == ["1", "1", "0", "0"]
    assert refusal(path, count="n").startswith("In row 3 of sheet 'Data', column 'n': a number is merged")


def formula_workbook(path, values):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", "s"])
        for row, value in enumerate(values, 1):
            sheet.write(row, 0, row % 2)
            sheet.write_formula(row, 1, f"=A{row + 1}/2", None, value)
    return path


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(path.with_name("other.xlsx"), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return path.with_name("other.xlsx")


@pytest.mark.parametrize("unsaved", [b"<v></v>", b"<v />", b""])
def test_a_formula_with_no_saved_value_is_refused(tmp_path, unsaved):
    path = rewritten(formula_workbook(tmp_path / "t.xlsx", [0.5, 0.1, 0.25]), b"<v>0.25</v>", unsaved)
    assert refusal(path).startswith("In row 4 of sheet 'Sheet1', column 's': the formula has no saved value")


def test_formulas_saved_as_zero_are_refused_and_one_that_gives_no_text_is_missing(tmp_path):
    assert "no saved value" in refusal(formula_workbook(tmp_path / "t.xlsx", [0, 0, 0]))
    path = rewritten(formula_workbook(tmp_path / "t.xlsx", [0.5, 0.1, "blank"]), b"<v>blank</v>", b"<v></v>")
    assert read(path).account.excluded == 1


def test_nul_padding_makes_no_new_level(tmp_path):
    path = saved(tmp_path, with_groups(["Leeds", "York"]) + "1,0.5,Leeds\0\n")
    assert read(path, groups=["g"]).sample.factors["g"].levels == ("Leeds", "York")
