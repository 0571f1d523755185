"""Writing a report folder, and when one may be replaced."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.plan.stored import as_toml
from rocaudit.progress import Progress
from rocaudit.record.atomic import write_folder
from rocaudit.record.estimates_csv import as_csv
from rocaudit.record.files import ESTIMATES, FORMATS, HTML, PDF, PLAN, RESULTS, SIGNATURES, names_in
from rocaudit.record.line_ends import as_written, with_lf
from rocaudit.record.manifest import MANIFEST, Manifest, sha256

QUALIFICATION = "qualification.json"
# The default formats.
DOCUMENTS = ("html", "pdf")

Documents = Callable[[Results, set[str], Progress], Iterator[tuple[str, bytes]]]


def chosen_formats(formats: str | Sequence[str], offered: Collection[str] = DOCUMENTS) -> set[str]:
    """The documents among them. "json" stands for none, since every folder has its results."""
    chosen = {name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)}
    if unknown := chosen - {*offered, "json"}:
        raise InputError(
            f"There is no format {quoted(sorted(unknown))}.", f"Choose from {', '.join(offered)} and json."
        )
    return chosen - {"json"}


def check_can_make(chosen: set[str]) -> None:
    """Refuse, before any long work, a PDF that this machine cannot typeset."""
    if "pdf" in chosen:
        from rocaudit.report.pdf.typesetter import load_weasyprint

        try:
            load_weasyprint()
        except InputError as error:
            raise InputError(str(error), "A Word file needs no Pango: use --format html,docx.") from None


def data_files(results: Results) -> dict[str, bytes]:
    return {
        RESULTS: f"{results.model_dump_json()}\n".encode(),
        ESTIMATES: as_csv(results).encode(),
        PLAN: as_toml(results.plan, results.protocol_sha256).encode(),
    }


@contextmanager
def offering_own_templates(results: Results) -> Iterator[None]:
    """Round the rendering of stored results, whose replaced templates may be for another release."""
    try:
        yield
    except InputError as error:
        if results.assets.templates and "templates" in str(error):
            raise InputError(str(error), "Or add --without-templates to do without them.") from None
        raise


def with_own_templates(results: Results) -> Results:
    """Without the replaced templates, which a later release's may no longer fit."""
    return results.with_(assets=replace(results.assets, templates={}))


def page_of(results: Results) -> str:
    from rocaudit.report.html import render_html

    return with_lf(render_html(results).encode()).decode()


def documents(results: Results, chosen: set[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
    """Each chosen document's name and bytes, with the PDF last. `verify` compares a folder's with these."""
    if not chosen:
        return
    progress.stage("Drawing the report")
    page = page_of(results)
    if "html" in chosen:
        yield HTML, page.encode()
    if others := chosen - {*DOCUMENTS}:
        from rocaudit.report.exports import exported

        progress.stage("Making the other formats")
        yield from exported(page, results, others)
    if "pdf" in chosen:
        from rocaudit.report.pdf import render_pdf

        progress.stage("Typesetting the PDF")
        yield PDF, render_pdf(page)


def write_report(
    results: Results,
    out: Path,
    formats: str | Sequence[str],
    force: bool,
    progress: Progress,
    make: Documents = documents,
) -> None:
    chosen = chosen_formats(formats, FORMATS)
    check_target(out, force)
    if make is documents:
        check_can_make(chosen)
    files = data_files(results) | dict(make(results, chosen, progress))
    _write(files, Manifest.of(results, files), out, force)


def write_again(
    results: Results,
    stored: Mapping[str, bytes],
    out: Path,
    chosen: set[str],
    force: bool,
    progress: Progress,
    *,
    without_templates: bool,
    other_wording: bool,
    make: Documents = documents,
) -> None:
    """New documents beside the `stored` results, CSV and plan, which keep their bytes and so their format."""
    shown = with_own_templates(results) if without_templates else results
    with offering_own_templates(shown):
        made = dict(make(shown, chosen, progress))
    files = {name: stored[name] for name in (RESULTS, ESTIMATES, PLAN)} | made
    _write(files, Manifest.of(results, files, without_templates, other_wording), out, force)


def _write(files: dict[str, bytes], manifest: Manifest, out: Path, force: bool) -> None:
    check_target(out, force)
    write_folder(out, files | {MANIFEST: manifest.as_bytes()})


def is_signed(pdf: bytes) -> bool:
    """Told without pyHanko, and from a damaged file too. A signature's dictionary is never compressed."""
    return re.search(rb"/ByteRange\s*\[\s*\d", pdf) is not None


def check_target(out: Path, force: bool) -> None:
    """Refuse, before any long work, a place whose contents would be lost."""
    try:
        if any(path.exists() and not path.is_dir() for path in (out, *out.parents)):
            raise InputError(f"A file is in the way of the folder {quoted([out])}.", "Choose another --out.")
        with suppress(FileNotFoundError):
            out.stat()  # Raises for a loop of links, which `exists` takes for a free name.
        present = list(names_in(out)) if out.exists() else []
        if SIGNATURES in present or ((out / PDF).is_file() and is_signed((out / PDF).read_bytes())):
            raise InputError(
                f"{quoted([out])} holds a signed report, which not even --force replaces.", "Choose another --out."
            )
        if present and not force:
            raise InputError(
                f"{quoted([out])} is not empty.", "Choose another --out, or add --force to replace a report."
            )
        written = _files_written(out) if present else {}
        for name in present:
            if name != MANIFEST and not _is_as_written(out / name, written.get(name)):
                raise InputError(
                    f"{quoted([out])} holds {quoted([name])}, which is not as rocaudit wrote it, so --force "
                    "will not delete it.",
                    "Move it away, or choose another --out.",
                )
    except OSError as error:
        raise InputError(f"Cannot read {quoted([out])}: {error.strerror}.", "Choose another --out.") from None


def _is_as_written(path: Path, digest: str | None) -> bool:
    return path.is_file() and sha256(as_written(path.name, path.read_bytes(), digest)) == digest


def _files_written(folder: Path) -> dict[str, str]:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes()).files
    except (FileNotFoundError, ValidationError):
        raise InputError(
            f"{quoted([folder])} is not a report that rocaudit wrote, so --force will not replace it.",
            "Choose another --out.",
        ) from None


def check_format(name: str, content: bytes) -> None:
    """Refuse a JSON file from a later release. One that is damaged is for its reader to refuse."""
    with suppress(json.JSONDecodeError, UnicodeDecodeError, RecursionError, KeyError, TypeError):
        version = json.loads(content)["format_version"]
        if version > Results.model_fields["format_version"].default:
            raise InputError(f"{name} has format version {version}, from a later release.", "Upgrade rocaudit.")
