"""The HTML and the PDF, read back as a reviewer's tools would read them."""

import io
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pikepdf
import pytest
from PIL import Image
from support import ROOT, pictures, simulated

import rocaudit
from rocaudit import InputError
from rocaudit.report.html import render_html
from rocaudit.report.pdf import render_pdf

AWKWARD = ["<b>x</b>", "$5_$10", "_control", "=1+1 a\x07b\nc"]
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler's pdftotext is not installed")


def analysed(table=None, **plan):
    usual = {"data": {"label": "y"}, "models": [{"score": "a", "threshold": 0.4}], "analysis": {"n_resamples": 200}}
    return rocaudit.validate(table or simulated(), plan=usual | plan)


def pdf_text(content, *options):
    return subprocess.run(
        ["pdftotext", *options, "-", "-"], input=content, capture_output=True, check=True
    ).stdout.decode()


@pytest.fixture(scope="module")
def styled(tmp_path_factory):
    """A near miss, in a house style, with names that mean something to HTML, matplotlib or a spreadsheet."""
    logo = tmp_path_factory.mktemp("style") / "logo.png"
    Image.new("RGBA", (300, 80), (200, 0, 0, 128)).save(logo)
    style = {
        "paper": "Letter",
        "logo": str(logo),
        "organisation": "A & B",
        "document_id": 'DOC-"7"',
        "confidentiality": "Internal",
    }
    table = simulated() | {"site": np.resize(AWKWARD, 300)}
    models = [
        {"name": name, "score": "ab"[k % 2], "threshold": 0.4, "probability": False}
        for k, name in enumerate(AWKWARD[:3])
    ]
    criteria = [{"metric": "auc", "model": "_control", "at_least": 0.85}]
    results = analysed(
        table,
        title="</title><script>",
        data={"label": "y", "groups": "site"},
        models=models,
        criteria=criteria,
        style=style,
    ).results
    page = render_html(results)
    return results, page, render_pdf(page)


def test_the_html_is_self_contained_and_its_links_resolve(styled):
    results, page, _ = styled
    assert not re.search(r"<(script|link|iframe|object)\b|url\(|@import", page)
    assert all(target.startswith(("data:", "#")) for target in re.findall(r'(?:src|href)="([^"]*)"', page))
    anchors = re.findall(r' id="([^"]*)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]*)"', page)) <= set(anchors)
    assert "logo.png" in results.model_dump_json()
    assert "/style" not in results.plan.style.logo


def test_users_text_stays_text_in_the_html_and_its_figures(styled):
    _, page, _ = styled
    assert "<b>x</b>" not in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    drawn = " ".join(
        " ".join(text for svg in pictures(page) for text in ElementTree.fromstring(svg).itertext()).split()
    )
    for name in ("<b>x</b>", "$5_$10", "_control", r"=1+1 a\x07b c"):
        assert name in drawn


@needs_poppler
def test_page_one_answers_the_reviewer_and_every_page_is_traceable(styled):
    pages = [" ".join(page.split()) for page in pdf_text(styled[2], "-layout").split("\f")[:-1]]
    for words in (
        "</title><script>",
        "A & B",
        "300 rows",
        "Criterion not met",
        "> 0.85",
        "Findings",
        "<b>x</b>",
        "$5_$10",
    ):
        assert words in pages[0]
    for number, page in enumerate(pages, 1):
        assert page.endswith(f'DOC-"7" · Internal Page {number} of {len(pages)}')
    assert "Not provided" in " ".join(pages)
    assert not re.search(r"\b(compliant|approved|validated)\b", " ".join(pages))


def test_the_pdf_meets_the_submission_rules(styled):
    with pikepdf.open(io.BytesIO(styled[2])) as pdf:
        assert (pdf.is_linearized, pdf.pdf_version, pdf.Root.PageMode) == (True, "1.7", "/UseOutlines")
        assert [float(side) for side in pdf.pages[0].MediaBox] == [0, 0, 612, 792]
        assert {str(note.Subtype) for page in pdf.pages for note in page.get("/Annots", [])} == {"/Link"}
        assert not pdf.attachments
        assert all(item.destination[1] == "/XYZ" and not item.destination[4] for item in pdf.open_outline().root)
        fonts = [o for o in pdf.objects if isinstance(o, pikepdf.Dictionary) and o.get("/Type") == "/FontDescriptor"]
        assert min(len(font.FontFile2.read_bytes()) for font in fonts) > 170_000
        xmp = pdf.Root.Metadata.read_bytes()
    assert b"<pdfuaid:part>1<" in xmp


@pytest.mark.skipif(not shutil.which("verapdf"), reason="veraPDF is not on the PATH")
@pytest.mark.parametrize("standard", ["2a", "ua1"])
def test_verapdf_passes_a_styled_report(styled, tmp_path, standard):
    (path := tmp_path / "report.pdf").write_bytes(styled[2])
    outcome = subprocess.run(
        ["verapdf", "--format", "text", "-v", "-f", standard, path], capture_output=True, text=True, check=False
    )
    assert outcome.stdout.startswith("PASS"), outcome.stdout


