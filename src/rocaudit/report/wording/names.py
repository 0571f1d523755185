"""What the report calls rows, classes, measures, subsets and thresholds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, Key, Subset
from rocaudit.report import numbers
from rocaudit.text import capitalised

if TYPE_CHECKING:
    from rocaudit.model.results import Results

# Labels that say nothing of what the class is.
_CODES = re.compile(r"[-+]?[\d.]+|true|false|yes|no|y|n|t|f|pos(itive)?|neg(ative)?", re.IGNORECASE)
_STATUSES = ("Censored", "The event", "Competing event")
_NAMED_POINTS = {"youden": "Youden’s point", "cost": "least cost"}


class Names:
    """The author's names where the plan gives them, and otherwise plain ones."""

    def __init__(
        self,
        row: Sequence[str] = ("row",),
        cluster: Sequence[str] = ("cluster",),
        classes: Mapping[str, str] | None = None,
        sides: Sequence[str] = (),
        comparator: bool = False,
    ) -> None:
        """`classes` are the author's names by label. With two classes, `sides` are the negative and positive labels."""
        self.row, self.rows = row[0], row[1] if len(row) > 1 else _plural(row[0])
        self.cluster, self.clusters = cluster[0], cluster[1] if len(cluster) > 1 else _plural(cluster[0])
        self._classes = dict(classes or {})
        self._sides = dict(zip(sides, ("negative", "positive"), strict=False))
        self._comparator = comparator

    @classmethod
    def of(cls, results: "Results") -> "Names":
        plan = results.plan
        recur = plan.data.cluster or results.rows.ids_repeat_across_periods
        usual_row = "borrower" if plan.profile == "credit" and not (plan.fraud or recur) else "row"
        usual_cluster = "site" if plan.data.cluster_kind == "site" else "cluster"
        if plan.readers:
            usual_row, usual_cluster = "read", "case"
        statuses = zip(results.classes if plan.data.time else (), _STATUSES, strict=False)
        return cls(
            plan.row_names[0] or (usual_row,),
            plan.report.cluster_name or (usual_cluster,),
            dict(statuses)
            | {label: name for label in results.classes if (name := name_given_to(label, plan.report.class_names))},
            results.classes if results.binary else (),
            plan.data.reference == "comparator",
        )

    def counted(self, size: float) -> str:
        return counted(size, self.row, self.rows)

    def counted_clusters(self, size: float) -> str:
        return counted(size, self.cluster, self.clusters)

    def of_class(self, label: str) -> str:
        """For a heading."""
        return self._classes.get(label) or (self._side(label).capitalize() or label)

    def members(self, label: str, size: float | None = None, clusters: bool = False) -> str:
        """The rows of a class, as in "patients with pneumothorax", "12 positive rows" or "“Bad” borrowers"."""
        one, many = (self.cluster, self.clusters) if clusters else (self.row, self.rows)
        phrase = self._of(label, one if size == 1 else many)
        return phrase if size is None else f"{numbers.count(size)} {phrase}"

    def member(self, label: str) -> str:
        return f"one {self._of(label, self.row)}"

    def renamed(self, text: str) -> str:
        """A text of the catalogue, with the author's names for its rows and clusters."""
        nouns = {"row": self.row, "rows": self.rows, "cluster": self.cluster, "clusters": self.clusters}
        nouns |= {plain.capitalize(): capitalised(own) for plain, own in nouns.items()}
        return re.sub(rf"\b({'|'.join(nouns)})\b", lambda found: nouns[found[0]], text)

    def quoted_class(self, label: str) -> str:
        return f"“{self.of_class(label)}”"

    def metric(self, key: str) -> catalogue.Metric:
        metric = catalogue.metric(catalogue.AS_AGREEMENT.get(key, key) if self._comparator else key)
        return replace(metric, name=self.renamed(metric.name))

    def measure(self, estimate: Estimate) -> catalogue.Metric:
        """What an estimate measures, compares or tests."""
        return self.metric(estimate.metric.removesuffix("_difference").removesuffix("_heterogeneity"))

    def level(self, column: str, name: str) -> str:
        return self._classes.get(name, name) if column in ("class", "called") else name

    def subset(self, subset: Subset) -> str:
        return ", ".join(column if name is None else f"{column} {self.level(column, name)}" for column, name in subset)

    def where(self, *sides: At) -> str:
        """Where an estimate was read, as in "threshold 0.3 against threshold 40"."""
        return " against ".join(", ".join(self._setting(*pair) for pair in side) for side in sides)

    def rule(self, estimate: Estimate, between: str = " minus ") -> str:
        """A model under one rule, or a pair of them, as in "v2 at threshold 0.3"."""
        name = between.join(filter(None, (estimate.model, estimate.versus)))
        at = f" at {self.where(*estimate.key.sides)}" if estimate.key.sides else ""
        return f"{name}{at}{' (exploratory)' if estimate.exploratory else ''}"

    def subject(self, key: Key) -> str:
        """All that an estimate is of, as in "Sensitivity, v2, site Leeds, threshold 0.3"."""
        models = " minus ".join(filter(None, (key.model, key.versus)))
        return ", ".join(
            filter(None, (self.metric(key.metric).name, models, self.subset(key.subset), self.where(*key.sides)))
        )

    def _of(self, label: str, noun: str) -> str:
        if label in self._classes:
            return f"{noun} with {catalogue.in_text(self._classes[label])}"
        return f"{self._side(label) or f'“{label}”'} {noun}"

    def _side(self, label: str) -> str:
        return self._sides.get(label, "") if _CODES.fullmatch(label) else ""

    def _setting(self, name: str, value: float | str | None) -> str:
        if value is None:
            return _NAMED_POINTS.get(name, name)
        if isinstance(value, str):
            return f"absent results as {value}" if name == "absent" else f"{name} {self.level(name, value)}"
        if name in ("sensitivity", "specificity"):
            return f"{self.metric(name).in_text} ≥ {numbers.share(value)}"
        if name in ("prevalence", "alert_budget"):
            return f"{name.replace('_', ' ')} {numbers.share(value)}"
        return f"{name} {numbers.exact(value)}"


def name_given_to(label: str, class_names: Mapping[str, str]) -> str | None:
    """A label's case is free, as it is in the data, unless the plan names that very label."""
    return class_names.get(label) or {key.casefold(): name for key, name in class_names.items()}.get(label.casefold())


def counted(size: float, noun: str, plural: str = "") -> str:
    return f"{numbers.count(size)} {noun if size == 1 else plural or _plural(noun)}"


def _plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"
