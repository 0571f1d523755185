"""Bytes to text, for the formats that are lines of it."""

import io
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from statistics import fmean
from typing import BinaryIO, TextIO

import charset_normalizer
from charset_normalizer import CharsetMatch
from charset_normalizer.utils import is_cjk_uncommon

from rocaudit import limits
from rocaudit.errors import InputError, quoted

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030"]
# Their bytes are often valid in one of the above too. A few words are too little to go by, so the user is asked.
_LOOKALIKES = {"cp932": "Japanese", "cp949": "Korean", "cp1251": "Cyrillic", "koi8_r": "Cyrillic"}
# A cell whose only letter is an accented one, as the Cyrillic 'Ж' and '2Б' are in Windows-1252.
_LONE_LETTER = re.compile(r'(?:^|[\t\r\n,;|"]) *\d*[À-ÖØ-öø-ÿ]\d* *(?:[\t\r\n,;|"]|$)')
# In decomposed form: no doubled initial consonant, and one of the six common final ones or none.
_USUAL_SYLLABLE = re.compile(
    "(?![\u1101\u1104\u1108\u110a\u110d])[\u1100-\u1112].[\u11a8\u11ab\u11af\u11b7\u11b8\u11bc]?"
)
# Small enough for all of it to be examined, in steps of 512 bytes.
_SAMPLE_BYTES = 8192


def as_text_stream(stream: BinaryIO, encoding: str | None) -> io.TextIOWrapper:
    """The text, with every kind of line end as a line feed."""
    if encoding is None:
        encoding = _detected(_sample(stream))
        stream.seek(0)
    try:
        return io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise InputError(f"{quoted([encoding])} is not an encoding.", "Try utf-8, utf-16, cp1252 or gbk.") from None


def _detected(sample: bytes) -> str:
    detect = partial(charset_normalizer.from_bytes, sample, steps=_SAMPLE_BYTES // 512, threshold=0.6)
    # They come best first, but are ranked as prose, which a table is not. Text is rarely valid UTF-8 by chance.
    match = min(detect(cp_isolation=_ENCODINGS), key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            "The file is not text in UTF-8, UTF-16, Windows-1252 or GBK, nor in another format that is read.",
            "Save it as CSV, or name its encoding with --encoding.",
        )
    if match.encoding == "cp1252" and _LONE_LETTER.search(str(match)):
        raise _uncertain(match.encoding, "cp1251")
    for rival in () if match.encoding.startswith("utf") else detect(cp_isolation=list(_LOOKALIKES)):
        if rival.chaos <= match.chaos and _is_doubtful(match, rival):
            raise _uncertain(match.encoding, rival.encoding)
    return match.encoding


def _uncertain(encoding: str, rival: str) -> InputError:
    return InputError(
        f"The file's encoding is not certain: it may be {_LOOKALIKES[rival]} text.",
        f"Name it with --encoding, such as {rival} or {encoding}, or save the file as UTF-8.",
    )


def _is_doubtful(match: CharsetMatch, rival: CharsetMatch) -> bool:
    """Western text has its accents among plain letters, and Chinese text is mostly common characters."""
    if match.encoding == "cp1252":
        return any(len(word) > 1 and min(word) > "\x7f" for word in re.split(r'[\s,;|"]', str(match)))
    characters = {character for character in str(match) if not character.isascii()}
    if rival.encoding == "cp949":
        # Korean shares its bytes with the commoner Chinese characters, so its own syllables must speak for it.
        syllables = {unicodedata.normalize("NFD", character) for character in str(rival) if not character.isascii()}
        is_korean = fmean(bool(_USUAL_SYLLABLE.fullmatch(syllable)) for syllable in syllables) > 0.8
        return is_korean and fmean(map(is_cjk_uncommon, characters)) > 0.6
    # GB 2312 puts punctuation and the 3,755 characters in daily use first.
    return fmean(b"\xa1" <= character.encode("gb2312", "ignore") < b"\xd8" for character in characters) <= 0.6


def lines_of(text: TextIO) -> Iterator[str]:
    """Lines, of which an endless one is cut just past the limit."""
    return iter(lambda: text.readline(limits.LINE_BYTES + 1), "")


def checked_length(line: str, number: int) -> str:
    if len(line) > limits.LINE_BYTES:
        raise InputError(
            f"Line {number} is longer than the limit of {limits.LINE_BYTES:,} bytes.",
            "Check that the file is a table with one row per line, or export fewer columns.",
        )
    return line


def _sample(stream: BinaryIO) -> bytes:
    """The first block that can tell the encodings apart, so that a large file need not be held in memory."""
    first = block = stream.read(_SAMPLE_BYTES)
    while block and block.isascii():
        block = stream.read(32 * _SAMPLE_BYTES)
    if block is not first and (beyond_ascii := re.search(rb"[\x80-\xff]", block)):
        start = max(beyond_ascii.start() - _SAMPLE_BYTES // 2, 0) // 2 * 2
        stream.seek(start - len(block), io.SEEK_CUR)
        block = stream.read(_SAMPLE_BYTES)
    # End on a whole character.
    while block[-1:] >= b"0" and len(block) < 2 * _SAMPLE_BYTES and (more := stream.read(2)):
        block += more
    return block or first
