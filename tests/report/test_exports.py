"""The Word file, the workbook and the figure files, read back by python-docx, openpyxl and Pillow."""

import base64
import html
import io
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import docx
import numpy as np
import openpyxl
import pytest
from docx.oxml.ns import qn
from PIL import Image
from support import ROOT, animals, pictures, simulated, text_of, validated

import rocaudit
from rocaudit.errors import InputError
from rocaudit.report.exports import exported
from rocaudit.report.html import render_html

ALL = {"docx", "xlsx", "figures"}
KINDS = ["general", "clinical", "credit", "classes"]
NAMES = ["=1+1", "<r><t>x</t></r>", "https://example.org/a", "@SUM(A1) & <w:br/>", "007", "_x0041_", "{=A1}"]
MARKDOWN = """# Mine
Some **bold**, *slanted* and `typed` words, a [link](https://example.org/?a=1&b=2) and <b>a tag</b>. שלום עולם!

3. three
   - inner
4. four

> quoted

```
x = 1
  y = 2
```

| left | right |
|---|--:|
| =A1 | 2 |
"""


@cache
def made(kind):
    if kind == "classes":
        results = validated(
            animals(),
            [
                {"name": "A", "class_scores": {name: f"a_{name}" for name in ("cat", "dog", "fox")}},
                {"prediction": "hard"},
            ],
            data={"groups": ["site"]},
        ).results
    elif kind == "names":
        table = simulated(1400) | {"site": np.array(NAMES)[np.arange(1400) % len(NAMES)]}
        style = {"confidentiality": "R&D <only>", "paper": "Letter", "accent": "#8a1538", "organisation": "A & B"}
        models = [{"score": "a", "name": "=A1<i>", "threshold": 0.4}]
        report = {"text": {"conclusion": MARKDOWN}}
        results = validated(table, models, {"groups": ["site"]}, style=style, report=report).results
    else:
        results = rocaudit.validate(plan=ROOT / "src" / "rocaudit" / "demo" / f"{kind}.toml").results
    page = render_html(results)
    return results, page, dict(exported(page, results, ALL))


def word(kind):
    return docx.Document(io.BytesIO(made(kind)[2]["report.docx"]))


def book(kind):
    return openpyxl.load_workbook(io.BytesIO(made(kind)[2]["tables.xlsx"]))


def of_page(body, formats=ALL):
    return dict(exported(f"<html><body>{body}</body></html>", made("names")[0], formats))


def svg_figure(content):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="2in" height="1in" viewBox="0 0 200 100">{content}</svg>'
    return f'<figure><img src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}" alt="x"></figure>'


def painted(content):
    png = of_page(svg_figure(content), {"figures"})["figures/00-figure.png"]
    return np.asarray(Image.open(io.BytesIO(png)))


def words_in(element):
    parts = element.iter(qn("w:t"), qn("w:br"), qn("w:p"), qn("w:tab"))
    return " ".join("".join((part.text or "") if part.tag == qn("w:t") else " " for part in parts).split())


def html_tables(page):
    """Each numbered table's name and markup."""
    return re.findall(r'<div class="table[^>]*>\s*<table>\s*<caption><b>(Table \d+)\.(.*?)</table>', page, re.DOTALL)


def html_cells(markup):
    return re.findall(r"<t[hd]\b([^>]*)>(.*?)</t[hd]>", markup, re.DOTALL)


@pytest.mark.parametrize("kind", KINDS)
def test_word_has_every_cell_of_every_table(kind):
    tables = html_tables(made(kind)[1])
    in_word = word(kind).element.xpath("//w:tbl[w:tblPr/w:tblCaption]")
    assert len(in_word) == len(tables) == made(kind)[1].count("<caption>") > 5
    for (name, markup), table in zip(tables, in_word, strict=True):
        assert table.xpath("w:tblPr/w:tblCaption/@w:val")[0].startswith(f"{name}. ")
        assert [words_in(cell) for cell in table.xpath("w:tr/w:tc")] == [text_of(c) for _, c in html_cells(markup)]
        assert len(table.xpath("w:tr/w:trPr/w:tblHeader")) == markup.partition("</thead>")[0].count("<tr")
        assert {sum(cell.grid_span for cell in row.tc_lst) for row in table.tr_lst} == {len(table.tblGrid)}


