"""Reading the house style's logo, templates and Word template."""

import base64
import io
from importlib.resources import files
from pathlib import Path

from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model.results import Assets
from rocaudit.plan.stored import results_in_place_of
from rocaudit.plan.style import Style

_LARGEST_LOGO_BYTES = 5_000_000
_LOGO_PIXELS = (1200, 300)
_FIXED_TEMPLATES = ("plan.toml.j2", "qualification.html.j2", "signatures.html.j2")


def read_assets(style: Style) -> Assets:
    return Assets(
        _logo(Path(style.logo)) if style.logo else None,
        _templates(Path(style.templates)) if style.templates else {},
        _word_template(Path(style.word_template)) if style.word_template else None,
    )


def _word_template(path: Path) -> str:
    from rocaudit.analysis.word_template import emptied_template

    if stored := results_in_place_of(path, "style", "word_template"):
        return str(stored["assets"]["word_template"])
    return base64.b64encode(emptied_template(path)).decode()


def _logo(path: Path) -> str:
    """Re-encoded, so that no metadata of the file, such as its author, reaches the report."""
    from PIL import Image, ImageOps

    if stored := results_in_place_of(path, "style", "logo"):
        return str(stored["assets"]["logo"])
    try:
        if path.stat().st_size > _LARGEST_LOGO_BYTES:
            raise InputError(f"The logo {quoted([path])} is larger than 5 MB.", "Save a smaller one.")
        with Image.open(path, formats=("PNG", "JPEG")) as given:
            logo = ImageOps.exif_transpose(given).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is not a usable PNG or JPEG image"
        raise InputError(f"Cannot read the logo {quoted([path])}: {cause}.", "Give a PNG or JPEG file.") from None
    logo.thumbnail(_LOGO_PIXELS)
    on_white = Image.new("RGB", logo.size, "white")
    on_white.paste(logo, mask=logo)
    on_white.save(encoded := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _templates(folder: Path) -> dict[str, str]:
    if stored := results_in_place_of(folder, "style", "templates"):
        return dict(stored["assets"]["templates"])
    own = (file.name for file in files("rocaudit.templates").iterdir())
    known = [name for name in own if name.endswith((".j2", ".css")) and name not in _FIXED_TEMPLATES]
    try:
        given = sorted(path for path in folder.iterdir() if path.suffix in (".j2", ".css"))
        sources = {path.name: path.read_text(encoding="utf-8-sig") for path in given}
    except (OSError, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", None) or "a file is not UTF-8 text"
        raise InputError(
            f"Cannot read the templates in {quoted([folder])}: {cause}.", "Check style.templates."
        ) from None
    for name in sources.keys() - set(known):
        raise InputError(f"The template {quoted([name])} replaces none of the report's.", suggest(name, known))
    return sources
