"""What page one says of the back-test."""

from itertools import pairwise

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import lights, portfolio
from rocaudit.sections.section import Part
from rocaudit.stats.multiplicity import confirmed
from rocaudit.study import Study


def describe(part: Part, study: Study) -> None:
    found = {(e.metric, e.subset): e for e in part.estimates if e.primary}
    too_low = [e for e in part.estimates if e.method == "binomial" and confirmed(e, study.level)]
    has_red = any(lights.light(e, study) == "Red" for e in part.estimates if e.metric == "default_rate")
    if ("mean_pd", "") in found:
        _describe_portfolio(part, study, found["default_rate", ""], found["mean_pd", ""], bool(too_low) or has_red)
        _warn_of_default_at_start(part, found["in_default_at_start", ""])
        _warn_of_falling_pds(part, found)
    if too_low:
        places = portfolio.places(study, [test.subset for test in too_low])
        part.warn(f"The PD is too low in {places}, by exact tests adjusted for their number.", "pd_too_low")
    inverted = [
        f"{grade['name']} than {grade['worse']}" + (f" in {cohort['period']}" if cohort["period"] else "")
        for cohort in reversed(part.details["cohorts"])
        for grade in cohort["grades"]
        if confirmed(found["grade_inversion", grade["subset"]], study.level)
    ]
    if inverted:
        text = f"A better grade defaults more often than a worse one, beyond chance: {formats.listed(inverted, 8)}."
        part.warn(text, "grades_inverted")


def _describe_portfolio(part: Part, study: Study, rate: Estimate, pd: Estimate, doubted: bool) -> None:
    if rate.value is None or pd.value is None:
        return
    text = f"The default rate is {formats.percent(rate.value, 2)} against a mean PD of {formats.percent(pd.value, 2)}"
    if portfolio.rejects(rate, study):
        part.conclude(f"{text}, which the Jeffreys test rejects ({formats.p_equals(rate.p_value)}).", "default_rate")
    elif rate.p_value is None or doubted:
        part.conclude(f"{text}.", "default_rate")
    else:
        reassurance = f"no evidence that the PD is too low (Jeffreys, {formats.p_equals(rate.p_value)})"
        part.conclude(f"{text}: {reassurance}.", "pd_not_rejected")


def _warn_of_default_at_start(part: Part, count: Estimate) -> None:
    if count.value:
        part.warn(
            f"A PD of 100% marks {formats.counted(count.value, 'row')} as in default from the start. The back-test, "
            "exposure, test against development, concentration and migration leave such rows out, as the ECB’s tests "
            "ask. Other results include them, and may be flattered.",
            "in_default_at_start",
        )


def _warn_of_falling_pds(part: Part, found: dict[tuple[str, str], Estimate]) -> None:
    pds = [(grade["name"], found["mean_pd", grade["subset"]].value) for grade in part.details["cohorts"][0]["grades"]]
    known = [(name, pd) for name, pd in pds if pd is not None]
    if falls := [(a, b) for (a, first), (b, second) in pairwise(known) if second < first * (1 - 1e-6)]:
        part.warn(
            f"The PD falls from grade {' to '.join(falls[0])}, though credit.grades must run from best to worst.",
            "pds_out_of_order",
        )
