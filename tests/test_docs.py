"""The manual's examples run, its links lead somewhere, and it leaves out no command, flag or key of the plan."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import docx
import pytest
import typer
from PIL import Image
from record.reports import PASSWORD, certificate, write_p12
from support import simulated, write_csv

import rocaudit
from rocaudit.cli import app
from rocaudit.plan.base import Table
from rocaudit.plan.report import SECTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "".join(page.read_text(encoding="utf-8") for page in PAGES)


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
    (word_template,) = blocks("docs/formats.md", "toml")
    house = "".join(blocks("docs/report.md", "toml")) + word_template.removeprefix("[style]") + 'templates = "house"'
    house = house.replace('"1" =', '"Poor" =').replace('"0" =', '"Good" =')
    (study / "plan.toml").write_text(blocks("docs/plan.md", "toml")[0] + house)
    docx.Document().save(study / "house.docx")
    Image.new("RGB", (40, 10)).save(study / "logo.png")
    (study / "house").mkdir()
    (study / "house" / "limitations.html.j2").write_text(blocks("docs/templates.md", "jinja")[0])
    assert cli("report", "--plan", "plan.toml", "--out", "out", "--format", "html").status in (0, 3)
    page = (study / "out" / "report.html").read_text(encoding="utf-8")
    assert "MRM-2026-014" in page
    assert "images with pneumothorax" in page
    assert "the Gini of every model, over all 600 images" in page


def test_the_endpoints_run(study):
    effusion, nodule = simulated(), simulated(seed=1)
    columns = {"effusion": effusion["y"], "ai_effusion": effusion["a"], "nodule": nodule["y"], "ai_nodule": nodule["a"]}
    write_csv(study / "chest.csv", columns)
    found = rocaudit.validate(plan=tomllib.loads(blocks("docs/plan.md", "toml")[1]))
    assert found.criteria[0].estimate == found.find("sensitivity", "v2", at="threshold=0.4", endpoint="Effusion")


def test_the_steps_run_together(study):
    table = simulated(600)
    images = [f"image{number}" for number in range(600)]
    write_csv(study / "scores.csv", {"image": images, "score": table["a"]})
    labels = {"image": images, "patient": table["patient"], "y": table["y"], "split": ["test"] * 300 + ["OOT"] * 300}
    labels |= {"age": [17] * 2 + [18] * 598, "status": ["Withdrawn"] * 6 + ["Done"] * 594}
    plan = '[[models]]\nscore = "score"\n[data]\nlabel = "y"\n' + "".join(blocks("docs/steps.md", "toml"))
    found = rocaudit.validate(labels, plan=tomllib.loads(plan))
    assert found.find("n", subset="split=test").value == 147
    assert found.criteria[0].estimate.at == "against=test"


def test_the_ratings_and_the_codes_run():
    model, codes = blocks("docs/input.md", "toml")
    table = {"y": ["1", "1", "0", "0", "-1", "1"], "birads": ["4a", "3", "2", "3", "5", "Ungradable"]}
    found = rocaudit.validate(table, plan=tomllib.loads(f'{model}[data]\nlabel = "y"\n{codes}'))
    assert found.find("sensitivity", "birads", at="threshold=4a").value == 0.5


def test_the_guide_leads_from_two_files_to_a_signed_report(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    write_p12(tmp_path / "author.p12", certificate("Author"))
    table = simulated(600)
    images = [f"{number:04}.png" for number in range(600)]
    labels = {"image": images, "patient": table["patient"], "age": [17] * 4 + [50] * 596, "site": table["site"]}
    write_csv(tmp_path / "labels.csv", labels | {"effusion": [*table["y"][:-3], -1, -1, -1]})
    write_csv(tmp_path / "scores.csv", {"image": images[::-1], "probability": table["a"][::-1]})
    plan, words = blocks("docs/guide.md", "toml")

    printed = ""
    for line in "".join(blocks("docs/guide.md", "sh")).splitlines():
        _, command, *arguments = shlex.split(line)
        if command != "init":
            (tmp_path / "plan.toml").write_text(plan + words if command == "render" else plan)
        done = cli(command, *arguments)
        assert done.status == 0, done.err
        printed += done.out
    results = json.loads((tmp_path / "final" / "results.json").read_text(encoding="utf-8"))
    assert results["rows"]["analysed"] == 593
    assert printed.split() == [results["protocol_sha256"]] * 2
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


def keys_under(table):
    return {*table.model_fields, *(key for kind in table.__subclasses__() for key in keys_under(kind))}


def test_every_key_and_section_of_the_plan_is_documented():
    names = {*keys_under(Table), *SECTIONS}
    assert {name for name in names if not re.search(rf"[`.\[]{name}[`\]]|\b{name} =", MANUAL)} == set()


def test_every_command_and_flag_is_documented():
    commands = typer.main.get_command(app).commands
    flags = {flag for command in commands.values() for option in command.params for flag in option.opts}
    wanted = {*(f"rocaudit {name}" for name in commands), *(flag for flag in flags if flag.startswith("--"))}
    assert {name for name in wanted if not re.search(rf"{name}(?![\w-])", MANUAL)} == set()


@pytest.mark.parametrize("profile", ["general", "clinical", "credit", "readers", "survival"])
def test_the_samples_are_what_the_product_makes(cli, profile):
    sample = ROOT / "reports" / f"sample-{profile}"
    data = tomllib.loads((sample / "plan.toml").read_text(encoding="utf-8"))["data"]["file"]
    done = cli("verify", sample, "--data", ROOT / "src" / "rocaudit" / "demo" / data)
    assert (done.status, "Proved: report.html is what" in done.err) == (0, True), (
        f"Run `make samples`.\n{done.out}{done.err}"
    )
