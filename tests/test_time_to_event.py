"""A time to event, from the plan to the verified folder."""

import json
import re
import tomllib

import numpy as np
import polars as pl
import pytest
from support import ROOT, said, table_rows, text_of

import rocaudit
from rocaudit.errors import InputError
from rocaudit.model import catalogue
from rocaudit.report.html import render_html

FOLDER = ROOT / "tests" / "reference" / "survival"
CASES = {case["id"]: case for case in json.loads((FOLDER / "survival.json").read_text())["cases"]}
PLAIN, COMPETING = (pl.read_csv(FOLDER / f"survival_{name}.csv") for name in ("plain", "competing"))
MODELS = [{"score": "risk_a", "threshold": 0.3}, {"score": "risk_b", "threshold": 0.3}]
DEMO = ROOT / "src" / "rocaudit" / "demo" / "simulated_recurrences.csv"
ROW, TIME = pl.int_range(pl.len()), pl.col("time")


def validated(table=PLAIN, models=MODELS, data=None, **plan):
    data = {"label": "status", "time": "time", "horizon": 5} | (data or {})
    return rocaudit.validate(table, plan={"data": data, "models": models} | plan)


def values(found):
    return {(e.key, e.method): (e.value, e.lower, e.upper) for e in found.results.estimates}


def simulated(rows):
    """The risk is the true one by time 5, and follow-up ends at any time up to 12."""
    rng = np.random.default_rng(0)
    hazard = 0.06 * np.exp(rng.normal(size=rows))
    event, censoring = rng.exponential(1 / hazard), rng.uniform(0, 12, rows)
    risk = -np.expm1(-5 * hazard)
    return pl.DataFrame({"time": np.minimum(event, censoring), "status": (event < censoring) * 1, "risk_a": risk})


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_primary_rows_are_the_reference_values(case):
    expected, threshold = case["values"], case["threshold"]
    data = {"horizon": case["horizon"]} | ({"competing": [2]} if expected["competing"] else {})
    models = [model | {"threshold": threshold} for model in MODELS]
    found = validated(FOLDER / case["file"], models, data, analysis={"decision_thresholds": threshold})

    def check(reference, *key, **where):
        estimate = found.find(*key, **where)
        if isinstance(reference, dict):
            assert estimate.std_error == pytest.approx(reference["se"], abs=1e-8)
            reference = reference["estimate"]
        assert estimate.value == pytest.approx(reference, abs=1e-8)

    names = {"auc": "auc", "brier": "brier"} | {f"c_{c}": f"{c}_to_horizon" for c in ("harrell", "uno", "wolbers")}
    for metric in (metric for metric, name in names.items() if name in expected):
        check(expected[names[metric]]["risk_b"], metric, "risk_b")
        check(expected[names[metric]]["difference"], f"{metric}_difference", "risk_a", versus="risk_b")
    for metric, reference in expected["at_threshold"]["risk_a"].items():
        check(reference, metric, "risk_a", at=f"threshold={threshold}")
    check(expected["net_benefit"]["risk_a"], "net_benefit", "risk_a", at=f"threshold={threshold}")
    check(expected["oe"]["risk_a"], "observed_over_expected", "risk_a")
    check(expected["scaled_brier"]["risk_a"], "scaled_brier", "risk_a")
    check(expected["observed"], "observed_risk")
    for name, metric in (("cases", "events"), ("censored", "censored"), ("beyond", "followed_beyond")):
        check(expected[name], metric)


def test_every_primary_interval_is_claimed_by_a_simulation():
    found = validated(COMPETING.with_columns(site=ROW % 2), data={"horizon": 36, "competing": 2, "groups": "site"})
    given = {(e.metric, e.method) for e in found.results.estimates if e.primary and e.interval}
    assert len(given) > 25
    assert [pair for pair in given if not catalogue.bound_is_tested(pair[0], "independent", pair[1])] == []


def test_order_spelling_counts_and_engines_change_no_number():
    plain = validated()
    assert values(validated(PLAIN.reverse())) == values(plain)
    assert values(validated(PLAIN.lazy())) == values(plain)
    words = PLAIN.with_columns(pl.col("status").replace_strict({0: "Alive", 1: "dead"}))
    spelled = validated(words, data={"positive": "Dead", "censored": ["alive", "lost"]})
    assert spelled.find("auc", "risk_a") == plain.find("auc", "risk_a")
    counted = validated(PLAIN.with_columns(n=5), data={"count": "n"})
    assert values(counted) == values(validated(pl.concat([PLAIN] * 5)))
    assert counted.find("c_uno", "risk_a").std_error == pytest.approx(plain.find("c_uno", "risk_a").std_error / 5**0.5)


def test_a_subgroup_is_its_own_cohort():
    table = PLAIN.with_columns(site=ROW % 2)
    whole, part = validated(table, data={"groups": "site"}), validated(table.filter(site=1))
    for metric in ("auc", "c_uno", "observed_over_expected"):
        found = whole.find(metric, "risk_b", subset="site=1")
        assert found.interval == pytest.approx(part.find(metric, "risk_b").interval)


