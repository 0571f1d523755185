"""Writing the page's blocks into a Word document."""

import io
from datetime import datetime

import docx
from docx.shared import Mm

from rocaudit.model.results import Results
from rocaudit.report.exports.archive import repacked
from rocaudit.report.exports.blocks import Blocks, Figure, Group, Heading, Image, Paragraph, Table, text_of, walk
from rocaudit.report.exports.images import Pngs


def word_file(page: Blocks, results: Results, pngs: Pngs) -> bytes:
    document = docx.Document()

    def write(blocks: Blocks) -> None:
        for block in blocks:
            if isinstance(block, Group):
                write(block.blocks)
            elif isinstance(block, Heading):
                document.add_heading(block.content.text, block.level - 1)
            elif isinstance(block, Table):
                document.add_paragraph(block.caption.text if block.caption else "", "Caption")
                table = document.add_table(0, block.columns)
                for row in block.rows:
                    cells = table.add_row().cells
                    for cell in row.cells:
                        cells[cell.column].text = cell.text
                write(block.notes)
            elif isinstance(block, Figure):
                for image in (x for p in walk(block.blocks) if isinstance(p, Paragraph) for x in p.inlines):
                    if isinstance(image, Image):
                        document.add_picture(io.BytesIO(pngs.of(image)), Mm(image.width or 150))
                document.add_paragraph(block.caption.text if block.caption else "", "Caption")
            elif text := text_of([block]):
                document.add_paragraph(text)

    write(page)
    document.core_properties.created = document.core_properties.modified = datetime.fromisoformat(results.date)
    document.save(content := io.BytesIO())
    return repacked(content.getvalue(), results.date)
