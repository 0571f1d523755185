"""What the wording of a finding can draw on, besides its own evidence."""

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.wording.names import Names


class Context:
    def __init__(self, results: Results) -> None:
        self.plan, self.account, self.classes = results.plan, results.rows, results.classes
        self.names, self.index = Names.of(results), results.index

    @property
    def positives(self) -> str:
        return self.names.members(self.classes[1])

    @property
    def negatives(self) -> str:
        return self.names.members(self.classes[0])

    def measure(self, estimate: Estimate) -> str:
        return self.names.measure(estimate).in_text
