"""What is said of the data and the plan. Each public function words the finding whose code is its name."""

from collections.abc import Sequence

from rocaudit.model.estimate import Estimate
from rocaudit.report import numbers
from rocaudit.report.wording.context import Context
from rocaudit.report.wording.names import counted
from rocaudit.report.wording.steps import line_names, main_sample, reason_text
from rocaudit.text import capitalised, listed


def rows_excluded(context: Context) -> str:
    account, names = context.account, context.names
    reasons = []
    for exclusion in (exclusion for exclusion in account.exclusions if exclusion.total):
        classes = [f"{numbers.count(n)} {names.quoted_class(label)}" for label, n in exclusion.by_class.items() if n]
        among = f" ({listed(classes)})" if classes else ""
        reason = reason_text(exclusion, context.plan)
        why = f"as “{reason}”" if exclusion.reason == "rule" else f"with {reason}"
        reasons.append(f"{numbers.count(exclusion.total)} {why}{among}")
    return (
        f"{numbers.count(account.excluded)} of {names.counted(account.analysed + account.excluded)} "
        f"{'was' if account.excluded == 1 else 'were'} excluded: {listed(reasons)}."
    )


def excluded_by_result(context: Context, reasons: Sequence[str]) -> str:
    return (
        f"The plan excludes by a model’s own output ({_quoted(reasons)}). That can remove the hard cases, so the "
        "results hold only where the same is done in use."
    )


def joined_labels_unused(context: Context, step: int) -> str:
    unused = counted(context.account.joins[step - 1].unused, "row")
    return (
        f"The labels come from {context.plan.data.join[step - 1].file}, of which {unused} had no match in the main "
        "table. If a model gave no result for them, they are missing from every count: make that file the main table."
    )


def keys_nearly_match(context: Context, step: int) -> str:
    rows = counted(context.account.joins[step - 1].nearly_matched, "row")
    return (
        f"Keys are text, and {rows} of the main table missed a match in {context.plan.data.join[step - 1].file} only "
        "by letter case, leading zeros or a file’s folder or ending. If they are the same, write them alike."
    )


def aggregated_in_part(context: Context) -> str:
    aggregation, lines = context.account.aggregation, line_names(context.plan)
    assert aggregation is not None
    sizes = {"a label": aggregation.partly_labelled, "a result": aggregation.partly_scored}
    parts = [f"in {context.names.counted(size)} some {lines.rows} lack {what}" for what, size in sizes.items() if size]
    return f"{capitalised(', and '.join(parts))}, so only the other {lines.rows} were combined there."


def falls_between_samples(context: Context, *pairs: Estimate) -> str:
    """Each fall's estimates, the earlier and then the later."""
    falls = [
        f"the {context.measure(now)} of {context.names.rule(now)} from {numbers.shown(before).point} in "
        f"{before.subset[0][1]} to {numbers.shown(now).point} in {now.subset[0][1]}"
        for before, now in zip(pairs[::2], pairs[1::2], strict=True)
    ]
    return f"Performance falls between the samples, beyond chance: {listed(falls, 3)}."


def main_sample_is_development(context: Context) -> str:
    return (
        f"The results are of the sample “{main_sample(context.account)}”. If the models were built on it, they look "
        "better than they are: name a held-out sample in data.main_sample."
    )


def samples_share_subjects(context: Context) -> str:
    shared = [f"{numbers.count(size)} with “{name}”" for name, size in context.account.shared_subjects.items()]
    return (
        f"The sample “{main_sample(context.account)}” shares ids with others: {listed(shared)}. If they are the same "
        "subjects, and a model was built on them, the results are too good."
    )


def lead_on_development(context: Context, *leads: Estimate) -> str:
    return (
        f"{_leads(context, leads)}, but a lead on development data may be overfitting, and is not claimed. "
        "See the other samples."
    )


def lead_not_held(context: Context, *leads: Estimate) -> str:
    return f"{_leads(context, leads)}, but is behind on other held-out data, so no lead is claimed."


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


def threshold_outside_scores(
    context: Context, model: str, ends: Sequence[str], thresholds: Sequence[float | str]
) -> str:
    named = (each if isinstance(each, str) else numbers.exact(each) for each in thresholds)
    return (
        f"The scores of {model} run from {ends[0]} to {ends[1]}, so every {context.names.row} gets the same call at a "
        f"threshold of {listed(named)}. Check that the threshold is on the scores’ scale."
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


def _leads(context: Context, leads: Sequence[Estimate]) -> str:
    return (
        f"In the sample “{main_sample(context.account)}”, {leads[0].model} has a higher {context.measure(leads[0])} "
        f"than {listed(lead.versus for lead in leads)}"
    )


def _clusters(context: Context) -> str:
    return context.names.counted_clusters(context.account.clusters_analysed or 0)


def _quoted(words: Sequence[str]) -> str:
    return listed(f"“{word}”" for word in words)
