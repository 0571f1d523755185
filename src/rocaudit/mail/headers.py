"""Addresses and header text, in forms that cannot add a header or a recipient."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from email.header import Header
from email.utils import quote

from rocaudit.errors import InputError, quoted
from rocaudit.text import one_line

_ATOM = r"[^\s\"(),.:;<>@\[\\\]]+"
_ADDRESS = re.compile(rf"({_ATOM}(?:\.{_ATOM})*)@([\w-]+(?:\.[\w-]+)*)")
_NAMED = re.compile(r"([^<>@]*|\"[^\"]*\" *)<([^<>]*)>")
_LONGEST_ADDRESS = 254
_LONGEST_PLAIN_TEXT = 200


@dataclass(frozen=True)
class Mailbox:
    name: str
    address: str

    @classmethod
    def parse(cls, given: str) -> "Mailbox":
        named = _NAMED.fullmatch(given.strip(" "))
        name, address = named.groups() if named else ("", given.strip(" "))
        parts = _ADDRESS.fullmatch(address)
        domain = _in_ascii(parts[2]) if parts else ""
        # "=?" opens an encoded word, which a mail program would decode into another address.
        if not (parts and domain and given.isprintable()) or "=?" in address or len(address) > _LONGEST_ADDRESS:
            raise InputError(
                f"{quoted([given])} is not one email address.",
                "Write name@example.org or 'Name <name@example.org>', and repeat the option for each recipient.",
            )
        return cls(name.strip().strip('"'), f"{parts[1]}@{domain}")

    def __str__(self) -> str:
        if not self.name:
            return self.address
        name = f'"{quote(self.name)}"' if _is_plain(self.name) else header_text(self.name)
        return f"{name} <{self.address}>"


@dataclass(frozen=True)
class Envelope:
    sender: Mailbox | None
    to: tuple[Mailbox, ...]
    cc: tuple[Mailbox, ...]

    @classmethod
    def parse(cls, sender: str | None, to: Sequence[str], cc: Sequence[str]) -> "Envelope":
        return cls(
            Mailbox.parse(sender) if sender else None, tuple(map(Mailbox.parse, to)), tuple(map(Mailbox.parse, cc))
        )

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys(mailbox.address for mailbox in (*self.to, *self.cc)))

    def headers(self) -> dict[str, str]:
        lists = {"From": [self.sender] if self.sender else [], "To": self.to, "Cc": self.cc}
        return {name: ",\n ".join(map(str, mailboxes)) for name, mailboxes in lists.items() if mailboxes}


def header_text(text: str) -> str:
    """Ready for the wire. Python's own header parser would decode an encoded word in it, line breaks and all."""
    line = one_line(text)
    return line if _is_plain(line) else Header(line, "utf-8", header_name="Subject").encode()


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text and len(text) <= _LONGEST_PLAIN_TEXT


def _in_ascii(domain: str) -> str:
    """Empty if it is no domain, or if Python's older IDNA rules would turn it into another, as they do ß."""
    try:
        encoded = domain.encode("idna")
        return encoded.decode() if domain.isascii() or encoded.decode("idna").lower() == domain.lower() else ""
    except UnicodeError:
        return ""
