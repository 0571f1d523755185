"""From a source and a plan to the rows to analyse, by the plan's steps: join, exclude, aggregate and sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rocaudit.array_types import Bools, Floats
from rocaudit.data.aggregation import Subjects, aggregated, subjects_left_out
from rocaudit.data.analysed import Eligible, IdCheck, analysed_rows, by_class, measures_stability
from rocaudit.data.exclusions import LeftOut, apply_rule
from rocaudit.data.formats.frames import is_lazy
from rocaudit.data.joins import Joined, read_joined
from rocaudit.data.labels import Labels, read_labels
from rocaudit.data.reads import as_reads, request_for_reads, with_columns_as_models
from rocaudit.data.request import named, prediction_columns, request_for_all, score_columns
from rocaudit.data.rounding import rounded
from rocaudit.data.sample import NO_RESULT, Dataset
from rocaudit.data.samples import sample_rows, shared_subjects
from rocaudit.data.scores import check_confidence, check_no_codes, probability_of_positive
from rocaudit.data.table import Table
from rocaudit.data.units import check_ids, check_no_total, count_ids, read_counts
from rocaudit.errors import InputError, quoted
from rocaudit.model.provenance import Aggregation, Exclusion, RuleCheck
from rocaudit.plan.credit import Credit
from rocaudit.plan.schema import Plan
from rocaudit.plan.steps import Aggregate
from rocaudit.stats.design import Design


def read_dataset(source: object, plan: Plan) -> Dataset:
    """Read the plan's columns from a path ("-" is standard input), a data frame or a dictionary of columns.

    A PySpark, DuckDB or lazy polars frame is grouped into counts by its own engine.
    """
    return next(read_datasets(source, [plan]))


def read_datasets(source: object, plans: Sequence[Plan]) -> Iterator[Dataset]:
    """A dataset for each of the plans, which differ only in their labels and models. A file is read once."""
    _check_roles(plans[0])
    if readers := (plan := plans[0]).readers:
        if is_lazy(source):
            raise InputError("A reader study cannot be analysed inside an engine.", "Collect the table first.")
        table, joins = read_joined(source, request_for_reads(plan, readers), plan.data)
        rated = _dataset(table, joins, with_columns_as_models(plan, readers), partial(check_ids, table, plan.data))
        yield as_reads(rated, table, plan, readers)
        return
    if is_lazy(source):
        from rocaudit.data.engine import Grouped

        # Grouping on every plan's columns at once would leave nearly as many combinations as rows.
        for plan in plans:
            grouped = Grouped(source, plan)
            yield _dataset(grouped.table, [], plan, grouped.check_ids)
        return
    table, joins = read_joined(source, request_for_all(plans), plans[0].data)
    for plan in plans:
        yield _dataset(table, joins, plan, partial(check_ids, table, plan.data))


def _check_roles(plan: Plan) -> None:
    for column in named(plan.credit.grade, plan.credit.end_grade):
        if column in plan.data.breaks:
            raise InputError(f"The grade column {quoted([column])} cannot be cut by data.breaks.", "Remove its breaks.")


def _dataset(table: Table, joins: Sequence[Joined], plan: Plan, id_check: IdCheck) -> Dataset:
    data = plan.data
    counts = read_counts(table, data.count)
    present = np.ones(table.rows, np.bool_) if counts is None else counts > 0
    left_out, kept, rules = _left_out(table, joins, plan, counts, present)
    labels = read_labels(table, plan, None if kept.all() else kept)
    check_no_total(table, data.count, labels.label.codes == NO_RESULT)
    main, samples = sample_rows(table, data, data.sample, kept) if data.sample else ("", {"": present})
    samples = {name: rows & present for name, rows in samples.items()}

    table = _with_checked_scores(table, plan, labels, kept)
    whole = Eligible(table, labels, counts, kept, *_unmatched(joins, plan), id_check)
    plans = dict.fromkeys(samples, _for_other_samples(plan)) | {main: plan}
    if data.aggregate:
        datasets = _of_subjects(whole, left_out, samples, plans, main, data.aggregate)
    else:
        datasets = {name: _of_rows(whole, left_out, rows, plans[name], name == main) for name, rows in samples.items()}

    dataset = datasets.pop(main)
    set_aside = {name: other.account.read for name, other in datasets.items()}
    account = replace(
        dataset.account,
        table_rows=table.rows if table.repeats is None else int(table.repeats.sum()),
        read=dataset.account.read + sum(set_aside.values()),
        samples=tuple(samples) if data.sample else (),
        set_aside=set_aside,
        shared_subjects=shared_subjects(table, data, samples, main, kept),
        joins=tuple(join.count(data.label) for join in joins),
        rules=rules,
        clusters_read=count_ids(table, data.cluster, samples[main]) if data.cluster else None,
    )
    sources = {f"join {step}": join.source for step, join in enumerate(joins, 1)}
    return replace(dataset, account=account, joined=sources, others=datasets)


def _left_out(
    table: Table, joins: Sequence[Joined], plan: Plan, counts: Floats | None, present: Bools
) -> tuple[list[LeftOut], Bools, tuple[RuleCheck, ...]]:
    """The rows that go before their other cells are looked at, each under its first reason, and those that stay."""
    data, design = plan.data, Design(table.rows, counts)
    left_out, kept = [], present
    found = [apply_rule(table, rule) for rule in data.exclude]
    for step, rule in enumerate(found, 1):
        left_out.append(LeftOut("rule", step, rule.excluded & kept))
        kept = kept & ~rule.excluded
    for step, join in enumerate(joins, 1):
        # Such a row lacks not only its label, but also what tells its subject, weight or sample.
        describes_rows = data.aggregate or join.columns & {data.cluster, data.weight, data.sample}
        if data.label in join.columns and describes_rows and (join.unmatched & kept).any():
            left_out.append(LeftOut("no_match", step, join.unmatched & kept))
            kept = kept & ~join.unmatched
    if not kept.any():
        taken = ", ".join(
            f"{design.observations(each.rows):,} by {'exclude' if each.reason == 'rule' else 'join'}[{each.step}]"
            for each in left_out
        )
        raise InputError(f"No rows are left to analyse: all were excluded, {taken}.", "Check those steps of the plan.")
    return left_out, kept, tuple(RuleCheck(design.observations(rule.blank & kept), rule.unseen) for rule in found)


def _unmatched(joins: Sequence[Joined], plan: Plan) -> tuple[dict[int, Bools], dict[int, Bools]]:
    """By each join's place, the rows that it leaves without a label, and those that it leaves without a result."""
    outputs = {*score_columns(plan), *prediction_columns(plan)}
    steps = list(enumerate(joins, 1))
    return (
        {step: join.unmatched for step, join in steps if plan.data.label in join.columns},
        {step: join.unmatched for step, join in steps if outputs & join.columns},
    )


