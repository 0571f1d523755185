"""The validation plan: what to analyse and what must hold, fixed before the data are seen."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rocaudit import limits
from rocaudit.errors import quoted
from rocaudit.plan.base import Name, OneOrMore, Share, Table, repeated
from rocaudit.plan.credit import Credit, Fraud
from rocaudit.plan.data import Data
from rocaudit.plan.fairness import Fairness, check_group_columns
from rocaudit.plan.models import Endpoint, Model, Models
from rocaudit.plan.readers import Readers, check_reader_plan
from rocaudit.plan.report import Report
from rocaudit.plan.style import Style

Profile = Literal["general", "clinical", "credit"]


class Costs(Table):
    false_positive: Annotated[float, Field(gt=0)]
    false_negative: Annotated[float, Field(gt=0)]


class Analysis(Table):
    confidence_level: Annotated[float, Field(ge=0.5, le=0.9999)] = 0.95
    n_resamples: Annotated[int, Field(ge=limits.MIN_RESAMPLES, le=limits.MAX_RESAMPLES)] = 2000
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    sensitivities: Annotated[OneOrMore[Share], Field(max_length=10)] = (0.9, 0.95)
    specificities: Annotated[OneOrMore[Share], Field(max_length=10)] = (0.9, 0.95)
    partial_auc_specificity: Share = 0.9
    prevalence: Annotated[OneOrMore[Share], Field(max_length=10)] = ()
    decision_thresholds: Annotated[OneOrMore[Share], Field(max_length=20)] = (0.05, 0.1, 0.2, 0.3, 0.5)
    costs: Costs | None = None


class Criterion(Table):
    """A goal for one estimate, selected as estimates.csv spells it."""

    name: Name | None = None
    endpoint: Name | None = None
    metric: Name
    model: Name | None = None
    versus: Name | None = None
    subset: str | None = None
    at: str | None = None
    at_least: float | None = None
    at_most: float | None = None
    on: Literal["bound", "estimate", "p_value"] = "bound"
    method: Name | None = None
    # One-sided. By default it is half of what the confidence level leaves.
    alpha: Annotated[float, Field(ge=0.00005, le=0.1)] | None = None
    role: Literal["primary", "secondary"] = "primary"

    @model_validator(mode="after")
    def _has_goal(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give a goal with at_least or at_most")
        if self.at_least is not None and self.at_most is not None and self.at_least >= self.at_most:
            raise ValueError("at_least must be below at_most")
        if self.alpha and self.on != "bound":
            raise ValueError(f'alpha sets a confidence bound, which on = "{self.on}" does not use. Remove it')
        return self

    @property
    def goals(self) -> list[float]:
        return [goal for goal in (self.at_least, self.at_most) if goal is not None]


class Statements(Table):
    """What only the author can say. The report shows an absent one as "Not provided"."""

    intended_use: str | None = None
    model_version: str | None = None
    study_design: str | None = None
    reference_standard: str | None = None
    independence: str | None = None
    observation_period: str | None = None
    opinion: str | None = None
    limitations: str | None = None
    planned: Annotated[int, Field(gt=0)] | None = None
    signatories: Annotated[OneOrMore[Name], Field(max_length=12)] = ()


class Plan(Table):
    profile: Profile = "general"
    title: Name = "Model validation report"
    data: Data
    models: Models = ()
    endpoints: Annotated[tuple[Endpoint, ...], Field(max_length=limits.ENDPOINTS)] = ()
    readers: Readers | None = None
    analysis: Analysis = Field(default_factory=Analysis)
    criteria: Annotated[tuple[Criterion, ...], Field(max_length=limits.CRITERIA)] = ()
    statements: Statements = Field(default_factory=Statements)
    credit: Credit = Field(default_factory=Credit)
    fraud: Fraud | None = None
    fairness: Fairness | None = None
    report: Report = Field(default_factory=Report)
    style: Style = Field(default_factory=Style)

    @model_validator(mode="after")
    def _distinct_models(self) -> Self:
        if names := repeated(model.name for model in self.models):
            raise ValueError(f"two models are named {quoted(names)}. Give each its own name")
        return self

    @model_validator(mode="after")
    def _fits_reader_study(self) -> Self:
        if self.readers:
            check_reader_plan(self, self.readers)
        return self

    @model_validator(mode="after")
    def _has_primary_criterion(self) -> Self:
        if self.criteria and all(criterion.role == "secondary" for criterion in self.criteria):
            raise ValueError("secondary criteria are tested once the primary ones are met. Make one of them primary")
        return self

    @model_validator(mode="after")
    def _one_meaning_per_score(self) -> Self:
        for column, called in self.confidences.items():
            others = [model.confidence_in for model in self.models if model.score == column]
            if set(others) != {called} or column in (called, self.credit.pd, self.credit.grade):
                raise ValueError(
                    f"{quoted([column])} is a confidence in {quoted([called])}, and is also used as something else. "
                    "Give each use its own column"
                )
        return self

    @model_validator(mode="after")
    def _ratings_rise_with_risk(self) -> Self:
        if any(m.score and m.score == self.rating_as_score and m.direction == "lower" for m in self.models):
            raise ValueError('credit.grades gives the order of the ratings. Remove their direction = "lower"')
        return self

    @model_validator(mode="after")
    def _one_scale_per_score(self) -> Self:
        models = [*self.models, *(model for endpoint in self.endpoints for model in endpoint.models)]
        for rated in (model for model in models if model.levels):
            if rated.score == self.rating_as_score:
                raise ValueError(f"credit.grades gives the order of {quoted([rated.score])}. Remove its levels")
            if any(model.score == rated.score and model.levels != rated.levels for model in models):
                raise ValueError(f"models read {quoted([rated.score])} with different levels. Give each the same")
        return self

    @model_validator(mode="after")
    def _scores_can_be_aggregated(self) -> Self:
        if self.data.aggregate is None:
            return self
        if self.credit.features or not (self.data.label or self.endpoints):
            raise ValueError("data.aggregate needs a label, and cannot combine credit.features. Aggregate beforehand")
        rule = self.data.aggregate.score
        scored = [m for m in self.models if not m.prediction and (m.score or "") != self.rating_as_score]
        if rule is None and scored:
            raise ValueError('data.aggregate needs score = "max", "mean" or "min". Add it')
        if rule == "mean" and any(model.levels for model in self.models):
            raise ValueError('levels in words have no mean. Set score in data.aggregate to "max" or "min"')
        if rule in ("max", "min") and len({model.direction for model in self.models}) > 1:
            raise ValueError(
                f'the models differ in direction, so score = "{rule}" in data.aggregate would take the most suspicious '
                "row for one and the least for another. Negate a score, or report on the models apart"
            )
        return self

    @model_validator(mode="after")
    def _group_columns_fit(self) -> Self:
        check_group_columns(self)
        return self

    @property
    def group_columns(self) -> tuple[str, ...]:
        """The subgroups' columns and the protected ones, which are read, cut and pooled alike."""
        return tuple(dict.fromkeys((*self.data.groups, *(self.fairness.reference if self.fairness else ()))))

    @property
    def row_names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The author's nouns for what is analysed, and for the table's rows before they are aggregated."""
        report = self.report
        if self.data.aggregate and report.cluster_name and not self.data.cluster:
            return report.cluster_name, report.row_name
        return report.row_name or (("subject",) if self.data.aggregate else ()), ()

    @property
    def is_about_lending(self) -> bool:
        return self.profile == "credit" and self.fraud is None

    @property
    def is_about_defaults(self) -> bool:
        credit = self.credit
        named = credit.grade or credit.pd or credit.exposure or credit.asset_correlation is not None
        return bool(named) or self.is_about_lending

    @property
    def can_monitor(self) -> bool:
        """Whether there is stability, or a rate of calls, to report where there are no outcomes."""
        has_scores = bool(self.models) and all(model.score and not model.confidence_in for model in self.models)
        return has_scores and bool(self.credit.baseline or self.data.period or self.fairness)

    @property
    def rating_as_score(self) -> str | None:
        """The grade column, if a model's score is its place on the stated scale, from 1 for the lowest risk."""
        rated = self.credit.grades and any(model.score == self.credit.grade for model in self.models)
        return self.credit.grade if rated else None

    @property
    def confidences(self) -> dict[str, str]:
        """Each score column that holds a confidence, with its column of called classes."""
        return {model.score: model.confidence_in for model in self.models if model.score and model.confidence_in}

    @property
    def leading_metrics(self) -> tuple[str, str]:
        """The two summaries over many classes that findings and page one lead with."""
        if self.data.reference == "comparator":
            return "accuracy", "kappa"
        # Where sampling fixed the mix of classes, accuracy and F1 hold for no population.
        if self.profile == "clinical" or (self.data.sampling == "case_control" and not self.data.weight):
            return "macro_sensitivity", "macro_specificity"
        return "accuracy", "macro_f1"

    @property
    def designs(self) -> list[str]:
        """How the rows were sampled, in the catalogue's words."""
        if self.readers:
            return ["readers"]
        clusters = ["sites" if self.data.cluster_kind == "site" else "clustered"] if self.data.cluster else []
        return clusters + (["weighted"] if self.data.weight else []) or ["independent"]

    def model(self, name: str) -> Model:
        return next(model for model in self.models if model.name == name)

    def place_of(self, name: str) -> int:
        """A model's position, which gives it one look in every figure. A column of PDs comes after the models."""
        return next((place for place, model in enumerate(self.models) if model.name == name), len(self.models))
