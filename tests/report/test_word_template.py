"""A house's Word template: what is taken from it, what is left behind, and what is refused."""

import base64
import io
import re
import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt
from PIL import Image, PngImagePlugin
from support import simulated, validated

from rocaudit.analysis.assets import read_assets
from rocaudit.errors import InputError
from rocaudit.plan.style import Style
from rocaudit.report.exports import exported
from rocaudit.report.html import render_html


def field(code, shown):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText> {code} </w:instrText></w:r>{separate}<w:r><w:t>{shown}</w:t></w:r>{end}"


def paragraph(content):
    return parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>")


def house():
    """Everything that must stay behind says PRIVATE."""
    document = docx.Document()
    document.core_properties.author = document.core_properties.last_modified_by = "PRIVATE author"
    document.styles["Normal"].font.name, document.styles["Normal"].font.size = "Arial", Pt(10)
    document.styles["Heading 1"].font.size = Pt(17)
    document.styles["Heading 1"].element.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = 5
    document.add_comment(document.add_paragraph("PRIVATE body").runs, "PRIVATE comment", "PRIVATE reviewer")
    document.settings.element.append(parse_xml(f'<w:docVars {nsdecls("w")}><w:docVar w:name="PRIVATE"/></w:docVars>'))
    section = document.sections[0]
    section.page_width, section.page_height, section.left_margin, section.right_margin = map(Mm, (210, 297, 32, 20))
    section.different_first_page_header_footer = True
    (notes := PngImagePlugin.PngInfo()).add_text("Author", "PRIVATE designer")
    Image.new("RGB", (200, 40), "teal").save(logo := io.BytesIO(), "PNG", pnginfo=notes)
    picture = section.header.paragraphs[0].add_run("House of Review ").add_picture(logo, Mm(25))
    picture._inline.docPr.set("descr", "C:\\Users\\PRIVATE\\logo.png")
    section.footer._element[:] = [
        paragraph(
            '<w:ins w:id="1" w:author="PRIVATE"><w:r><w:t xml:space="preserve">Form </w:t></w:r></w:ins>'
            '<w:del w:id="2" w:author="PRIVATE"><w:r><w:delText>PRIVATE</w:delText></w:r></w:del>'
            "<w:r><w:rPr><w:vanish/></w:rPr><w:t>PRIVATE</w:t></w:r>"
            '<w:fldSimple w:instr="FILENAME \\p"><w:r><w:t>PRIVATE.docx</w:t></w:r></w:fldSimple>'
            + field("AUTHOR", "PRIVATE")
            + field("DOCPROPERTY Form", "Q7/")
            + field("PAGE", "9")
        )
    ]
    # A second section, which inherits the first one's header and footer.
    document.add_section()
    return document


def saved(document, path, *changes):
    document.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            member = old.read(name)
            for before, after in changes if name.endswith(".xml") else ():
                member = member.replace(before.encode(), after.encode())
            new.writestr(name, member)
    return path


def report(path):
    results = validated(simulated(), style={"word_template": str(path)}).results
    path.unlink()
    return results, dict(exported(render_html(results), results, {"docx"}))["report.docx"]


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return b"".join(archive.read(name) for name in archive.namelist())


def test_a_dotx_gives_its_styles_headers_and_page_and_nothing_personal(tmp_path):
    results, content = report(saved(house(), tmp_path / "house.dotx", ("document.main", "template.main")))
    document = docx.Document(io.BytesIO(content))
    (section,) = document.sections
    assert b"PRIVATE" not in unpacked(content) + unpacked(base64.b64decode(results.assets.word_template))
    assert (round(section.left_margin.mm), document.styles["Normal"].font.name) == (32, "Arial")
    assert section.header.paragraphs[0].text == "House of Review "
    assert [part.image.px_width for part in section.header.part.related_parts.values()] == [200]
    assert [line.text for line in section.footer.paragraphs] == ["Form Q7/9", results.document_id]
    assert section.footer._element.xpath("//w:instrText/text()") == [" PAGE "]
    assert [line.text for line in section.first_page_footer.paragraphs] == [f"{results.document_id}\tPage 1 of 1"]
    heading = next(line for line in document.paragraphs if line.style.name == "Heading 1")
    assert (heading.style.font.size.pt, heading._p.pPr.numPr.numId.val) == (17, 0)
    assert max(sum(column.width.mm for column in table.columns) for table in document.tables) < 158.1


