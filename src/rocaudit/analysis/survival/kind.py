"""The analyses that a plan with a time to event runs."""

from rocaudit.analysis.analysis import Analysis
from rocaudit.analysis.binary.decision_curve import applies as has_risks_and_thresholds
from rocaudit.analysis.survival import calibration, decision_curve, follow_up, performance, subgroups

TIME_TO_EVENT = (
    Analysis("rows", follow_up.account),
    Analysis("discrimination", performance.discrimination),
    Analysis("incidence", follow_up.incidence),
    Analysis("classification", performance.classification, lambda study: study.planned_rules()),
    Analysis("comparison", performance.comparison, lambda study: len(study.plan.models) > 1),
    Analysis("calibration", calibration.analyse),
    Analysis("decision_curve", decision_curve.analyse, has_risks_and_thresholds),
    Analysis("subgroups", subgroups.analyse, lambda study: study.plan.data.groups),
)
