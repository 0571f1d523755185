"""The house look, and the way from a figure to SVG."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from rocaudit.report.drawing.canvas import FAINT, FONT_POINTS

_LINE_SPACING = 1.2
# No space after a comma, and no quotes: WeasyPrint would take them as part of a name.
_SVG_FONTS = "STIXGeneral,Times New Roman,Liberation Serif,DejaVu Sans,Noto Serif CJK SC,Noto Sans CJK SC,serif"
_LOOK: dict[Any, Any] = {
    # The second has Hebrew and Arabic, whose widths would otherwise be guessed.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": FONT_POINTS,
    "axes.titlesize": FONT_POINTS + 0.5,
    "axes.titleweight": "bold",
    "axes.labelsize": FONT_POINTS + 0.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.4,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "xtick.bottom": False,
    "ytick.left": False,
    "xtick.major.pad": 0,
    "ytick.major.pad": 0,
    "legend.frameon": False,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rocaudit",
}
# matplotlib's settings and the warning filters belong to the whole process, so threads take turns.
_DRAWING = threading.Lock()


class _FlatSvg(RendererSVG):
    """Without a group round every element, which halves what WeasyPrint must walk."""

    def open_group(self, s: str, gid: str | None = None) -> None:
        pass

    def close_group(self, s: str) -> None:
        pass


@contextmanager
def house_look() -> Iterator[None]:
    """Draw under the house look alone, whatever the user's matplotlibrc says."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if not key.startswith("backend")}
    with _DRAWING, mpl.rc_context(defaults | _LOOK), warnings.catch_warnings():
        # Text stays text in the SVG, so the reader's or the PDF's fonts supply other scripts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def as_svg(figure: Figure) -> str:
    # STIX's own line height is set for tall mathematics.
    for label in figure.findobj(lambda artist: isinstance(artist, Text) and "\n" in artist.get_text()):
        label.set(linespacing=_LINE_SPACING)
    # Grid lines lie within their axes anyway, and clipping each one is slow in the PDF.
    for axes in figure.axes:
        for line in (*axes.get_xgridlines(), *axes.get_ygridlines()):
            line.set_clip_on(False)
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    width, height = figure.get_size_inches() * 72
    renderer: Any = _FlatSvg(width, height, text := io.StringIO(), metadata=metadata)  # type: ignore[no-untyped-call]
    figure.draw(renderer)
    renderer.finalize()
    svg = text.getvalue()
    svg = re.sub(r"(?<=font-family: )'STIXGeneral', 'DejaVu Sans'(?=[^<>]*>)", _SVG_FONTS, svg[svg.index("<svg") :])
    # matplotlib turns even level text, by no degrees.
    return _with_numbered_ids(re.sub(r' transform="rotate\(-?0 [^"<>]*"(?=[^<>]*>)', "", svg))


def _with_numbered_ids(svg: str) -> str:
    """matplotlib's ids are hashes of unrounded coordinates, whose last digits differ between versions of Python."""
    numbered = {name: f"i{number}" for number, name in enumerate(re.findall(r'<\w+ [^<>]*?\bid="(\w+)"', svg))}
    in_a_tag = r'(?:(?<= id=")|(?<=url\(#)|(?<=href="#))\w+(?=[^<>]*>)'
    return re.sub(in_a_tag, lambda found: numbered.get(found[0], found[0]), svg)
