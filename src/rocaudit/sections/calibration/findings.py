"""What page one says of calibration."""

from collections.abc import Sequence

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.section import Part

# Each measure's short name, and what a value below 1 and above 1 says of the probabilities.
_MEANINGS = {
    "observed_over_expected": ("O/E", "too high", "too low"),
    "calibration_slope": ("slope", "too extreme", "too moderate"),
}
# With very many rows even a trivial fault is beyond chance.
_SLIGHT = 0.05


def describe_calibration(part: Part, names: Sequence[str], pd: str | None, level: float) -> None:
    """One finding: a warning if any model shows a fault, else the first model's figures."""
    estimates = {(estimate.metric, estimate.model): estimate for estimate in part.estimates}
    faults = {name: _fault(estimates, name, part.details["models"][name]["wrong"], level) for name in names}
    if faulty := [name for name in names if faults[name]]:
        first, *others = faulty
        also = f" Those of {formats.listed(others, 3)} are also miscalibrated." if others else ""
        whose = "The PDs" if first == pd else f"The probabilities of {first}"
        part.warn(f"{whose} {faults[first]}.{also}")
        return
    measures = [estimates[metric, names[0]] for metric in _MEANINGS]
    if all(estimate.interval for estimate in measures):
        ratio, slope = (formats.shown(estimate) for estimate in measures)
        part.conclude(f"{names[0]} shows no clear miscalibration: O/E {ratio} and slope {slope}, both ideally 1.")


def _fault(estimates: dict[tuple[str, str], Estimate], name: str, wrong: int, level: float) -> str:
    clauses = []
    for metric, (short, below, above) in _MEANINGS.items():
        estimate = estimates[metric, name]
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
    # A bent curve can have an ideal O/E and slope. The two tests share the error rate.
    tests = [estimates[metric, name] for metric in ("hosmer_lemeshow", "spiegelhalter")]
    if any(test.p_value is not None and test.p_value < (1 - level) / len(tests) for test in tests):
        gap = formats.shown(estimates["ici", name]).value
        return f"differ from the observed rates by more than chance explains, by {gap} on average"
    return ""
