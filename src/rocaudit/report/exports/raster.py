"""Painting the page's SVG as PNG, with matplotlib's rasteriser.

It reads the shapes, text, clips and patterns that the figures use, and refuses anything else. Since it needs only the
SVG, no figure has to be kept in memory once it is drawn.
"""

import base64
import io
import math
import re
from functools import lru_cache
from itertools import product

import numpy as np
import PIL.Image
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path
from fontTools.svgLib.path.shapes import PathBuilder
from lxml import etree
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, TransformedPath

from rocaudit.errors import InputError
from rocaudit.report.drawing.svg import house_look
from rocaudit.report.exports.fonts import font_for
from rocaudit.report.exports.parsing import MM_PER_UNIT, Element, refusal

DPI = 300

_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"}
_NOT_PAINTED = {"defs", "clipPath", "pattern", "metadata", "title", "desc"}
_KNOWN = _SHAPES | _NOT_PAINTED | {"svg", "g", "use", "text", "image", "style"}
# The one style sheet that matplotlib writes.
_SHEET = "*{stroke-linejoin: round; stroke-linecap: butt}"
_INHERITED = ("fill", "stroke", "font", "text-anchor")
_REFUSED = ("on", "filter", "mask", "marker", "dominant-baseline")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
_CODES = {"moveTo": Path.MOVETO, "lineTo": Path.LINETO, "qCurveTo": Path.CURVE3, "curveTo": Path.CURVE4}
_MOST_PIXELS = 50_000_000
# Letters are outlined at this size, then scaled.
_EM = 100

Style = dict[str, str]