@pytest.mark.parametrize("kind", KINDS)
def test_word_has_every_word_of_the_page_in_order(kind):
    page = re.sub(r"<nav.*?</nav>", "", made(kind)[1].partition("<body>")[2], flags=re.DOTALL)
    written = iter(re.findall(r"\w+", words_in(word(kind).element)))
    assert [found for found in re.findall(r"\w+", text_of(page)) if found not in written] == []


@pytest.mark.parametrize("kind", KINDS)
def test_the_workbook_has_every_marked_number_unrounded_and_formatted_as_printed(kind):
    results, page, _ = made(kind)
    estimates, sheets, checked = [*results.estimates, *(j.estimate for j in results.criteria)], book(kind), 0
    for name, markup in html_tables(page):
        cells = [cell for row in sheets[name].iter_rows() for cell in row if cell.value is not None]
        numbers = iter(cell for cell in cells if cell.data_type == "n")
        texts = {" ".join(cell.value.split()) for cell in cells if cell.data_type == "s"}
        for attributes, content in html_cells(markup):
            marks, text = re.search(r'data-numbers="([^"]*)"', attributes), text_of(content)
            if not marks:
                assert not text or text in texts or "<img" in content or "<li" in content
                continue
            printed = re.findall(r"\d[\d,]*(?:\.(\d+))?", re.sub(r"e[−-]\d+", "", text))
            for mark, decimals in zip(marks[1].split(), printed, strict=True):
                place, field = mark.rstrip("%").split(".")
                cell, checked = next(numbers), checked + 1
                value = getattr(estimates[int(place)], field) * (100 if " pp" in text else 1)
                assert cell.value == pytest.approx(value, rel=1e-15, abs=0)
                code = re.sub(r'"[^"]*"', "", cell.number_format).split(";")[-1]
                assert (code.partition(".")[2].count("0"), "%" in code) == (len(decimals), "%" in text and "%" in mark)
        assert next(numbers, None) is None
    assert checked > 100


def test_bounds_and_fractions_have_their_own_columns():
    results, page, _ = made("clinical")
    name = next(name for name, markup in html_tables(page) if "359/407" in markup)
    rows = list(book("clinical")[name].iter_rows(min_row=5, max_row=6, max_col=6, values_only=True))
    found = results.index.select("sensitivity", model="Device", subset=())[0]
    assert rows[0][1:] == ("Count", "Of", "Estimate", "Lower", "Upper")
    assert rows[1][1:] == pytest.approx((359, 407, 359 / 407, found.lower, found.upper), rel=1e-15)


def test_the_index_links_to_every_sheet_and_all_estimates_are_listed():
    sheets, results = book("credit"), made("credit")[0]
    links = [cell.hyperlink.location for (cell,) in sheets["Index"].iter_rows(min_row=6, max_col=1)]
    assert links == [f"'{name}'!A1" for name in sheets.sheetnames[1:]]
    head, *rows = sheets["All estimates"].iter_rows(values_only=True)
    values = np.array([row[head.index("value")] for row in rows[: len(results.estimates)]], float)
    np.testing.assert_allclose(values, np.array([estimate.value for estimate in results.estimates], float), rtol=1e-15)


