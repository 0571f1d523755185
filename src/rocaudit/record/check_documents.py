"""Making the documents again from the results, and comparing the stored ones with them."""

import re
from collections.abc import Iterator, Mapping

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.progress import Progress
from rocaudit.record.checks import Check, differing, first_difference, other_versions
from rocaudit.record.folder import HTML, PDF, RESULTS, documents
from rocaudit.record.wording import Wording, html_wording, pdf_wording

_FORMATS = {HTML: "html", PDF: "pdf"}


def check_documents(
    results: Results, contents: Mapping[str, bytes], rendered_with: Mapping[str, str], progress: Progress
) -> Iterator[Check]:
    waiting = [name for name in _FORMATS if name in contents]
    if not waiting:
        return
    fresh = {}
    try:
        for name, content in documents(results, {_FORMATS[name] for name in waiting}, progress):
            fresh[name] = content
    except Exception as error:  # Edited results can break a template or a figure in any way.
        text = f"{' and '.join(name for name in waiting if name not in fresh)} cannot be made from {RESULTS} here."
        if isinstance(error, InputError):
            yield Check("undecided", f"{text} {error}")
        else:
            yield differing(text, [repr(error)], other_versions(rendered_with, ["rocaudit"]))
    for name, content in fresh.items():
        yield from _compare(name, contents[name], content, rendered_with)
    if replaced := results.assets.templates:
        yield Check(
            "limit",
            f"That the documents state the results faithfully: they use the author's own {quoted(sorted(replaced))}, "
            f"which could misstate or hide any of them. Read those templates, under assets in {RESULTS}.",
        )


def _compare(name: str, stored: bytes, fresh: bytes, rendered_with: Mapping[str, str]) -> Iterator[Check]:
    same = Check("passed", f"{name} is what {RESULTS} gives when it is made again.")
    if stored == fresh:
        yield same
        return
    read = pdf_wording if name == PDF else html_wording
    try:
        found = read(stored)
    except Exception:  # A damaged file can fail in any way.
        yield Check("mismatch", f"{name} is damaged: its pages cannot be read.")
        return
    expected = read(fresh)
    makers = ["rocaudit", "weasyprint"] if name == PDF else ["rocaudit"]
    text_versions = other_versions(rendered_with, makers)
    figure_versions = other_versions(rendered_with, [*makers, "matplotlib"])

    if detail := _first_change(found.text, expected.text):
        yield differing(f"{name} does not say what {RESULTS} gives.", [detail], text_versions)
    elif detail := _first_change(found.figure_text, expected.figure_text):
        yield differing(f"A figure in {name} does not say what {RESULTS} gives.", [detail], figure_versions)
    elif found.drawing == expected.drawing:
        yield same
    elif _explained(name, found, expected, text_versions, figure_versions):
        yield Check("passed", f"{name} has the words and numbers that {RESULTS} gives.")
        cause = f"it was made with {figure_versions}" if figure_versions else "it was typeset on another system"
        yield Check(
            "limit",
            f"That {name} shows those words unobscured, or that its curves are right: its layout differs from what "
            f"is made here, as it may if {cause}. Compare it by eye with the output of `rocaudit render`.",
        )
    else:
        yield Check("mismatch", f"{name} has the words that {RESULTS} gives, but its styling or a drawing was changed.")


def _explained(name: str, found: Wording, expected: Wording, text_versions: str, figure_versions: str) -> bool:
    """Whether other software could account for the same words looking different."""
    if name == PDF:
        # Another Pango moves the text. With each letter in its place, the system is like this one.
        return bool(figure_versions) or found.shell != expected.shell
    return bool(figure_versions if found.shell == expected.shell else text_versions)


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
    return f"first{f' on page {page}' * (chr(12) in found)}: it has {has}, expected {wanted}"