def png_of_svg(svg: bytes) -> bytes:
    try:
        root = etree.fromstring(svg, etree.XMLParser(resolve_entities=False, remove_comments=True, huge_tree=True))
        with house_look():
            pixels = _Painter(root).paint()
    except InputError:
        raise
    except (etree.XMLSyntaxError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise refusal(f"an SVG image that cannot be painted ({error})") from None
    PIL.Image.fromarray(pixels).convert("RGB").save(png := io.BytesIO(), "PNG", dpi=(DPI, DPI), compress_level=3)
    return png.getvalue()


class _Painter:
    def __init__(self, root: Element) -> None:
        self._root, self._by_id = root, {}
        for element in root.iter():
            _check(element)
            self._by_id[element.get("id")] = element
        box = _numbers(root.get("viewBox", ""))
        width, height = (_inches(root.get(side) or str(box[i])) for i, side in ((2, "width"), (3, "height")))
        left, top, across, down = box or (0, 0, width * 96, height * 96)
        size = round(width * DPI), round(height * DPI)
        if not 0 < size[0] * size[1] <= _MOST_PIXELS:
            raise ValueError(f"it would be {size[0]:,} by {size[1]:,} pixels")
        self._renderer = RendererAgg(*size, 72)
        self._to_pixels = Affine2D().translate(-left, -top - down).scale(size[0] / across, -size[1] / down)

    def paint(self) -> np.ndarray:
        pixels = np.asarray(self._renderer.buffer_rgba())
        pixels[:] = 255
        style = {"stroke-linejoin": "round"} if self._root.find(".//{*}style") is not None else {}
        self._paint(self._root, style, self._to_pixels, self._renderer.new_gc())
        return pixels

    def _paint(self, element: Element, inherited: Style, to_pixels: Affine2D, outer: GraphicsContextBase) -> None:
        tag = _tag(element)
        if tag in _NOT_PAINTED or tag == "style":
            return
        own = dict(element.items()) | dict(re.findall(r"([\w-]+)\s*:\s*([^;]*[^;\s])", element.get("style", "")))
        style = inherited | {name: value for name, value in own.items() if name.startswith(_INHERITED)}
        style["opacity"] = str(float(inherited.get("opacity", 1)) * float(own.get("opacity", 1)))
        to_pixels = _transform(own.get("transform", ""), to_pixels)
        context = outer
        if "clip-path" in own:
            (shape,) = self._referred(own["clip-path"])
            context = self._clipped(outer, _outline(shape), to_pixels, rectangle=_tag(shape) == "rect")
        if tag in _SHAPES:
            self._shape(_outline(element), style, to_pixels, context)
        elif tag == "text":
            self._text(element, style, to_pixels, context)
        elif tag == "image":
            self._image(element, to_pixels, context)
        elif tag == "use":
            moved = _before(Affine2D().translate(*_place(element)), to_pixels)
            self._paint(self._referred(_address(element)), style, moved, context)
        else:
            for child in element:
                self._paint(child, style, to_pixels, context)

    def _shape(self, path: Path, style: Style, to_pixels: Affine2D, outer: GraphicsContextBase) -> None:
        if style.get("fill", "").startswith("url("):
            self._tile(self._referred(style["fill"]), path, to_pixels, outer)
            style = style | {"fill": "none"}
        context, scale = self._copy(outer), math.sqrt(abs(np.linalg.det(to_pixels.get_matrix())))
        stroke = _colour(style, "stroke", "none")
        context.set_foreground(stroke or (0, 0, 0, 0))
        context.set_linewidth(scale * _numbers(style.get("stroke-width", "1"))[0] if stroke else 0)
        context.set_capstyle(style.get("stroke-linecap", "butt").replace("square", "projecting"))  # type: ignore[arg-type]
        context.set_joinstyle(style.get("stroke-linejoin", "miter"))  # type: ignore[arg-type]
        if dashes := _numbers(style.get("stroke-dasharray", "")):
            context.set_dashes(scale * float(style.get("stroke-dashoffset", 0)), [scale * d for d in dashes * 2])
        self._renderer.draw_path(context, path, to_pixels, _colour(style, "fill", "black"))

    def _text(self, element: Element, style: Style, to_pixels: Affine2D, outer: GraphicsContextBase) -> None:
        size = _numbers(style.get("font-size", "16"))[0]
        bold, italic = style.get("font-weight") in ("bold", "600", "700", "800", "900"), "font-style" in style
        path, width = _lettering(element.text or "", bold, italic and style["font-style"] != "normal")
        start = -width * {"start": 0, "middle": 0.5, "end": 1}[style.get("text-anchor", "start")]
        placed = Affine2D().translate(start, 0).scale(size, -size).translate(*_place(element))
        self._shape(path, style | {"stroke": "none"}, _before(placed, to_pixels), outer)

    def _image(self, element: Element, to_pixels: Affine2D, context: GraphicsContextBase) -> None:
        (x, y), width, height = _place(element), float(element.attrib["width"]), float(element.attrib["height"])
        (left, top), (right, bottom) = to_pixels.transform([(x, y), (x + width, y + height)]).round().astype(int)
        with PIL.Image.open(io.BytesIO(base64.b64decode(_address(element).partition(",")[2]))) as image:
            size = abs(right - left), abs(top - bottom)
            pixels = np.asarray(image.convert("RGBA").resize(size, PIL.Image.Resampling.NEAREST))
        # The rasteriser takes the bottom row first.
        pixels = pixels[:: -1 if top > bottom else 1, :: 1 if right > left else -1]
        self._renderer.draw_image(context, min(left, right), min(top, bottom), pixels)

    def _tile(self, pattern: Element, path: Path, to_pixels: Affine2D, outer: GraphicsContextBase) -> None:
        context, box = self._clipped(outer, path, to_pixels, rectangle=False), path.get_extents()
        width, height = float(pattern.attrib["width"]), float(pattern.attrib["height"])
        across = range(math.floor(box.x0 / width), math.ceil(box.x1 / width))
        down = range(math.floor(box.y0 / height), math.ceil(box.y1 / height))
        for column, row in product(across, down):
            moved = _before(Affine2D().translate(column * width, row * height), to_pixels)
            for child in pattern:
                self._paint(child, {}, moved, context)

    def _clipped(
        self, outer: GraphicsContextBase, path: Path, to_pixels: Affine2D, rectangle: bool
    ) -> GraphicsContextBase:
        context = self._copy(outer)
        if rectangle:
            corners = to_pixels.transform(path.vertices)
            context.set_clip_rectangle(Bbox([corners.min(axis=0), corners.max(axis=0)]))
        else:
            context.set_clip_path(TransformedPath(path, to_pixels))
        return context

    def _copy(self, outer: GraphicsContextBase) -> GraphicsContextBase:
        context = self._renderer.new_gc()
        context.copy_properties(outer)
        context.set_snap(False)
        return context

    def _referred(self, reference: str) -> Element:
        return self._by_id[reference.removeprefix("url(").removesuffix(")").removeprefix("#")]


def _check(element: Element) -> None:
    tag = _tag(element)
    if (
        tag not in _KNOWN
        or (tag == "style" and element.text != _SHEET)
        or (tag == "svg" and element.getparent() is not None)
    ):
        raise refusal(f"<{tag}> in an SVG image")
    for name in (*element.keys(), *re.findall(r"([\w-]+)\s*:", element.get("style", ""))):
        if name.startswith(_REFUSED):
            raise refusal(f"the attribute {name} in an SVG image")
    if not _address(element).startswith(("#", "data:image/png;base64,")):
        raise refusal("an SVG image that refers to another file")


@lru_cache(maxsize=256)
def _lettering(text: str, bold: bool, italic: bool) -> tuple[Path, float]:
    """The outlines of a line of text at size 1, and its width."""
    font = font_for(text, bold, italic)
    font.set_size(_EM, 72)
    # As in SVG, the line as a whole runs left to right, whichever script it starts in.
    vertices, codes, width = [np.empty((0, 2))], [np.empty(0, np.uint8)], 0.0
    for item in font._layout(f"\u200e{text}", LoadFlags.NO_HINTING):
        glyph = item.ft_object.load_glyph(item.glyph_index, LoadFlags.NO_HINTING)
        points, kinds = item.ft_object.get_path()
        vertices.append(points + np.array([item.x, item.y]))
        codes.append(kinds.astype(np.uint8))
        width = max(width, item.x + glyph.linearHoriAdvance / 65536)
    return Path(np.concatenate(vertices) / _EM, np.concatenate(codes)), width / _EM


def _outline(element: Element) -> Path:
    builder = PathBuilder()
    # Its own transform is applied by the caller.
    builder.add_path_from_element(etree.Element(element.tag, {k: v for k, v in element.items() if k != "transform"}))
    return _path(" ".join(builder.paths))


@lru_cache(maxsize=16)
def _path(definition: str) -> Path:
    parse_path(definition, pen := RecordingPen())
    vertices: list[tuple[float, float]] = []
    codes = []
    for verb, points in pen.value:
        if verb == "closePath":
            vertices.append(vertices[-1])
            codes.append(Path.CLOSEPOLY)
        for point in points:
            vertices.append(point)
            codes.append(_CODES[verb])
    return Path(np.reshape(vertices, (-1, 2)), codes)


def _transform(text: str, outer: Affine2D) -> Affine2D:
    for name, arguments in re.findall(r"(\w+)\s*\(([^)]*)\)", text):
        match name, _numbers(arguments):
            case "translate", [x, *y]:
                step = Affine2D().translate(x, y[0] if y else 0)
            case "scale", [*factors]:
                step = Affine2D().scale(*factors)
            case "rotate", [degrees, *centre]:
                x, y0 = centre or (0, 0)
                step = Affine2D().rotate_deg_around(x, y0, degrees)
            case "matrix", [*values]:
                step = Affine2D.from_values(*values)
            case _:
                raise ValueError(f"the transform {name} is not known")
        outer = _before(step, outer)
    return outer


def _before(first: Affine2D, then: Affine2D) -> Affine2D:
    return Affine2D(then.get_matrix() @ first.get_matrix())


def _colour(style: Style, name: str, default: str) -> tuple[float, float, float, float] | None:
    if (colour := style.get(name, default)) == "none":
        return None
    return to_rgba(colour, float(style["opacity"]) * float(style.get(f"{name}-opacity", 1)))


def _inches(length: str) -> float:
    number = length.rstrip("abcdefghijklmnopqrstuvwxyz")
    return float(number) * MM_PER_UNIT[length[len(number) :]] / 25.4


def _place(element: Element) -> tuple[float, float]:
    return float(element.get("x", 0)), float(element.get("y", 0))


def _address(element: Element) -> str:
    return element.get("{http://www.w3.org/1999/xlink}href") or element.get("href") or "#"


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]
