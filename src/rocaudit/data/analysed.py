"""From the rows that the plan's steps leave to those that can be analysed, with an account of the others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.data.classes import one_class_only
from rocaudit.data.factors import as_factor, grade_factor, text_factor
from rocaudit.data.features import FeatureRows, read_features
from rocaudit.data.follow_up import check_horizon, read_times
from rocaudit.data.follow_up_names import follow_up_columns
from rocaudit.data.groups import Groups
from rocaudit.data.labels import EQUIVOCAL, Labels
from rocaudit.data.periods import period_factor
from rocaudit.data.request import amount_columns, named, score_columns
from rocaudit.data.rounding import rounded
from rocaudit.data.sample import EMPTY, NO_RESULT, PERIOD, ROW, Dataset, Factor, Sample
from rocaudit.data.table import Table
from rocaudit.data.units import read_amounts, read_clusters
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model.provenance import Exclusion, Reason, RowAccount
from rocaudit.plan.schema import Plan
from rocaudit.stats.design import Design

# As `units.check_ids`, given the periods and the rows to check.
IdCheck = Callable[[Factor | None, Bools | None], bool | None]


@dataclass(frozen=True, eq=False)
class Eligible:
    """A table, and those of its rows that belong to the study."""

    table: Table
    labels: Labels
    counts: Floats | None
    rows: Bools
    # By the place of a join, the rows that it left without a label, and without a result.
    unmatched_labels: Mapping[int, Bools]
    unmatched_results: Mapping[int, Bools]
    check_ids: IdCheck


def analysed_rows(eligible: Eligible, plan: Plan, earlier: Sequence[Exclusion], needs_enough: bool) -> Dataset:
    """`earlier` are the exclusions that left these rows. Any sample but the main one may lack a class."""
    data, table, labels, present = plan.data, eligible.table, eligible.labels, _unless_all(eligible.rows)
    design = Design(
        table.rows,
        count=eligible.counts,
        weight=read_amounts(table, data.weight, "weight", present) if data.weight else None,
        cluster=read_clusters(table, data.cluster, present) if data.cluster else None,
        sites=data.cluster_kind == "site",
    )
    worst_case = data.missing == "worst_case" and bool(labels.label.levels)
    if worst_case and labels.multiclass:
        raise InputError(
            'missing = "worst_case" needs two classes, since among more there is no one worst result.',
            'Use missing = "exclude".',
        )

    equivocal, lacking = _absent_results(table, plan, labels)
    remaining, exclusions = eligible.rows.copy(), list(earlier)

    def exclude(reason: Reason, rows: Bools, step: int | None = None) -> None:
        rows = rows & remaining
        if rows.any():
            classes = by_class(labels.label, design, rows)
            exclusions.append(Exclusion(reason, design.observations(rows), classes, step))
            remaining[rows] = False

    counted = remaining.copy() if design.weight is None else remaining & (design.weight > 0)
    for step, rows in eligible.unmatched_labels.items():
        exclude("no_match", rows, step)
    if labels.unknown is not None:
        exclude("unknown", labels.unknown)
    exclude("no_label", labels.label.codes == NO_RESULT)
    if data.time:
        exclude("no_time", np.isnan(table.numbers[data.time].values))
    if design.weight is not None:
        exclude("zero_weight", design.weight == 0)
    labelled = remaining.copy()
    lacking &= labelled
    if not worst_case:
        for step, rows in eligible.unmatched_results.items():
            exclude("no_match", rows, step)
        exclude("equivocal", equivocal)
        exclude("no_result", lacking)
    analysed_by_class = dict.fromkeys(labels.label.levels, 0) | by_class(labels.label, design, remaining)
    if needs_enough and (labels.label.levels or not remaining.any()):
        _check_enough(analysed_by_class, exclusions, plan)

    groups = Groups(table, plan, remaining, design.count)
    everything = _all_rows(table, plan, labels, design, groups, _unless_all(labelled), _unless_all(remaining))
    if data.time:
        check_horizon(everything.take(remaining), data)
    account = RowAccount(
        table_rows=table.rows,
        read=design.observations(present) + sum(exclusion.total for exclusion in earlier),
        exclusions=tuple(exclusions),
        analysed=design.observations(remaining),
        analysed_by_class=analysed_by_class,
        counted_as_wrong=design.observations(lacking) if worst_case else 0,
        clusters_analysed=design.units(remaining) if data.cluster else None,
        ids_repeat_across_periods=eligible.check_ids(everything.factors.get(PERIOD), present),
        missing_codes=labels.missing_codes,
        repeated_id_columns=table.repeated_ids,
        follow_up_columns=follow_up_columns(table.unused, data.label),
        reader_columns=() if plan.readers else table.reader_columns,
        pooled=groups.pooled,
    )
    with_label = everything if labelled.all() else everything.take(labelled)
    scored = None
    if measures_stability(plan) and (lacking.any() or exclusions):
        scored = _scored_rows(table, plan, everything, groups, counted, labelled, remaining & ~lacking)
    features = _feature_rows(table, plan, everything, counted, labelled, remaining) if plan.credit.features else None
    if not lacking.any():
        return Dataset(with_label, table.source, account, scored=scored, features=features)
    sample = _counted_as_wrong(with_label, plan) if worst_case else everything.take(remaining)
    return Dataset(sample, table.source, account, with_label, scored, features=features)


def measures_stability(plan: Plan) -> bool:
    has_cutoff = plan.is_about_lending and any(model.threshold or model.prediction for model in plan.models)
    return bool(has_cutoff or plan.fairness or plan.credit.baseline or plan.credit.grade or plan.data.period)


def _absent_results(table: Table, plan: Plan, labels: Labels) -> tuple[Bools, Bools]:
    """The rows where some model's result is equivocal, and those where one is absent for any reason."""
    equivocal, lacking = np.zeros((2, table.rows), np.bool_)
    for column in score_columns(plan):
        values, unclear = table.numbers[column]
        lacking |= np.isnan(values)
        if unclear is not None:
            equivocal |= unclear
    for codes in labels.predictions.values():
        lacking |= codes < 0
        equivocal |= codes == EQUIVOCAL
    return equivocal, lacking


