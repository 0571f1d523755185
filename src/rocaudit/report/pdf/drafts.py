"""Putting the figures into pages that were laid out, from a draft, with blanks of the same sizes."""

import re
from typing import Any

_SVG = re.compile(r"data:image/svg\+xml;base64,[A-Za-z0-9+/=]*")


def fill_in(images: dict[str, Any], draft: str, page: str, fetcher: Any) -> bool:
    """`images` is WeasyPrint's cache. False means that the page differs in more than its drawings."""
    from weasyprint import DEFAULT_OPTIONS
    from weasyprint.images import get_image_from_uri

    if _SVG.split(draft) != _SVG.split(page):
        return False
    for blank_uri, uri in zip(_SVG.findall(draft), _SVG.findall(page), strict=True):
        if blank_uri != uri and (blank := images.get(blank_uri)):
            drawn = get_image_from_uri(images, fetcher, DEFAULT_OPTIONS, uri, context=blank._context)
            if not drawn or drawn.get_intrinsic_size(1, 1) != blank.get_intrinsic_size(1, 1):
                return False
            vars(blank).update(vars(drawn))
    return True
