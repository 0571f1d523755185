"""The traffic lights of a report, gathered for page one."""

from collections import defaultdict
from dataclasses import dataclass

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report import numbers
from rocaudit.report.wording.features import features_with_periods
from rocaudit.report.wording.names import Names
from rocaudit.text import listed

_MOST_RED = 16


@dataclass(frozen=True)
class Lights:
    """One measure's lights: that of all rows, and in words those of the parts."""

    name: str
    overall: Estimate | None
    parts: str
    # Whether they are lights of p-values.
    of_test: bool
    all_green: bool
    # The limits on its value, to which it is printed with enough digits.
    limits: list[float]
    # That of all rows, as a table's cell prints it.
    found: str

    def __str__(self) -> str:
        overall = f"{self.found}, {self.overall.light}. " if self.overall else ""
        return f"{self.name}: {overall}{self.parts}".rstrip()


def gathered_lights(results: Results) -> list[Lights]:
    names, by_measure = Names.of(results), defaultdict(list)
    limits = results.plan.credit.traffic_lights
    for estimate in results.estimates:
        if estimate.light:
            by_measure[estimate.endpoint, estimate.key._replace(subset=()), _test_name(estimate)].append(estimate)
    p_limits = limits.p_value.model_dump().values() if limits and limits.p_value else ()
    gathered = []
    for (endpoint, key, test), estimates in by_measure.items():
        on_value = limits.on_value(estimates[0]) if limits else None
        overall, found = next((estimate for estimate in estimates if not estimate.subset), None), numbers.ABSENT
        if overall and on_value:
            found = numbers.shown(overall, on_value.ends, "estimate").point
        elif overall:
            found = numbers.p_equals(overall.p_value, [0.05, *p_limits])
        gathered.append(
            Lights(
                ": ".join(filter(None, (endpoint, names.subject(key)))) + test,
                overall,
                _in_words([estimate for estimate in estimates if estimate.subset], names),
                not on_value,
                all(estimate.light == "green" for estimate in estimates),
                on_value.ends if on_value else [],
                found,
            )
        )
    return gathered


def _test_name(estimate: Estimate) -> str:
    return {"vasicek": ", with correlation", "normal": ", normal test"}.get(estimate.method, "")


def _in_words(parts: list[Estimate], names: Names) -> str:
    """Red lights are named as far as the page allows. Their sections name more."""
    red, amber = ([part for part in parts if part.light == colour] for colour in ("red", "amber"))
    words = [f"Red: {_places(red, names, _MOST_RED)}."] if red else []
    words += [f"Amber: {_places(amber, names, 4)}."] if amber else []
    green = len(parts) - len(red) - len(amber)
    return " ".join([*words, f"{green} green."] if green else words)


def _places(estimates: list[Estimate], names: Names, most: int) -> str:
    """As in "grade B, C; quarter 2025-Q4"."""
    if estimates[0].metric == "feature_psi":
        return listed(features_with_periods(estimates, 2), most)
    by_column = defaultdict(list)
    for estimate in estimates[:most]:
        *outer, (column, name) = estimate.subset
        by_column[", ".join(filter(None, (names.subset(tuple(outer)), column)))].append(name or "")
    more = [f"{len(estimates) - most} more"] if len(estimates) > most else []
    return "; ".join([*(f"{column} {listed(levels, most)}" for column, levels in by_column.items()), *more])
