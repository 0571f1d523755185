"""One document over many report folders."""

import hashlib
import json
import shutil

import docx
import openpyxl
import pytest
from support import ROOT, simulated

import rocaudit
from rocaudit.overview.folder import write_overview
from rocaudit.progress import Progress
from rocaudit.record.document_text import pdf_text
from rocaudit.record.verify import verify

STORED = ROOT / "tests" / "record" / "stored" / "format-1"
DAY, MID_2026 = 86_400, 1_782_864_000
HOSTILE = "=1+1 <b>{{ 7*7 }}</b>"


@pytest.fixture
def report(tmp_path, monkeypatch):
    def write(name, day=0, seed=0, goal=0.5, columns=None, model=None, **keys):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(MID_2026 + day * DAY))
        criteria = [{"metric": "auc", "at_least": goal}] if goal else []
        plan = {"data": {"label": "y"}, "models": [{"name": model or name, "score": "a"}], "criteria": criteria}
        plan |= {"analysis": {"n_resamples": 200}} | keys
        return rocaudit.validate(simulated(seed=seed) | (columns or {}), plan=plan).write(
            tmp_path / name, formats="json"
        )

    return write


@pytest.fixture
def overview(tmp_path, monkeypatch):
    def write(folders, formats=(), force=False):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(MID_2026))
        write_overview(folders, tmp_path / "out", "Overview", set(formats), force, Progress())
        return json.loads((tmp_path / "out" / "overview.json").read_bytes())

    return write


def auc(table, rows=slice(None)):
    y, score = table["y"][rows], table["a"][rows]
    positive, negative = score[y == 1][:, None], score[y == 0]
    return (positive > negative).mean() + (positive == negative).mean() / 2


