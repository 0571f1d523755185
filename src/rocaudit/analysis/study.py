"""A sample seen through a plan: what analyses compute from, with shared work done once."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from rocaudit.analysis.survival.cohort import Cohort
from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.baseline import Baseline
from rocaudit.data.features import FeatureRows
from rocaudit.data.sample import NO_RESULT, Dataset, Factor, Sample
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import LEAST_COST, YOUDEN, At, Subset, level, planned
from rocaudit.model.provenance import RowAccount
from rocaudit.plan import Model, Plan
from rocaudit.stats.bootstrap.resampling import Resampling
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.design import Design
from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.operating_points import without_interval
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.roc.roc_bootstrap import RocReplicates, bootstrap_roc


@dataclass(frozen=True)
class Rule:
    """How a model's output becomes a call: its hard labels, or a threshold on its score."""

    model: Model
    at: At = ()
    threshold: float | None = None
    exploratory: bool = False

    def calls(self, sample: Sample) -> Bools:
        if self.model.prediction:
            return np.asarray(sample.predictions[self.model.prediction] == 1)
        score = sample.scores[self.model.score or ""]
        if self.threshold is None:
            return np.zeros(len(score), dtype=np.bool_)
        # A Python float is compared at the column's own precision.
        with np.errstate(over="ignore"):
            return score >= self.threshold if self.model.direction == "higher" else score <= self.threshold

    def reported(self, estimates: list[Estimate]) -> list[Estimate]:
        """One measure's estimates at this rule. A threshold that was chosen for its results leaves them no interval."""
        return [without_interval(estimates[0])] if self.at in (YOUDEN, LEAST_COST) else estimates

    @property
    def threshold_estimate(self) -> Estimate:
        """A chosen threshold is itself a result."""
        estimate = Estimate("threshold", value=self.threshold).with_(**self.tags)
        if estimate.value is None:
            return estimate.noted("infinite_threshold" if self.threshold else "nothing_called")
        return estimate

    @property
    def tags(self) -> dict[str, object]:
        """What marks an estimate as made under this rule."""
        return {"model": self.model.name, "at": self.at, "exploratory": self.exploratory}

    def against(self, other: "Rule") -> dict[str, object]:
        """What marks an estimate as a comparison of this rule with another."""
        exploratory = self.exploratory or other.exploratory
        return self.tags | {"versus": other.model.name, "versus_at": other.at, "exploratory": exploratory}


