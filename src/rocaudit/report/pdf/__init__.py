"""The report as a PDF that is both archival (PDF/A-2a) and accessible (PDF/UA-1)."""

import gc
import io
import logging
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.resources import files
from typing import Any

from rocaudit.errors import InputError
from rocaudit.report.pdf.drafts import fill_in
from rocaudit.report.pdf.shortcuts import shortcuts
from rocaudit.report.pdf.svg_text import set_by_the_line
from rocaudit.report.pdf.typesetter import FONT_FACES, fetcher, font_configuration, load_weasyprint
from rocaudit.text import one_line

_ARCHIVAL, _COMPRESSION = "pdf/a-2a", 4
# A font larger than this, which in practice is a CJK font, is subset so that the PDF can be emailed.
_LARGEST_WHOLE_FONT = 3_000_000
# WeasyPrint's logger and the garbage collector's settings belong to the whole process, so threads take turns.
_TYPESETTING = threading.Lock()


def render_pdf(html: str, finished: Callable[[], str] | None = None) -> bytes:
    """With `finished`, `html` is a draft whose figures are blank. The page is asked for once that is laid out."""
    weasyprint = load_weasyprint()
    with _TYPESETTING:
        try:
            with _warnings_refused(), _seldom_collecting():
                content = _typeset(html, finished)
        except weasyprint.urls.FatalURLFetchingError as error:
            raise InputError(
                f"A template refers to something outside the report, and nothing is fetched: {error}.",
                "Embed it as a data URI.",
            ) from None
        return _for_fast_web_view(content)


def _typeset(html: str, finished: Callable[[], str] | None = None) -> bytes:
    weasyprint, fetch = load_weasyprint(), fetcher()
    images: dict[str, Any] = {}
    with font_configuration() as fonts, shortcuts(html), set_by_the_line():
        faces = weasyprint.CSS(string=FONT_FACES, font_config=fonts, url_fetcher=fetch)
        source = weasyprint.HTML(string=html, url_fetcher=fetch)
        document = source.render(fonts, stylesheets=[faces], cache=images, pdf_variant=_ARCHIVAL)
        if not finished or fill_in(images, html, page := finished(), fetch):
            document.fonts = _WholeFonts()
            return bytes(document.write_pdf(finisher=_declare_accessible, uncompressed_pdf=True, pdf_variant=_ARCHIVAL))
    return _typeset(page)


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
    declaration = files(__name__).joinpath("pdfua.xml").read_bytes()
    metadata.stream = [metadata.stream[0].replace(b"</rdf:RDF>", declaration + b"</rdf:RDF>")]
    pdf.catalog["PageMode"] = "/UseOutlines"


def _for_fast_web_view(content: bytes) -> bytes:
    import pikepdf

    with pikepdf.open(io.BytesIO(content)) as pdf:
        # WeasyPrint would compress slowly, and pikepdf twice over, since it linearises in two passes.
        for stream in pdf.objects:
            if isinstance(stream, pikepdf.Stream) and "/Filter" not in stream and stream.get("/Type") != "/Metadata":
                stream.write(_compressed(stream), filter=pikepdf.Name.FlateDecode)
        pdf.save(
            linearised := io.BytesIO(),
            linearize=True,
            deterministic_id=True,
            fix_metadata_version=False,
            object_stream_mode=pikepdf.ObjectStreamMode.generate,
        )
    return linearised.getvalue()


def _compressed(stream: Any) -> bytes:
    is_font = "/Length1" in stream
    return (_compressed_font if is_font else zlib.compress)(stream.read_raw_bytes(), _COMPRESSION)


# Every report has the same few fonts, which are half of its bytes.
_compressed_font = lru_cache(8)(zlib.compress)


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
