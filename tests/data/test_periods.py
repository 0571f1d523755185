"""Dates as people type them."""

import datetime

import numpy as np
import pandas as pd
import pytest
from data.reading_helpers import cells, read, refusal

from rocaudit.data.sample import PERIOD


def dated(dates):
    return {"y": [row % 2 for row in range(len(dates))], "s": range(len(dates)), "d": dates}


def periods(dates, **options):
    return read(dated(dates), period="d", **options).sample.factors[PERIOD]


@pytest.mark.parametrize(
    "dates",
    [
        ["2026-02-01", "2025-12-31"],
        ["2026/2/1 08:30", "2025/12/31 11:59:59 PM"],
        ["2026-02-01T00:30:00+09:00", "2025-12-31T23:59:59.999Z"],
        ["01/02/2026", "31/12/2025"],
        ["2/1/2026", "12/31/2025"],
        ["2/1/26", "12/31/25"],
        ["1.2.2026", "31.12.2025"],
        ["1 Feb 2026", "Wednesday, December 31st, 2025"],
        ["01FEB2026:08:30:00", "31-Dec-25"],
        ["2026年2月1日", "2025年12月"],
        ["2026-02", "2025M12"],
        ["02/2026", "December 2025"],
        [20260201, 202512],
        [datetime.date(2026, 2, 1), datetime.datetime(2025, 12, 31, 23, 59)],
        np.array(["2026-02-01", "2025-12-31"], "datetime64[D]"),
        pd.Series(pd.to_datetime(["2026-02-01 00:30", "2025-12-31 23:30"]).tz_localize("Asia/Tokyo")),
        pd.Series(pd.PeriodIndex(["2026-02", "2025-12"], freq="M")),
    ],
    ids=lambda dates: str(dates[0]),
)
def test_dates_are_cut_by_month(dates):
    factor = periods(dates)
    assert (factor.levels, factor.codes.tolist()) == (("2025-12", "2026-02"), [1, 0])


@pytest.mark.parametrize(
    ("dates", "options", "expected"),
    [
        (["2026Q1", "Q4 2025", "2026-q2", "3Q26"], {}, ["2026-Q1", "2025-Q4", "2026-Q2", "2026-Q3"]),
        ([2026.0, 2025.0], {}, ["2026", "2025"]),
        (["2026-03-31", "2026-04-01", "2026-Q4"], {"period_unit": "quarter"}, ["2026-Q1", "2026-Q2", "2026-Q4"]),
        (["01/02/2026", "03/04/2025"], {"period_unit": "year"}, ["2026", "2025"]),
        (["01/02/2026", "03/04/2026 10:00"], {"date_format": "%d/%m/%Y"}, ["2026-02", "2026-04"]),
        (["01/02/2026", "03/04/2026"], {"date_format": "%m/%d/%Y"}, ["2026-01", "2026-03"]),
        (["Jan-26", "Feb-26"], {"date_format": "%b-%y"}, ["2026-01", "2026-02"]),
        (["2026-01-02", "2026-03-04"], {"date_format": "%d/%m/%Y"}, ["2026-01", "2026-03"]),
    ],
)
def test_units_and_formats(dates, options, expected):
    assert cells(periods(dates, **options)) == expected


@pytest.mark.parametrize(
    ("dates", "options", "expected"),
    [
        (
            ["01/02/2026", "03/04/2026"],
            {},
            "'01/02/2026' could be read two ways, as in 2026-02 or in 2026-01. Give data.date",
        ),
        (["13/01/26", "14/02/26"], {}, "could be read two ways, as in 2026-01 or in 2013-01"),
        (["13/01/2026", "01/14/2026"], {}, "in another order"),
        (["2026-01-31", "2026-02-30"], {}, "row 2 (counting from 1), column 'd': '2026-02-30' is not a date"),
        (["Jan-26", "Feb-26"], {}, "is not a date"),
        ([24107, 24138], {}, "is not a date"),
        ([2026.1, 2026.11], {}, "'2026.1' is not a date"),
        (["2026-01", None], {}, "the empty cell is not a date"),
        (["2026-01", "2026-Q2"], {}, "'2026-Q2' is a quarter, not a month"),
        (["2026", "2025"], {"period_unit": "quarter"}, "is a year, not a quarter"),
        (["01/02/2026", "13/01/2026"], {"date_format": "%m/%d/%Y"}, "'13/01/2026' does not fit data.date_format"),
        (["01/02", "13/01"], {"date_format": "%d/%m"}, "has no year"),
        (np.arange("2000-01", "2020-02", dtype="datetime64[M]"), {}, "spans 241 periods"),
    ],
)
def test_refusals(dates, options, expected):
    assert expected in refusal(dated(dates), period="d", **options)


def test_a_period_column_may_be_a_group_too():
    factors = read(dated(["Q2 2025", "Q1 2026"]), period="d", groups=["d"]).sample.factors
    assert (factors[PERIOD].levels, factors["d"].levels) == (("2025-Q2", "2026-Q1"), ("Q1 2026", "Q2 2025"))