def digest(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def test_the_worst_come_first_and_an_action_is_overdue_only_after_its_day(report, overview):
    quarters = {"q": ["2025Q1", "2025Q2"] * 150}
    lit = {"data": {"label": "y", "period": "q"}, "credit": {"traffic_lights": {"psi": {"amber": 1e-9, "red": 1e-8}}}}
    folders = [
        report("fine"),
        report("due", report={"actions": [{"title": "Fix", "due": "2026-07-01"}]}),
        report("late", report={"actions": [{"title": "Fix", "due": "2026-06-30"}]}),
        report("red", columns=quarters, **lit),
        report("failed", goal=0.99),
    ]
    models = overview(folders)["models"]
    assert [model["models"][0] for model in models] == ["failed", "red", "late", "due", "fine"]
    assert [action["overdue"] for model in models for action in model["actions"]] == [True, False]
    assert [model["report_sha256"] for model in models] == [digest(f / "results.json") for f in reversed(folders)]


def test_the_trend_comes_from_previous_an_earlier_folder_or_the_last_period(report, overview):
    by_period = {"columns": {"q": ["2025Q1"] * 150 + ["2025Q2"] * 150}, "data": {"label": "y", "period": "q"}}
    folders = [
        report("a", seed=2, report={"previous": str(report("unlisted", seed=1, model="a"))}),
        report("b-old", -90, seed=1, model="b", title="Cards"),
        report("b", seed=3, title="Cards"),
        report("c", **by_period),
        report("d"),
    ]
    trends = {model["models"][0]: model["trend"] for model in overview(folders)["models"]}
    assert {name: trend["basis"] for name, trend in trends.items()} == {
        "a": "report",
        "b": "report",
        "c": "periods",
        "d": None,
    }
    for name, seed in (("a", 2), ("b", 3)):
        assert trends[name]["change"] == pytest.approx(auc(simulated(seed=seed)) - auc(simulated(seed=1)))
    assert trends["c"]["change"] == pytest.approx(auc(simulated(), slice(150, None)) - auc(simulated(), slice(150)))


def test_reports_that_only_share_a_models_name_each_keep_their_row(report, overview):
    folders = [report("x", -9, model="pd", goal=0.99), report("y", model="pd"), report("z", 5, model="pd", title="Z")]
    assert len(overview(folders)["models"]) == 3


def test_a_quarter_that_was_analysed_late_does_not_displace_the_next(report, overview):
    first = report("first", 9, model="m", title="T")
    linked = report("linked", 0, seed=1, model="m", title="T", report={"previous": str(first)})
    quarters = [
        report(name, day, model="n", title="T", columns={"q": [name] * 300}, data={"label": "y", "period": "q"})
        for name, day in (("2025Q1", 9), ("2025Q2", 0))
    ]
    shown = {model["report_sha256"] for model in overview([first, linked, *quarters])["models"]}
    assert shown == {digest(folder / "results.json") for folder in (linked, quarters[1])}


def test_every_folder_that_fails_is_named_and_nothing_is_written(report, overview, tmp_path, monkeypatch):
    folders = [report(name).relative_to(tmp_path) for name in ("good", "edited", "lost")]
    monkeypatch.chdir(tmp_path)
    (folders[1] / "plan.toml").write_text("")
    (folders[2] / "estimates.csv").unlink()
    with pytest.raises(rocaudit.InputError, match=r"'edited' does not pass.*plan\.toml has changed.*too: 'lost'"):
        overview(folders)
    assert not (tmp_path / "out").exists()


def test_it_replaces_an_overview_but_never_a_report(report, overview, tmp_path):
    folder = report("one")
    first = overview([folder, folder])
    assert len(first["reports"]) == 1
    assert overview([folder, tmp_path / "out"], force=True) == first
    with pytest.raises(rocaudit.InputError, match="holds an overview"):
        verify(tmp_path / "out", Progress())
    with pytest.raises(rocaudit.InputError, match="1 to 200"):
        overview([folder] * 201, force=True)
    shutil.rmtree(tmp_path / "out")
    report("out")
    with pytest.raises(rocaudit.InputError, match="never replaces"):
        overview([folder], force=True)


def test_twenty_models_fit_one_page_in_every_format_and_text_stays_text(report, overview, tmp_path):
    action = {"actions": [{"title": HOSTILE, "due": "2020-01-01"}]}
    style = {"paper": "Letter", "confidentiality": "Secret"}
    stored = [STORED / name / "report" for name in ("clinical", "credit", "fraud", "multiclass")]
    own = [
        report(
            f"m{n}",
            model=f"{HOSTILE}{'W' * 60}{n}",
            title=f"Review {'of a long book ' * 9}{n}",
            report=action,
            style=style,
        )
        for n in range(16)
    ]
    data, out = overview([*own, *stored], ["html", "pdf", "docx", "xlsx", "figures"]), tmp_path / "out"

    first = pdf_text((out / "report.pdf").read_bytes()).body.split("\f")[0]
    assert [model["report_sha256"][:10] in first for model in data["models"]] == [True] * 20
    assert "Changes are not tested" in " ".join(first.split())
    assert "Secret" in first
    assert "<b>{{" not in (out / "report.html").read_text("utf-8")
    assert HOSTILE in {
        c.text for table in docx.Document(out / "report.docx").tables for r in table.rows for c in r.cells
    }
    cells = [cell for sheet in openpyxl.load_workbook(out / "tables.xlsx") for row in sheet.rows for cell in row]
    assert {cell.data_type for cell in cells if cell.value == HOSTILE} == {"s"}
    assert any(cell.value == pytest.approx(auc(simulated())) for cell in cells if isinstance(cell.value, float))

    files = {file.relative_to(out).as_posix(): file for file in out.rglob("*.*") if file.name != "manifest.json"}
    assert json.loads((out / "manifest.json").read_bytes())["files"] == {n: digest(f) for n, f in files.items()}
    assert any(name.endswith(".png") for name in files)
    assert not any(str(tmp_path).encode() in file.read_bytes() for file in out.rglob("*.*"))


@pytest.mark.parametrize("names_previous", [False, True])
def test_monitoring_without_outcomes_does_not_hide_a_failed_validation(report, overview, names_previous):
    failed = report("failed", -90, goal=0.99, model="m", title="Cards")
    monitoring = report(
        "monitoring",
        -30,
        goal=None,
        model="m",
        title="Cards",
        columns={"q": ["2026Q1", "2026Q2"] * 150},
        data={"period": "q"},
        report={"previous": str(failed)} if names_previous else {},
    )
    assert [model["verdict"] for model in overview([failed, monitoring])["models"]] == ["not_met", "none"]

    (latest,) = overview([failed, monitoring, report("next", seed=1, model="m", title="Cards")], force=True)["models"]
    assert latest["verdict"] == "met"
    assert latest["trend"]["change"] == pytest.approx(auc(simulated(seed=1)) - auc(simulated()))
