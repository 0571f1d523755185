"""Where analyses put what they find."""

from collections.abc import Iterable
from typing import Any, Literal

from rocaudit.analysis.lights import light
from rocaudit.model.curve import Curve
from rocaudit.model.estimate import Estimate
from rocaudit.model.index import Index
from rocaudit.model.keys import Key
from rocaudit.model.messages import Finding
from rocaudit.plan import Plan


class Store(Index):
    """Which estimates there are must follow from the plan and the columns' levels alone. One that the rows cannot
    support is still added, with a note that gives the reason."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(comparator=plan.data.reference == "comparator")
        self._plan = plan
        self._level = plan.analysis.confidence_level
        self.curves: list[Curve] = []
        self.findings: list[Finding] = []
        # The analysis that is running, and those that gave the estimates, in their order.
        self.section = ""
        self._sections: list[str] = []

    def add(self, estimates: Estimate | Iterable[Estimate], **tags: Any) -> list[Estimate]:
        """Keep estimates, marked with the model, subset and so on that they are of, and with their lights."""
        kept = [
            estimate.with_(metric=self.reported_as(estimate.metric), level=self._level, **tags)
            for estimate in ([estimates] if isinstance(estimates, Estimate) else estimates)
        ]
        if self._plan.credit.traffic_lights:
            # An estimate that was derived from a stored one must not keep that one's light.
            kept = [each.with_(light=light(each, self._plan)) for each in kept]
        for estimate in kept:
            self._keep(estimate)
            self._sections.append(self.section)
        return kept

    def section_of(self, key: Key) -> str:
        """The analysis that gave an estimate, in either order of its pair."""
        stored = (self._by_key.get(key) or self._by_key[key.swapped()])[-1]
        return next(name for name, each in zip(self._sections, self.estimates, strict=True) if each is stored)

    def conclude(self, code: str, *evidence: Estimate, **arguments: Any) -> None:
        """A finding, which the function of this name in `report.wording` words from the evidence and arguments."""
        self._find("result", code, evidence, arguments)

    def warn(self, code: str, *evidence: Estimate, **arguments: Any) -> None:
        self._find("warning", code, evidence, arguments)

    def _find(
        self, kind: Literal["result", "warning"], code: str, evidence: Iterable[Estimate], arguments: dict[str, Any]
    ) -> None:
        self.findings.append(Finding(kind, code, self.section, tuple(estimate.key for estimate in evidence), arguments))
