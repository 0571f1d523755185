"""Reading a plan's TOML, with errors that show the line and name what is wrong in it."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from rocaudit.errors import InputError, quoted

_LONGEST_LINE = 100
_DEEPEST = 20


def parse(content: bytes, path: Path) -> dict[str, Any]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"The plan {quoted([path])} is not UTF-8 text.", "Save it as UTF-8.") from None
    text = re.sub("\r\n?", "\n", text)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise _too_deep(path) from None
    except tomllib.TOMLDecodeError as error:
        cause = f"The plan {quoted([path])} is not valid TOML: {error}."
        # The error has its place as attributes only from Python 3.14.
        if place := re.search(r"at line (\d+), column (\d+)", str(error)):
            line, index = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
        else:
            line = text.rstrip().rpartition("\n")[2]
            index = len(line)
        start = max(index - _LONGEST_LINE // 2, 0) if len(line) > _LONGEST_LINE else 0
        raise InputError(f"{cause} The line reads `{line[start:][:_LONGEST_LINE]}`.", _advice(line, index)) from None
    if not _nests_within(document, _DEEPEST):
        raise _too_deep(path)
    return document


def _nests_within(value: object, levels: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(levels > 0 and _nests_within(item, levels - 1) for item in items)


def _too_deep(path: Path) -> InputError:
    return InputError(
        f"The plan {quoted([path])} nests its tables or lists more than {_DEEPEST} deep.",
        "No key needs that: compare it with the plan that rocaudit init writes.",
    )


def _advice(line: str, index: int) -> str:
    before, rest = line[:index], line[index:]
    if rest and not (rest[0].isascii() and rest[0].isprintable()):
        return _about_character(rest[0])
    if word := re.match(r"(true|false)\b", rest, flags=re.IGNORECASE):
        return f"Write {word[0]} in lower case, as {word[0].lower()}."
    if number := re.search(r"=\s*(-?\d+,\d+)", line):
        return f"{number[1]} has a decimal comma. Write {number[1].replace(',', '.')}."
    if rest.startswith("%"):
        return "Write a percentage as a fraction: 80% is 0.80."
    if "\\" in before:
        return "A backslash starts an escape within double quotes. Put a Windows path in single ones."
    if curly := re.search("[“”‘’]", line):
        return _about_character(curly[0])
    return "Text needs straight quotes round it, brackets must be closed, and a key may be given only once."


def _about_character(character: str) -> str:
    name = unicodedata.name(character, "control character").lower().replace("fullwidth", "full-width")
    found = f"It has U+{ord(character):04X}, the {name}."
    plain = unicodedata.normalize("NFKC", character).replace("−", "-").replace("–", "-")
    if plain == " ":
        return f"{found} Type an ordinary space in its place."
    if "quotation" in name:
        return f"{found} Type straight quotes."
    if plain.isascii() and plain.isprintable():
        return f"{found} Type {plain!r} in its place."
    return f"{found} Remove it, or put the text in straight quotes."
