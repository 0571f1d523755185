"""The reads of a reader study: who read which case in which modality, checked so that they form one."""

from dataclasses import replace

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools, Ints
from rocaudit.data.factors import as_factor, text_factor
from rocaudit.data.request import Request, named, request_for
from rocaudit.data.sample import ROW, Dataset, Factor, Sample
from rocaudit.data.table import Table
from rocaudit.data.texts import is_missing
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.plan.models import Model
from rocaudit.plan.readers import Readers
from rocaudit.plan.schema import Plan
from rocaudit.stats.readers.performance import FEWEST

# Modalities times readers times cases, whether read or not. The analysis holds several arrays of this size.
MOST_POSSIBLE_READS = 20_000_000


def with_columns_as_models(plan: Plan, readers: Readers, standalone: bool = False) -> Plan:
    """The plan under which the ratings and decisions are read and checked as any model's output is."""
    threshold = readers.threshold_of(standalone)
    rating: dict[str, object] = {
        "name": readers.standalone if standalone else readers.score,
        "score": readers.score,
        "direction": readers.direction,
        "levels": readers.levels,
        "threshold": [] if threshold is None else threshold,
    }
    outputs = [rating] if readers.score else []
    outputs += [{"prediction": readers.decision}] if readers.decision else []
    return plan.model_copy(update={"models": tuple(map(Model.model_validate, outputs))})


def request_for_reads(plan: Plan, readers: Readers) -> Request:
    request = request_for(with_columns_as_models(plan, readers))
    return replace(request, categories=named(*request.categories, *readers.keys), seek_subjects=False)


def as_reads(dataset: Dataset, table: Table, plan: Plan, readers: Readers) -> Dataset:
    """The dataset with each row's modality, reader and case among its factors."""
    sample = dataset.sample
    if len(sample.label.levels) != 2:
        raise InputError("A reader study needs a truth with two classes.", "Merge the classes into two.")
    labelled = dataset.labelled or sample
    rows = _rows(labelled)
    for column, noun in zip(readers.keys, ("modality", "reader", "case"), strict=True):
        texts, codes = table.categories[column]
        # Initials such as NA are a name.
        blank = is_missing(texts)[codes] if noun == "case" else table.categories[column].rows_with("")
        table.refuse_any(blank & _marked(table, rows), column, f"names no {noun}", f"Give every read its {noun}.")
    _check_each_once(table, readers, rows)
    cases = table.categories[readers.case].codes[rows]
    if conflict := _conflict(cases, labelled.label.codes):
        problem = f"differs from the truth of case {_text(table, readers.case, rows[conflict[0]])}"
        raise _refusal(table, plan.data.label, rows[conflict], problem, "Give all the reads of a case one truth.")

    rows = _rows(sample)
    analysed = _marked(table, rows)
    factors = {readers.modality: text_factor(table, readers.modality, analysed).take(rows)}
    for column in (readers.reader, readers.case):
        cells = table.categories[column]
        factors[column] = as_factor(cells, cells.used(analysed)).take(rows)
    sample = replace(sample, factors=sample.factors | factors, numbers={})
    by_people = ~by_standalone(sample, readers)
    if readers.standalone:
        _check_standalone(table, readers, sample, rows, by_people)
    _check_sizes(sample.take(by_people), readers)
    for column in plan.data.groups:
        _check_group(table, readers, column, sample.take(by_people), rows[by_people])
    account = replace(dataset.account, clusters_analysed=len(factors[readers.case].levels))
    return replace(dataset, sample=sample, account=account)


def by_standalone(sample: Sample, readers: Readers) -> Bools:
    names = sample.factors[readers.reader]
    return np.array([name == readers.standalone for name in names.levels])[names.codes]


def _rows(sample: Sample) -> Ints:
    return sample.numbers[ROW].astype(np.int64)


def _marked(table: Table, rows: Ints) -> Bools:
    marked = np.zeros(table.rows, np.bool_)
    marked[rows] = True
    return marked


def _text(table: Table, column: str, row: int) -> str:
    texts, codes = table.categories[column]
    return quoted([texts[int(codes[row])]])


