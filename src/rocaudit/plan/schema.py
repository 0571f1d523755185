"""The validation plan: what to analyse and what must hold, fixed before the data are seen."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, field_serializer, model_validator

from rocaudit import limits
from rocaudit.errors import quoted
from rocaudit.plan.base import Name, OneOrMore, Proposed, Share, Table, as_sequence, as_text
from rocaudit.plan.credit import Credit, Fraud
from rocaudit.plan.fairness import Fairness, check_group_columns
from rocaudit.plan.readers import Readers, check_reader_plan
from rocaudit.plan.report import Report
from rocaudit.plan.steps import Aggregate, Exclude, Join
from rocaudit.plan.style import Style

Profile = Literal["general", "clinical", "credit"]
Direction = Literal["higher", "lower"]


class Data(Proposed):
    file: str | None = None
    sheet: Name | None = None
    encoding: Name | None = None
    decimal: Literal[".", ","] | None = None

    join: Annotated[OneOrMore[Join], Field(max_length=limits.JOINS)] = ()
    exclude: Annotated[OneOrMore[Exclude], Field(max_length=limits.EXCLUSIONS)] = ()
    aggregate: Aggregate | None = None
    sample: Name | None = None
    main_sample: Name | None = None
    sample_order: OneOrMore[Name] = ()

    # Empty where each endpoint has its own, or where only stability is measured.
    label: Name | Literal[""] = ""
    positive: Name | None = None
    classes: tuple[Name, ...] = ()
    # With a time to event, `label` says how follow-up ended. plan/time_to_event.py has the rules.
    time: Name | None = None
    horizon: Annotated[float, Field(gt=0)] | None = None
    censored: OneOrMore[Name] | None = None
    competing: OneOrMore[Name] | None = None
    unknown: OneOrMore[Name] = ()
    id: Name | None = None
    cluster: Name | None = None
    cluster_kind: Literal["subject", "site"] | None = None
    count: Name | None = None
    weight: Name | None = None
    groups: Annotated[OneOrMore[Name], Field(max_length=limits.GROUP_COLUMNS)] = ()
    breaks: dict[Name, OneOrMore[float]] = Field(default_factory=dict)
    pool_below: Annotated[int, Field(ge=2)] | None = None
    period: Name | None = None
    period_unit: Literal["month", "quarter", "year"] | None = None
    date_format: Name | None = None

    missing: Literal["exclude", "worst_case"] | None = None
    equivocal: OneOrMore[Name] = ()
    sampling: Literal["cohort", "case_control"] = "cohort"
    reference: Literal["standard", "comparator"] = "standard"
    round_scores: Annotated[int, Field(ge=-12, le=12)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _aggregated_rows_are_no_clusters(cls, given: object) -> object:
        if isinstance(given, dict) and isinstance(aggregate := given.get("aggregate"), dict):
            is_same = "by" in aggregate and given.get("cluster") == aggregate["by"]
            return given | {"cluster": None, "cluster_kind": None} if is_same else given
        return given

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        if reasons := _repeated(rule.reason for rule in self.exclude):
            raise ValueError(f"two exclusions have the reason {quoted(reasons)}. Give each its own")
        if self.aggregate and self.count:
            raise ValueError("aggregate needs a row for each observation, and cannot be used with count. Remove one")
        if self.sample and not self.main_sample:
            raise ValueError("sample needs main_sample, the level whose rows give the results. Add it")
        if (self.main_sample or self.sample_order) and not self.sample:
            raise ValueError("main_sample and sample_order need a column named by sample. Add it")
        if self.sample in (*self.groups, self.cluster or "", self.period or "", self.label):
            raise ValueError(
                f"sample names {self.sample!r}, which is also a group, the cluster, the period or the label"
            )
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.count and self.weight:
            raise ValueError(
                "count and weight cannot be used together. Use count for repeated rows, or weight for sampling weights"
            )
        if self.cluster_kind and not self.cluster:
            raise ValueError("cluster_kind needs a column named by cluster. Add cluster, or remove cluster_kind")
        if len(set(self.groups)) < len(self.groups):
            raise ValueError("groups names a column twice. Name each once")
        for column, breaks in self.breaks.items():
            if not breaks or any(low >= high for low, high in pairwise(breaks)):
                raise ValueError(f"the breaks of {column!r} must rise, such as [50, 65]")
        return self


class Model(Proposed):
    """One model: a score column, a column of hard labels, or a score column per class."""

    name: Name
    version: Name | None = None
    score: Name | None = None
    prediction: Name | None = None
    class_scores: dict[Name, Name] = Field(default_factory=dict)
    direction: Direction = "higher"
    threshold: Annotated[OneOrMore[float], Field(max_length=limits.THRESHOLDS_PER_MODEL)] = ()
    probability: bool | None = None
    # A column of called classes, where the score is the probability of the class called there.
    confidence_in: Name | None = None
    # A score in words, lowest first. A level's score is its place here, from 1, and `threshold` holds such places.
    levels: Annotated[tuple[Name, ...], Field(max_length=limits.GROUP_LEVELS)] = ()

    @model_validator(mode="before")
    @classmethod
    def _thresholds_name_levels(cls, given: object) -> object:
        if isinstance(given, dict) and isinstance(given.get("levels"), list | tuple) and given["levels"]:
            levels = [str(as_text(level)).strip() for level in given["levels"]]
            places = [_place_among(levels, threshold) for threshold in as_sequence(given.get("threshold", ()))]
            return given | {"threshold": places}
        return given

    @field_serializer("threshold")
    def _thresholds_as_written(self, thresholds: tuple[float, ...]) -> tuple[float | str, ...]:
        return tuple(map(self.as_written, thresholds))

    def as_written(self, threshold: float) -> float | str:
        """A threshold as the author names it: by its level, if the score is in words."""
        return self.levels[int(threshold) - 1] if self.levels else threshold

    @model_validator(mode="before")
    @classmethod
    def _named_after_column(cls, given: object) -> object:
        if isinstance(given, dict) and "name" not in given:
            return {"name": given.get("score") or given.get("prediction") or "model", **given}
        return given

    @model_validator(mode="after")
    def _one_output(self) -> Self:
        if [bool(self.score), bool(self.prediction), bool(self.class_scores)].count(True) != 1:
            raise ValueError("give exactly one of score, prediction and class_scores")
        if self.threshold and not self.score:
            raise ValueError("a threshold needs a score. Remove it, or name a score column")
        if self.confidence_in and (not self.score or self.direction == "lower"):
            raise ValueError('confidence_in needs a score, with direction = "higher"')
        if self.levels and (not self.score or self.probability or self.confidence_in):
            raise ValueError("levels needs a score that is neither a probability nor a confidence")
        if len(self.levels) == 1 or _repeated(level.casefold() for level in self.levels):
            raise ValueError("levels must list two or more levels, each once")
        if self.prediction and self.direction == "lower":
            raise ValueError("hard labels have no direction. Remove it")
        if len(set(self.threshold)) < len(self.threshold):
            raise ValueError("a threshold is given twice. Give each once")
        if self.probability and self.direction == "lower":
            raise ValueError('a probability of the positive class needs direction = "higher"')
        return self


def _place_among(levels: list[str], threshold: object) -> int:
    """A number may stand for a place only if no level starts with a digit, since 3 could then mean either."""
    text = str(as_text(threshold)).strip().casefold()
    names = [level.casefold() for level in levels]
    places = [] if any(name[:1].isdigit() for name in names) else [str(place + 1) for place in range(len(names))]
    for spellings in (names, places):
        for spelling in (text, text.removesuffix(".0")):
            if spelling in spellings:
                return spellings.index(spelling) + 1
    raise ValueError(f"the threshold {quoted([threshold])} is not a level. Choose from {quoted(levels, 20)}")


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, uses in Counter(names).items() if uses > 1]


Models = Annotated[tuple[Model, ...], Field(max_length=limits.MODELS)]


class Endpoint(Proposed):
    """One of several outcomes in a table. A key that it leaves out is taken from [data]."""

    name: Name
    label: Name
    positive: Name | None = None
    classes: tuple[Name, ...] | None = None
    unknown: OneOrMore[Name] | None = None
    models: Annotated[Models, Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _named_after_label(cls, given: object) -> object:
        return {"name": given["label"], **given} if isinstance(given, dict) and "label" in given else given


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
        if repeated := _repeated(model.name for model in self.models):
            raise ValueError(f"two models are named {quoted(repeated)}. Give each its own name")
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
