"""The Word file, the workbook and the figure files, all made from the rendered page."""

from collections.abc import Iterator

from rocaudit.model.results import Results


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
    if "xlsx" in formats:
        from rocaudit.report.exports.workbook import workbook

        yield "tables.xlsx", workbook(page, results)
    if "figures" in formats:
        yield from figure_files(page, pngs)
