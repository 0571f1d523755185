"""A kind of study is a list of analyses. Each reads only the study and its own estimates, so it can run alone."""

from rocaudit.analysis import credit, fairness, readers, rows, samples
from rocaudit.analysis.analysis import Analysis
from rocaudit.analysis.binary import (
    absent_results,
    calibration,
    classification,
    comparison,
    decision_curve,
    discrimination,
    operating_points,
    subgroups,
)
from rocaudit.analysis.multiclass import absent_results as absent_classes
from rocaudit.analysis.multiclass import calls
from rocaudit.analysis.multiclass import comparison as class_comparison
from rocaudit.analysis.multiclass import subgroups as class_subgroups
from rocaudit.analysis.study import Study
from rocaudit.analysis.survival.kind import TIME_TO_EVENT

# It follows the comparison, whose finding of a lead it withdraws if held-out samples do not bear it out.
_SAMPLES = Analysis("samples", samples.analyse, samples.applies)
_FAIRNESS = Analysis("fairness", fairness.analyse, lambda study: study.plan.fairness)
_TWO_CLASSES = (
    Analysis("rows", rows.analyse),
    Analysis("discrimination", discrimination.analyse, lambda study: study.scored),
    Analysis("classification", classification.analyse),
    Analysis("comparison", comparison.analyse, lambda study: len(study.plan.models) > 1),
    _SAMPLES,
    Analysis("calibration", calibration.analyse),
    Analysis("decision_curve", decision_curve.analyse, decision_curve.applies),
    *credit.ANALYSES,
    Analysis("absent_results", absent_results.analyse, lambda study: study.labelled),
    Analysis("subgroups", subgroups.analyse, lambda study: study.plan.data.groups),
    _FAIRNESS,
    Analysis("operating_points", operating_points.analyse, lambda study: study.scored),
)
_MANY_CLASSES = (
    Analysis("rows", rows.analyse),
    Analysis("multiclass", calls.analyse),
    Analysis("comparison", class_comparison.analyse, lambda study: len(study.plan.models) > 1),
    _SAMPLES,
    # It finds no probabilities, and its section says so.
    Analysis("calibration", calibration.analyse),
    *credit.FOR_MANY_CLASSES,
    Analysis("absent_results", absent_classes.analyse, lambda study: study.labelled),
    Analysis("subgroups", class_subgroups.analyse, lambda study: study.plan.data.groups),
)
_NO_DEFAULTS = (Analysis("rows", rows.analyse), *credit.WITHOUT_DEFAULTS, _FAIRNESS)
_NO_OUTCOMES = (Analysis("rows", rows.analyse), *credit.WITHOUT_OUTCOMES, _FAIRNESS)


def analyses_of(study: Study) -> list[Analysis]:
    if study.plan.data.time:
        return [analysis for analysis in TIME_TO_EVENT if analysis.applies(study)]
    if study.plan.readers:
        return [analysis for analysis in readers.ANALYSES if analysis.applies(study)]
    if study.has_no_defaults or not study.has_outcomes:
        return [each for each in (_NO_DEFAULTS if study.has_outcomes else _NO_OUTCOMES) if each.applies(study)]
    return [analysis for analysis in (_TWO_CLASSES if study.binary else _MANY_CLASSES) if analysis.applies(study)]
