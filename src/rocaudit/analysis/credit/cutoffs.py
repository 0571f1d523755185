"""Whom a cut-off approves and how they repay, whom another model would swap, and the default rate by score band."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.bins import edge_estimate
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Rule, Study, absent
from rocaudit.array_types import Bools
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.plan import Model
from rocaudit.stats.credit.stability import SCORE_BINS, bin_codes, decile_edges
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import class_rate, proportion


def applies(study: Study) -> bool:
    return study.plan.is_about_lending and bool(study.planned_rules() or (study.scored and study.has_outcomes))


def analyse(study: Study, store: Store) -> None:
    rules, applicants = study.planned_rules(), _applicants(study)
    for rule in chain(*rules):
        decided = ~absent(rule.model, applicants.sample)
        approved = ~rule.calls(applicants.sample)
        store.add(_share("approval_rate", applicants, approved, decided), **rule.tags)
        if study.has_outcomes:
            declined = rule.calls(study.sample)
            store.add(_bad_rate("bad_rate_approved", study, ~declined), **rule.tags)
            store.add(_bad_rate("bad_rate_declined", study, declined), **rule.tags)
    for champion, challenger in _pairs(rules):
        found = _swaps(study, applicants, champion, challenger)
        store.add(found, **challenger.against(champion))
    for model in study.scored if study.has_outcomes else ():
        store.add(_bands(study, model), model=model.name)
    if rules:
        first = rules[0][0]
        found_first = (store.find(key, first.model.name, at=first.at) for key in ("approval_rate", "bad_rate_approved"))
        if known := [estimate for estimate in found_first if estimate and estimate.value is not None]:
            store.conclude("approvals", *known)


def _pairs(rules: list[list[Rule]]) -> Iterator[tuple[Rule, Rule]]:
    """Each later model against the first: in order if they have equally many cut-offs, else against its first."""
    for own in rules[1:]:
        champions = rules[0] if len(rules[0]) == len(own) else [rules[0][0]] * len(own)
        yield from zip(champions, own, strict=True)


def _applicants(study: Study) -> Study:
    """Every scored row, in an order in which sums of weights do not depend on the file's."""
    rows = portfolio.population(study)
    if rows is study or rows.design.weight is None:
        return rows
    return replace(rows, sample=rows.sample.take(np.argsort(rows.design.mass)))


def _share(metric: str, applicants: Study, hit: Bools, among: Bools) -> list[Estimate]:
    if applicants.mix_is_fixed:
        return [Estimate(metric).noted("case_control")]
    design, cell = applicants.design.pooled(among * (1 + hit.astype(np.int8)), 3)
    return proportion(metric, cell == 2, cell > 0, design, applicants.level, "no_rows")


def _bad_rate(metric: str, study: Study, rows: Bools) -> list[Estimate]:
    return _rate(metric, study, study.positive, study.design, rows)


def _rate(metric: str, study: Study, positive: Bools, design: Design, rows: Bools) -> list[Estimate]:
    if reason := study.why_no_prevalence or ("" if rows.any() else "no_rows"):
        return [Estimate(metric).noted(reason)]
    return class_rate(metric, positive[rows], design.take(rows), study.level)


def _swaps(study: Study, applicants: Study, champion: Rule, challenger: Rule) -> Iterator[Estimate]:
    decided = ~(absent(champion.model, applicants.sample) | absent(challenger.model, applicants.sample))
    for name, approves, declines in (("swap_in", challenger, champion), ("swap_out", champion, challenger)):
        swapped = declines.calls(applicants.sample) & ~approves.calls(applicants.sample)
        yield from _share(name, applicants, swapped, decided)
        if study.has_outcomes:
            yield from _bad_rate(
                f"bad_rate_{name}", study, declines.calls(study.sample) & ~approves.calls(study.sample)
            )


def _bands(study: Study, model: Model) -> Iterator[Estimate]:
    """The score's tenths, from the lowest scores. Tied scores stay together, so that each band has its own range."""
    score = study.sample.scores[model.score or ""]
    edges = decile_edges(score, study.design)
    design, cell = study.design.pooled(bin_codes(score, edges) * 2 + study.positive, 2 * SCORE_BINS)
    for band in range(SCORE_BINS):
        where = at(band=band + 1.0)
        yield from (
            rate.with_(at=where) for rate in _rate("band_rate", study, cell % 2 == 1, design, cell // 2 == band)
        )
        if band < len(edges):
            yield edge_estimate("band_edge", edges[band]).with_(at=where)
        else:
            yield Estimate("band_edge", at=where).noted("no_upper_end")
