"""Looking estimates up, for analyses and documents alike."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Key


class Index:
    """The estimates of one endpoint, in the order that they were added.

    Against a comparator, `sensitivity` and its like find the measures of agreement that take their place.
    """

    def __init__(self, estimates: Iterable[Estimate] = (), comparator: bool = False) -> None:
        self.estimates: list[Estimate] = []
        self._comparator = comparator
        self._by_key: dict[Key, list[Estimate]] = defaultdict(list)
        self._by_metric: dict[str, list[Estimate]] = defaultdict(list)
        for estimate in estimates:
            self._keep(estimate)

    def reported_as(self, metric: str) -> str:
        return catalogue.AS_AGREEMENT.get(metric, metric) if self._comparator else metric

    def methods_of(self, metric: str, model: str = "", **where: Any) -> list[Estimate]:
        """One estimate by each of its methods. `where` holds the other fields of its key."""
        key = Key(self.reported_as(metric), model, **where)
        if key in self._by_key or not (key.versus and catalogue.metric(key.metric).difference):
            return self._by_key.get(key, [])
        return [estimate.reversed() for estimate in self._by_key.get(key.swapped(), [])]

    def find(self, metric: str, model: str = "", *, method: str = "", **where: Any) -> Estimate | None:
        """One estimate: the primary one, unless a method is named."""
        methods = self.methods_of(metric, model, **where)
        return next((e for e in methods if (e.method == method if method else e.primary)), None)

    def get(self, metric: str, model: str = "", **where: Any) -> Estimate:
        """As `find`, for an estimate that must be there."""
        found = self.find(metric, model, **where)
        if found is None:
            raise KeyError(f"There is no estimate of {metric!r} for model {model!r} with {where}.")
        return found

    def select(self, metric: str, **fields: Any) -> list[Estimate]:
        """The metric's primary estimates whose fields have the given values."""
        found = self._by_metric.get(self.reported_as(metric), [])
        return [e for e in found if all(getattr(e, name) == value for name, value in fields.items())]

    def metrics(self) -> list[str]:
        return list(self._by_metric)

    def _keep(self, estimate: Estimate) -> None:
        self.estimates.append(estimate)
        self._by_key[estimate.key].append(estimate)
        if estimate.primary:
            self._by_metric[estimate.metric].append(estimate)
