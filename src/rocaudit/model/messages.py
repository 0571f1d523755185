"""What an analysis has to say, as codes with arguments. `report.wording` puts them into words."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rocaudit.model.keys import Key


@dataclass(frozen=True)
class Note:
    """Why a number is absent, or what to beware of in it."""

    code: str
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)


Notes = tuple[Note, ...]


def note(code: str, **arguments: Any) -> Notes:
    """One note, as an estimate holds it."""
    return (Note(code, arguments),)


@dataclass(frozen=True)
class Finding:
    """A conclusion for page one. `evidence` names the estimates that it rests on, and `section` where they are shown.

    `text` is how it was worded when the report was written. It is empty until then.
    """

    kind: Literal["result", "warning"]
    code: str
    section: str
    evidence: tuple[Key, ...] = ()
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)
    endpoint: str = ""
    text: str = ""
