"""`rocaudit check`, the protocol's hash, and errors in a plan's TOML."""

import hashlib
import json
import tomllib

import pytest
from record.reports import STORED, snapshot
from support import simulated, write_csv

import rocaudit
from rocaudit import InputError
from rocaudit.analysis.store import Store
from rocaudit.analysis.verdict import judge_all
from rocaudit.model import catalogue
from rocaudit.plan import Criterion
from rocaudit.plan.build import build_plan
from rocaudit.plan.criteria import check_criteria

PLAN = """[data]
label = "y"
positive = 1
groups = ["site"]

[[models]]
score = "a"
threshold = 0.5

[analysis]
n_resamples = 200

[[criteria]]
metric = "auc"
at_least = 0.60
"""
# Written out by hand. No release may give this plan another hash.
CANONICAL = (
    '{"analysis":{"n_resamples":"200"},"criteria":[{"at_least":"0.6","metric":"auc"}],'
    '"data":{"groups":"site","label":"y","positive":"1"},"models":[{"score":"a","threshold":"0.5"}]}'
)
PROTOCOL = hashlib.sha256(CANONICAL.encode()).hexdigest()


@pytest.fixture
def check(cli, tmp_path):
    def run(plan, *data):
        (tmp_path / "plan.toml").write_bytes(plan.encode())
        return cli("check", tmp_path / "plan.toml", *data)

    return run


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("clinical", "71a0b01fa9048d2cfd0e5a69203041099cfa3b3834e886bb726b7e3c5dd74462"),
        ("credit", "bca02c897450f1916a1b26d1c381514e8c3402012f03898afb1d81541ee8401a"),
        ("fraud", "cd4f11880611747a23d861ad90e45856a2f2c476ae5c2281cc72cc0982b271ad"),
        ("multiclass", "e67a99727b94f517f48ed20a127f8de7f602ad611b466f8425cee46f04619c75"),
    ],
)
def test_no_release_changes_a_protocols_hash(cli, name, digest):
    assert cli("check", STORED / "format-1" / name / "plan.toml").out == f"{digest}\n"


@pytest.mark.parametrize(
    "plan",
    [
        PLAN,
        PLAN.replace("\n", "  # a comment\r\n"),
        PLAN.replace('label = "y"\npositive = 1', 'positive = "1"\nfile = "not yet collected.csv"\nlabel = "y"'),
        PLAN.replace('["site"]', '"site"').replace("0.5", "[0.50]"),
        f'title = "Other"\n{PLAN}[style]\naccent = "#000000"\n[statements]\nintended_use = "Other"',
    ],
)
def test_the_hash_ignores_what_decides_nothing(check, plan):
    run = check(plan)
    assert (run.status, run.out) == (0, f"{PROTOCOL}\n"), run.err


def test_the_hash_follows_what_decides_a_number(check):
    credit = f'profile = "credit"\n{PLAN}'
    plans = [
        *(PLAN, credit, f'{credit}[credit]\nbaseline = "a.csv"'),
        *(PLAN.replace(*edit) for edit in [("0.60", "0.61"), ("0.5", "0.4"), ("= 1", "= 0"), ("200", "200\nseed = 2")]),
        PLAN.replace("200", "200\nsensitivities = []"),
    ]
    assert len({check(plan).out for plan in plans} - {""}) == len(plans)
    assert check(plans[2]).out == check(plans[2].replace("a.csv", "b.csv")).out


def test_flags_count_as_written_keys():
    partial = {key: tomllib.loads(PLAN)[key] for key in ("criteria", "analysis")}
    flags = {"label": "y", "positive": "1", "groups": ["site"], "scores": ["a"], "threshold": [0.5], "title": "T"}
    built = build_plan(partial, flags)
    assert (built.protocol_sha256, built.plan_file_sha256) == (PROTOCOL, None)