@dataclass(frozen=True, eq=False)
class Study:
    """The rows of `sample` are in canonical order. A view of some of them is a Study too."""

    plan: Plan
    sample: Sample
    account: RowAccount
    resampling: Resampling
    # As in `Dataset`: every row with a label, and every row with a score.
    labelled: Sample | None = None
    scored_rows: Sample | None = None
    baseline: Baseline | None = None
    subset: Subset = ()
    # With `data.sample`, each sample but the main one.
    other_samples: Mapping[str, Dataset] = field(default_factory=dict)
    features: FeatureRows | None = None
    # Pairs of models to compare within subgroups however many there are, by name and in the plan's order.
    wanted_pairs: Collection[tuple[str, str]] = ()

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def level(self) -> float:
        return self.plan.analysis.confidence_level

    @property
    def binary(self) -> bool:
        return is_binary(self.plan, self.sample)

    @property
    def has_outcomes(self) -> bool:
        return bool(self.sample.label.levels)

    @property
    def has_no_defaults(self) -> bool:
        """Whether the whole portfolio has outcomes, and none is a default."""
        positives = self.binary and self.account.analysed_by_class[self.sample.label.levels[1]]
        return self.binary and self.plan.is_about_defaults and not positives

    @cached_property
    def positive(self) -> Bools:
        return np.asarray(self.sample.label.codes == 1)

    @property
    def scored(self) -> list[Model]:
        """The models that give one score for two classes."""
        return [model for model in self.plan.models if model.score]

    @property
    def why_no_prevalence(self) -> str:
        """The code of the note on predictive values, calibration and net benefit, where they have no meaning."""
        if self.plan.data.reference == "comparator":
            return "comparator"
        return "case_control" if self.mix_is_fixed else ""

    @property
    def mix_is_fixed(self) -> bool:
        """Whether sampling, and not the population, set the shares of the classes."""
        return self.plan.data.sampling == "case_control" and self.design.weight is None

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return {model.name: Ranking(self.positive, oriented(model, self.sample), self.design) for model in self.scored}

    @cached_property
    def paired(self) -> PairedAucs:
        """The scored models' AUCs, in the plan's order."""
        return PairedAucs(list(self.rankings.values()))

    @cached_property
    def replicates(self) -> dict[str, RocReplicates]:
        found = bootstrap_roc(list(self.rankings.values()), self.resampling)
        return dict(zip(self.rankings, found, strict=True))

    @cached_property
    def cohort(self) -> Cohort:
        """With a time to event."""
        return Cohort(self.plan.data, self.sample, {model.name: oriented(model, self.sample) for model in self.scored})

    def at_level(self, confidence_level: float) -> "Study":
        """The same study with another confidence level. It keeps the sorting and the bootstrap that are done."""
        analysis = self.plan.analysis.model_copy(update={"confidence_level": confidence_level})
        other = replace(self.silent(), plan=self.plan.model_copy(update={"analysis": analysis}))
        vars(other).update(
            {name: vars(self)[name] for name in ("rankings", "paired", "replicates", "cohort") if name in vars(self)}
        )
        return other

    def silent(self) -> "Study":
        """For further resampling, which the progress bar does not count."""
        return replace(self, resampling=replace(self.resampling, advance=None))

    def rules(self, model: Model) -> list[Rule]:
        """The model's pre-specified rules, or failing those the exploratory one at Youden's point."""
        if model.prediction:
            return [Rule(model)]
        given = [Rule(model, *each) for each in zip(planned(model), model.threshold, strict=True)]
        return given or [self.chosen_rule(model, YOUDEN, self.rankings[model.name].youden_point())]

    def is_judged(self, first: Model, second: Model) -> bool:
        """Whether a criterion could be on a difference between these two."""
        named = ({c.model, c.versus} for c in self.plan.criteria if catalogue.metric(c.metric).difference)
        return any(names <= {first.name, second.name, None} for names in named)

    def all_rules(self) -> list[Rule]:
        return [rule for model in self.plan.models for rule in self.rules(model)]

    def planned_rules(self) -> list[list[Rule]]:
        """The pre-specified rules of each model that has any."""
        return [self.rules(model) for model in self.plan.models if model.prediction or model.threshold]

    def chosen_rule(self, model: Model, where: At, point: int) -> Rule:
        """The exploratory rule at a point of the model's ROC curve."""
        sign = 1 if model.direction == "higher" else -1
        threshold = sign * self.rankings[model.name].threshold(point) if point else None
        return Rule(model, where, threshold, exploratory=True)

    def confusion(self, rule: Rule) -> Confusion:
        return Confusion(self.positive, rule.calls(self.sample), self.design, self.level)

    def measure(self, confusion: Confusion, metric: str) -> list[Estimate]:
        """A measure of a 2×2 table by each method, unless it needs a prevalence that these rows do not show."""
        if self.why_no_prevalence and metric in ("ppv", "npv", "alert_rate"):
            return [Estimate(metric).noted(self.why_no_prevalence)]
        return confusion.measure(metric)

    def take(self, rows: Bools | Ints, subset: Subset = ()) -> "Study":
        return replace(
            self.silent(), sample=self.sample.take(rows), labelled=None, scored_rows=None, subset=self.subset + subset
        )

    def views(self, column: str, factor: Factor) -> Iterator[tuple[str, "Study"]]:
        """Each level, empty ones too, with a study of its rows."""
        order = np.argsort(factor.codes.astype(np.int16), kind="stable")
        ends = np.cumsum(np.bincount(factor.codes, minlength=len(factor.levels)))
        for name, rows in zip(factor.levels, np.split(order, ends[:-1]), strict=True):
            yield name, self.take(rows, level(column, name))

    def counted_as_wrong(self, model: Model) -> Bools | None:
        """The rows in which the worst case stands in for the model's result, if there are any."""
        marked = self.sample.factors.get(absent_key(model))
        return None if marked is None or not marked.codes.any() else marked.codes.astype(np.bool_)


def rule_pairs(by_model: Iterable[Sequence[Rule]]) -> Iterator[tuple[Rule, Rule]]:
    """Two models' rules in step where they have equally many, and otherwise each with each."""
    for first, second in combinations(by_model, 2):
        yield from zip(first, second, strict=True) if len(first) == len(second) else product(first, second)


def absent_key(model: Model) -> str:
    """Where `Sample.factors` marks those rows. A plan strips names, so no column can be called this."""
    return f" absent {model.name}"


def oriented(model: Model, sample: Sample) -> Floats:
    """The model's score with higher meaning positive."""
    score = sample.scores[model.score or ""]
    return score if model.direction == "higher" else -score


def absent(model: Model, labelled: Sample) -> Bools:
    """The rows for which a model gave no result."""
    if model.prediction:
        return np.asarray(labelled.predictions[model.prediction] == NO_RESULT)
    columns = [model.score] if model.score else model.class_scores.values()
    return np.asarray(np.any([np.isnan(labelled.scores[column]) for column in columns], axis=0))


def is_binary(plan: Plan, sample: Sample) -> bool:
    return len(sample.label.levels) == 2 and not plan.data.time and not any(model.class_scores for model in plan.models)
