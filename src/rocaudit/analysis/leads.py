"""Which model is ahead, and whether the data show it. Two classes and many share this."""

from collections.abc import Collection, Iterable, Sequence

from rocaudit.analysis.store import Store
from rocaudit.model.estimate import Estimate
from rocaudit.stats.distributions import with_holm


def add_differences(store: Store, family: Iterable[Estimate], level: float) -> list[Estimate]:
    """Differences that Holm's adjustment takes together."""
    return store.add(explained(difference, level) for difference in with_holm(list(family)))


def explained(difference: Estimate, level: float) -> Estimate:
    """With a note that says why, if its interval and its test disagree."""
    if not difference.primary or difference.interval is None or difference.p_value is None:
        return difference
    rejects, excludes = difference.p_value < 1 - level, difference.excludes(0)
    return (
        difference if rejects == excludes else difference.noted("only_test_shows" if rejects else "only_interval_shows")
    )


def conclude_on_lead(
    store: Store, differences: Sequence[Estimate], level: float, penalised: Collection[str] = ()
) -> None:
    """From one measure's differences between all pairs. The `penalised` models have absent results counted as wrong."""
    both_ways = [each for found in differences if found.value is not None for each in (found, found.reversed())]
    if not both_ways:
        return
    by_model = {found.model: [e for e in both_ways if e.model == found.model] for found in both_ways}
    leads = max(by_model.values(), key=lambda leads: min(lead.value or 0 for lead in leads))
    shown = [lead for lead in leads if _is_shown(lead, level)]
    # Where the other model's blanks were left out of the pair, they cannot have made the lead.
    fair = [lead.versus for lead in shown if lead.versus not in penalised or _leaves_out(lead, lead.versus)]
    if fair:
        store.conclude("ahead", *leads, over=fair)
    elif shown:
        store.conclude("lead_by_absence", *leads, over=[lead.versus for lead in shown])
    else:
        store.conclude("no_lead_shown", *leads)


def _is_shown(lead: Estimate, level: float) -> bool:
    """Its interval lies above zero, and its test, if it has one, rejects after adjustment."""
    return (lead.lower or 0) > 0 and (lead.p_adjusted is None or lead.p_adjusted < 1 - level)


def _leaves_out(lead: Estimate, model: str) -> bool:
    return any(note.code == "rival_absent" and note.arguments["model"] == model for note in lead.notes)
