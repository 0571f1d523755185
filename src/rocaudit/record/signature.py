"""What a signature says, and what it vouches for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec

from rocaudit.errors import InputError
from rocaudit.model.results import Results
from rocaudit.record.files import FIGURES, PDF, format_of
from rocaudit.record.manifest import MANIFEST, sha256

_REASON = re.compile(r"(Authored|Reviewed|Approved)\. SHA-256: (.+)")
# How far the stated time may be from a timestamp's. It is fixed before the record is typeset and a card is asked.
CLOCK_TOLERANCE = timedelta(minutes=10)


@dataclass(frozen=True)
class Signature:
    """The name is the certificate's, and the time is from the signer's clock."""

    name: str
    meaning: str
    time: datetime
    subject: str
    issuer: str
    fingerprint: str
    timestamped: bool

    @property
    def when(self) -> str:
        return in_utc(self.time)

    def __str__(self) -> str:
        return f"{self.meaning} by {self.name} on {self.when}"


@dataclass(frozen=True)
class Timestamp:
    """An authority's word that a signature existed at a time."""

    time: datetime
    authority: str
    issuer: str
    fingerprint: str
    for_timestamping: bool
    trusted: bool

    def agrees_with(self, signature: Signature) -> bool:
        return abs(self.time - signature.time) <= CLOCK_TOLERANCE

    def __str__(self) -> str:
        return f"timestamped by {self.authority} on {in_utc(self.time)}"


def in_utc(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def vouched_for(results: Results, contents: Mapping[str, bytes]) -> dict[str, str]:
    """The hashes that a signature binds. It covers the PDF directly, and the manifest follows from the rest.

    The figures share one hash, of their list as `sha256sum figures/*` prints it.
    """
    files = {name: sha256(content) for name, content in sorted(contents.items()) if name not in (PDF, MANIFEST)}
    if figures := [name for name in files if format_of(name) == "figures"]:
        files[FIGURES] = sha256("".join(f"{files.pop(name)}  {name}\n" for name in figures).encode())
    return files | {role: source.sha256 for role, source in results.inputs.items()}


def as_reason(meaning: str, hashes: Mapping[str, str]) -> str:
    """The signature's Reason entry, which is signed and which any PDF reader shows."""
    return f"{meaning.capitalize()}. SHA-256: {', '.join(f'{name} {digest}' for name, digest in hashes.items())}"


def from_reason(reason: str) -> tuple[str, dict[str, str]]:
    found = _REASON.fullmatch(reason)
    return (found[1].lower(), dict(re.findall(r"(\w[\w. ]*) ([0-9a-f]{64})", found[2]))) if found else ("signed", {})


def require_pyhanko(purpose: str) -> None:
    require("pyhanko", "pyHanko", purpose)


def require(module: str, package: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"{purpose} needs {package}, which is not installed.", "Run `pip install 'rocaudit[sign]'`.")