def _conflict(keys: Ints, values: Ints) -> list[int]:
    """The first row whose value is not that of the first row with its key, and that row. Empty if there is none."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    differing = np.flatnonzero(values != values[firsts[inverse]])
    return [int(differing[0]), int(firsts[inverse[differing[0]]])] if len(differing) else []


def _refusal(table: Table, column: str, rows: Ints, problem: str, advice: str) -> InputError:
    later, earlier = map(table.places.of, rows.tolist())
    return InputError(f"In {later}, column {quoted([column])} {problem} in {earlier}.", advice)


def _check_each_once(table: Table, readers: Readers, rows: Ints) -> None:
    columns = [table.categories[column] for column in readers.keys]
    reads = np.ravel_multi_index([column.codes[rows] for column in columns], [len(column.texts) for column in columns])
    if conflict := _conflict(np.asarray(reads), rows):
        modality, reader, case = (_text(table, column, rows[conflict[0]]) for column in readers.keys)
        later, earlier = map(table.places.of, rows[conflict].tolist())
        raise InputError(
            f"The read of case {case} by reader {reader} in modality {modality} is given twice, in {earlier} and in "
            f"{later}.",
            "Keep one. If it was read again on purpose, give the second reading a modality of its own.",
        )


def _check_standalone(table: Table, readers: Readers, sample: Sample, rows: Ints, by_people: Bools) -> None:
    name, modality = readers.standalone or "", sample.factors[readers.modality]
    if by_people.all():
        raise InputError(
            f"readers.standalone is {quoted([name])}, and no read that can be analysed has that reader.",
            suggest(name, sample.factors[readers.reader].levels),
        )
    own = modality.codes[~by_people][0]
    table.refuse_any(
        _marked(table, rows[(modality.codes == own) == by_people]),
        readers.modality,
        f"does not keep {quoted([name])} apart, the standalone model of modality {quoted([modality.levels[own]])}",
        "Give all of the model's rows one modality, which no reader has.",
    )


def _check_sizes(people: Sample, readers: Readers) -> None:
    modality, reader, case = (people.factors[column] for column in readers.keys)
    modalities, names = _used(modality), _used(reader)
    if len(names) < FEWEST:
        raise InputError(
            f"The column {quoted([readers.reader])} has {f'only the reader {quoted(names)}' if names else 'no reader'}"
            ", and it takes two or more to tell how readers differ.",
            "For one reader, put each modality's ratings in a column of its own, and name those as [[models]].",
        )
    if len(modalities) > limits.MODELS or len(modalities) * len(names) * len(case.levels) > MOST_POSSIBLE_READS:
        raise InputError(
            f"There are {len(modalities):,} modalities, {len(names):,} readers and {len(case.levels):,} cases. The "
            f"limits are {limits.MODELS} modalities, and {MOST_POSSIBLE_READS:,} for the product of the three.",
            "Check that [readers] names the right columns.",
        )
    sizes = np.zeros((len(modality.levels), len(reader.levels), 2), np.int64)
    np.add.at(sizes, (modality.codes, reader.codes, people.label.codes), 1)
    present = sizes.any((1, 2), keepdims=True) & sizes.any((0, 2), keepdims=True)
    for place, who, label in np.argwhere(present & (sizes < FEWEST))[:1]:
        raise InputError(
            f"In modality {quoted([modality.levels[place]])}, reader {quoted([reader.levels[who]])} has "
            f"{'only one read' if sizes[place, who, label] else 'no read'} of a case whose truth is "
            f"{quoted([people.label.levels[label]])}.",
            "Every reader needs two or more of each class in every modality. Supply them, or leave that reader out. "
            "If the reader is a model, name it in readers.standalone.",
        )


def _used(factor: Factor) -> list[str]:
    return [factor.levels[code] for code in np.unique(factor.codes)]


def _check_group(table: Table, readers: Readers, column: str, people: Sample, rows: Ints) -> None:
    """What varies from read to read may be a result of the reading, and subgroups cut by it would mislead."""
    levels = people.factors[column].codes
    in_case, in_reader = (_conflict(people.factors[key].codes, levels) for key in (readers.case, readers.reader))
    if in_case and in_reader:
        raise _refusal(
            table,
            column,
            rows[in_case],
            f"differs from that of case {_text(table, readers.case, rows[in_case[0]])}",
            "A group must describe the case or the reader, and this one varies within both. Correct it, or remove it "
            "from groups.",
        )