def test_traffic_lights_are_coloured_in_both():
    page, colours = made("credit")[1], {"Green": "E6F1E8", "Amber": "FDEEBD", "Red": "F6CFCA"}
    lights = [(text, colours[text]) for text in re.findall(r'class="light \w+"[^>]*>(\w+)<', page)]
    cells = word("credit").element.xpath("//w:tc[w:tcPr/w:shd]")
    assert len({text for text, _ in lights}) > 1
    assert [(words_in(c), c.xpath("w:tcPr/w:shd/@w:fill")[0]) for c in cells if words_in(c) in colours] == lights
    # The light of a value stands in the value's cell, and in the workbook in a column beside it.
    every = [
        (name.capitalize(), colours[name.capitalize()])
        for name in re.findall(r'<td class="[^"]*\b(green|amber|red)"', page)
    ]
    assert len(every) > len(lights)
    cells = [cell for sheet in book("credit") for row in sheet.iter_rows() for cell in row]
    assert [(c.value, c.fill.fgColor.rgb[2:]) for c in cells if c.value in colours and c.fill.patternType] == every


@pytest.mark.parametrize("kind", KINDS)
def test_captions_contents_links_and_pictures_are_words_own(kind):
    document, page = word(kind), made(kind)[1]
    root, codes = document.element, [code.strip() for code in document.element.xpath("//w:instrText/text()")]
    assert codes.count("SEQ Table \\* ARABIC") == page.count("<caption>")
    assert codes.count("SEQ Figure \\* ARABIC") == page.count("<figcaption>")
    assert len([code for code in codes if code.startswith("TOC")]) == 3
    assert len(root.xpath("//w:fldChar[@w:fldCharType='end']")) == len(codes)
    assert "updateFields" not in document.settings.element.xml
    assert not root.xpath("//*[@w:dirty]")

    bookmarks, links = root.xpath("//w:bookmarkStart/@w:name"), root.xpath("//w:hyperlink/@w:anchor")
    assert sorted(bookmarks) == sorted(set(links))
    assert len(links) == page.count('<a href="#')
    for link in root.xpath("//w:hyperlink[starts-with(w:r/w:t, 'Table ')]"):
        (caption,) = root.xpath(f"//w:p[w:bookmarkStart/@w:name='{link.anchor}']")
        assert words_in(caption) == words_in(link)

    headings = [" ".join(p.text.split()) for p in document.paragraphs if p.style.name == "Heading 1"]
    assert headings == [text_of(text) for text in re.findall(r"<section id[^>]*>\s*<h2>(.*?)</h2>", page)]
    alts = [" ".join(html.unescape(alt).split(" ")) for alt in re.findall(r'<img [^>]*alt="([^"]+)"', page)]
    assert root.xpath("//wp:docPr/@descr") == alts


def test_the_authors_markdown_keeps_its_form_in_word():
    document = word("names")
    (theirs,) = [t.cell(0, 0) for t in document.tables if t.cell(0, 0).text.startswith("The author’s conclusion")]
    by_text = {paragraph.text: paragraph for paragraph in theirs.paragraphs}
    line = theirs.paragraphs[2]
    assert line.text.endswith("a link and <b>a tag</b>. שלום עולם!")
    assert [run.text for run in line.runs if run.bold or run.italic] == ["bold", "slanted"]
    assert [run.text for run in line.runs if run.font.rtl] == ["שלום עולם"]
    assert [link.url for link in line.hyperlinks] == ["https://example.org/?a=1&b=2"]
    three, inner, four = (by_text[text]._p.pPr.numPr for text in ("three", "inner", "four"))
    assert (three.numId.val, inner.ilvl.val) == (four.numId.val, 1)
    numbering = document.part.numbering_part.element.num_having_numId(three.numId.val)
    assert numbering.xpath(".//w:startOverride/@w:val") == ["3"]
    assert (by_text["quoted"].style.name, by_text["x = 1\n  y = 2"].style.name) == ("Quote", "Report Code")
    assert [cell.text for cell in theirs.tables[0].rows[1].cells] == ["=A1", "2"]


def test_the_style_reaches_word():
    document, results = word("names"), made("names")[0]
    assert document.sections[0].page_width.inches == pytest.approx(8.5)
    assert document.sections[0].footer.paragraphs[0].text == f"{results.document_id} · R&D <only>\tPage 1 of 1"
    assert 'w:color="8a1538"' in document.styles["Heading 1"].element.xml
    properties = document.core_properties
    assert (properties.author, properties.identifier) == ("A & B", results.document_id)
    assert str(properties.created.date()) == results.date