def _all_rows(
    table: Table,
    plan: Plan,
    labels: Labels,
    design: Design,
    groups: Groups,
    labelled: Bools | None,
    analysed: Bools | None,
) -> Sample:
    """Every row of the table, with the levels that the labelled ones have."""
    data, credit = plan.data, plan.credit
    factors = {column: groups.factor(column, labelled) for column in plan.group_columns}
    if credit.end_grade and credit.end_grade not in factors:
        factors[credit.end_grade] = text_factor(table, credit.end_grade, labelled)
    if credit.grade:
        factors[credit.grade] = grade_factor(table, credit.grade, labelled, analysed)
    if data.period:
        factors[PERIOD] = period_factor(table, data, data.period, labelled)
    numbers = {column: read_amounts(table, column, "amount", analysed) for column in amount_columns(plan)}
    if data.time:
        numbers[data.time] = read_times(table, data.time, data.horizon, labelled)
    if credit.pd:
        numbers[credit.pd] = read_amounts(table, credit.pd, "PD", analysed, most=1)
    if plan.readers:
        numbers[ROW] = np.arange(table.rows, dtype=np.float64)
    scores = {column: rounded(table.numbers[column].values, data.round_scores) for column in score_columns(plan)}
    if rating := plan.rating_as_score:
        for name in sorted({*factors[rating].levels} - {*credit.grades, EMPTY}):
            raise InputError(
                f"The grade {quoted([name])} is in the data but not in credit.grades.", suggest(name, credit.grades)
            )
        scores[rating] = _places_on_scale(factors[rating], credit.grades)
    return Sample(
        labels.label,
        design,
        scores=scores,
        predictions={column: np.maximum(codes, NO_RESULT) for column, codes in labels.predictions.items()},
        factors=factors,
        numbers=numbers,
    )


