"""What format 1 kept in the credit sections' details, as estimates, lights and curves."""

from collections.abc import Iterator
from typing import Any

from rocaudit.model.curve import Curve
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at, level
from rocaudit.model.migrations.keys import Keys

Stored = dict[str, Any]


def credit_facts(stored: Stored, keys: Keys) -> tuple[list[Estimate], list[Curve]]:
    """All the stored estimates, in their order and with their lights, then the added ones; and the curves."""
    sections, credit = stored["sections"], keys.plan.credit
    lights = {key: colour.lower() for found in sections.values() for key, colour in found.get("lights", {}).items()}
    estimates = [keys.estimate(estimate).with_(light=_light(estimate, lights)) for estimate in stored["estimates"]]
    if development := sections.get("development"):
        estimates += [Estimate(key, development["model"], value=value) for key, value in credit.initial_ranking.items()]
    for compared in sections.get("stability", {}).get("compared", ()):
        estimates += _stability(compared)
    if concentration := sections.get("concentration"):
        estimates.append(Estimate("n_grades", value=concentration["grades"]))
    if migration := sections.get("migration"):
        estimates += _matrix(migration, credit.grade or "")
    caps = sections.get("gains", {}).get("curves", {})
    return estimates, [Curve("cap", name, x=tuple(c["cases"]), y=tuple(c["positives"])) for name, c in caps.items()]


def _light(estimate: Stored, lights: dict[str, str]) -> str | None:
    # The change in Gini repeated the AUC's light, and no page showed it.
    shown = estimate["primary"] and estimate["metric"] != "gini_change"
    return lights.get("|".join(estimate[field] for field in ("metric", "model", "subset"))) if shown else None


def _stability(compared: Stored) -> Iterator[Estimate]:
    model = compared["model"]
    places = [at(bin=float(name)) if model else at(grade=name) for name in compared["bins"]]
    for side in ("baseline", "current"):
        spread = compared[side]
        yield Estimate(f"n_{side}", model, value=spread["rows"])
        for where, mass, share in zip(places, spread["masses"], spread["shares"], strict=True):
            yield Estimate(
                f"{side}_share", model, at=where, value=share, numerator=mass, denominator=sum(spread["masses"])
            )
    for where, term in zip(places, compared["terms"], strict=True):
        yield Estimate("psi_term", model, at=where, value=term)


def _matrix(migration: Stored, column: str) -> Iterator[Estimate]:
    rows = zip(*(migration[part] for part in ("grades", "sizes", "matrix", "shares")), strict=True)
    for grade, size, moves, shares in rows:
        for state, moved, share in zip(migration["states"], moves, shares, strict=True):
            cell = Estimate("migration_share", subset=level(column, grade), at=at(to=state))
            yield cell.with_(value=share, numerator=moved, denominator=size)
