"""The traffic lights of a report, gathered for page one."""

from collections import defaultdict
from dataclasses import dataclass

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.wording.names import Names
from rocaudit.text import listed


@dataclass(frozen=True)
class Lights:
    """One measure's lights: that of all rows, and in words those of the parts."""

    name: str
    overall: Estimate | None
    parts: str
    # Whether they are lights of p-values.
    of_test: bool
    all_green: bool


def gathered_lights(results: Results) -> list[Lights]:
    names, by_measure = Names.of(results), defaultdict(list)
    for estimate in results.estimates:
        if estimate.light:
            by_measure[estimate.endpoint, estimate.key._replace(subset=())].append(estimate)
    return [
        Lights(
            ": ".join(filter(None, (endpoint, names.subject(key)))),
            next((estimate for estimate in estimates if not estimate.subset), None),
            _in_words([estimate for estimate in estimates if estimate.subset], names),
            key.metric not in ("psi", "score_psi"),
            all(estimate.light == "green" for estimate in estimates),
        )
        for (endpoint, key), estimates in by_measure.items()
    ]


def _in_words(parts: list[Estimate], names: Names) -> str:
    """Every red light is named."""
    red, amber = ([part for part in parts if part.light == colour] for colour in ("red", "amber"))
    words = [f"Red: {_places(red, names, len(red))}."] if red else []
    words += [f"Amber: {_places(amber, names, 4)}."] if amber else []
    green = len(parts) - len(red) - len(amber)
    return " ".join([*words, f"{green} green."] if green else words)


def _places(estimates: list[Estimate], names: Names, most: int) -> str:
    """As in "grade B, C; quarter 2025-Q4"."""
    by_column = defaultdict(list)
    for estimate in estimates[:most]:
        *outer, (column, name) = estimate.subset
        by_column[", ".join(filter(None, (names.subset(tuple(outer)), column)))].append(name or "")
    more = [f"{len(estimates) - most} more"] if len(estimates) > most else []
    return "; ".join([*(f"{column} {listed(levels, most)}" for column, levels in by_column.items()), *more])
