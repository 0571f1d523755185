"""Each of the model's inputs: how far it has moved from the reference, and how well it tells the classes apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rocaudit import limits
from rocaudit.analysis.credit import bins, portfolio
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.cells import natural_order
from rocaudit.data.features import Feature, FeatureRows
from rocaudit.data.sample import EMPTY
from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, Subset, at, level
from rocaudit.stats.credit.stability import Spread, bin_codes, decile_edges, has_shifted, psi, psi_terms, shift_test
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import with_holm


@dataclass(frozen=True, eq=False)
class _Bins:
    """A number's ranges between `edges`, or else `categories`. A last bin holds the empty cells."""

    edges: Floats | None
    categories: tuple[str, ...] = ()

    @property
    def places(self) -> list[At]:
        ranges = () if self.edges is None else range(len(self.edges) + 1)
        return [*(at(bin=place + 1.0) for place in ranges), *(at(category=name) for name in (*self.categories, EMPTY))]

    def codes(self, feature: Feature) -> Ints:
        """Each row's bin."""
        last = len(self.places) - 1
        if self.edges is None:
            return feature.cells.recoded(
                {code: self.categories.index(text) for code, text in feature.categories().items()}, last
            )
        assert feature.values is not None
        return np.where(np.isnan(feature.values), last, bin_codes(feature.values, self.edges))[feature.cells.codes]

    def spread(self, codes: Ints, design: Design) -> Spread:
        return Spread.of(codes, len(self.places), design)


@dataclass(frozen=True, eq=False)
class _Part:
    """Some of the scored rows."""

    subset: Subset
    rows: Ints | Bools
    design: Design


def analyse(study: Study, store: Store) -> None:
    table, baseline = study.features, study.baseline
    assert table
    everything = _Part((), np.arange(table.design.rows), table.design)
    periods = list(_periods(study, table))
    # Without a baseline the first period is the reference, and with neither there is nothing to move from.
    first = None if baseline or not periods else periods.pop(0)
    parts = [everything, *periods] if baseline else periods
    tests: list[Estimate] = []
    for name, feature in table.features.items():
        own = level("feature", name)
        if baseline and name in baseline.features:
            reference, design = baseline.features[name], baseline.design
        else:
            reference, design = feature.take((first or everything).rows), (first or everything).design
        cut = _bins(name, reference, design, feature)
        codes, then = cut.codes(feature), cut.spread(cut.codes(reference), design)
        edges = zip(cut.places, () if cut.edges is None else cut.edges, strict=False)
        store.add((bins.edge_estimate("feature_edge", edge).with_(at=where) for where, edge in edges), subset=own)
        if study.has_outcomes:
            store.add(_information(study, table, cut, codes), subset=own)
        if baseline and name not in baseline.features:
            lacking = Estimate("feature_psi", method="psi_chi_square").noted("baseline_lacks_feature")
            store.add(lacking.with_(subset=part.subset + own) for part in parts)
            continue
        if parts:
            store.add(bins.shares("feature_baseline_share", cut.places, then), subset=own)
        for part in parts:
            now = cut.spread(codes[part.rows], part.design)
            index = psi("feature_psi", now, then).with_(subset=part.subset + own)
            index = portfolio.untested(index, _why_no_test(study, part, design))
            store.add(index.noted("shares_distorted" if study.mix_is_fixed else ""))
            tests.append(shift_test(index, now, then))
            if part is everything or part is parts[-1]:
                store.add(bins.shares("feature_share", cut.places, now), subset=index.subset)
                store.add(bins.terms("feature_psi_term", cut.places, now, then), subset=index.subset)

    limit = study.plan.credit.limits_of_psi("feature_psi").amber
    if shifted := [test for test in store.add(with_holm(tests)) if has_shifted(test, study.level, limit)]:
        store.warn("features_shifted", *portfolio.latest_first(shifted, study))
    elif latest := [test for test in tests if test.subset[:-1] == parts[-1].subset and test.value is not None]:
        store.conclude("feature_moved_most", max(latest, key=lambda test: test.value or 0))
    if baseline and (lacking_names := [name for name in table.features if name not in baseline.features]):
        store.warn("baseline_lacks_features", features=lacking_names)


def _periods(study: Study, table: FeatureRows) -> Iterator[_Part]:
    if table.period:
        for name in sorted({*table.period.levels} - {EMPTY}):
            rows = np.flatnonzero(table.period.codes == table.period.levels.index(name))
            yield _Part(level(study.plan.data.period or "", name), rows, table.design.take(rows))


def _bins(name: str, reference: Feature, design: Design, current: Feature) -> _Bins:
    if reference.values is not None and current.values is not None:
        values = reference.values[reference.cells.codes]
        given = ~np.isnan(values)
        edges = decile_edges(values[given], design.take(given))
        if given.any() and not len(edges):
            # A constant gets a bin of its own, or no later value could differ from it.
            edges = np.array([np.nextafter(values[given][0], -np.inf), values[given][0]])
        return _Bins(edges)
    names = {*reference.categories().values(), *current.categories().values()}
    if len(names) > limits.GROUP_LEVELS:
        words = reference.words() or current.words()
        raise InputError(
            f"The feature {quoted([name])} holds text, such as {quoted(words[:3])}, in {len(names):,} different "
            f"values, and the limit is {limits.GROUP_LEVELS} categories.",
            "Merge its categories. If it is a number, correct those cells or leave them empty.",
        )
    return _Bins(None, tuple(sorted(names, key=lambda text: (natural_order(text), text))))


def _why_no_test(study: Study, part: _Part, reference: Design) -> str:
    if portfolio.borrowers_recur(study) and not (study.baseline and part.subset):
        return "no_pooled_test" if study.baseline else "samples_overlap"
    return "" if portfolio.independent(part.design) and portfolio.independent(reference) else "needs_independent_rows"


def _information(study: Study, table: FeatureRows, cut: _Bins, codes: Ints) -> Iterator[Estimate]:
    """The information value is the PSI's sum, taken between the two classes."""
    good, bad = (cut.spread(codes[rows], table.design.take(rows)) for rows in (table.label == 0, table.label == 1))
    value = Estimate("information_value", value=psi_terms(good, bad).sum())
    if value.value is None:
        yield value.noted("one_class")
    else:
        yield value.noted("bin_lacks_class" if ((good.masses > 0) != (bad.masses > 0)).any() else "")
    for where, goods, bads in zip(cut.places, good.masses, bad.masses, strict=True):
        rate = Estimate("feature_bin_rate", at=where, numerator=bads, denominator=goods + bads)
        reason = study.why_no_prevalence or ("" if goods + bads else "no_rows")
        yield rate.noted(reason) if reason else rate.with_(value=bads / (goods + bads))
