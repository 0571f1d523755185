"""The one list of metrics, methods and references, kept by topic in the TOML files beside this one."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, Literal

# Against a comparator that is not a reference standard, these measure agreement and are named so.
AS_AGREEMENT = {
    "sensitivity": "positive_agreement",
    "specificity": "negative_agreement",
    "accuracy": "overall_agreement",
    "accuracy_difference": "overall_agreement_difference",
    "accuracy_heterogeneity": "overall_agreement_heterogeneity",
    "sensitivity_difference": "positive_agreement_difference",
    "specificity_difference": "negative_agreement_difference",
    "sensitivity_heterogeneity": "positive_agreement_heterogeneity",
    "specificity_heterogeneity": "negative_agreement_heterogeneity",
}


@dataclass(frozen=True)
class Metric:
    name: str
    scale: Literal["index", "small", "variance", "percent", "rate", "points", "ratio", "count", "exact"]
    definition: str = ""
    # A difference of `model` minus `versus`, which changes sign with their order.
    difference: bool = False
    # A test alone, with a statistic and a p-value but no value.
    test: bool = False
    # What a faultless model gives, where that is not an end of the scale.
    ideal: float | None = None

    @property
    def in_text(self) -> str:
        """The name in the middle of a sentence."""
        return in_text(self.name)


@dataclass(frozen=True)
class Method:
    name: str
    description: str
    cites: tuple[str, ...] = ()
    # What its p-value tests, where the metric's name leaves that unsaid.
    as_test: str = ""
    # Further sentences, each with the designs to which it applies.
    by_design: tuple[tuple[tuple[str, ...], str], ...] = ()

    def described_for(self, designs: Collection[str]) -> str:
        applicable = (text for wanted, text in self.by_design if not set(wanted).isdisjoint(designs))
        return " ".join((self.description, *applicable))


@dataclass(frozen=True)
class Claim:
    """That each of these intervals holds its error rates, as a module of benchmarks/simulations shows."""

    simulation: str
    metrics: list[str]
    methods: list[str]
    designs: list[str]


DESIGNS = ("independent", "clustered", "sites", "weighted", "readers")
# The keys of a method's further sentences, and the designs to which each applies.
_BY_DESIGN = {
    "if_independent": ("independent",),
    "if_complex": ("clustered", "sites", "weighted"),
    "if_clusters": ("clustered", "sites"),
    "if_subjects": ("clustered",),
    "if_sites": ("sites",),
    "if_weights": ("weighted",),
}
# A clustered or weighted study gets these only for rows that weigh the same and share no cluster.
_INDEPENDENT_ONLY = ("wilson", "clopper_pearson", "clopper_pearson_jeffreys", "tango")
_EPONYMS = {"Gini", "Brier", "Matthews", "Herfindahl", "Jeffreys", "Hand", "Spiegelhalter"}


def in_text(name: str) -> str:
    """Without its first capital, unless it starts with an abbreviation or a person's name."""
    first = name.split()[0]
    proper = not first[1:].islower() or first.endswith(("’s", "'s")) or first in _EPONYMS
    return name if proper else name[0].lower() + name[1:]


@cache
def _entries(kind: str) -> dict[str, Any]:
    return {key: entry for topic in _topics() for key, entry in topic.get(kind, {}).items()}


@cache
def _topics() -> list[dict[str, Any]]:
    topics = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=lambda f: f.name)
    return [tomllib.loads(topic.read_text(encoding="utf-8")) for topic in topics]


def names(kind: Literal["metrics", "methods"]) -> list[str]:
    return list(_entries(kind))


@cache
def metric(key: str) -> Metric:
    return Metric(**_entries("metrics")[key])


def at_horizon(key: str) -> Metric:
    """The metric as a time to event defines it."""
    return replace(metric(key), definition=_entries("at_horizon").get(key, metric(key).definition))


def method(key: str) -> Method:
    entry = _entries("methods")[key]
    by_design = tuple((designs, entry[name]) for name, designs in _BY_DESIGN.items() if name in entry)
    cites = tuple(entry.get("cites", ()))
    return Method(entry["name"], entry["description"], cites, entry.get("as_test", ""), by_design)


def has_test(key: str) -> bool:
    """Whether the method gives a p-value."""
    return bool(_entries("methods").get(key, {}).get("test"))


def reference(key: str) -> str:
    return str(_entries("references")[key])


@cache
def claims() -> tuple[Claim, ...]:
    return tuple(Claim(**entry) for topic in _topics() for entry in topic.get("bounds", ()))


def sharing_bounds(key: str) -> set[str]:
    """This metric, and those whose interval it rescales or repeats on other rows."""
    same_as = _entries("same_bounds").get(key)
    return {key} | sharing_bounds(same_as) if same_as else {key}


def tested_methods(key: str, design: str) -> set[str]:
    """The methods whose interval for this metric holds its error rates under one of `DESIGNS`."""
    keys = sharing_bounds(key)
    return {m for claim in claims() if design in claim.designs and keys & {*claim.metrics} for m in claim.methods}


def bound_is_tested(key: str, design: str, method: str | None = None) -> bool:
    """Whether simulation shows that this metric's bound passes a model at its goal at most 5% of the time.

    Without a method, it is asked of the primary one.
    """
    methods = tested_methods(key, "independent" if method in _INDEPENDENT_ONLY else design)
    return bool(methods) if method is None else method in methods
