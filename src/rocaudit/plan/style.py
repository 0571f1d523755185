"""The plan's `[style]` table: how the documents look, never what they find."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from rocaudit.plan.base import Name, Table


class Style(Table):
    paper: Literal["A4", "Letter"] = "A4"
    organisation: Name | None = None
    document_id: Name | None = None
    confidentiality: Name | None = None
    accent: Annotated[str, StringConstraints(pattern=r"^#[0-9a-fA-F]{6}$")] = "#17406b"
    logo: str | None = None
    templates: str | None = None
    word_template: str | None = None
