"""The Word file as a whole."""

import io

from rocaudit.model.results import Results
from rocaudit.report.exports.archive import repacked
from rocaudit.report.exports.blocks import Blocks
from rocaudit.report.exports.images import Pngs
from rocaudit.report.exports.word.body import Body, Place
from rocaudit.report.exports.word.lists import Lists
from rocaudit.report.exports.word.markup import TWIPS_PER_MM, parsed, w
from rocaudit.report.exports.word.runs import Runs
from rocaudit.report.exports.word.setup import add_footers, empty_document, text_area
from rocaudit.report.exports.word.styles import Styles

_ROOM_FOR_A_CAPTION = round(28 * TWIPS_PER_MM)


def word_file(page: Blocks, results: Results, pngs: Pngs) -> bytes:
    document, accent = empty_document(results), results.plan.style.accent.removeprefix("#")
    width, height = text_area(document)
    styles = Styles(document.styles.element, accent, width)
    add_footers(document, styles, results)
    runs = Runs(document, styles, page, pngs, tallest=max(height - _ROOM_FOR_A_CAPTION, height // 2))
    written = Body(page, styles, runs, Lists(document), accent).write(page, Place(width))
    body = document.element.body
    body[:] = [*parsed(written or w("p")), body.sectPr]
    document.save(content := io.BytesIO())
    return repacked(content.getvalue(), results.date)