def test_the_report_states_the_hashes_and_its_plan_gives_the_same_results(cli, tmp_path):
    home = STORED / "format-1" / "credit"
    protocol = cli("check", home / "plan.toml").out.strip()
    for plan, out in ((home / "plan.toml", "first"), (tmp_path / "first" / "plan.toml", "again")):
        assert cli("report", home / "data.csv", "--plan", plan, "--out", tmp_path / out, "--format", "json").status == 0
    first, again = (json.loads((tmp_path / out / "results.json").read_bytes()) for out in ("first", "again"))
    assert first["protocol_sha256"] == protocol
    assert first["plan_file_sha256"] == hashlib.sha256((home / "plan.toml").read_bytes()).hexdigest()
    assert protocol in (tmp_path / "first" / "plan.toml").read_text(encoding="utf-8")
    for key in ("document_id", "plan", "inputs", "estimates", "criteria", "verdict", "assets"):
        assert again[key] == first[key]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"auc"', '"aucc"', "Did you mean 'auc'"),
        ('"auc"', '"auc"\nmodel = "b"', "model 'b'"),
        ('"auc"', '"auc"\nversus = "a"', "Remove versus"),
        ('"auc"', '"auc"\nsubset = "sex=F"', "Add 'sex' to groups"),
        ('"auc"', '"sensitivity"\nat = "threshold=0.4"', "threshold=0.5"),
        ('"auc"', '"hosmer_lemeshow"', "p_value"),
        ('"auc"', '"ici"', 'on = "estimate"'),
        ("0.60", "60", "outside the range"),
        ("0.60", "-0.6", "outside the range"),
        ("[analysis]", '[[models]]\nscore = "b"\n[analysis]', "Set model"),
    ],
)
def test_a_faulty_criterion_is_refused_without_data(check, old, new, message):
    run = check(PLAN.replace(old, new))
    assert (run.status, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize("name", ["clinical", "credit", "fraud", "multiclass"])
def test_no_criterion_that_could_be_judged_is_refused(name):
    home = STORED / "format-1" / name
    validation, judged = rocaudit.validate(plan=home / "plan.toml"), 0
    results, store = validation.results, Store(validation.results.plan)
    store.section = "any"
    store.add(results.estimates)
    # The cells of a paired table name two models but are no difference, and no goal is set for one.
    cells = ("both_right", "only_first_right", "only_second_right", "both_wrong")
    for estimate in (estimate for estimate in validation.estimates if estimate.metric not in cells):
        fields = ("metric", "model", "versus", "subset", "at")
        named = {field: getattr(estimate, field) for field in fields if getattr(estimate, field)}
        # Whether a value or a bound can be judged at all is for the check of the plan alone to say.
        ways = ["p_value"] if catalogue.metric(estimate.metric).test else ["p_value", "estimate"]
        if "estimate" in ways and all(catalogue.bound_is_tested(estimate.metric, d) for d in results.plan.designs):
            ways.append("bound")
        for on in ways:
            plan = results.plan.model_copy(update={"criteria": (Criterion(**named, at_least=0.5, on=on),)})
            try:
                judge_all(plan, store, at_level=None)
            except InputError:
                continue
            check_criteria(plan)
            judged += 1
    assert judged > 50


def test_with_data_it_checks_them_and_shows_no_result(check, tmp_path):
    data = write_csv(tmp_path / "data.csv", simulated(150))
    run = check(PLAN.replace("0.60", "0.99"), data)
    assert (run.status, "150 rows" in run.err, "met" in run.err) == (0, True, False)
    assert check(PLAN, data).out == f"{PROTOCOL}\n"
    for plan in (PLAN.replace('"a"', '"c"'), f'{PLAN}subset = "site=west"'):
        assert (check(plan).status, check(plan, data).status) == (0, 2)
    assert snapshot(tmp_path).keys() == {"plan.toml", "data.csv"}


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ('groups = ["u"，"v"]', "U+FF0C, the full-width comma. Type ','"),
        ("seed\u00a0= 1", "U+00A0, the no-break space"),
        ("probability = True", "as true"),
        ("at_least = 0,8", "decimal comma. Write 0.8"),
        ("psi = { amber = 0,1, red = 0.2 }", "decimal comma"),
        ("label = “y”", "straight quotes"),
        ("at_least = −0.03", "minus sign. Type '-'"),
        ("at_least = 80%", "0.80"),
        (r'file = "C:\Users\data.csv"', "single ones"),
        ('groups = ["u"', "closed"),
    ],
)
def test_a_toml_error_shows_the_line_and_names_the_character(check, line, advice):
    run = check(f"[data]\r\n{line}\r\n")
    assert run.status == 2
    assert " ".join(line.split()) in run.err
    assert advice in run.err
