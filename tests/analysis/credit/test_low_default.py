"""Books with few defaults, or with defaults that follow the economy."""

import numpy as np
import pytest
from credit_support import book, codes, loans, run
from scipy import stats
from support import table_rows, text_of

from rocaudit.errors import InputError
from rocaudit.report.html import render_html

LIGHTS = {"p_value": {"amber": 0.05, "red": 0.01}}
CREDIT = {"grade": "grade", "pd": "pd", "traffic_lights": LIGHTS}
# Defaults among 2,000 borrowers in each of twenty years. They average 1%.
CYCLE = [8, 12, 9, 14, 38, 52, 21, 10, 7, 6, 11, 15, 45, 58, 24, 13, 12, 16, 14, 15]
CLEAN = book(("A", 0.00001, 0, 100), ("B", 0.001, 0, 400), ("C", 0.01, 0, 300))


def years(pd=0.01):
    lines = [(pd, y, n, str(2000 + t)) for t, d in enumerate(CYCLE) for y, n in ((1, d), (0, 2000 - d))]
    return book(*lines, names=("pd", "y", "n", "year")) | {"grade": ["B"] * 40}


def by_method(found, metric, method):
    return {e.subset: e for e in found.results.estimates if (e.metric, e.method) == (metric, method)}


def test_long_run_pds_get_red_years_only_if_defaults_are_taken_as_independent():
    plain = run(years(), CREDIT, {"period": "year"})
    assert sum(e.light == "red" for e in plain.results.index.select("default_rate")) == 4
    assert "pd_too_low" in codes(plain)
    found = run(years(), CREDIT | {"asset_correlation": 0.12}, {"period": "year"})
    assert not [e for e in found.results.estimates if e.light == "red"]
    assert not {"pd_too_low", "red_light", "miscalibrated"} & codes(found).keys()
    assert all(test.light for test in by_method(found, "default_rate", "vasicek").values())
    assert "correlation of 12%" in codes(found)["pd_not_rejected"].text


def test_one_bad_year_is_no_warning_of_miscalibration_with_a_correlation():
    year = book(("B", 0.01, 1, 45), ("B", 0.01, 0, 1955))
    assert "miscalibrated" in codes(run(year, CREDIT))
    found = codes(run(year, CREDIT | {"asset_correlation": 0.12}))
    assert "miscalibrated" not in found
    assert found["calibration_if_independent"].kind == "result"
    assert "pd_too_low" in codes(run(year, CREDIT | {"asset_correlation": 0.001}))


def test_the_normal_test_catches_a_pd_that_each_year_alone_allows():
    criterion = {"metric": "default_rate", "method": "normal", "on": "p_value", "at_least": 0.05}
    found = run(years(0.005), CREDIT | {"asset_correlation": 0.24}, {"period": "year"}, criteria=[criterion])
    tests = by_method(found, "default_rate", "normal")
    expected = stats.norm.sf(stats.ttest_1samp(np.array(CYCLE) / 2000, 0.005).statistic)
    assert [test.p_value for test in tests.values()] == pytest.approx([expected] * 2)
    assert (found.verdict, tests[()].light) == ("not_met", "red")
    assert "pd_low_over_periods" in codes(found)
    assert "pd_not_rejected" not in codes(found)


def test_a_portfolio_without_defaults_gets_its_backtest():
    found = run(CLEAN, CREDIT)
    for grade, size in (("A", 800), ("B", 700), ("C", 300)):
        assert found.find("pd_upper_bound", subset=f"grade={grade}").value == pytest.approx(1 - 0.05 ** (1 / size))
    assert [finding.code for finding in found.findings if finding.kind == "warning"] == ["no_defaults"]
    # The Jeffreys test rejects grade A on no default at all.
    best = found.results.index.get("default_rate", subset=(("grade", "A"),))
    assert (best.p_value < 0.05, best.light) == (True, None)
    page = render_html(found.results)
    assert table_rows(page, "What the defaults can show")[3][:4] == ["C", "1.00%", "0", "0.99%"]
    assert "Discrimination" not in text_of(page)


@pytest.mark.parametrize(
    ("label", "positive"), [("1", None), ("Bad", "Bad"), ("Default", "1"), ("Good", None), ("0", "0")]
)
def test_one_label_that_may_not_mean_no_default_is_refused(label, positive):
    with pytest.raises(InputError, match="one class only"):
        run(CLEAN | {"y": [label] * 3}, CREDIT, {"positive": positive})


def test_the_detectable_excess_is_where_the_jeffreys_test_starts_to_reject():
    found = run(CLEAN | {"y": ["Good"] * 3}, CREDIT, {"positive": "Bad"})
    critical = next(d for d in range(1, 300) if stats.beta.cdf(0.01, d + 0.5, 300 - d + 0.5) < 0.05)
    assert found.find("critical_defaults", subset="grade=C").value == critical
    assert found.find("detectable_excess", subset="grade=C").value == pytest.approx(critical - 3)


def test_weights_leave_only_the_normal_test():
    table = loans()
    found = run(table, CREDIT | {"asset_correlation": 0.1}, {"weight": "w", "period": "year"})
    assert by_method(found, "default_rate", "vasicek")[()].has_note("needs_independent_rows")
    assert found.results.index.get("pd_upper_bound").has_note("counts_not_independent")
    gaps = [np.average((table["y"] - table["pd"])[k::2], weights=table["w"][k::2]) for k in (0, 1)]
    assert by_method(found, "default_rate", "normal")[()].statistic == pytest.approx(
        stats.ttest_1samp(gaps, 0).statistic
    )


def test_no_defaults_in_a_case_control_sample_still_gives_a_page():
    assert "No borrower defaulted" in render_html(run(CLEAN, CREDIT, {"sampling": "case_control"}).results)
