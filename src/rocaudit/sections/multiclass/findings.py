"""What page one says of many classes."""

from collections import defaultdict
from collections.abc import Iterable

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate, Key
from rocaudit.model.results import reported_as
from rocaudit.sections.multiclass.classes import SMALL_CLASS, Classes
from rocaudit.sections.multiclass.subgroups import SMALL_LEVEL
from rocaudit.sections.section import Part
from rocaudit.stats.distributions import with_holm

# Ties in fewer rows than this cannot move a result by much, and the section states their number.
_MANY_TIES = 0.01
_NOT_ALIKE = "which does not make them equivalent"


def describe(part: Part, classes: Classes) -> None:
    PageOne(part, classes).write()


class PageOne:
    def __init__(self, part: Part, classes: Classes) -> None:
        self.part, self.classes, self.study = part, classes, classes.study
        self.found = {estimate.key: estimate for estimate in part.estimates if estimate.primary}
        self.models = list(classes.calls)
        self.leading: tuple[str, ...] = ("accuracy", "macro_f1")
        if classes.agreement_only:
            self.leading = ("accuracy", "kappa")
        elif self.study.plan.profile == "clinical" or self.study.prevalence_obstacle:
            self.leading = ("macro_sensitivity", "macro_specificity")

    def write(self) -> None:
        keys = (Key(metric, model) for metric in (*self.leading, "auc_hand_till") for model in self.models)
        self.part.headlines += [self.found[key] for key in keys if key in self.found]
        self._conclude_on_first_model()
        if len(self.models) > 1:
            self._conclude_on_lead()
        self._warn_of_classes()
        self._warn_of_scores()
        self._warn_of_chance()
        self._warn_of_subgroups()

    def _name(self, metric: str) -> str:
        return catalogue.metric(reported_as(metric, self.study.plan)).in_text

    def _by_class(self, metric: str, model: str) -> dict[str, Estimate]:
        """The classes in which the metric has a value."""
        found = {name: self.found[Key(metric, model, subset=f"class={name}")] for name in self.classes.names}
        return {name: estimate for name, estimate in found.items() if estimate.value is not None}

    def _conclude_on_first_model(self) -> None:
        model, level = self.models[0], self.study.level
        lead = self.found[Key(self.leading[0], model)]
        text = f"The {self._name(lead.metric)} of {model} is {formats.with_interval(lead, level)}."
        ranked = sorted(self._by_class("sensitivity", model).items(), key=lambda item: item[1].value or 0)
        (weakest, low), (strongest, high) = ranked[0], ranked[-1]
        if low.value != high.value:
            text += (
                f" Its {self._name('sensitivity')} runs from {formats.with_interval(low, level)} for “{weakest}” "
                f"to {formats.shown(high).value} for “{strongest}”."
            )
        auc = self.found.get(Key("auc_hand_till", model))
        if auc and auc.value is not None:
            text += (
                f" Hand and Till’s AUC is {formats.with_interval(auc, level)}: the chance that a class’s score "
                "ranks a case of that class above a case of another, averaged over the pairs of classes."
            )
        self.part.conclude(text)

    def _conclude_on_lead(self) -> None:
        metric, alpha = self.leading[0], 1 - self.study.level
        leader = max(self.models, key=lambda model: self.found[Key(metric, model)].value or 0)
        leads = [
            self.found.get(Key(f"{metric}_difference", leader, other))
            or self.found[Key(f"{metric}_difference", other, leader)].reversed()
            for other in self.models
            if other != leader
        ]
        shown = [e.versus for e in leads if e.lower is not None and e.lower > 0]
        if len(leads) > 1:
            shown = [e.versus for e in leads if e.versus in shown and (e.p_adjusted or 1) < alpha]
            others = [e.versus for e in leads if e.versus not in shown]
            clauses = [f"show it ahead of {formats.listed(shown)}"] if shown else []
            clauses += [f"do not show it ahead of {formats.listed(others)}, {_NOT_ALIKE}"] if others else []
            self.part.conclude(
                f"No model has a higher {self._name(metric)} than {leader}. In paired tests with Holm’s adjustment, "
                f"the data {', but '.join(clauses)}."
            )
        elif leads[0].value is not None:
            verdict = "The data show this lead." if shown else f"The data do not show a difference, {_NOT_ALIKE}."
            self.part.conclude(
                f"On the same rows, the {self._name(metric)} of {leader} minus that of {leads[0].versus} is "
                f"{formats.with_interval(leads[0], self.study.level)}. {verdict}"
            )

    def _warn_of_classes(self) -> None:
        units = dict(zip(self.classes.names, self.classes.units, strict=True))
        if empty := [name for name, size in units.items() if not size]:
            self.part.warn(f"No row is of {_quoted(empty)}, so the results do not show how such cases are called.")
        by_omission: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for model, totals in self.part.details["called_totals"].items():
            if never := tuple(name for name, total in zip(units, totals, strict=True) if units[name] and not total):
                by_omission[never].append(model)
        clauses = [f"{_quoted(never)} by {formats.listed(models, 3)}" for never, models in by_omission.items()]
        if clauses:
            more = "; and others by other models" * (len(clauses) > 2)
            self.part.warn(f"Never predicted, so every such case is missed: {'; '.join(clauses[:2])}{more}.")
        if small := sorted((name for name, size in units.items() if 0 < size < SMALL_CLASS), key=units.__getitem__):
            self.part.warn(
                f"Few cases: {_quoted(small)} {'has' if len(small) == 1 else 'have'} under {SMALL_CLASS} independent "
                "cases. Rely on the intervals of the classes, not their estimates."
            )

    def _warn_of_scores(self) -> None:
        rows = self.study.design.observations()
        if tied := {model: ties for model, ties in self.classes.ties.items() if ties >= _MANY_TIES * rows}:
            self.part.warn(
                f"The top score of {formats.listed(list(tied), 3)} is tied in {'up to ' * (len(tied) > 1)}"
                f"{formats.counted(max(tied.values()), 'row')}. A tie goes to the class listed first, which favours it."
            )
        below = [
            (model.name, name)
            for model in self.classes.scored
            for name, auc in self._by_class("auc", model.name).items()
            if (auc.value or 0) < 0.5
        ]
        if below:
            models, names = (list(dict.fromkeys(side)) for side in zip(*below, strict=True))
            self.part.warn(
                f"An AUC of {formats.listed(models, 3)} is below 0.5, for {_quoted(names)}, and is reported as it is. "
                "Check that each class has its own column, and the scores’ direction."
            )

    def _warn_of_chance(self) -> None:
        baseline = self.found[Key("no_information_rate")]
        largest = self.classes.names[self.part.details["true_totals"].argmax()]
        if poor := [m for m in self.models if (self.found[Key("accuracy", m)].lower or 0) <= (baseline.value or 0)]:
            self.part.warn(
                f"The {self._name('accuracy')} of {formats.listed(poor, 3)} is not shown to beat the "
                f"{formats.shown(baseline).value} of always answering “{largest}”."
            )

    def _warn_of_subgroups(self) -> None:
        # Holm's adjustment over every test keeps chance alone from raising this warning.
        tests = with_holm([e for e in self.found.values() if e.metric == "accuracy_heterogeneity"])
        uneven: dict[str, list[str]] = defaultdict(list)
        for test in tests:
            if (test.p_adjusted or 1) < 1 - self.study.level:
                uneven[test.subset].append(test.model)
        if uneven:
            columns = formats.listed([f"{column} ({formats.listed(models, 3)})" for column, models in uneven.items()])
            self.part.warn(f"The {self._name('accuracy')} differs by {columns}, by more than chance explains.")
        levels = (level for column in self.part.details["groups"].values() for level in column)
        if small := [f"{level['column']} {level['name']}" for level in levels if level["small"]]:
            self.part.warn(
                f"Little can be said of {formats.listed(small, 3)}, with under {SMALL_LEVEL} independent cases."
            )


def _quoted(names: Iterable[str]) -> str:
    return formats.listed([f"“{name}”" for name in names], 3)
