"""The page's contents as Word's contents fields, already filled in, so that Word need not ask to update them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rocaudit.report.exports.blocks import (
    Anchor,
    Block,
    Blocks,
    Caption,
    Figure,
    Group,
    Heading,
    Listing,
    Span,
    Table,
    inlines_of,
    text_of,
    walk,
)
from rocaudit.report.exports.word.markup import FIELD_END, field, field_start
from rocaudit.report.exports.word.runs import Runs

Targets = dict[str, Heading | Caption]


def targets(page: Blocks) -> Targets:
    """The heading or caption that each anchor leads to."""
    found: Targets = {}
    waiting = []
    for block in walk(page):
        if isinstance(block, Anchor):
            waiting.append(block.name)
        elif not isinstance(block, Group):
            target = block.caption if isinstance(block, Table | Figure) else block
            found |= dict.fromkeys(waiting, target) if isinstance(target, Heading | Caption) else {}
            waiting = []
    return found


def joined(blocks: Iterable[Block]) -> list[Block]:
    """The page sets a list in two halves, which are one field here."""
    whole: list[Block] = []
    for block in blocks:
        for inner in joined(block.blocks) if isinstance(block, Group) else [block]:
            if isinstance(inner, Listing) and whole and isinstance(last := whole[-1], Listing):
                whole[-1] = replace(last, items=last.items + inner.items)
            else:
                whole.append(inner)
    return whole


def lines(listing: Listing, known: Targets, runs: Runs, room: int) -> list[tuple[str, str]]:
    """Each entry's style and runs, or nothing if this is not a list of links within the page.

    Only Word knows where its pages end, so the page numbers are empty until it updates the field.
    """
    entries = list(_entries(listing))
    if not entries or any(name not in runs.bookmarks for name, _ in entries):
        return []
    found = [known.get(name) for name, _ in entries]
    label = next((target.label for target in found if isinstance(target, Caption)), "")
    levels = [max(target.level - 1, 1) if isinstance(target, Heading) else 1 for target in found]
    start = field_start(f'TOC \\h \\z \\c "{label}"' if label else f'TOC \\o "1-{max(levels)}" \\h \\z')
    written = []
    for place, ((name, listed), target, level) in enumerate(zip(entries, found, levels, strict=True)):
        words = target.text if isinstance(target, Caption) else target.content.text if target else listed
        bookmark = runs.bookmarks[name]
        entry = runs.of([Span(words, link=f"#{name}"), Span("\t")], room) + field(f"PAGEREF {bookmark} \\h", "")
        line = ("" if place else start) + entry
        written.append(
            ("table of figures" if label else f"toc {level}", line + (FIELD_END if place == len(entries) - 1 else ""))
        )
    return written


def _entries(listing: Listing) -> Iterator[tuple[str, str]]:
    for item in listing.items:
        own = [block for block in item if not isinstance(block, Listing)]
        links = (inline.link for inline in inlines_of(own) if isinstance(inline, Span) and inline.link)
        yield next(links, "").removeprefix("#"), text_of(own)
        for block in item:
            yield from _entries(block) if isinstance(block, Listing) else ()
