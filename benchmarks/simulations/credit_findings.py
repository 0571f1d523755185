"""The default rate's interval, and the false alarms and power of the warnings on a rating system."""

from itertools import product

import numpy as np
from alarms import Alarms
from scipy import special
from tally import LEVEL, RUNS, Intervals, command, generator, limits

from rocaudit.model.estimate import Estimate
from rocaudit.plan.credit import Credit
from rocaudit.stats.credit import backtest, cycle, migration, stability
from rocaudit.stats.credit.stability import Spread
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.multiplicity import confirmed, with_holm_by_family

PDS = np.geomspace(0.0005, 0.2, 10)
BELL = np.exp(-(np.linspace(-2, 2, 10) ** 2) / 2)
BELL, EVEN = BELL / BELL.sum(), np.full(10, 0.1)


def main(runs=RUNS):
    alarms = Alarms("Warnings on a rating system")
    for borrowers, periods, fault in [
        *product((500, 5000, 100_000), (4, 24), [""]),
        *product([5000], [4], ("grade", "period", "segment")),
    ]:
        name = f"{borrowers:,} borrowers, {periods} periods" + (f", PD halved in one {fault}" if fault else "")
        _add(alarms, "pd_too_low", name, not fault, runs // 2, _pd_too_low, borrowers, periods, fault)
    for correlation, borrowers, factor in ((0.03, 500, 1), (0.12, 500, 1), (0.12, 20_000, 1), (0.03, 20_000, 3)):
        name = f"{borrowers:,} borrowers, 10 years, correlation {correlation}" + (", PD a third" if factor > 1 else "")
        _add(alarms, "pd_too_low", name, factor == 1, runs // 8, _too_low_in_cycle, borrowers, correlation, factor)
    for rows, tilt in ((30, 0), (300, 0), (1000, 0.5)):
        name = f"10 features in 4 × {rows} rows, PSI {_true_psi(tilt):.2f} in the last"
        _add(alarms, "features_shifted", name, not tilt, runs // 8, _features_shifted, rows, tilt)
    for name, rates, false in (
        ("rising rates", PDS, True),
        ("equal rates", np.full(10, 0.05), True),
        ("two grades swapped", PDS[[0, 1, 2, 3, 4, 5, 6, 8, 7, 9]], False),
    ):
        _add(alarms, "grades_inverted", f"20,000 borrowers, {name}", false, runs // 2, _inverted, rates)
    for rows, periods, tilt in ((30, 12, 0), (100, 12, 0), (300, 12, 0), (100, 1, 0), (300, 12, 0.8), (1000, 12, 0.5)):
        name = f"{periods} × {rows} rows, PSI {_true_psi(tilt):.2f} in the last"
        _add(alarms, "population_shifted", name, not tilt, runs // 4, _shifted, rows, periods, tilt)
    for name, rows, then, now in (
        ("even", 100, EVEN, EVEN),
        ("even", 5000, EVEN, EVEN),
        ("bell", 100, BELL, BELL),
        ("even, then bell", 500, EVEN, BELL),
    ):
        _add(alarms, "concentration_risen", f"{rows} borrowers, {name}", then is now, runs, _crowded, rows, then, now)
    for name, rows, decay, jump in (
        ("moves thin out", 50, 0.4, 0),
        ("moves thin out", 5000, 0.4, 0),
        ("all moves alike", 5000, 1, 0),
        ("10% of a grade fall by four", 5000, 0.4, 0.1),
    ):
        _add(alarms, "migration_irregular", f"{rows} borrowers, {name}", not jump, runs // 2, _moves, rows, decay, jump)
    return alarms.report() + _default_rates(runs)


def _add(alarms, code, name, false, runs, fires, *setting):
    rng = generator(code, name)
    alarms.add(code, name, false, [fires(rng, *setting) for _ in range(runs)])


def _pd_too_low(rng, borrowers, periods, fault):
    shares = BELL[:, None, None] * np.full((periods, 1), 1 / periods) * np.array([0.05, 0.2, 0.75])
    sizes = rng.multinomial(borrowers, shares.ravel()).reshape(shares.shape)
    pds = np.broadcast_to(PDS[:, None, None], sizes.shape)
    rates = pds.copy()
    if fault:
        rates[{"grade": np.s_[7], "period": np.s_[:, -1], "segment": np.s_[:, :, 1]}[fault]] *= 2
    defaults = rng.binomial(sizes, rates)
    families = []
    for summed in ((0, 1, 2), (1, 2), (0, 2), (0, 1)):
        cells = zip(*(np.atleast_1d(each.sum(summed)) for each in (defaults, sizes, sizes * pds)), strict=True)
        families.append(
            [Estimate("", p_value=backtest.binomial_p(d, n, expected / n)) for d, n, expected in cells if n]
        )
    return any(confirmed(test, LEVEL) for test in with_holm_by_family(families))


def _too_low_in_cycle(rng, borrowers, correlation, factor, pd=0.01, years=10):
    states = np.sqrt(correlation) * rng.normal(size=years)
    defaults = rng.binomial(borrowers, special.ndtr((special.ndtri(factor * pd) - states) / np.sqrt(1 - correlation)))
    families = [[(defaults.sum(), years * borrowers)], [(count, borrowers) for count in defaults]]
    tests = [[Estimate("", p_value=cycle.vasicek_p(*cell, pd, correlation)) for cell in cells] for cells in families]
    return any(confirmed(test, LEVEL) for test in with_holm_by_family(tests))


def _features_shifted(rng, rows, tilt):
    tests = []
    for feature in range(10):
        baseline = _spread(rng, 2 * rows, BELL)
        each = [_spread(rng, rows, shares) for shares in (BELL, BELL, BELL, BELL if feature else _tilted(tilt))]
        for now in (Spread(sum(spread.masses for spread in each), 4 * rows), *each):
            tests.append(stability.shift_test(stability.psi("feature_psi", now, baseline), now, baseline))
    return any(stability.has_shifted(test, LEVEL, Credit().limits_of_psi("psi").amber) for test in with_holm(tests))


def _inverted(rng, rates):
    sizes = rng.multinomial(20_000, BELL)
    tests = [test for _, test in backtest.inversions(rng.binomial(sizes, rates), sizes)]
    return any(confirmed(test, LEVEL) for test in with_holm(tests))


def _spread(rng, rows, shares):
    return Spread(rng.multinomial(rows, shares).astype(float), rows)


def _tilted(tilt):
    shares = BELL * np.exp(tilt * np.linspace(-2, 2, 10))
    return shares / shares.sum()


def _true_psi(tilt):
    return abs(((_tilted(tilt) - BELL) * np.log(_tilted(tilt) / BELL)).sum())


def _shifted(rng, rows, periods, tilt):
    baseline = _spread(rng, 2 * rows, BELL)
    each = [_spread(rng, rows, shares) for shares in [*[BELL] * (periods - 1), _tilted(tilt)]]
    pooled = Spread(sum(spread.masses for spread in each), rows * periods)
    families = [
        [stability.shift_test(stability.psi("psi", now, baseline), now, baseline) for now in family]
        for family in ([pooled], each)
    ]
    adjusted = [test for tests in families for test in stability.adjusted_shifts(tests)]
    return any(stability.has_shifted(test, LEVEL, Credit().limits_of_psi("psi").amber) for test in adjusted)


def _crowded(rng, rows, then, now):
    initial, current = _spread(rng, 5000, then), _spread(rng, rows, now)
    cvs = (stability.coefficient_of_variation(spread.masses) for spread in (current, initial))
    ecb = Estimate("herfindahl", p_value=special.ndtr(-stability.concentration_z(*cvs, len(now))))
    return confirmed(with_holm([stability.concentration_rise(ecb, current, initial)])[0], LEVEL)


def _moves(rng, rows, decay, jump):
    chances = decay ** np.abs(np.subtract.outer(np.arange(10.0), np.arange(10)))
    chances /= chances.sum(axis=1, keepdims=True)
    chances[3] = (1 - jump) * chances[3] + jump * (np.arange(10) == 7)
    moves = rng.multinomial(rng.multinomial(rows, BELL), chances).astype(float)
    return confirmed(with_holm([migration.exact_reversals(moves)])[0], LEVEL)


def _default_rates(runs):
    table = Intervals("Default rates", runs)
    for size, rate in product((50, 500, 5000), (0.0005, 0.002, 0.005, 0.02, 0.05, 0.2)):
        defaults = generator("default rates", size, rate).binomial(size, rate, runs)
        found = {count: backtest.default_rate(count, size, None, LEVEL) for count in set(defaults)}
        names = ("Clopper–Pearson", "Jeffreys")
        methods = {name: [limits(found[count][place]) for count in defaults] for place, name in enumerate(names)}
        goal = rate + 3 * np.sqrt(rate * (1 - rate) / size)
        group = "100 or more defaults expected" if size * rate >= 100 else "Under 100 defaults expected"
        table.add(group, f"{size} at {rate}", "default_rate", ("independent",), rate, goal, methods)
    return table.report()


if __name__ == "__main__":
    command(main)
