"""From a dataset as read to a study that is ready to analyse."""

from dataclasses import replace

import numpy as np

from rocaudit.analysis.study import absent, absent_key, is_binary, oriented
from rocaudit.array_types import Floats, Ints
from rocaudit.data.sample import Dataset, Factor, Sample
from rocaudit.errors import InputError, quoted
from rocaudit.model.judgement import Judgement
from rocaudit.plan import Model, Plan
from rocaudit.plan.time_to_event import status_codes
from rocaudit.stats.sorting import canonical_order, starts_of_runs

# Pooling identical rows into counts pays once it leaves at most this share of them.
_POOL_BELOW = 0.25


def prepared(dataset: Dataset, plan: Plan) -> Sample:
    """The rows to analyse, in canonical order. Those in which the worst case stands in for a result are marked."""
    sample = dataset.sample
    if dataset.labelled and dataset.account.counted_as_wrong:
        marks = {absent_key(m): Factor(("no", "yes"), absent(m, dataset.labelled).view(np.int8)) for m in plan.models}
        sample = replace(sample, factors=sample.factors | marks)
    return in_canonical_order(sample, plan)


def in_canonical_order(sample: Sample, plan: Plan) -> Sample:
    """Sort the rows by their content, so that no number depends on the file's order, and pool repeats."""
    sample = sample.take(canonical_order(sample.label.codes, _columns(sample, plan)))
    starts = starts_of_runs([sample.label.codes, *_columns(sample, plan)])
    if np.count_nonzero(starts) > _POOL_BELOW * len(starts):
        return sample
    rows = np.flatnonzero(starts)
    count = np.add.reduceat(np.ones(len(starts)) if sample.design.count is None else sample.design.count, rows)
    pooled = sample.take(rows)
    return replace(pooled, design=replace(pooled.design, count=count))


def _columns(sample: Sample, plan: Plan) -> list[Floats | Ints]:
    design = sample.design
    # What the bootstrap reads comes first, so that naming a subgroup changes no draw.
    return [
        *(oriented(model, sample) for model in plan.models if model.score),
        *(sample.scores[column] for model in plan.models for column in model.class_scores.values()),
        *(column for column in [design.weight] if column is not None),
        *sample.predictions.values(),
        *(column for column in [design.cluster] if column is not None),
        *(factor.codes for factor in sample.factors.values()),
        *sample.numbers.values(),
    ]


def with_defaults_from_data(plan: Plan, dataset: Dataset) -> Plan:
    """Write into the plan what it left to the data: the positive class, and which scores are probabilities."""
    sample = dataset.sample
    if sample.label.levels and not (is_binary(plan, sample) or plan.data.time):
        _refuse_two_class_keys(plan)
    named: dict[str, object] = {"censored": status_codes(plan.data)[0]} if plan.data.time else {}
    if is_binary(plan, sample) or plan.data.time:
        named["positive"] = plan.data.positive or sample.label.levels[1]
    samples = [each.labelled or each.sample for each in (dataset, *dataset.others.values())]
    models = tuple(
        model.model_copy(update={"probability": all(_is_probability(model, each) for each in samples)})
        if model.score
        else model
        for model in plan.models
    )
    return plan.model_copy(update={"data": plan.data.model_copy(update=named), "models": models})


def _refuse_two_class_keys(plan: Plan) -> None:
    """Nothing that a plan asks for is silently ignored."""
    settings = plan.analysis.model_dump(exclude_defaults=True, exclude={"confidence_level", "n_resamples", "seed"})
    asked = {
        "data.positive": plan.data.positive,
        'profile = "credit"': plan.profile == "credit",
        "[credit]": plan.credit.model_dump(exclude_defaults=True, exclude={"traffic_lights"}),
        "[fraud]": plan.fraud,
        "[fairness]": plan.fairness,
        "probability": any(model.probability for model in plan.models),
        **{f"analysis.{key}": True for key in settings},
    }
    for key in filter(asked.get, asked):
        raise InputError(f"{key} applies to two classes, and this analysis has a result for each class.", "Remove it.")


def _is_probability(model: Model, sample: Sample) -> bool:
    score = sample.scores[model.score or ""]
    within = not ((score < 0) | (score > 1)).any()
    if model.probability and not within:
        raise InputError(
            f"The plan calls {quoted([model.score])} a probability, but it has values outside 0 to 1.",
            "Check the column, or set probability = false.",
        )
    return within and model.direction == "higher" and model.probability is not False and not model.levels


def check_absent_results(plan: Plan, dataset: Dataset, judgements: tuple[Judgement, ...]) -> None:
    """A model that abstains on hard cases must not pass by it."""
    if plan.criteria and plan.data.missing is None and (lacking := _lacking(dataset)):
        raise _policy_needed(lacking)
    for position, judgement in enumerate(judgements, 1):
        criterion, estimate = judgement.criterion, judgement.estimate
        # A criterion may be on another sample's rows.
        judged = dataset.others.get(dict(estimate.subset).get(plan.data.sample or "") or "", dataset)
        if plan.data.missing is None and (lacking := _lacking(judged)):
            raise _policy_needed(lacking)
        sides = ((estimate.versus, criterion.at_least), (estimate.model, criterion.at_most))
        # A test is two-sided, so either model's absent results could make it reject.
        rivals = [name for name, goal in sides if goal is not None or criterion.on == "p_value"]
        for rival in rivals if estimate.versus and plan.data.missing == "worst_case" else ():
            if judged.labelled and absent(plan.model(rival), judged.labelled).any():
                raise InputError(
                    f"criteria[{position}] compares against {quoted([rival])}, which lacks results, so counting them "
                    "as wrong would help it pass.",
                    'Supply them, or use missing = "exclude".',
                )


def _lacking(dataset: Dataset) -> int:
    """The labelled observations that lack a result, wholly or for some of the rows that they were made from."""
    labelled, aggregation = dataset.labelled, dataset.account.aggregation
    wholly = labelled.design.observations() - dataset.account.analysed if labelled else 0
    return wholly + (aggregation.partly_scored if aggregation else 0)


def _policy_needed(lacking: int) -> InputError:
    return InputError(
        f"There are criteria, and {lacking:,} labelled {'row lacks' if lacking == 1 else 'rows lack'} a result.",
        'Say in the plan how they count: missing = "exclude" or missing = "worst_case" under [data].',
    )
