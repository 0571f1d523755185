"""The quick ways to the PDF must give the bytes that the plain way gives."""

import contextlib
import os
import random
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest

from rocaudit.model.results import Results
from rocaudit.record.folder import page_of
from rocaudit.report import pdf
from rocaudit.report.drawing.canvas import blank_figures
from rocaudit.report.pdf.typesetter import has_pango

pytestmark = pytest.mark.skipif(not has_pango(), reason="the PDF needs Pango")

SAMPLES = sorted((Path(__file__).parents[2] / "reports").glob("sample-*"))
RULES = [
    "html { --gap: 3px; hyphens: auto } #b { --gap: 9px } td { padding: var(--gap) }",
    "#a { font-size: 8pt; color: red } #b td { font-weight: bold } th { font-size: 1.3em }",
    "tr:nth-child(odd) { vertical-align: bottom; border: 1px solid blue } td { border: inherit }",
    "#b { page: wide } @page wide { size: A4 landscape }",
    "#a { text-decoration: underline } p { text-align: justify; letter-spacing: 1px }",
    "p { white-space: nowrap; overflow: hidden; text-overflow: ellipsis; width: 9em }",
    "#b { direction: rtl } td { overflow-wrap: anywhere; word-spacing: 4px }",
    "table { border-collapse: collapse } td { border: 2px solid } th:first-child { width: 30% }",
    "table { width: 100% } td:last-child { width: 12em } caption { font-style: italic }",
    "table { width: 16em } td { white-space: pre-line }",
    "b { float: footnote } p::first-line, p::first-letter { font-size: 20px }",
    "div { display: flex } p { margin-inline: 1em; float: left } b { vertical-align: super }",
    "p::after { content: ' of ' counter(pages) target-counter('#c', page) } p { height: 9cm }",
    "table { width: 100%; border-spacing: 6px } td { font-variant: small-caps; min-width: 5em }",
]
WORDS = ["0.812", "(0.7", "to", "0.9)", "a", "Sensitivity", "characteristically", "מודל", "<b>bold</b>", "<br>", "\n"]


def results_of(sample):
    return Results.model_validate_json((sample / "results.json").read_bytes())


def random_page(seed):
    rng = random.Random(seed)

    def words(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(0, most)))

    def part(name):
        most = rng.choice([1, 3, 12])
        cells = [f"<td>{words(most)}<td>{words(most)}", f'<td colspan="2">{words(2 * most)}']
        rows = "".join(f"<tr><th>{words(2)}{cells[row % 3 == 2]}" for row in range(5))
        return f'<div id="{name}"><p>{words(40)}</p><table><caption>{words(4)}</caption>{rows}</table></div>'

    style = " ".join([RULES[seed % len(RULES)], *rng.sample(RULES, 2)])
    return f'<html lang="en"><title>t</title><style>{style}</style><body style="font-family: DejaVu Sans">' + "".join(
        map(part, "abc")
    )


@pytest.mark.parametrize("page", [*range(2 * len(RULES)), "general", "credit"])
def test_the_shortcuts_change_no_byte(page, monkeypatch):
    sample = SAMPLES[0].with_name(f"sample-{page}")
    html = random_page(page) if isinstance(page, int) else (sample / "report.html").read_text(encoding="utf-8")
    quick = pdf.render_pdf(html)
    monkeypatch.setattr(pdf, "shortcuts", contextlib.nullcontext)
    assert quick == pdf.render_pdf(html)


def test_a_draft_with_blank_figures_gives_the_same_pdf_and_is_laid_out_once(monkeypatch):
    results = results_of(SAMPLES[0])
    with blank_figures():
        draft = page_of(results)
    page, filled, fill_in = page_of(results), [], pdf.fill_in
    monkeypatch.setattr(pdf, "fill_in", lambda *given: filled.append(fill_in(*given)) or filled[-1])
    assert len(draft) < len(page) / 2
    assert pdf.render_pdf(draft, lambda: page) == pdf.render_pdf(page)
    assert filled == [True]


@pytest.mark.parametrize("other", [{"words": "new"}, {"height": 40}])
def test_a_draft_that_is_unlike_the_page_is_set_aside(other):
    def page(words="old", height=20, drawing=""):
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="{height}">{drawing}</svg>'
        image = f'<img alt="x" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'
        return f'<html lang="en"><title>t</title>{image}<p>{words}'

    finished = page(drawing='<rect width="9" height="9"/>', **other)
    assert pdf.render_pdf(page(), lambda: finished) == pdf.render_pdf(finished)


def test_no_draft_needs_matplotlib():
    program = f"""
import sys
from rocaudit.model.results import Results
from rocaudit.record.folder import page_of
from rocaudit.report.drawing.canvas import blank_figures
for sample in {[str(sample / "results.json") for sample in SAMPLES]}:
    with blank_figures(), open(sample, "rb") as file:
        assert "<figure" in page_of(Results.model_validate_json(file.read()))
sys.exit("matplotlib" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the second process")
@pytest.mark.parametrize(("formats", "made"), [("pdf", {"pdf"}), ("html,pdf,docx", {"html", "pdf", "docx"})])
def test_the_second_process_typesets_and_leaves_no_temporary_file(formats, made, tmp_path, cli):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "data.csv").write_text("y,a\n" + "".join(f"{row % 2},{row % 7 + row % 2}\n" for row in range(60)))
    program = """
import atexit, sys
from rocaudit.cli import main
atexit.register(lambda: print("weasyprint" in sys.modules))
main()
"""
    flags = ["report", "data.csv", "--label", "y", "--score", "a", "--format", formats, "--out", "out"]
    variables = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    run = subprocess.run([sys.executable, "-c", program, *flags], cwd=tmp_path, env=variables, capture_output=True)
    assert (run.returncode, run.stdout.split()[-1]) == (0, b"False")
    assert {file.suffix[1:] for file in (tmp_path / "out").glob("report.*")} == made
    assert not any((tmp_path / "tmp").iterdir())
    assert "Proved: report.pdf is what results.json gives" in cli("verify", tmp_path / "out").err