def test_a_score_that_falls_with_risk_ranks_alike_and_is_no_risk():
    model = {"score": "free", "direction": "lower", "threshold": 0.7}
    found, plain = validated(PLAIN.with_columns(free=1 - pl.col("risk_a")), [model]), validated()
    assert found.find("c_uno", "free").value == plain.find("c_uno", "risk_a").value
    assert found.find("ppv", "free", at="threshold=0.7").value == plain.find("ppv", "risk_a", at="threshold=0.3").value
    assert "Nothing in this report supports reading" in text_of(render_html(found.results))


def test_a_single_precision_time_at_the_horizon_is_at_the_horizon():
    table = PLAIN.with_columns(TIME.round(1))
    single = validated(table.cast({"time": pl.Float32}), data={"horizon": 3.2})
    assert table.filter(time=3.2).height
    assert single.find("followed_beyond").value == table.filter(TIME > 3.2).height


def test_the_account_has_rows_without_a_time_a_status_or_a_result():
    table = PLAIN.with_columns(
        time=pl.when(ROW >= 2).then("time"),
        status=pl.when(ROW == 5).then(9).when(ROW != 6).then("status"),
        risk_b=pl.when(ROW != 7).then("risk_b"),
    )
    found = validated(table, data={"unknown": 9})
    reasons = {exclusion.reason: exclusion.total for exclusion in found.results.rows.exclusions}
    assert reasons == {"unknown": 1, "no_label": 1, "no_time": 2, "no_result": 1}
    assert "2 with no follow-up time" in said(found)["rows_excluded"]
    assert sum(found.find(metric).value for metric in ("events", "censored", "followed_beyond")) == 295


def test_follow_up_can_be_joined_from_another_file(tmp_path):
    table = PLAIN.with_columns(key=ROW)
    table.select("key", "time", "status").reverse().write_csv(tmp_path / "outcomes.csv")
    join = {"file": str(tmp_path / "outcomes.csv"), "on": "key"}
    found = validated(table.drop("time", "status"), data={"join": [join]})
    assert found.find("c_uno", "risk_a") == validated().find("c_uno", "risk_a")


def test_criteria_take_a_method_and_a_level_of_their_own():
    expected = CASES["survival_plain"]["values"]["uno_to_horizon"]["risk_a"]
    bound = expected["estimate"] - 1.6448536269514722 * expected["se"]
    criterion = {"metric": "c_uno", "model": "risk_a", "method": "survival_wald", "alpha": 0.05}
    found = validated(criteria=[criterion | {"at_least": bound + step} for step in (-1e-6, 1e-6)])
    assert [judgement.met for judgement in found.criteria] == [True, False]


def test_censoring_does_not_pass_for_miscalibration():
    table = simulated(6000)
    assert "calibrated" in said(validated(table, MODELS[:1]))
    hazard = -np.log1p(-table["risk_a"].to_numpy())
    too_extreme = table.with_columns(risk_a=-np.expm1(-1.2 * hazard**1.5))
    assert "too extreme" in said(validated(too_extreme, MODELS[:1]))["miscalibrated"]


def test_heavy_censoring_and_few_events_are_warned_of():
    assert "heavy_censoring" in said(validated(simulated(3000), MODELS[:1], {"horizon": 11}))
    findings = said(validated(simulated(200), MODELS[:1]))
    assert re.match(r"Only \d+ rows with the event by time 5", findings["few_events_by_horizon"])
    assert "heavy_censoring" not in findings


@pytest.mark.parametrize(
    ("table", "data", "message"),
    [
        (PLAIN.with_columns(TIME - 1), {}, r"[Rr]ow \d+.*is negative"),
        (PLAIN.with_columns(time=float("inf")), {}, "infinite"),
        (COMPETING, {"horizon": 36}, r"'2'.*is not the event \('1'\) or censoring \('0'\)"),
        (PLAIN, {"horizon": 1825}, "Too few rows are followed beyond the horizon of 1825: 0.*unit of 'time'"),
        (PLAIN.with_columns(TIME.clip(0, 5), status=(TIME < 5) * pl.col("status")), {}, "just below 5"),
        (PLAIN, {"horizon": 1e-9}, "No row has the event"),
        (PLAIN, {"horizon": None}, "needs a horizon"),
        (PLAIN, {"horizon": 0}, "horizon"),
        (PLAIN, {"time": None}, "data.horizon needs a column"),
        (PLAIN, {"time": "risk_a"}, "also the label, a group or a score"),
        (PLAIN, {"positive": 0}, "both data.censored and data.positive"),
        (PLAIN, {"competing": "1.0"}, "two meanings"),
        (PLAIN.rename({"status": "censored"}), {"label": "censored"}, "could mean the event or censoring"),
        (PLAIN.with_columns(n=10**6), {"count": "n"}, "limit for counted rows"),
        (PLAIN, {"cluster": "risk_b"}, "data.cluster cannot be used.*independent rows"),
        (PLAIN, {"weight": "risk_b"}, "data.weight cannot be used"),
        (PLAIN, {"sampling": "case_control"}, "data.sampling cannot be used"),
        (PLAIN, {"missing": "worst_case"}, "no worst result"),
        (PLAIN, {"period": "risk_b"}, "data.period cannot be used"),
    ],
)
def test_faulty_data_and_keys_are_refused(table, data, message):
    with pytest.raises(InputError, match=message):
        validated(table, data=data)