def test_users_text_stays_text():
    assert set(NAMES) <= {words_in(cell) for cell in word("names").element.xpath("//w:tc")}
    with zipfile.ZipFile(io.BytesIO(made("names")[2]["tables.xlsx"])) as archive:
        sheets = b"".join(archive.read(name) for name in archive.namelist() if "worksheets/" in name)
    assert not re.search(rb"<f[ >]|TargetMode", sheets)
    cells = [cell for sheet in book("names") for row in sheet.iter_rows() for cell in row]
    assert {*NAMES, "=A1<i>", "=A1"} <= {cell.value for cell in cells if cell.data_type == "s"}
    svgs = b"".join(content for name, content in made("names")[2].items() if name.endswith(".svg"))
    assert b"=A1&lt;i&gt;" in svgs
    assert b"<i>" not in svgs


@pytest.mark.parametrize("kind", [*KINDS, "names"])
def test_each_figure_is_a_file_in_two_forms(kind):
    _, page, files = made(kind)
    names = [name for name in files if name.startswith("figures/")]
    assert all(re.fullmatch(r"figures/\d\d(-[a-z0-9]+)+\.(svg|png)", name) and len(name) < 80 for name in names)
    svgs = [svg for figure in re.findall("<figure.*?</figure>", page, re.DOTALL) for svg in pictures(figure)]
    assert [files[name].decode() for name in sorted(names) if name.endswith(".svg")] == svgs
    for name, svg in zip(sorted(names)[::2], svgs, strict=True):
        png = Image.open(io.BytesIO(files[name]))
        assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert png.width == round(float(re.search(r'width="([\d.]+)pt"', svg)[1]) / 72 * 300)


