"""Where the report answers each item of STARD 2015 and TRIPOD+AI, and what it does not cover."""

from dataclasses import dataclass

from rocaudit.model.results import Results
from rocaudit.plan import Plan


@dataclass(frozen=True)
class Item:
    """`places` are sections, of which the template keeps those that the report has."""

    number: str
    topic: str
    places: tuple[str, ...] = ()
    # What those sections leave unsaid.
    rest: str = ""


@dataclass(frozen=True)
class Guideline:
    name: str
    source: str
    items: list[Item]


def guidelines(results: Results) -> list[Guideline]:
    tripod = (
        "Collins GS et al. BMJ 2024;385:e078378. Items 9a, 12a–c, 15, 22, 27a and 27b concern only a model’s "
        "development, and are left out."
    )
    # It is for diagnostic tests, and not for prognosis.
    stard = Guideline("STARD 2015", "Bossuyt PM et al. BMJ 2015;351:h5527.", _stard(results.plan))
    return [
        *([] if results.plan.data.time else [stard]),
        Guideline("TRIPOD+AI", tripod, _tripod(results.plan, any(c.kind == "calibration" for c in results.curves))),
    ]


def _stard(plan: Plan) -> list[Item]:
    versioned = _stated(plan, "model_version") or _if(any(model.version for model in plan.models), "scope")
    prespecified = all(model.threshold for model in plan.models if model.score)
    return [
        Item("1, 2", "Title and abstract"),
        Item("3", "Background and intended use", _stated(plan, "intended_use"), "Background"),
        Item("4", "Objectives and hypotheses", _if(bool(plan.criteria), "summary"), "Objectives"),
        Item("5", "Prospective or retrospective", _stated(plan, "study_design")),
        Item("6–9", "Eligibility, recruitment, setting, dates", _stated(plan, "study_design"), "Any not stated"),
        Item("10a", "The index test", versioned, "Detail to repeat it"),
        Item("10b, 11", "The reference standard", _stated(plan, "reference_standard"), "Detail and rationale"),
        Item(
            "12a",
            "Cut-offs of the index test",
            ("design",) if plan.readers else ("scope", "operating_points"),
            "Rationale" if prespecified else "Pre-specified cut-offs",
        ),
        Item("12b", "Cut-offs of the reference standard"),
        Item("13a, 13b", "Blinding of test and reference"),
        Item("14", "Statistical methods", ("methods",)),
        Item("15, 16", "Indeterminate and missing results", ("rows", "absent_results")),
        Item("17", "Analyses of variability", _by_group(plan), "Which were pre-specified"),
        Item("18", "Intended sample size", _if(bool(plan.statements.planned), "rows"), "How it was chosen"),
        Item("19", "Flow of participants", ("rows",), "Steps before testing"),
        Item("20", "Baseline characteristics", _by_group(plan), "Any not in the data"),
        Item("21a, 21b", "Severity, and other diagnoses"),
        Item("22", "Time between test and reference"),
        Item("23", "Results against the reference", ("classification", "multiclass")),
        Item("24", "Accuracy and its precision", ("discrimination", "classification", "multiclass", "modalities")),
        Item("25", "Adverse events"),
        Item("26", "Limitations", _stated(plan, "limitations", "limitations")),
        Item("27", "Implications for practice"),
        Item("28–30", "Registration, protocol and funding"),
    ]


def _tripod(plan: Plan, calibrated: bool) -> list[Item]:
    performance = (
        *("discrimination", "classification", "multiclass", "comparison", "modalities"),
        *_if(calibrated, "calibration", "decision_curve"),
        "subgroups",
    )
    return [
        Item("1, 2", "Title and abstract"),
        Item("3a, 3c", "Context, and known inequalities"),
        Item("3b", "Target population and purpose", _stated(plan, "intended_use"), "Intended users"),
        Item("4", "Objectives", _if(bool(plan.criteria), "summary"), "Aims beyond the criteria"),
        Item("5a, 6a", "Source of data, and setting", _stated(plan, "study_design"), "Representativeness"),
        Item("5b", "Dates of the data", _stated(plan, "observation_period")),
        Item("6b, 6c", "Eligibility, and treatments received"),
        Item("7", "Data preparation"),
        Item("8a", "The outcome", _stated(plan, "reference_standard"), "Timing and rationale"),
        Item("8b, 8c", "Its assessors and their blinding"),
        Item("9b, 9c", "Predictors and their assessors"),
        Item("10", "Sample size", _if(bool(plan.statements.planned), "rows"), "How it was chosen"),
        Item("11", "Missing data", ("rows", "absent_results"), "Missing predictors"),
        Item("12d, 23b", "Heterogeneity across centres", _by_group(plan), "Centres, if not a subgroup"),
        Item("12e", "Measures of performance", ("methods",), "Rationale"),
        Item("12f, 24", "Model updating, if any"),
        Item("12g", "How predictions were calculated"),
        Item("13, 14", "Class imbalance and fairness methods"),
        Item("16, 20c", "Development against evaluation data", _stated(plan, "independence"), "How they differ"),
        Item("17–19", "Ethics, open science, public involvement"),
        Item("20a, 21", "Flow, participants and events", ("rows",), "" if plan.data.time else "Follow-up time"),
        Item("20b", "Characteristics of participants", _by_group(plan), "Any not in the data"),
        Item("23a", "Performance, with intervals", performance, "" if calibrated else "Calibration"),
        Item("25, 27c", "Interpretation and next steps"),
        Item("26", "Limitations", _stated(plan, "limitations", "limitations")),
    ]


def _stated(plan: Plan, statement: str, section: str = "scope") -> tuple[str, ...]:
    """The section that prints one of the author's statements, if it was made."""
    return _if(bool((getattr(plan.statements, statement) or "").strip()), section)


def _by_group(plan: Plan) -> tuple[str, ...]:
    return _if(bool(plan.data.groups), "subgroups")


def _if(condition: bool, *sections: str) -> tuple[str, ...]:
    return sections if condition else ()
