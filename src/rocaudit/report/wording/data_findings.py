"""What is said of the data and the plan. Each public function words the finding whose code is its name."""

from collections.abc import Sequence

from rocaudit.model.estimate import Estimate
from rocaudit.report import numbers
from rocaudit.report.wording.context import Context
from rocaudit.text import listed

_REASONS = {
    "no_label": "no label",
    "zero_weight": "a weight of zero",
    "equivocal": "an equivocal result",
    "no_result": "no result from a model",
}


def reason_text(reason: str) -> str:
    return _REASONS[reason]


def rows_excluded(context: Context) -> str:
    account, names = context.account, context.names
    reasons = []
    for exclusion in account.exclusions:
        classes = [f"{numbers.count(n)} {names.quoted_class(label)}" for label, n in exclusion.by_class.items() if n]
        among = f" ({listed(classes)})" if classes else ""
        reasons.append(f"{numbers.count(exclusion.total)} with {_REASONS[exclusion.reason]}{among}")
    return (
        f"{numbers.count(account.excluded)} of {names.counted(account.read)} "
        f"{'was' if account.excluded == 1 else 'were'} excluded: {listed(reasons)}."
    )


def counted_as_wrong(context: Context) -> str:
    lacking = context.names.counted(context.account.counted_as_wrong)
    return f"As the plan directs, the worst case is assumed for {lacking} without a result: each counts as wrong."


def few_events(context: Context, label: str, advised: int) -> str:
    members = context.names.members(label, context.account.analysed_by_class[label])
    return f"Only {members}, where at least {advised} are commonly advised. Rely on the intervals, not the estimates."


def scores_rounded(context: Context, *bound: Estimate) -> str:
    step = numbers.exact(10.0 ** -(context.plan.data.round_scores or 0))
    effect = f", which moves an AUC by at most {numbers.shown(bound[0]).point}" if bound else ""
    return f"Scores were rounded to the nearest {step} before any analysis{effect}."


def completed_by_flags(context: Context) -> str:
    return "Part of the analysis was set when it was run, and not in the plan that holds the criteria."


def class_read_as_missing(context: Context) -> str:
    return (
        f"Labels or predictions written as {_quoted(context.account.missing_codes)} were read as missing. If that is "
        "the name of a class, list all the classes in data.classes."
    )


def repeated_ids(context: Context) -> str:
    return (
        f"The {context.names.rows} are taken as independent, but ids recur in "
        f"{_quoted(context.account.repeated_id_columns)}, which the plan does not use. If a subject has several, the "
        "intervals are too narrow: name its column in data.cluster."
    )


def too_few_sites(context: Context, least: int) -> str:
    return (
        f"With only {_clusters(context)}, no interval can allow for differences between them: that takes at least "
        f"{least}. For results that hold for these alone, name the column in data.groups in place of data.cluster."
    )


def cluster_kind_unstated(context: Context) -> str:
    names, mean = context.names, round(context.account.analysed / (context.account.clusters_analysed or 1))
    return (
        f"The intervals are wide because they treat each {names.cluster} as one subject, whose {names.rows} could all "
        f"be wrong together, and the data hold {_clusters(context)} of {names.counted(mean)} on average. If they are "
        'sites, such as hospitals, set data.cluster_kind = "site"; if not, "subject".'
    )


def few_clusters(context: Context) -> str:
    return (
        f"With only {_clusters(context)}, the intervals are wide: they allow for all the {context.names.rows} of one "
        "being wrong together."
    )


def threshold_outside_scores(context: Context, model: str, ends: Sequence[str], thresholds: Sequence[float]) -> str:
    return (
        f"The scores of {model} run from {ends[0]} to {ends[1]}, so every {context.names.row} gets the same call at a "
        f"threshold of {listed(map(numbers.exact, thresholds))}. Check that the threshold is on the scores’ scale."
    )


def score_looks_like_code(context: Context, model: str, value: str) -> str:
    return (
        f"The score {value} of {model} lies far from all its others. If it is a code for no result, list it in "
        "data.equivocal, since it now counts as a score."
    )


def score_looks_like_confidence(context: Context, model: str) -> str:
    return (
        f"No score of {model} is below 0.5, as when a program saves the probability of whichever class it called. If "
        "so, the results are wrong: name the column of called classes in the model’s confidence_in."
    )


def score_equals_label(context: Context, model: str) -> str:
    return f"The score of {model} equals the label in every {context.names.row}. Check that it is not a copy of it."


def _clusters(context: Context) -> str:
    return context.names.counted_clusters(context.account.clusters_analysed or 0)


def _quoted(words: Sequence[str]) -> str:
    return listed(f"“{word}”" for word in words)
