"""The page's images as PNG, and its figures as files."""

import io
import re
import unicodedata
from collections.abc import Iterator

from rocaudit.errors import quoted
from rocaudit.report.exports.blocks import Blocks, Figure, Image, inlines_of, walk
from rocaudit.report.exports.parsing import refusal

_LONGEST_TITLE = 60


class Pngs:
    """Each image is painted once, for the Word file and the figure files alike."""

    def __init__(self) -> None:
        self._made: dict[bytes, bytes] = {}

    def of(self, image: Image) -> bytes:
        from rocaudit.report.exports.raster import png_of_svg

        if image.content not in self._made:
            self._made[image.content] = png_of_svg(image.content) if image.is_svg else _as_png(image)
        return self._made[image.content]


def figure_files(page: Blocks, pngs: Pngs) -> Iterator[tuple[str, bytes]]:
    figures = [block for block in walk(page) if isinstance(block, Figure)]
    digits, taken = max(len(str(len(figures))), 2), set()
    for figure in figures:
        number, title = (figure.caption.number, figure.caption.content.text) if figure.caption else ("", "")
        stem = f"figures/{number.zfill(digits)}-{_slug(title)}"
        for image in (inline for inline in inlines_of(figure.blocks) if isinstance(inline, Image)):
            name, repeat = stem, 1
            while name in taken:
                name = f"{stem}-{(repeat := repeat + 1)}"
            taken.add(name)
            # Painted first, which refuses an SVG that holds a script or refers to another file.
            png = pngs.of(image)
            if image.is_svg:
                yield f"{name}.svg", image.content
            yield f"{name}.png", png


def _slug(title: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", title).casefold() if not unicodedata.combining(c))
    slug = "-".join(re.findall(r"[a-z0-9]+", letters.replace("’", "")))
    return (slug if len(slug) <= _LONGEST_TITLE else slug[:_LONGEST_TITLE].rsplit("-", 1)[0]) or "figure"


def _as_png(image: Image) -> bytes:
    import PIL.Image

    try:
        with PIL.Image.open(io.BytesIO(image.content), formats=("PNG", "JPEG")) as given:
            given.convert("RGBA" if given.has_transparency_data else "RGB").save(png := io.BytesIO(), "PNG")
    except (OSError, PIL.Image.DecompressionBombError):
        raise refusal(f"a damaged image, described as {quoted([image.alt])}") from None
    return png.getvalue()
