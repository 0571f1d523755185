"""What page one says of calibration."""

from collections.abc import Mapping, Sequence

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Finding
from rocaudit.sections.section import Part
from rocaudit.stats.probabilities.assessment import assess

# Each measure's short name, and what a value below 1 and above 1 says of the probabilities.
_MEANINGS = {
    "observed_over_expected": ("O/E", "too high", "too low"),
    "calibration_slope": ("slope", "too extreme", "too moderate"),
}
# With very many rows even a trivial fault is beyond chance.
_SLIGHT = 0.05


def describe_calibration(part: Part, names: Sequence[str], pd: str | None, level: float) -> None:
    """One finding: a warning if any model shows a fault, else the first model's figures."""
    models = {name: {e.metric: e for e in part.estimates if e.model == name and e.primary} for name in names}
    assessments = dict(zip(names, assess(list(models.values()), level), strict=True))
    wrong = {name: part.details["models"][name]["wrong"] for name in names}
    if faulty := [name for name in names if assessments[name] == "miscalibrated" or wrong[name]]:
        first, *others = faulty
        also = f" Those of {formats.listed(others, 3)} are also miscalibrated." if others else ""
        whose = "The PDs" if first == pd else f"The probabilities of {first}"
        part.warn(f"{whose} {_fault(models[first], wrong[first])}.{also}", "miscalibrated")
        return
    first = names[0]
    ratio, slope = (models[first][metric] for metric in _MEANINGS)
    figures = ""
    if ratio.value is not None and slope.value is not None:
        figures = f": O/E {formats.shown(ratio)} and slope {formats.shown(slope)}, both ideally 1"
    if assessments[first] == "calibrated":
        part.conclude(f"Over all rows, {first} is well calibrated{figures}.", "calibrated")
    else:
        part.conclude(f"The data cannot tell whether {first} is well calibrated{figures}.", "calibration_unclear")


def without_contradicted(findings: Sequence[Finding]) -> list[Finding]:
    """Calibration over all rows is no reassurance where the back-test finds a PD too low in some of them."""
    too_low = any(finding.code == "pd_too_low" for finding in findings)
    return [finding for finding in findings if not (too_low and finding.code == "calibrated")]


def _fault(estimates: Mapping[str, Estimate], wrong: int) -> str:
    clauses = []
    for metric, (short, below, above) in _MEANINGS.items():
        estimate = estimates[metric]
        if estimate.interval and not estimate.interval[0] <= 1 <= estimate.interval[1]:
            meaning = below if estimate.interval[1] < 1 else above
            if estimate.interval[1] < 0:
                meaning = "in reverse order"
            elif abs((estimate.value or 0) - 1) < _SLIGHT:
                meaning = f"slightly {meaning}"
            clauses.append(f"{meaning} ({short} {formats.shown(estimate).value}, ideally 1)")
    if clauses:
        return f"are {' and '.join(clauses)}"
    if wrong:
        return f"are exactly 0 or 1, and wrong, in {formats.counted(wrong, 'row')}"
    gap = formats.shown(estimates["ici"]).value
    return f"differ from the observed rates by more than chance explains, by {gap} on average"
