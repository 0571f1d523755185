"""Hosmer and Lemeshow's (1980) test, for probabilities that were not fitted to the rows at hand."""

from collections.abc import Sequence

from scipy import special

from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.probabilities.forecasts import Forecasts

_FEW_EXPECTED = 1


def hosmer_lemeshow(groups: Sequence[Forecasts]) -> Estimate:
    """Pearson's chi-square over groups of probability, with a degree of freedom for each."""
    estimate = Estimate("hosmer_lemeshow", method="hosmer_lemeshow")
    if not groups[0].design.simple:
        return estimate.with_(notes=note("no_test_for_design"))
    terms, fewest = [], float("inf")
    for group in groups:
        size, observed = group.design.total(), group.design.total(group.positive)
        expected = size * group.design.mean(group.probability)
        variance = expected * (1 - expected / size)
        if variance > 1e-290:
            terms.append((observed - expected) ** 2 / variance)
            fewest = min(fewest, expected, size - expected)
        elif abs(observed - expected) > 0.5:
            return estimate.with_(p_value=0, notes=note("certain_group_contradicted"))
    if not terms:
        return estimate.with_(notes=note("no_test_all_certain"))
    notes = note("few_expected_in_group") if fewest < _FEW_EXPECTED else ()
    statistic, df = sum(terms), len(terms)
    return estimate.with_(statistic=statistic, df=df, p_value=float(special.chdtrc(df, statistic)), notes=notes)
