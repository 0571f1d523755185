"""Loading WeasyPrint, with fonts from a dependency and no access to files or the network."""

import contextlib
import ctypes.util
import io
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rocaudit.errors import InputError

_FONTS = {
    "STIXGeneral.ttf": ("STIXGeneral", "normal", "normal"),
    "STIXGeneralBol.ttf": ("STIXGeneral", "bold", "normal"),
    "STIXGeneralItalic.ttf": ("STIXGeneral", "normal", "italic"),
    "STIXGeneralBolIta.ttf": ("STIXGeneral", "bold", "italic"),
    "DejaVuSans.ttf": ("DejaVu Sans", "normal", "normal"),
    "DejaVuSans-Bold.ttf": ("DejaVu Sans", "bold", "normal"),
}
FONT_FACES = "".join(
    f"@font-face {{ font-family: '{family}'; font-weight: {weight}; font-style: {style}; src: url(font:{file}) }}"
    for file, (family, weight, style) in _FONTS.items()
)
_INSTALL_PANGO = {
    "linux": "On Debian or Ubuntu, run `sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0`",
    "darwin": "Run `brew install pango` and use Homebrew's Python, or run `conda install -c conda-forge pango`",
    "win32": "Run `conda install -c conda-forge pango`, and set WEASYPRINT_DLL_DIRECTORIES to the environment's "
    "Library\\bin folder",
}


@contextlib.contextmanager
def replaced(owner: object, name: str, stand_in: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, stand_in)
    try:
        yield
    finally:
        setattr(owner, name, original)


@cache
def load_weasyprint() -> Any:
    find_library = ctypes.util.find_library

    def search(name: str) -> str | None:
        # On Linux each search that fails runs three programs, and WeasyPrint tries other systems' names first.
        return None if sys.platform == "linux" and re.search(r"^lib|-\d$|-0\.0$", name) else find_library(name)

    try:
        # Without its system libraries it prints a banner before it fails.
        with contextlib.redirect_stdout(io.StringIO()), replaced(ctypes.util, "find_library", search):
            import weasyprint
    except OSError:
        install = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO["linux"])
        raise InputError(
            "The PDF needs the Pango library, which is not installed.", f"{install}; or use --format html."
        ) from None
    return weasyprint


def has_pango() -> bool:
    try:
        load_weasyprint()
    except InputError:
        return False
    return True


@contextlib.contextmanager
def font_configuration() -> Iterator[Any]:
    """It copies the fonts to a temporary folder, which it would remove only if it were collected as garbage."""
    fonts = load_weasyprint().text.fonts.FontConfiguration()
    try:
        yield fonts
    finally:
        fonts.__del__()


def fetcher() -> Any:
    """It serves data URIs and the report's fonts, and nothing else."""
    urls = load_weasyprint().urls
    matplotlib = find_spec("matplotlib")
    assert matplotlib is not None
    folder = Path(matplotlib.origin or "").parent / "mpl-data" / "fonts" / "ttf"

    class Fetcher(urls.URLFetcher):  # type: ignore[misc, name-defined]
        def fetch(self, url: str, headers: object = None) -> Any:
            if (name := url.removeprefix("font:")) in _FONTS:
                return urls.URLFetcherResponse(url, (folder / name).read_bytes())
            return super().fetch(url, headers)

    return Fetcher(allowed_protocols={"data"}, fail_on_errors=True)
