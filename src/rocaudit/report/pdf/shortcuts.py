"""Sparing WeasyPrint the work that it repeats, or that cannot change a page.

None of this changes a byte of the PDF, which the tests check against WeasyPrint as it comes.
"""

import copy
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar

from rocaudit.report.pdf.shared_styles import SharedStyles
from rocaudit.report.pdf.typesetter import replaced

Value = TypeVar("Value")

# The CSS properties that decide how a text is measured and broken.
_OF_TEXT = re.compile(r"font_|hyphen|word_|(lang|direction|letter_spacing|overflow_wrap|tab_size|white_space)$")
# CSS that a replaced template might use, and that the shortcuts do not allow for.
_UNUSUAL = re.compile(r":\s*(footnote|note\()|:first-l(ine|etter)|@import", re.IGNORECASE)


@contextmanager
def shortcuts(page: str) -> Iterator[None]:
    """For one page of HTML. WeasyPrint must be loaded already."""
    from tinyhtml5 import inputstream
    from weasyprint import css, html, layout, svg
    from weasyprint.formatting_structure.boxes import ParentBox
    from weasyprint.layout import block, inline, preferred, table
    from weasyprint.text.line_break import Layout

    if _UNUSUAL.search(page):
        yield
        return
    styles, page_names = SharedStyles(css.StyleFor.set_computed_styles), ParentBox.page_values
    split, breaks = _measured_once(inline.split_first_line), cache(inline.can_break_text)
    resolve = _resolved_once(block.resolve_percentages)
    usual_rules, paths = html.UA_STYLESHEET.matcher, sys.modules["weasyprint.svg.path"]
    # Each rule for footnotes or notes gives every element one more style.
    without_notes = [rule for rule in usual_rules.other_selectors if "note-" not in (rule[3] or "")]
    tables = _RoomyTables(table.auto_table_layout, preferred.table_cell_min_content_width)
    with ExitStack() as stack:
        for owner, name, stand_in in (
            (css.StyleFor, "set_computed_styles", lambda *given, **named: styles.set_style(*given, **named)),
            (ParentBox, "page_values", lambda box: page_names(box) if styles.names_pages else ("", "")),
            (layout, "make_all_pages", _with_page_numbers(layout.make_all_pages)),
            *((module, "resolve_percentages", resolve) for module in (block, inline, table)),
            (inline, "split_first_line", split),
            (preferred, "split_first_line", split),
            (inline, "can_break_text", breaks),
            (preferred, "can_break_text", breaks),
            (inline, "strut", _once_per_style(inline.strut)),
            (Layout, "setup", _set_up_once(Layout.setup)),
            (table, "auto_table_layout", tables.lay_out),
            (preferred, "table_cell_min_content_width", tables.narrowest),
            (inputstream, "characters_until_regex", _Patterns()),
            (usual_rules, "other_selectors", without_notes),
            (paths, "point", _plain_point_first(paths.point)),
            (svg, "parse_declarations", cache(svg.parse_declarations)),
        ):
            stack.enter_context(replaced(owner, name, stand_in))
        yield


class _Patterns(dict[tuple[Any, bool], re.Pattern[str]]):
    """The HTML parser means to keep its patterns for runs of characters, but files each under the wrong key."""

    def __missing__(self, key: tuple[Any, bool]) -> re.Pattern[str]:
        characters, among = key
        self[key] = re.compile(f"[{'' if among else '^'}{re.escape(''.join(characters))}]+")
        return self[key]


def _plain_point_first(point: Callable[..., Any]) -> Callable[..., Any]:
    """A curve has hundreds of points, which are bare numbers."""

    def next_point(svg: Any, points: str, font_size: float) -> Any:
        try:
            x, y, *rest = points.split(" ", 2)
            return float(x), float(y), "".join(rest)
        except ValueError:
            return point(svg, points, font_size)

    return next_point


def _once_per_style(function: Callable[[Any], Value]) -> Callable[[Any], Value]:
    # A style is a dictionary, so it is known by its id, and kept so that no other gets that id.
    known: dict[int, tuple[Any, Value]] = {}

    def remembered(style: Any) -> Value:
        if id(style) not in known:
            known[id(style)] = style, function(style)
        return known[id(style)][1]

    return remembered


def _with_page_numbers(make_all_pages: Callable[..., Any]) -> Callable[..., Any]:
    """WeasyPrint would set the contents a second time before it looks up their page numbers, and then a third."""

    def look_up_first(context: Any, root: Any, html: Any, pages: list[Any]) -> Any:
        for (_, kind), lookup in context.target_collector.counter_lookup_items.items():
            if pages and kind == "content" and lookup.page_maker_index in range(len(pages)):
                _, _, _, (_, counters, *_), _ = context.page_maker[lookup.page_maker_index + 1]
                lookup.cached_page_counter_values, lookup.pending = copy.deepcopy(counters), False
                lookup.parse_again(counters)
        return make_all_pages(context, root, html, pages)

    return look_up_first


