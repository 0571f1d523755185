"""The plan's `[report]` table: the author's words and choice of sections, which change no result."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rocaudit.errors import quoted, suggest
from rocaudit.plan.base import Name, OneOrMore, Table, Text

# In the report's order. Each is also the name of its template.
SECTIONS = (
    "scope",
    "rows",
    "design",
    "modalities",
    "readers",
    "endpoints",
    "samples",
    "discrimination",
    "incidence",
    "classification",
    "multiclass",
    "comparison",
    "calibration",
    "decision_curve",
    "gains",
    "alerts",
    "backtest",
    "development",
    "cutoffs",
    "stability",
    "features",
    "concentration",
    "migration",
    "fairness",
    "previous",
    "trends",
    "absent_results",
    "subgroups",
    "operating_points",
    "conclusion",
    "limitations",
    "sign_off",
    "methods",
    "checklist",
    "provenance",
)
_ALWAYS_SHOWN = ("summary", "provenance")
# The author's texts that are not commentary under a section.
_OWN_TEXTS = ("summary", "deviations")

# A noun, or a noun and its plural.
Noun = Annotated[OneOrMore[Name], Field(max_length=2)]


class Action(Table):
    title: Annotated[str, Field(min_length=1, max_length=1000)]
    severity: Literal["high", "medium", "low"] | None = None
    owner: Name | None = None
    due: date | None = None


class Report(Table):
    class_names: dict[Name, Name] = Field(default_factory=dict)
    row_name: Noun = ()
    cluster_name: Noun = ()
    # Of a time to event, in the plural.
    time_unit: Name | None = None
    # Each band's name, and the AUC at which it starts.
    auc_bands: dict[Name, Annotated[float, Field(ge=0, le=1)]] | None = None
    main: OneOrMore[Name] | None = None
    omit: OneOrMore[Name] = ()
    # Whether a large report leaves its long tables to the workbook.
    abridge: bool = True
    text: dict[Name, Text] = Field(default_factory=dict)
    # The last report's folder. A stored plan has that report's hash in its place.
    previous: str | None = None
    actions: Annotated[tuple[Action, ...], Field(max_length=100)] = ()

    @model_validator(mode="after")
    def _sections_exist(self) -> Self:
        main = self.main or ()
        for name in set(self.omit) & set(_ALWAYS_SHOWN):
            raise ValueError(f"omit names {quoted([name])}, which every report has. Remove it")
        for key, names, known in (
            ("main", main, (*SECTIONS, "summary")),
            ("omit", self.omit, SECTIONS),
            ("text", self.text, (*_OWN_TEXTS, *SECTIONS)),
        ):
            for name in sorted(set(names) - set(known)):
                advice = suggest(name, known).rstrip(".")
                raise ValueError(f"{key} names {quoted([name])}, which is not a section. {advice}")
        if len(set(main)) < len(main):
            raise ValueError("main names a section twice. Name each once")
        written = {"conclusion"} if self.actions or "deviations" in self.text else set()
        for name in sorted(set(self.omit) & {*main, *self.text, *written}):
            raise ValueError(f"omit names {quoted([name])}, which is also in main or has your text. Remove one")
        return self

    @model_validator(mode="after")
    def _classes_stay_apart(self) -> Self:
        if len(set(self.class_names.values())) < len(self.class_names):
            raise ValueError("class_names gives two classes one name. Give each its own")
        return self
