"""Read workbooks, pandas frames and statistical files in an environment that has no pyarrow."""

from importlib.util import find_spec

import pandas as pd
import pyreadstat
import xlsxwriter

import rocaudit

assert find_spec("pyarrow") is None, "pyarrow is installed"
FRAME = pd.DataFrame({"y": [0, 0, 1, 1, 1], "s": [0.1, 0.5, 0.3, 0.9, None], "g": ["a", "b", "a", "b", None]})


def check(table, **flags):
    found = rocaudit.validate(table, label="y", scores="s", groups="g", **flags)
    # Three of the four pairs of a positive and a negative are in order.
    assert found.find("auc", "s").value == 3 / 4
    assert found.find("auc", "s", subset="g=a").value == 1


def workbook(last_score):
    with xlsxwriter.Workbook("table.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([FRAME.columns, *FRAME.dropna().to_numpy(), [1]]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula(5, 1, "=1/0", None, last_score)
    return "table.xlsx"


check(workbook("#N/A"))
try:
    check(workbook("#DIV/0!"))
    refusal = "An error cell was read as a missing value."
except rocaudit.InputError as error:
    refusal = str(error)
assert "'#DIV/0!' is not a number" in refusal, refusal

for text in (object, "str", "string", "category"):
    check(FRAME.astype({"g": text}))
for label in ("Int64", "boolean", "category", object):
    check(FRAME.astype({"y": label, "s": "Float64"}))
for zone in (None, "Asia/Tokyo"):
    check(FRAME.assign(day=pd.date_range("2026-01-30", periods=5, tz=zone)), period="day")
for write in (pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport):
    write(FRAME, "table.data")
    check("table.data")
print("Workbooks, pandas frames and statistical files are read without pyarrow.")