def _with_checked_scores(table: Table, plan: Plan, labels: Labels, kept: Bools) -> Table:
    """The table in which each confidence has become the probability of the positive class."""
    data, used = plan.data, kept
    if not (measures_stability(plan) or data.aggregate):
        used = used & (labels.label.codes != NO_RESULT)
    if data.weight:
        used = used & (table.numbers[data.weight].values != 0)
    check_no_codes(table, plan, used)
    numbers = dict(table.numbers)
    for column, called in plan.confidences.items():
        check_confidence(table, column, used)
        confidence = rounded(numbers[column].values, data.round_scores)
        numbers[column] = numbers[column]._replace(
            values=probability_of_positive(confidence, labels.predictions[called])
        )
    return replace(table, numbers=numbers)


def _for_other_samples(plan: Plan) -> Plan:
    """Only the models are judged there, so the cells of groups and amounts may be empty."""
    data = plan.data.model_copy(update={"groups": (), "breaks": {}, "pool_below": None})
    credit = Credit(grade=plan.credit.grade, grades=plan.credit.grades) if plan.rating_as_score else Credit()
    return plan.model_copy(update={"data": data, "credit": credit, "fraud": None, "fairness": None})


def _of_rows(whole: Eligible, left_out: Sequence[LeftOut], sample: Bools, plan: Plan, is_main: bool) -> Dataset:
    earlier = _counted(whole, left_out, sample)
    return analysed_rows(replace(whole, rows=whole.rows & sample), plan, earlier, is_main)


def _counted(whole: Eligible, left_out: Sequence[LeftOut], sample: Bools) -> list[Exclusion]:
    design, label = Design(whole.table.rows, whole.counts), whole.labels.label
    return [
        Exclusion(reason, design.observations(rows & sample), by_class(label, design, rows & sample), step)
        for reason, step, rows in left_out
    ]


def _of_subjects(
    whole: Eligible,
    left_out: Sequence[LeftOut],
    samples: dict[str, Bools],
    plans: dict[str, Plan],
    main: str,
    how: Aggregate,
) -> dict[str, Dataset]:
    """Each sample's dataset of subjects. The main one's account also has the rows from which they were made."""
    plan, subjects = plans[main], Subjects.of(whole.table, how.by, whole.rows)
    for rows in samples.values():
        if plan.data.sample:
            subjects.check_constant(plan.data.sample, rows, "Keep all the rows of a subject in one sample.")
        if plan.data.id != how.by:
            whole.check_ids(None, rows & whole.rows)
    combined = aggregated(subjects, whole.labels, plan, how)
    unmatched = {step: ~subjects.any(~rows) for step, rows in whole.unmatched_results.items()}

    datasets = {}
    for name, rows in samples.items():
        own = Eligible(combined.table, combined.labels, None, rows[subjects.first], {}, unmatched, lambda *_: None)
        earlier = subjects_left_out(whole.table, whole.labels.label, how, left_out, rows, whole.rows)
        dataset = analysed_rows(own, plans[name], earlier, name == main)
        labelled = own.rows & (combined.labels.label.codes != NO_RESULT)
        aggregation = Aggregation(
            read=sum(int(each.sum()) for each in samples.values()),
            set_aside={other: int(each.sum()) for other, each in samples.items() if other != name},
            exclusions=tuple(_counted(whole, left_out, rows)),
            combined=int(np.count_nonzero(rows & whole.rows)),
            partly_labelled=int(np.count_nonzero(combined.partly_labelled & labelled)),
            partly_scored=int(np.count_nonzero(combined.partly_scored & labelled)),
        )
        datasets[name] = replace(dataset, account=replace(dataset.account, aggregation=aggregation))
    return datasets
