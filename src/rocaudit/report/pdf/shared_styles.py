"""One computed style for all the elements that must come to the same one.

WeasyPrint shares a style only below a shared parent, so each table, having an id, would compute its cells' anew.
"""

from collections.abc import Callable
from typing import Any

Declarations = tuple[tuple[Any, ...], ...]


class SharedStyles:
    def __init__(self, compute: Callable[..., None]) -> None:
        self._compute = compute
        self._styles: dict[tuple[object, ...], Any] = {}
        # By a style's id: the declarations, of its own and its ancestors', that its children can inherit.
        self._passed_on: dict[int, Declarations] = {}
        self.names_pages = False

    def set_style(
        self, styles: Any, element: Any, parent: Any, root: Any = None, pseudo_type: Any = None, **rest: Any
    ) -> None:
        """In place of `StyleFor.set_computed_styles`."""
        computed, cascaded = styles.get_computed_styles(), styles.get_cascaded_styles().get((element, pseudo_type), {})
        self.names_pages |= "page" in cascaded
        if parent is None:
            self._compute(styles, element, parent, root, pseudo_type, **rest)
            return
        above = computed[parent, None]
        inherited = self._passed_on.get(id(above), ())
        own = tuple(
            (name, repr(above[name]) if value == "inherit" else id(value), *weight[:2], *weight[2])
            for name, (value, weight) in cascaded.items()
        )
        if (key := (styles, pseudo_type, inherited, own)) not in self._styles:
            self._compute(styles, element, parent, root, pseudo_type, **rest)
            style = self._styles[key] = computed[element, pseudo_type]
            self._passed_on[id(style)] = (*inherited, *_inheritable(own))
        computed[element, pseudo_type] = self._styles[key]


def _inheritable(declarations: Declarations) -> Declarations:
    from weasyprint.css.properties import INHERITED

    # Variables begin with "__". Decorations and a page's name are handed down by rules of their own.
    return tuple(d for d in declarations if d[0] in INHERITED or d[0].startswith(("__", "text_decoration", "page")))
