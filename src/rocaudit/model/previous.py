"""What a report keeps of the one before it, so that it can be rendered and verified without that folder."""

from collections.abc import Iterable
from dataclasses import dataclass

from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Verdict


@dataclass(frozen=True)
class Previous:
    document_id: str
    date: str
    # Of its results.json, which neither signing nor a plain `render` changes.
    sha256: str
    release: str
    verdict: Verdict
    analysed: int
    # Each model's name, with its version if the plan gave one.
    models: dict[str, str | None]
    # Its counterparts of this report's estimates, under this report's keys.
    estimates: tuple[Estimate, ...]

    def changes(self, current: Iterable[Estimate]) -> tuple[Estimate, ...]:
        """For each of its estimates, today's value less that one. Two reports may share rows, so there is no test."""
        values = {(now.endpoint, now.key): now.value for now in current if now.primary}
        return tuple(change_since(then, values.get((then.endpoint, then.key))) for then in self.estimates)


def change_since(then: Estimate, now: float | None) -> Estimate:
    value = None if now is None or then.value is None else now - then.value
    return Estimate(**then.key._asdict(), endpoint=then.endpoint, value=value)
