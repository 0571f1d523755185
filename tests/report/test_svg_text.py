import base64
import io

import pikepdf
import pytest

from rocaudit.report.pdf import render_pdf
from rocaudit.report.pdf.typesetter import has_pango


def glyphs(body):
    """The glyphs that the PDF draws, from left to right."""
    page = f'<html lang="en"><title>t</title><body style="font-family: DejaVu Sans">{body}'
    with pikepdf.open(io.BytesIO(render_pdf(page))) as pdf:
        shown = pikepdf.parse_content_stream(pdf.pages[0], "TJ")
        return b"".join(bytes(part) for (parts,), _ in shown for part in parts if isinstance(part, pikepdf.String))


@pytest.mark.skipif(not has_pango(), reason="the PDF needs Pango")
@pytest.mark.parametrize("name", ["מודל חדש (v2)", "النموذج القديم"])
def test_a_right_to_left_name_is_set_in_a_figure_as_in_running_text(name):
    text = f'<text x="5" y="20" font-family="DejaVu Sans">{name}</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="300" height="30">{text}</svg>'
    in_figure = glyphs(f'<img alt="x" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">')
    assert in_figure == glyphs(f"<p>{name}</p>") != b""
