"""The author's Markdown as HTML. Tags stay text and images are not made, so nothing runs and nothing is fetched."""

import re
import textwrap
from functools import cache

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

_LINK_STARTS = ("http://", "https://", "mailto:")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(_LINK_STARTS)


def as_html(text: str) -> Markup:
    markdown = _markdown()
    tokens = markdown.parse(_dedented(text))
    for token in tokens:
        # The author's headings sit below those of the report, and may skip no level.
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def as_plain(text: str) -> str:
    return as_html(text).striptags()


def excerpt(text: str, most: int) -> tuple[Markup, bool]:
    """The text as one run of inline HTML, cut at a word if it is longer than `most`, and whether any is left out."""
    plain, whole = as_plain(text), as_html(text)
    if len(plain) <= most and (only := re.fullmatch(r"<p>((?:(?!<p>).)*)</p>\n", whole, re.DOTALL)):
        return Markup(only[1]), False
    return escape(plain if len(plain) <= most else plain[:most].rsplit(" ", 1)[0] + " …"), True


def _dedented(text: str) -> str:
    """Text that is indented in the plan is not code."""
    first, _, rest = text.partition("\n")
    return (
        f"{first.strip()}\n{textwrap.dedent(rest)}"
        if first.strip() and not _starts_a_list(first)
        else textwrap.dedent(text)
    )


def _starts_a_list(line: str) -> bool:
    return re.match(r"\s*([-*+]|\d+[.)])\s", line) is not None


@cache
def _markdown() -> MarkdownIt:
    return _Markdown("commonmark", {"html": False, "xhtmlOut": False}).enable("table").disable("image")
