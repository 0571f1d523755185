"""Making the documents again from the results, and comparing the stored ones with them.

Only the same bytes are proved. Other words are a mismatch, and anything between is not proved.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.progress import Progress
from rocaudit.record.document_text import html_text, pdf_text, without_figures
from rocaudit.record.files import FIGURES, FORMATS, HTML, PDF, RESULTS, format_of
from rocaudit.record.folder import Documents, is_signed, with_own_templates
from rocaudit.record.manifest import Manifest
from rocaudit.record.outcomes import Check, first_difference, first_few, other_versions
from rocaudit.record.pdf_updates import only_signed_since
from rocaudit.record.rendering_code import rendering_sha256

UNPROVED_DOCUMENT = "document not proved"


def check_documents(
    results: Results, contents: Mapping[str, bytes], manifest: Manifest, progress: Progress, make: Documents
) -> Iterator[Check]:
    stored = {name: contents[name] for name in sorted(contents) if format_of(name)}
    if manifest.without_templates:
        results = with_own_templates(results)
    if manifest.rendering_sha256 == rendering_sha256():
        yield from _against_fresh(results, stored, manifest, progress, make)
    else:
        release = (manifest.software | manifest.rendered_with).get("rocaudit")
        cause = (
            f"it was made by rocaudit {release}, whose rendering code is not the one installed here. "
            "`rocaudit render` makes a new one to compare it with."
        )
        yield from (_not_compared(name, cause) for name in FORMATS.values() if name in _documents(stored))
    if stored and (replaced := results.assets.templates):
        yield Check(
            "limit",
            f"That the documents state the results faithfully: they use the author's own {quoted(sorted(replaced))}, "
            f"which could misstate or hide any of them. Read those templates, under assets in {RESULTS}.",
        )


def _documents(names: Iterable[str]) -> set[str]:
    """The figures count as one."""
    return {name.partition("/")[0] for name in names}


def _against_fresh(
    results: Results, stored: Mapping[str, bytes], manifest: Manifest, progress: Progress, make: Documents
) -> Iterator[Check]:
    if not stored:
        return
    fresh = {}
    try:
        for name, content in make(results, {"html", *filter(None, map(format_of, stored))}, progress):
            fresh[name] = content
    except Exception as error:  # Edited results can break a template or a figure in any way.
        if HTML in fresh and stored.keys() - fresh.keys() == {PDF} and isinstance(error, InputError):
            yield _not_compared(PDF, f"it cannot be typeset here. {error}")
        else:
            yield Check("mismatch", f"The documents cannot be made from {RESULTS}.", (repr(error),))
    for name in (name for name in FORMATS.values() if name in _documents(stored) & _documents(fresh)):
        try:
            if name in (HTML, PDF):
                yield _compare(name, stored[name], fresh[name], manifest.rendered_with)
            else:
                yield _compare_export(name, stored, fresh, manifest)
        except Exception:  # A damaged file can fail in any way.
            yield Check("mismatch", f"{name} is damaged: it cannot be read.")


def _compare_export(
    document: str, stored: Mapping[str, bytes], fresh: Mapping[str, bytes], manifest: Manifest
) -> Check:
    """The Word file, the workbook, or the figures together."""
    listed, made = ({name for name in names if name.startswith(document)} for names in (manifest.files, fresh))
    subject = _in_words(document)
    if odd := first_few(sorted(listed ^ made)):
        return Check("mismatch", f"{subject} does not hold the files that {RESULTS} gives.", odd)
    unlike = sorted(name for name in made & stored.keys() if stored[name] != fresh[name])
    if not unlike:
        return Check("passed", f"{subject} is what {RESULTS} gives when it is made again.")
    if versions := other_versions(manifest.rendered_with, ["matplotlib", "python-docx", "xlsxwriter"]):
        return _not_compared(document, f"it was made with {versions}, and differs.")
    if changed := [name for name in unlike if _portable(name, stored[name]) != _portable(name, fresh[name])]:
        return Check("mismatch", f"{subject} is not what {RESULTS} gives.", first_few(changed))
    return _not_compared(document, "its PNG images or its compression differ, through another system or an edit.")


def _portable(name: str, content: bytes) -> object:
    """What comes out the same on every system: all but PNG images and compression."""
    if name.startswith(FIGURES):
        return None if name.endswith(".png") else content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [(part.filename, None if part.filename.endswith(".png") else part.CRC) for part in archive.infolist()]


def _in_words(document: str) -> str:
    return f"{FIGURES}/" if document == FIGURES else document


def _not_compared(name: str, cause: str) -> Check:
    return Check("limit", f"That {_in_words(name)} is wholly what {RESULTS} gives: {cause}", code=UNPROVED_DOCUMENT)


def _compare(name: str, stored: bytes, fresh: bytes, rendered_with: Mapping[str, str]) -> Check:
    if stored == fresh or (name == PDF and _is_signed_copy(stored, fresh)):
        return Check("passed", f"{name} is what {RESULTS} gives when it is made again.")
    found, expected = map(pdf_text if name == PDF else html_text, (stored, fresh))
    typesetter = other_versions(rendered_with, ["weasyprint"] if name == PDF else [])
    plotter = other_versions(rendered_with, ["matplotlib"]) or typesetter
    for subject, detail, versions in (
        (name, _first_change(found.body, expected.body), typesetter),
        (f"A figure in {name}", _first_change(found.figures, expected.figures), plotter),
    ):
        if detail and versions:
            return _not_compared(name, f"it was made with {versions}, and differs {detail}.")
        if detail:
            return Check("mismatch", f"{subject} does not say what {RESULTS} gives.", (detail,))
    if name == HTML and not (plotter and without_figures(stored) == without_figures(fresh)):
        return Check(
            "mismatch", f"{name} has the words that {RESULTS} gives, but its styling or a drawing was changed."
        )
    cause = f"it was made with {plotter}" if plotter else "it was typeset on another system"
    return Check(
        "limit",
        f"That {name} shows what {RESULTS} gives. Its text is the same, but the file is not: either {cause}, or its "
        "fonts or drawings were changed. Compare it by eye with the output of `rocaudit render`.",
        code=UNPROVED_DOCUMENT,
    )


def _is_signed_copy(stored: bytes, fresh: bytes) -> bool:
    return stored.startswith(fresh) and is_signed(stored) and only_signed_since(fresh, stored)


def _first_change(found: str, expected: str) -> str:
    """Spaces are ignored, since lines break in other places on other systems."""
    squeezed = ["".join(text.split()) for text in (found, expected)]
    if squeezed[0] == squeezed[1]:
        return ""
    index = first_difference(*squeezed)
    places = [[*(m.start() for m in re.finditer(r"\S", text)), len(text)][index] for text in (found, expected)]
    has, wanted = (
        quoted([" ".join(text[max(place - 40, 0) : place + 25].split())])
        for text, place in zip((found, expected), places, strict=True)
    )
    page = found.count("\f", 0, places[0]) + 1
    where = f"first on page {page}" if "\f" in found else "first here"
    return f"{where}: it has {has}, expected {wanted}"
