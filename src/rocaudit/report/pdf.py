"""The report as a PDF that is both archival (PDF/A-2a) and accessible (PDF/UA-1)."""

import gc
import io
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from rocaudit.errors import InputError
from rocaudit.report.svg_text import set_by_the_line
from rocaudit.report.typesetter import FONT_FACES, fetcher, load_weasyprint
from rocaudit.text import one_line

# A font larger than this, which in practice is a CJK font, is subset so that the PDF can be emailed.
_LARGEST_WHOLE_FONT = 3_000_000
# WeasyPrint's logger and the garbage collector's settings belong to the whole process, so threads take turns.
_TYPESETTING = threading.Lock()


def render_pdf(html: str) -> bytes:
    with _TYPESETTING:
        return _for_fast_web_view(_typeset(html))


def _typeset(html: str) -> bytes:
    weasyprint = load_weasyprint()
    fonts, fetch = weasyprint.text.fonts.FontConfiguration(), fetcher()
    options = {"pdf_variant": "pdf/a-2a"}
    try:
        with _warnings_refused(), _seldom_collecting(), set_by_the_line():
            faces = weasyprint.CSS(string=FONT_FACES, font_config=fonts, url_fetcher=fetch)
            document = weasyprint.HTML(string=html, url_fetcher=fetch).render(fonts, stylesheets=[faces], **options)
            document.fonts = _WholeFonts()
            content: bytes = document.write_pdf(finisher=_declare_accessible, uncompressed_pdf=True, **options)
    except weasyprint.urls.FatalURLFetchingError as error:
        raise InputError(
            f"A template refers to something outside the report, and nothing is fetched: {error}.",
            "Embed it as a data URI.",
        ) from None
    return content


class _WholeFonts(dict[Any, Any]):
    """WeasyPrint subsets every font or none; this exempts each small one as the document meets it."""

    def __setitem__(self, key: Any, font: Any) -> None:
        if len(font.file_content) <= _LARGEST_WHOLE_FONT:
            font.subset = lambda glyphs, hinting: None
            font.name = b"/" + font.name.partition(b"+")[2]
        super().__setitem__(key, font)


def _declare_accessible(document: Any, pdf: Any) -> None:
    """WeasyPrint declares one standard at a time, though its output meets both."""
    metadata = pdf.objects[int(pdf.catalog["Metadata"].split()[0])]
    declaration = files("rocaudit.report").joinpath("pdfua.xml").read_bytes()
    metadata.stream = [metadata.stream[0].replace(b"</rdf:RDF>", declaration + b"</rdf:RDF>")]
    pdf.catalog["PageMode"] = "/UseOutlines"


def _for_fast_web_view(content: bytes) -> bytes:
    """It is compressed here too, in a fraction of the time that WeasyPrint would take."""
    import pikepdf

    with pikepdf.open(io.BytesIO(content)) as pdf:
        pdf.save(
            linearised := io.BytesIO(),
            linearize=True,
            deterministic_id=True,
            fix_metadata_version=False,
            object_stream_mode=pikepdf.ObjectStreamMode.generate,
        )
    return linearised.getvalue()


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Layout makes millions of lasting objects, and searching them for garbage would take a quarter of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _warnings_refused() -> Iterator[None]:
    """WeasyPrint only logs a dropped figure or a missing glyph, and carries on."""
    records: list[logging.LogRecord] = []
    thread = threading.get_ident()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if threading.get_ident() == thread:
                records.append(record)

    logger, collector = logging.getLogger("weasyprint"), Collector(logging.WARNING)
    settings = logger.level, logger.propagate, logger.disabled
    logger.setLevel(logging.WARNING)
    logger.propagate = logger.disabled = False
    logger.addHandler(collector)
    try:
        yield
    finally:
        logger.removeHandler(collector)
        logger.setLevel(settings[0])
        logger.propagate, logger.disabled = settings[1:]
    for message in (one_line(record.getMessage()) for record in records):
        if ".notdef" in message:
            raise InputError(
                f"No installed font has a character of the report: {message}.",
                "Install one that does (for Chinese, Japanese or Korean: fonts-noto-cjk; for most other scripts: "
                "fonts-noto-core), or use --format html.",
            )
        raise InputError(
            f"The PDF would be incomplete: {message}.", "Check any replaced templates, or use --format html."
        )
