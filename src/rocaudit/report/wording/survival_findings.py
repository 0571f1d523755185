"""What is said of a time to event. Each public function words the finding whose code is its name."""

from rocaudit.model.estimate import Estimate
from rocaudit.report import numbers
from rocaudit.report.numbers import shown
from rocaudit.report.wording.context import Context
from rocaudit.report.wording.horizon import horizon_text, with_event
from rocaudit.report.wording.model_findings import band_text
from rocaudit.text import listed


def ranking_at_horizon(context: Context, auc: Estimate) -> str:
    return (
        f"Given one of the {with_event(context.plan, context.names)} and one of the others, {auc.model} ranks them "
        f"rightly {numbers.percent(auc.value)} of the time.{band_text(context.plan, auc)}"
    )


def calls_at_horizon(context: Context, sensitivity: Estimate, specificity: Estimate) -> str:
    return (
        f"At {context.names.where(sensitivity.at)}, {sensitivity.model} flags {shown(sensitivity).point} of "
        f"{with_event(context.plan, context.names)}, and clears {shown(specificity).point} of the others."
    )


def few_events_by_horizon(context: Context, events: Estimate, advised: int) -> str:
    return (
        f"Only {with_event(context.plan, context.names, events.value)}, where at least {advised} are commonly "
        "advised. Rely on the intervals, not the estimates."
    )


def heavy_censoring(context: Context, followed: Estimate, beyond: Estimate) -> str:
    return (
        f"The chance of being followed beyond {horizon_text(context.plan)} was only {shown(followed).point}, so "
        f"{context.names.counted(beyond.value or 0)} stand for all who were still at risk then. The intervals are not "
        "shown to hold with so much censoring; an earlier horizon has less."
    )


def looks_like_follow_up(context: Context) -> str:
    columns = listed(f"“{name}”" for name in context.account.follow_up_columns)
    return (
        f"The table has what looks like follow-up time, in {columns}. If follow-up ended early for some "
        f"{context.negatives}, they are censored and these results are wrong: name time and horizon under [data]."
    )
