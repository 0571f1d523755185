"""The manual's examples run, its links lead somewhere, and it leaves out no key of the plan."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import docx
import pytest
from PIL import Image
from record.reports import PASSWORD, certificate, write_p12
from support import simulated, write_csv

from rocaudit.plan import credit, schema, style
from rocaudit.plan.base import Table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = simulated(600)
    columns = {"outcome": ["Poor" if y else "Good" for y in table["y"]], "new": table["a"], "old": table["b"]}
    columns |= {"patient": table["patient"], "site": ["Leeds", "York"] * 300, "age": [40, 55, 70] * 200}
    write_csv(tmp_path / "study.csv", columns)
    return tmp_path


def test_the_python_page_runs(study):
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert names["results"].verdict == "met"
    assert (study / "reports" / "new" / "report.pdf").is_file()


def test_the_plan_and_the_house_style_run(study, cli):
    house = "".join(blocks("docs/report.md", "toml")).replace('"1" =', '"Poor" =').replace('"0" =', '"Good" =')
    (study / "plan.toml").write_text(blocks("docs/plan.md", "toml")[0] + house)
    docx.Document().save(study / "house.docx")
    Image.new("RGB", (40, 10)).save(study / "logo.png")
    (study / "house").mkdir()
    assert cli("report", "--plan", "plan.toml", "--out", "out", "--format", "html").status in (0, 3)
    page = (study / "out" / "report.html").read_text(encoding="utf-8")
    assert "MRM-2026-014" in page
    assert "images with pneumothorax" in page


def test_the_guide_leads_from_two_files_to_a_signed_report(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    write_p12(tmp_path / "author.p12", certificate("Author"))
    effusion, nodule = simulated(600), simulated(600, seed=1)
    images = [f"{number:04}.png" for number in range(600)]
    labels = {"image": images, "patient": effusion["patient"], "age": [17] * 4 + [50] * 596, "site": effusion["site"]}
    write_csv(tmp_path / "labels.csv", labels | {"effusion": effusion["y"], "nodule": [*nodule["y"][:-3], -1, -1, -1]})
    scores = {"image": images, "prob_effusion": effusion["a"], "prob_nodule": nodule["a"]}
    write_csv(tmp_path / "scores.csv", {name: column[::-1] for name, column in scores.items()})
    plan, words = blocks("docs/guide.md", "toml")

    for line in "".join(blocks("docs/guide.md", "sh")).splitlines():
        _, command, *arguments = shlex.split(line)
        (tmp_path / "plan.toml").write_text(plan + words if command == "render" else plan)
        done = cli(command, *arguments)
        assert done.status == 0, done.err
    endpoints = json.loads((tmp_path / "final" / "results.json").read_text(encoding="utf-8"))["endpoints"]
    assert [endpoint["rows"]["analysed"] for endpoint in endpoints] == [596, 593]
    assert b"/ByteRange" in (tmp_path / "final" / "report.pdf").read_bytes()


def test_the_readmes_report_command_runs(study, cli):
    lines = "".join(blocks("README.md", "sh")).replace("\\\n", "").splitlines()
    (command,) = (line for line in lines if "rocaudit report" in line)
    assert cli(*shlex.split(command)[1:], "--format", "json").status == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_key_of_the_plan_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    tables = [
        t for m in (schema, credit, style) for t in vars(m).values() if isinstance(t, type) and issubclass(t, Table)
    ]
    keys = {key for table in tables for key in table.model_fields}
    assert {key for key in keys if not re.search(rf"[`.\[]{key}[`\]]|\b{key} =", manual)} == set()


@pytest.mark.parametrize("profile", ["general", "clinical", "credit", "readers", "survival"])
def test_the_samples_are_what_the_product_makes(cli, profile):
    sample = ROOT / "reports" / f"sample-{profile}"
    data = tomllib.loads((sample / "plan.toml").read_text(encoding="utf-8"))["data"]["file"]
    done = cli("verify", sample, "--data", ROOT / "src" / "rocaudit" / "demo" / data)
    assert (done.status, "Proved: report.html is what" in done.err) == (0, True), (
        f"Run `make samples`.\n{done.out}{done.err}"
    )
