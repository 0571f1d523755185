"""The Word file, the workbook and the figure files, all made from the rendered page.

Where that is abridged, the workbook and the figure files are made from one that is whole.
"""

from collections.abc import Iterator

from rocaudit.model.results import Results
from rocaudit.report.abridged import is_abridged
from rocaudit.report.html import render_html
from rocaudit.report.outline import Outline


def exported(html: str, results: Results, formats: set[str]) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each file of "docx", "xlsx" and "figures", if among `formats`."""
    if not formats & {"docx", "xlsx", "figures"}:
        return
    # Each library is loaded only for the format that needs it.
    from rocaudit.report.exports.images import Pngs, figure_files
    from rocaudit.report.exports.parsing import parse

    page, pngs = parse(html), Pngs()
    if "docx" in formats:
        from rocaudit.report.exports.word.document import word_file

        yield "report.docx", word_file(page, results, pngs)
    if formats & {"xlsx", "figures"} and is_abridged(html):
        page = parse(render_html(results, outline=Outline(draws="figures" in formats)))
    if "xlsx" in formats:
        from rocaudit.report.exports.workbook import workbook

        yield "tables.xlsx", workbook(page, results)
    if "figures" in formats:
        yield from figure_files(page, pngs)
