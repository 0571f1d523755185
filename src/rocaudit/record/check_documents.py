"""Making the documents again from the results, and comparing the stored ones with them.

Only the same bytes are proved. Other words are a mismatch, and anything between is not proved.
"""

import re
from collections.abc import Iterator, Mapping

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.progress import Progress
from rocaudit.record.document_text import html_text, pdf_text, without_figures
from rocaudit.record.folder import HTML, PDF, RESULTS, documents, is_signed, with_own_templates
from rocaudit.record.manifest import Manifest
from rocaudit.record.outcomes import Check, first_difference, other_versions
from rocaudit.record.pdf_updates import only_signed_since
from rocaudit.record.rendering_code import rendering_sha256

UNPROVED_DOCUMENT = "document not proved"
_FORMATS = {HTML: "html", PDF: "pdf"}


def check_documents(
    results: Results, contents: Mapping[str, bytes], manifest: Manifest, progress: Progress
) -> Iterator[Check]:
    stored = {name: contents[name] for name in _FORMATS if name in contents}
    if manifest.without_templates:
        results = with_own_templates(results)
    if manifest.rendering_sha256 == rendering_sha256():
        yield from _against_fresh(results, stored, manifest.rendered_with, progress)
    else:
        release = (manifest.software | manifest.rendered_with).get("rocaudit")
        cause = (
            f"it was made by rocaudit {release}, whose rendering code is not the one installed here. "
            "`rocaudit render` makes a new one to compare it with."
        )
        yield from (_not_compared(name, cause) for name in stored)
    if stored and (replaced := results.assets.templates):
        yield Check(
            "limit",
            f"That the documents state the results faithfully: they use the author's own {quoted(sorted(replaced))}, "
            f"which could misstate or hide any of them. Read those templates, under assets in {RESULTS}.",
        )


def _against_fresh(
    results: Results, stored: Mapping[str, bytes], rendered_with: Mapping[str, str], progress: Progress
) -> Iterator[Check]:
    if not stored:
        return
    fresh = {}
    try:
        for name, content in documents(results, {"html", *(_FORMATS[name] for name in stored)}, progress):
            fresh[name] = content
    except Exception as error:  # Edited results can break a template or a figure in any way.
        if HTML in fresh and isinstance(error, InputError):
            yield _not_compared(PDF, f"it cannot be typeset here. {error}")
        else:
            yield Check("mismatch", f"The documents cannot be made from {RESULTS}.", (repr(error),))
    for name in (name for name in stored if name in fresh):
        try:
            yield _compare(name, stored[name], fresh[name], rendered_with)
        except Exception:  # A damaged file can fail in any way.
            yield Check("mismatch", f"{name} is damaged: its pages cannot be read.")


def _not_compared(name: str, cause: str) -> Check:
    return Check("limit", f"That {name} is wholly what {RESULTS} gives: {cause}", code=UNPROVED_DOCUMENT)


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