def _scored_rows(
    table: Table, plan: Plan, everything: Sample, groups: Groups, counted: Bools, labelled: Bools, complete: Bools
) -> Sample | None:
    """`Dataset.scored`. Only stability reads the rows without a label, so their faulty cells count as absent."""
    data, credit = plan.data, plan.credit
    rows = counted & _has_result(table, plan, everything)
    has_stand_ins = data.missing == "worst_case" and (labelled & ~complete).any()
    if not rows.any() or (np.array_equal(rows, complete) and not has_stand_ins):
        return None

    factors = {column: groups.factor(column, rows, checked=False) for column in plan.group_columns}
    for column in named(credit.end_grade, credit.grade):
        factors[column] = as_factor(table.categories[column], table.categories[column].used(rows))
    if data.period:
        factors[PERIOD] = period_factor(table, data, data.period, rows & labelled, optional=rows & ~labelled)
    scores = dict(everything.scores)
    if rating := plan.rating_as_score:
        scores[rating] = _places_on_scale(factors[rating], credit.grades)
    numbers = {
        column: np.where(np.isfinite(values) & (values >= 0) & ((values <= 1) | (column != credit.pd)), values, np.nan)
        for column, values in everything.numbers.items()
    }
    return replace(everything, scores=scores, factors=factors, numbers=numbers).take(rows)


def _has_result(table: Table, plan: Plan, everything: Sample) -> Bools:
    """The rows with a grade, a score or a call."""
    grade = plan.credit.grade
    rows = ~table.categories[grade].rows_with("") if grade else np.zeros(table.rows, np.bool_)
    for column in score_columns(plan):
        rows |= ~np.isnan(everything.scores[column])
    for codes in everything.predictions.values():
        rows |= codes != NO_RESULT
    return rows


def _feature_rows(
    table: Table, plan: Plan, everything: Sample, counted: Bools, labelled: Bools, analysed: Bools
) -> FeatureRows:
    data, rows = plan.data, counted & _has_result(table, plan, everything)
    period = (
        period_factor(table, data, data.period, rows & labelled, optional=rows & ~labelled) if data.period else None
    )
    return FeatureRows(
        read_features(table, plan.credit.features, rows),
        everything.design.take(rows),
        np.where(analysed, everything.label.codes, NO_RESULT)[rows],
        period and period.take(rows),
    )


def _places_on_scale(grades: Factor, scale: tuple[str, ...]) -> Floats:
    return np.array([scale.index(name) + 1 if name in scale else np.nan for name in grades.levels])[grades.codes]


def _counted_as_wrong(sample: Sample, plan: Plan) -> Sample:
    """Each absent result replaced by the worst that the model could have given."""
    truth = sample.label.codes
    scores: dict[str, Floats] = {}
    for column, values in sample.scores.items():
        directions = {model.direction for model in plan.models if model.score == column}
        if len(directions) > 1:
            raise InputError(
                f"Models read the column {quoted([column])} in both directions, so it has no one worst case.",
                "Give each direction its own column.",
            )
        worst = np.array([np.inf, -np.inf] if directions == {"higher"} else [-np.inf, np.inf], values.dtype)
        scores[column] = np.where(np.isnan(values), worst[truth], values)
    predictions = {column: np.where(codes < 0, 1 - truth, codes) for column, codes in sample.predictions.items()}
    return replace(sample, scores=scores, predictions=predictions)


def _check_enough(by_class: dict[str, int], exclusions: list[Exclusion], plan: Plan) -> None:
    seen = [name for name, observations in by_class.items() if observations]
    if not seen:
        reasons = ", ".join(
            f"{item.total:,} for {item.reason.replace('_', ' ').replace('rule', 'a rule of data.exclude')}"
            for item in exclusions
        )
        raise InputError(
            f"No rows are left to analyse: all were excluded, {reasons}.",
            "Check that the plan names the right columns, and that they are filled in.",
        )
    # No defaults at all is a result, but not if those that there were have been excluded for lack of a score.
    lost = any(item.by_class.get([*by_class][-1]) for item in exclusions if item.reason != "rule")
    has_no_defaults = plan.is_about_defaults and seen == [*by_class][:1] and not lost
    if (
        len(seen) == 1
        and not (has_no_defaults or plan.data.time)
        and not all(model.prediction for model in plan.models)
    ):
        among = " in the rows that are not excluded" if exclusions else ""
        raise one_class_only(f"The column {quoted([plan.data.label])}", seen[0], among)


def by_class(label: Factor, design: Design, rows: Bools) -> dict[str, int]:
    """The observations of each class among these rows. It is empty if some rows are marked and none has a label."""
    sizes = {name: design.observations(rows & (label.codes == code)) for code, name in enumerate(label.levels)}
    return sizes if any(sizes.values()) or not rows.any() else {}


def _unless_all(rows: Bools) -> Bools | None:
    return None if rows.all() else rows