@pytest.mark.parametrize("name", ["heading 1", "Überschrift 1"])
def test_styles_are_found_under_a_german_id_or_name(tmp_path, name):
    changes = ('"Heading1"', '"berschrift1"'), ('"Normal"', '"Standard"'), ('"heading 1"', f'"{name}"')
    document = docx.Document(io.BytesIO(report(saved(house(), tmp_path / "haus.docx", *changes))[1]))
    used = {line.text[2:]: line.style.style_id for line in document.paragraphs}
    assert used["Discrimination"] == "berschrift1"
    assert document.styles["Report Cell"].base_style.style_id == "Standard"


def test_a_template_without_styles_lists_or_a_page_gets_them(tmp_path):
    bare = docx.Document()
    bare.styles.element[:] = bare.element.body[:] = []
    del bare.part.rels[bare.part.relate_to(bare.part.numbering_part, RELATIONSHIP_TYPE.NUMBERING)]
    document = docx.Document(io.BytesIO(report(saved(bare, tmp_path / "bare.docx"))[1]))
    used = set(document.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val"))
    assert {"Heading1", "Caption"} < used <= {style.style_id for style in document.styles}
    assert round(document.sections[0].page_width.mm) == 210
    assert document.part.numbering_part.element.num_lst


def test_an_earlier_report_as_the_template_leaves_no_trace(tmp_path):
    earlier = validated(simulated(seed=5), style={"document_id": "OLD-17"}, title="Former title").results
    (tmp_path / "old.docx").write_bytes(dict(exported(render_html(earlier), earlier, {"docx"}))["report.docx"])
    results, content = report(tmp_path / "old.docx")
    assert not re.search(b"OLD-17|Former title", unpacked(content))
    assert not re.search(b"OLD-17|Former title|PNG", unpacked(base64.b64decode(results.assets.word_template)))


def test_one_template_is_always_stored_alike(tmp_path):
    first, second = (read_assets(Style(word_template=str(saved(house(), tmp_path / name)))) for name in "ab")
    assert first == second


def refusal(path):
    with pytest.raises(InputError, match="Cannot use the Word template") as raised:
        read_assets(Style(word_template=str(path)))
    return str(raised.value)


def test_what_is_not_a_word_file_is_refused(tmp_path):
    path = tmp_path / "house.docx"
    assert "No such file" in refusal(path)
    for content, cause in ((b"", "not a Word file"), (b"\xd0\xcf\x11\xe0", "old .doc"), (bytes(20_000_001), "20 MB")):
        path.write_bytes(content)
        assert cause in refusal(path)
    assert "not a Word file" in refusal(saved(house(), path, ("wordprocessingml.document", "spreadsheetml.sheet")))
    assert "damaged" in refusal(saved(house(), path, ("</w:body>", "")))
    macros = "openxmlformats-officedocument.wordprocessingml.document.main", "ms-word.document.macroEnabled.main"
    assert "macros" in refusal(saved(house(), path, macros))


def test_a_header_that_reads_another_file_is_refused(tmp_path):
    document = house()
    document.sections[0].header._element.append(paragraph(field("INCLUDETEXT notes.docx", "")))
    assert "INCLUDETEXT" in refusal(saved(document, tmp_path / "field.docx"))
    document = house()
    header = document.sections[0].header
    header._element.xpath("//a:blip")[0].link = header.part.relate_to("logo.png", RELATIONSHIP_TYPE.IMAGE, True)
    assert "linked to the file 'logo.png'" in refusal(saved(document, tmp_path / "linked.docx"))
