"""A second process for the documents, which loads its libraries while the first one analyses or checks.

With a PDF, it lays out a draft with blank figures, while the first one draws them and makes the other formats.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from rocaudit.errors import InputError
from rocaudit.model.results import Results
from rocaudit.progress import Progress
from rocaudit.record.files import FORMATS, HTML, PDF
from rocaudit.record.folder import Documents, check_can_make, documents, page_of
from rocaudit.record.rendering_code import rendering_sha256

_READY = "ready"


def formats_in(folder: Path) -> set[str]:
    return {key for key, name in FORMATS.items() if os.path.lexists(folder / name)}


@contextmanager
def background_documents(expected: set[str], jobs: int | None = None) -> Iterator[tuple[Callable[[], None], Documents]]:
    """Stand-ins for `check_can_make(expected)` and `documents`. Enter it before any thread starts, since it forks."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1 and "polars" not in sys.modules
    if not (can_fork and expected and jobs != 1):
        yield lambda: check_can_make(expected), documents
        return
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, ours, expected), daemon=True)
    process.start()
    theirs.close()

    def checked_there() -> None:
        try:
            ours.recv()
        except (EOFError, ConnectionError):
            check_can_make(expected)

    def send(message: object) -> None:
        with suppress(ConnectionError):
            ours.send(message)

    def made_there(results: Results, chosen: set[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
        there = {"pdf"} if "pdf" in chosen else chosen
        send((results, there))
        if "pdf" in chosen:
            for name, content in documents(results, chosen - there | {"html"}, progress):
                if name == HTML:
                    send(content.decode())
                if name != HTML or "html" in chosen:
                    yield name, content
        rendering_sha256()  # The manifest will need it, and there is time now.
        progress.stage("Typesetting the PDF" if "pdf" in chosen else "Making the documents")
        try:
            while (made := ours.recv()) == _READY:
                pass
        except (EOFError, ConnectionError):
            # It failed. Trying here either succeeds or shows the cause.
            made = documents(results, there, progress)
        if isinstance(made, InputError):
            raise made
        yield from made

    try:
        yield checked_there, made_there
    finally:
        process.kill()


def _serve(connection: Connection, parents_end: Connection, expected: set[str]) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # On any failure the process ends, and the first one finds the cause for itself.
    with suppress(Exception):
        check_can_make(expected)
        connection.send(_READY)
        _get_ready(expected)
        # What is loaded by now lasts, and need never be searched for garbage.
        gc.freeze()
        try:
            while True:
                results, chosen = connection.recv()
                made = _typeset(results, connection) if "pdf" in chosen else documents(results, chosen, Progress())
                connection.send(list(made))
        except InputError as refusal:
            connection.send(refusal)
    os._exit(0)


def _end_with_parent() -> None:
    """A parent that is killed outright cannot end this process, which would go on typesetting for nobody."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _get_ready(expected: set[str]) -> None:
    """Load, and use once, what is slow the first time."""
    from rocaudit.model import catalogue
    from rocaudit.report import html  # noqa: F401
    from rocaudit.report.drawing import canvas, charts
    from rocaudit.report.figures import calibration, decision_curve, discrimination  # noqa: F401

    catalogue.names("metrics")
    Results.model_rebuild()
    if "pdf" in expected:
        from rocaudit.report.pdf import render_pdf

        render_pdf('<html lang="en"><title>a</title><p style="font-family: STIXGeneral">a<i>a</i><b>a<i>a</i></b>')
    else:
        canvas.picture(lambda: charts.chart("x", "y", [charts.model_entry(0, "model")])[0])


def _typeset(results: Results, connection: Connection) -> Iterator[tuple[str, bytes]]:
    from rocaudit.report.drawing.canvas import blank_figures
    from rocaudit.report.pdf import render_pdf

    # A thread takes the finished page, so that the first process need not wait to hand it over.
    page = ThreadPoolExecutor(1).submit(connection.recv)
    with blank_figures():
        draft = page_of(results)
    yield PDF, render_pdf(draft, page.result)
