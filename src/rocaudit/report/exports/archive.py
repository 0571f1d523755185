"""Word and Excel files are zip archives, which record when and where they were made."""

import io
import zipfile
from datetime import date


def repacked(content: bytes, day: str) -> bytes:
    """The same archive as if it were made at the start of that day, on any system."""
    made = max(date.fromisoformat(day), date(1980, 1, 1))
    with zipfile.ZipFile(io.BytesIO(content)) as given, zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in given.namelist():
            member = zipfile.ZipInfo(name, (made.year, made.month, made.day, 0, 0, 0))
            member.create_system = 0
            archive.writestr(
                member, given.read(name), zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            )
    return packed.getvalue()
