"""Finding a font for each character of a figure, and measuring text."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from unicodedata import category, east_asian_width

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

from rocaudit.errors import InputError, quoted

_BUNDLED = Path(mpl.get_data_path()) / "fonts" / "ttf"
# By (bold, italic). They are the PDF's fonts.
_OWN = {
    (False, False): ("STIXGeneral.ttf", "DejaVuSans.ttf"),
    (True, False): ("STIXGeneralBol.ttf", "DejaVuSans-Bold.ttf"),
    (False, True): ("STIXGeneralItalic.ttf", "DejaVuSans.ttf"),
    (True, True): ("STIXGeneralBolIta.ttf", "DejaVuSans-Bold.ttf"),
}


def font_for(text: str, bold: bool, italic: bool) -> FT2Font:
    """The report's font, backed by installed ones for the characters that it lacks."""
    missing = {character for character in text if category(character) != "Cf"}
    paths: list[str] = []
    for path in _candidates(bold, italic):
        try:
            font = FT2Font(path) if paths else font_manager.get_font(path)
        except (OSError, RuntimeError):
            continue
        found = {character for character in missing if font.get_char_index(ord(character))}
        if not paths or (found and font.scalable and "lastresort" not in font.family_name.replace(" ", "").lower()):
            paths.append(path)
            missing -= found
        if not missing:
            return font_manager.get_font(paths)
    raise InputError(
        f"No installed font has the characters {quoted(sorted(missing))} of a figure.",
        "Install one that does (for Chinese, Japanese or Korean: fonts-noto-cjk; for most other scripts: "
        "fonts-noto-core), or leave out the formats docx and figures.",
    )


def _candidates(bold: bool, italic: bool) -> Iterator[str]:
    yield from (str(_BUNDLED / name) for name in (*_OWN[bold, italic], *_OWN[False, False]))

    def likeness(path: str) -> tuple[bool, bool, bool, str]:
        name = Path(path).name.lower()
        return ("bold" in name) != bold, "italic" in name or "oblique" in name, "notoserif" not in name, name

    # Not matplotlib's own list, which misses any font that was installed after its first run.
    yield from sorted(font_manager.findSystemFonts(), key=likeness)


def ems(text: str, bold: bool) -> float:
    """The text's width in the report's font, which has the widths of Times."""
    return sum(_advance(character, bold) for character in text)


@lru_cache(maxsize=4096)
def _advance(character: str, bold: bool) -> float:
    font = font_manager.get_font(str(_BUNDLED / _OWN[bold, False][0]))
    if not (glyph := font.get_char_index(ord(character))):
        return 1.0 if east_asian_width(character) in "WF" else 0.7
    font.set_size(100, 72)
    return font.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