@pytest.mark.parametrize(
    "plan",
    [
        {"profile": "credit"},
        {"analysis": {"prevalence": 0.1}},
        {"credit": {"pd": "p"}},
        {"models": [{"prediction": "p"}]},
    ],
)
def test_what_cannot_apply_is_refused(plan):
    with pytest.raises(InputError, match="cannot be used with a time to event"):
        validated(**plan)


AWKWARD = {
    "constant": PLAIN.with_columns(risk_a=0.3),
    "zeros": PLAIN.with_columns(risk_a=0.0),
    "calls": PLAIN.with_columns(pl.col("risk_a").round(0)),
    "identical": PLAIN.with_columns(risk_a="risk_b"),
    "perfect": PLAIN.with_columns(risk_a=1 / (1 + TIME)),
    "points": PLAIN.with_columns(pl.col("risk_a", "risk_b") * 100),
    "infinite": PLAIN.with_columns(risk_a=pl.when(pl.col("risk_a") > 0.2).then(np.inf).otherwise("risk_a")),
    "no censoring": PLAIN.with_columns(status=1),
    "one event": PLAIN.with_columns(status=(TIME.min() == TIME) * 1),
    "one time": PLAIN.with_columns(time=pl.when(TIME > 5).then(9).otherwise(0)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_give_a_page_on_which_every_gap_has_a_reason(name):
    # Sites with one row, with none that is analysed, with only short follow-up and with only long.
    site = pl.when(ROW < 2).then(ROW).when(TIME < 1).then(2).when(TIME > 9).then(3).otherwise(4)
    table = AWKWARD[name].with_columns(site=site, risk_b=pl.when(ROW != 1).then("risk_b"))
    found = validated(table, data={"groups": "site"}, profile="clinical").results
    assert [e.key for e in found.estimates if e.value is None and e.p_value is None and not e.notes] == []
    assert not re.search(r"\b(nan|None|inf)\b", text_of(render_html(found)))


def test_the_demo_is_written_in_every_format_and_verifies(cli, tmp_path):
    out = tmp_path / "demo"
    assert cli("demo", "--profile", "survival", "--out", out, "--format", "html,docx,xlsx").status == 0
    done = cli("verify", out, "--data", DEMO)
    assert done.status == 0, done.out + done.err
    events = pl.read_csv(DEMO).drop_nulls().filter(pl.col("years") <= 5, status=1).height
    page = (out / "report.html").read_text(encoding="utf-8")
    assert table_rows(page, "Follow-up of")[1] == ["Had the event", str(events)]
    assert f"{events} with recurrence by 5 years" in text_of(page)
    assert "logistic" not in text_of(page).casefold()


def test_the_manuals_plan_runs():
    (plan,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "time-to-event.md").read_text("utf-8"), re.DOTALL)
    assert rocaudit.validate(DEMO, plan=tomllib.loads(plan)).verdict == "met"


def test_init_proposes_the_layout_and_leaves_the_horizon_to_the_author(cli):
    plan = tomllib.loads(cli("init", FOLDER / "survival_plain.csv").out)
    assert plan["data"].items() >= {"label": "status", "time": "time", "positive": "1", "horizon": "<choose>"}.items()
    plan["data"]["horizon"] = 5
    assert rocaudit.validate(PLAIN, plan=plan).find("c_uno", "risk_b") == validated().find("c_uno", "risk_b")
    plan = tomllib.loads(cli("init", DEMO).out)
    assert [plan["data"][key] for key in ("time", "positive", "competing")] == ["years", "<choose>", "<choose>"]
    assert plan["data"]["groups"] == ["centre", "sex", "age"]


def warns_of_follow_up(table, label):
    plan = {"data": {"label": label}, "models": MODELS[:1], "analysis": {"n_resamples": 200}}
    return "looks_like_follow_up" in said(rocaudit.validate(table, plan=plan))


@pytest.mark.parametrize(
    ("time", "label", "warns"),
    [
        *((time, "status", True) for time in ("time", "years", "futime", "Follow-up (days)")),
        *((time, "class", True) for time in ("OS.time", "os_months", "days_to_death", "survival_time")),
        ("duration", "event", True),
        ("Time", "Class", False),
        ("duration", "default", False),
        ("months", "loan_status", False),
        ("time_in_hospital", "status", False),
    ],
)
def test_a_two_class_run_warns_of_a_column_of_follow_up(time, label, warns):
    assert warns_of_follow_up(PLAIN.rename({"time": time, "status": label}), label) == warns


def test_a_calendar_year_is_no_follow_up():
    assert not warns_of_follow_up(PLAIN.with_columns(year=2010 + TIME.round()).drop("time"), "status")