def test_the_same_page_gives_the_same_bytes_in_threads_and_in_a_process_without_weasyprint(tmp_path):
    results, page, files = made("general")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: dict(exported(page, results, ALL)), range(3))) == [files] * 3
    (tmp_path / "results.json").write_text(results.model_dump_json(), encoding="utf-8")
    (tmp_path / "report.html").write_text(page, encoding="utf-8")
    program = """
import sys; from pathlib import Path
sys.modules["weasyprint"] = None
from rocaudit.model.results import Results
from rocaudit.report.exports import exported
results = Results.model_validate_json(Path("results.json").read_bytes())
for name, content in exported(Path("report.html").read_text("utf-8"), results, {"docx", "xlsx", "figures"}):
    Path(Path(name).name).write_bytes(content)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert {name: (tmp_path / name.rpartition("/")[2]).read_bytes() for name in files} == files
    for name in ("report.docx", "tables.xlsx"):
        with zipfile.ZipFile(io.BytesIO(files[name])) as archive:
            assert {"{}-{:02}-{:02}".format(*member.date_time) for member in archive.infolist()} == {results.date}


def test_a_replaced_templates_markup_reaches_word_and_excel():
    files = of_page(
        "<h4>Deep</h4>loose <u>text</u><p>x<sup>2</sup> <span hidden>unseen</span></p><dl><dt>term<dd>meaning</dl>"
        "<table><tr><th rowspan=2>both<td>a<td>b<tr><td colspan=2>c</table>"
    )
    document = docx.Document(io.BytesIO(files["report.docx"]))
    assert [p.text for p in document.paragraphs if p.text] == ["Deep", "loose text", "x2", "term", "meaning"]
    assert document.paragraphs[0].style.name == "Heading 3"
    assert [[c.text for c in row.cells] for row in document.tables[0].rows] == [["both", "a", "b"], ["both", "c", "c"]]
    sheet = openpyxl.load_workbook(io.BytesIO(files["tables.xlsx"]))["Other table 1"]
    assert sorted(map(str, sheet.merged_cells.ranges)) == ["A4:A5", "B5:C5"]


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("<video></video>", "the element <video>"),
        ("<p>a<script>b</script></p>", "the element <script>"),
        ('<img src="logo.png">', "the image 'logo.png'"),
        ('<img src="data:image/png;base64,AAAA" alt="ours">', "a damaged image, described as 'ours'"),
        ('<a href="notes.txt">a</a>', "a link to 'notes.txt'"),
        ("<ul>lost<li>a</ul>", "the text 'lost' directly within <ul>"),
        ('<table><tr><td data-numbers="99999.value">1</table>', "the mark '99999.value'"),
        ('<table><tr><td data-numbers="0.value">1 and 2</table>', "marked as holding 1 numbers"),
        (f"<table><tr>{'<td>1,000,000' * 40}</table>", "40 columns, which do not fit"),
        (f"<table><tr><td>{'long ' * 7000}</table>", "Excel takes 32,767"),
        (svg_figure("<linearGradient/>"), "<linearGradient> in an SVG image"),
        (svg_figure('<image href="other.png"/>'), "refers to another file"),
        (svg_figure('<rect width="5" height="5" fill="no colour"/>'), "cannot be painted"),
        (svg_figure("<text>\U0010fff0</text>"), "No installed font has"),
    ],
    ids=lambda value: value[:30],
)
def test_markup_that_cannot_be_taken_is_refused(markup, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        of_page(markup)


def test_a_wide_table_gets_smaller_type_and_room_for_each_number():
    cell = '<td data-numbers="0.value">1,234,567'
    files = of_page(f"<table><tr><th>A heading of many words{cell * 11}</table>", {"docx"})
    cells = docx.Document(io.BytesIO(files["report.docx"])).tables[0].rows[0].cells
    points = cells[1].paragraphs[0].runs[0].font.size.pt
    # In Times a digit is half an em and a comma a quarter, and each side has 3.5 points of padding.
    assert points < 9.5
    assert min(cell.width.pt for cell in cells[1:]) > 4 * points + 7
    assert sum(cell.width.mm for cell in cells) == pytest.approx(160, abs=0.3)


def test_shapes_are_painted_where_the_svg_puts_them():
    pixels = painted(
        '<defs><clipPath id="c"><rect width="100" height="50"/></clipPath><circle id="o" r="5"/>'
        '<pattern id="p" width="20" height="20"><rect width="10" height="20" fill="#0f0"/></pattern></defs>'
        '<g clip-path="url(#c)"><rect x="50" width="150" height="100" style="fill: #ff0000"/></g>'
        '<use href="#o" x="10" y="5" transform="translate(0 60) scale(2)" fill="#00f" opacity="0.5"/>'
        '<rect x="120" y="60" width="60" height="30" fill="url(#p)"/>'
    )
    white, green = [255] * 3, [0, 255, 0]
    expected = {(75, 25): [255, 0, 0], (75, 55): white, (105, 25): white, (27, 70): [127, 127, 255], (32, 70): white}
    expected |= {(125, 70): green, (135, 70): white, (165, 85): green, (185, 70): white}
    for (x, y), colour in expected.items():
        assert pixels[3 * y, 3 * x].tolist() == pytest.approx(colour, abs=1), (x, y)


def ink(text):
    """For each column of pixels that has ink, how much."""
    columns = (painted(f'<text x="20" y="60" font-size="30">{text}</text>')[..., 0] < 128).sum(axis=0)
    return np.trim_zeros(columns)


def test_right_to_left_names_are_painted_from_the_right_and_joined():
    # Yod is a small mark and final nun a tall stroke.
    hebrew = ink("ין")
    assert hebrew[: len(hebrew) // 2].max() > 2 * hebrew[len(hebrew) // 2 :].max()
    assert ink("سلم").min() > 0


def test_chinese_is_painted_where_a_font_has_it():
    try:
        one = ink("一")
    except InputError:
        pytest.skip("no font with Chinese is installed")
    # It is a single level stroke, where a box would be tall.
    assert one.max() < len(one) / 4