def _resolved_once(resolve: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """Boxes of one style, in containers of one size, have the same margins, padding and borders."""
    lengths: Callable[[Any], dict[Any, Any]] = _once_per_style(lambda style: {})

    def resolve_as_before(box: Any, containing_block: Any) -> None:
        if box.style["border_collapse"] == "collapse":
            resolve(box, containing_block)
            return
        is_size = isinstance(containing_block, tuple | list)
        size = tuple(containing_block) if is_size else (containing_block.width, containing_block.height)
        if size not in (known := lengths(box.style)):
            resolve(resolved := SimpleNamespace(style=box.style), size)
            known[size] = vars(resolved)
        vars(box).update(known[size])

    return resolve_as_before


def _set_up_once(set_up: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """Each line gets a copy of an empty Pango layout, which has its style's font already."""
    from weasyprint.text.ffi import ffi, gobject, pango

    if not hasattr(pango, "pango_layout_copy"):
        ffi.cdef("PangoLayout * pango_layout_copy(PangoLayout *);")

    @_once_per_style
    def empty(style: Any) -> dict[str, Any]:
        set_up(layout := SimpleNamespace(), style)
        return vars(layout)

    def set_up_as_copy(layout: Any, style: Any) -> None:
        vars(layout).update(empty(style))
        layout.layout = ffi.gc(pango.pango_layout_copy(layout.layout), gobject.g_object_unref)

    return set_up_as_copy


def _measured_once(split_first_line: Callable[..., Any]) -> Callable[..., Any]:
    """A cell's text is measured to size its column and again to set it, and many cells say the same."""
    from weasyprint.css.properties import INITIAL_VALUES

    properties = [*filter(_OF_TEXT.match, INITIAL_VALUES), "text_decoration_line"]
    look_of = _once_per_style(lambda style: (style.font_config, repr([style[name] for name in properties])))
    lines: dict[tuple[Any, ...], Any] = {}

    def split(
        text: str, style: Any, context: Any, width: Any, spacing: Any, is_line_start: bool = True, minimum: bool = False
    ) -> Any:
        words = (text, look_of(style), spacing)
        key = words if width is None else (*words, width, is_line_start, minimum)
        if (unbroken := lines.get(words)) and width is not None and _fits(unbroken, width, style):
            key = words
        if key not in lines:
            lines[key] = split_first_line(text, style, context, width, spacing, is_line_start, minimum)
        layout, *sizes = lines[key]
        layout = copy.copy(layout)
        layout.max_width = width
        return layout, *sizes

    return split


def _fits(line: Any, room: float, style: Any) -> bool:
    _, _, next_line, width, _, _ = line
    # Pango may break a line that just fits, if its words or letters are spaced out.
    return next_line is None and width <= room and (style["word_spacing"], style["letter_spacing"]) == (0, "normal")


class _RoomyTables:
    """How narrow a cell could be is found word by word. It does not matter in a table where no line need wrap."""

    def __init__(self, lay_out: Callable[..., None], narrowest: Callable[..., float]) -> None:
        self._lay_out, self._narrowest = lay_out, narrowest
        self._cells: set[Any] = set()
        self._widths: dict[tuple[Any, Any], Any] = {}

    def narrowest(self, context: Any, cell: Any, outer: bool) -> float:
        return 0 if cell in self._cells else self._narrowest(context, cell, outer)

    def lay_out(self, context: Any, wrapper: Any, containing_block: Any) -> None:
        table = wrapper.get_wrapped_table()
        if (table, table.width) not in self._widths and table not in context.tables:
            self._widths[table, table.width] = self._widths_if_roomy(context, wrapper, table)
        # They hold only at this width, so WeasyPrint has them only for now.
        if widths := self._widths.get((table, table.width)):
            context.tables[table] = widths
        self._lay_out(context, wrapper, containing_block)
        if widths:
            del context.tables[table]

    def _widths_if_roomy(self, context: Any, wrapper: Any, table: Any) -> Any:
        from weasyprint.layout.preferred import table_and_columns_preferred_widths

        cells = {cell for group in table.children for row in group.children for cell in row.children}
        has_own_widths = any(cell.style[name] != "auto" for cell in cells for name in ("width", "min_width"))
        if table.width == "auto" or table.column_groups or has_own_widths:
            return None
        self._cells = cells
        _, _, _, widest, percentages, _, spacing, _ = table_and_columns_preferred_widths(context, wrapper)
        self._cells = set()
        widths = context.tables.pop(table)
        return None if any(percentages) or sum(widest) + spacing > table.width else widths
