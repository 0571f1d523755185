"""What one cell says, however it was typed."""

import re
import unicodedata
from decimal import Decimal

import numpy as np

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "."})
# Besides white space: the zero-width space and byte-order mark left by pasting, and the NUL of fixed-width exports.
PADDING = "\0 \t\r\n\v\f\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"

# "1,000" is left out, since it may be one or a thousand.
_NUMBER = re.compile(r"[+-]?[0-9]{1,30}(\.[0-9]{0,30}|,(?![0-9]{3}$)[0-9]{1,30})?(e[+-]?[0-9]{1,2})?")


def text_of(value: object) -> str:
    """A Python value as a file would hold it."""
    if value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value + 0).removesuffix(".0")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(PADDING))


def folded(text: str) -> str:
    """The same for names that differ only in case, spacing or the width of their characters."""
    return " ".join(unicodedata.normalize("NFKC", text.strip(PADDING)).casefold().split())


def letters(name: str) -> str:
    """A column's name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", folded(name))


def class_key(text: str) -> str:
    """The same for all spellings of one class, such as `Poor` and `poor `, or `1` and `1.0`."""
    key = folded(text).replace("−", "-")
    if not _NUMBER.fullmatch(key):
        return key
    number = Decimal(key.replace(",", "."))
    return str(int(number)) if number == int(number) else f"{number:f}".rstrip("0")


def number_in(key: str) -> float | None:
    """The number that a class key spells, if it is one."""
    return float(key.replace(",", ".")) if _NUMBER.fullmatch(key) else None


def natural_order(text: str) -> tuple[int, float, list[str | Decimal], str]:
    """A sort key that puts numbers first, by value, and `site 2` before `site 10`."""
    key = folded(text)
    if _NUMBER.fullmatch(key):
        return 0, float(key.replace(",", ".")), [], text
    parts = re.split(r"([0-9]+)", key)
    return 1, 0.0, [Decimal(part) if position % 2 else part for position, part in enumerate(parts)], text
