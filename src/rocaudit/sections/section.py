"""What every section provides."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Finding
from rocaudit.study import Study


@dataclass
class Part:
    """A section's share of the results.

    Which estimates there are must follow from the plan and the columns' levels alone: one that the
    rows cannot support is still listed, with its reason. `details` is whatever else the template
    and figures need, as plain data. `headlines` are repeated in page one's table.
    """

    estimates: list[Estimate] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    headlines: list[Estimate] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    def add(self, estimates: Estimate | Iterable[Estimate], **tags: Any) -> list[Estimate]:
        """Keep estimates, marked with the model, subset and so on that they are of."""
        tagged = [e.with_(**tags) for e in ([estimates] if isinstance(estimates, Estimate) else estimates)]
        self.estimates += tagged
        return tagged

    def conclude(self, text: str, code: str = "") -> None:
        self.findings.append(Finding("result", text, code=code))

    def warn(self, text: str, code: str = "") -> None:
        self.findings.append(Finding("warning", text, code=code))


@dataclass(frozen=True)
class Section:
    """Its template is `<name>.html.j2`, and its figures, if any, are the functions of the module `figures`."""

    name: str
    title: str
    compute: Callable[[Study], Part] = lambda study: Part()
    applies: Callable[[Study], bool] = lambda study: True
    figures: str = ""
    appendix: bool = False
