"""`manifest.json`: the hashes of a report's inputs and files."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Literal

from pydantic import BaseModel, ConfigDict

import rocaudit
from rocaudit.model.results import Results
from rocaudit.record.rendering_code import rendering_sha256

MANIFEST = "manifest.json"
_RENDERERS = ("rocaudit", "matplotlib", "weasyprint", "python-docx", "xlsxwriter")


class Input(BaseModel):
    name: str
    sha256: str


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    format_version: Literal[1] = 1
    generator: Literal["rocaudit"]
    document_id: str
    date: str
    seed: int
    software: dict[str, str]
    # What made the documents. After `render` it need not be what made the results.
    rendered_with: dict[str, str] = {}
    # Of the rendering code's source. Release 0.1 stored none.
    rendering_sha256: str | None = None
    # True if the documents were made without the replaced templates that the results hold.
    without_templates: bool | None = None
    # True if other code than that worded the findings and the CSV's notes, which `render` copied.
    other_wording: bool | None = None
    inputs: dict[str, Input]
    files: dict[str, str]
    # Of the rest, so that damage to the manifest itself shows. Anyone can recompute it.
    checksum: str = ""

    @classmethod
    def of(
        cls,
        results: Results,
        contents: Mapping[str, bytes],
        without_templates: bool = False,
        other_wording: bool = False,
    ) -> "Manifest":
        return cls(
            generator="rocaudit",
            document_id=results.document_id,
            date=results.date,
            seed=results.plan.analysis.seed,
            software=results.software,
            rendered_with=installed(_RENDERERS),
            rendering_sha256=rendering_sha256(),
            without_templates=without_templates or None,
            other_wording=other_wording or None,
            inputs={role: Input(name=source.name, sha256=source.sha256) for role, source in results.inputs.items()},
            files={},
        ).listing(contents)

    @property
    def worded_here(self) -> bool:
        """Whether the installed code is the one that put the results into words."""
        return self.rendering_sha256 == rendering_sha256() and not self.other_wording

    def listing(self, contents: Mapping[str, bytes]) -> "Manifest":
        """With these files added, or their hashes renewed."""
        files = self.files | {name: sha256(content) for name, content in contents.items()}
        return self.model_copy(update={"files": dict(sorted(files.items()))})

    def as_bytes(self) -> bytes:
        fields = self.model_dump(exclude={"checksum"}, exclude_none=True)
        return f"{json.dumps(fields | {'checksum': sha256(json.dumps(fields).encode())}, indent=1)}\n".encode()


def installed(names: Iterable[str]) -> dict[str, str]:
    return {name: rocaudit.__version__ if name == "rocaudit" else version(name) for name in names}


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