@needs_poppler
def test_long_names_and_many_levels_neither_overflow_nor_overlap():
    names = [f"gradient_boosted_trees_with_all_features_and_calibration_v{k:02d}" for k in range(2)]
    sites = [f"Royal Metropolitan University Teaching Hospital North, unit {k}" for k in range(40)]
    table = simulated(1600)
    table |= {"site": np.resize(sites, 1600), "y": np.where(table["y"], "W" * 60, "n" * 60)}
    results = analysed(
        table,
        profile="clinical",
        data={"label": "y", "positive": "W" * 60, "groups": "site"},
        models=[{"name": name, "score": score, "threshold": 0.4} for name, score in zip(names, "ab", strict=True)],
        criteria=[
            {"metric": "auc_difference", "model": names[0], "versus": names[1], "at_least": -0.03, "at_most": 0.3}
        ],
    ).results
    for page in pdf_text(render_pdf(render_html(results)), "-bbox").split("<page ")[1:]:
        boxes = np.array(re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)"', page), dtype=float)
        left, top, right, bottom = boxes.T
        # 25 mm margins on A4.
        assert left.min() >= 70.5
        assert right.max() <= 525
        # A word's box is half as tall again as its letters, so its middle third stands for it.
        middle, third = (top + bottom) / 2, np.minimum(bottom - top, 16) / 6
        across = (left[:, None] < right - 1) & (right[:, None] > left + 1)
        assert (across & (np.abs(middle[:, None] - middle) < third[:, None] + third)).sum() <= len(boxes)


@needs_poppler
@pytest.mark.skipif("CJK" not in subprocess.getoutput("fc-list"), reason="no CJK font is installed")
def test_chinese_is_typeset_in_a_file_small_enough_to_email():
    content = render_pdf(render_html(analysed(models=[{"name": "模型甲", "score": "a"}]).results))
    assert "模型甲" in pdf_text(content)
    assert len(content) < 3_000_000


@pytest.mark.parametrize("case", ["demo", "thresholds", "no thresholds"])
def test_the_default_report_of_two_models_takes_at_most_eleven_pages(case):
    if case == "demo":
        results = rocaudit.validate(plan=ROOT / "src" / "rocaudit" / "demo" / "general.toml").results
    else:
        table, threshold = {name: simulated(2000)[name] for name in "yab"}, 0.4 if case == "thresholds" else None
        results = rocaudit.validate(table, label="y", scores=["a", "b"], threshold=threshold).results
    with pikepdf.open(io.BytesIO(render_pdf(render_html(results)))) as pdf:
        assert len(pdf.pages) <= 11


def test_pages_made_in_threads_are_alike_and_leave_matplotlib_as_it_was():
    results = analysed().results
    alone = render_html(results)
    with matplotlib.rc_context({"font.size": 30}):
        before = dict(matplotlib.rcParams)
        with ThreadPoolExecutor(3) as pool:
            assert set(pool.map(render_html, [results] * 3)) == {alone}
        assert dict(matplotlib.rcParams) == before


def test_a_character_without_a_font_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"U\+10FFFD.*Install"):
        render_pdf("<html lang=en><title>t</title><p>\U0010fffd")


def test_nothing_is_fetched(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "secret.png")
    with pytest.raises(InputError, match="nothing is fetched"):
        render_pdf(f'<html lang=en><title>t</title><img alt=x src="{(tmp_path / "secret.png").as_uri()}">')


def test_the_html_does_not_grow_with_the_rows():
    small, large = (len(render_html(analysed(simulated(rows)).results)) for rows in (2000, 100_000))
    assert large < 1.15 * small


def test_a_template_folder_replaces_single_templates(tmp_path):
    (tmp_path / "limitations.html.j2").write_text("<p>House text for {{ plan.title }}</p>")
    page = render_html(analysed(title="<T>", style={"templates": str(tmp_path)}).results)
    assert "House text for &lt;T&gt;" in page
    assert "Replaced templates" in page


@pytest.mark.parametrize(
    "source",
    [
        "{{ find.__globals__ }}",
        "{% include '../pyproject.toml' %}",
        "{{ plan.parse_file('x') }}",
        "{{ draw('rows.Figure') }}",
        "{% if %}",
    ],
)
def test_a_replaced_template_runs_in_the_sandbox(tmp_path, source):
    (tmp_path / "limitations.html.j2").write_text(source)
    with pytest.raises(InputError, match=r"limitations\.html\.j2"):
        render_html(analysed(style={"templates": str(tmp_path)}).results)


def test_a_misnamed_template_or_a_bad_logo_is_refused(tmp_path):
    (tmp_path / "sumary.html.j2").write_text("")
    with pytest.raises(InputError, match=r"Did you mean 'summary\.html\.j2'"):
        analysed(style={"templates": str(tmp_path)})
    with pytest.raises(InputError, match="PNG or JPEG"):
        analysed(style={"logo": str(tmp_path / "sumary.html.j2")})


def test_a_notebook_shows_the_report_in_a_frame():
    assert re.match(r'<iframe sandbox .*srcdoc="[^"]*Findings[^"]*"></iframe>$', analysed()._repr_html_(), re.S)
