"""Protected groups against a reference: the ratio's and the gaps' intervals, and the false alarms of the warnings."""

from itertools import product

import numpy as np
from alarms import Alarms
from designs import CLUSTERED, COPIES, WEIGHTED, Independent, Sites, group_of
from scipy import special
from tally import LEVEL, POWER, PROPORTION_DROP, Drops, Intervals, command, generator, limits

from rocaudit.stats import fairness
from rocaudit.stats.design import Design
from rocaudit.stats.multiplicity import confirmed

# A group's size and its reference's, and then their rates of favourable calls.
SIZES = ((10, 1000), (30, 30), (100, 100), (100, 2000), (500, 500), (300, 30))
RATES = ((0.04, 0.05), (0.16, 0.2), (0.4, 0.5), (0.72, 0.9), (0.95, 0.95), (0.99, 0.995))
# A design's two classes serve as the two groups, so clusters lie within one group or span both.
DESIGNS = [
    *(CLUSTERED[k] for k in (0, 5, 6, 9)),
    COPIES[0],
    *(WEIGHTED[k] for k in (0, 6, 8)),
    Sites(5, 100, False, 0.05),
    Sites(10, 300, False, 0.2),
]
# The sizes of the levels of one column, with the reference first.
COLUMNS = {"two even levels": (500, 500), "six levels, three rare": (3000, 400, 300, 40, 12, 4)}


def main(runs):
    ratios, gaps = Intervals("Adverse-impact ratio", runs), Intervals("Gaps between two rates", runs)
    for sizes, rates in product(SIZES, RATES):
        counts = generator("impact", sizes, rates).binomial(sizes, rates, (runs, 2)).tolist()
        # A reference with no favourable call gives no ratio, and the report says so.
        counts = [tuple(pair) for pair in counts if pair[1]]
        found = {pair: _compared(*map(_counted, pair, sizes)) for pair in set(counts)}
        large = min(min(n * p, n * (1 - p)) for n, p in zip(sizes, rates, strict=True)) >= 15
        group = "independent, 15 or more calls of each kind" if large else "independent, fewer"
        studies = [found[pair] for pair in counts]
        _add(ratios, gaps, group, sizes, ("independent",), rates, studies, POWER if large else 0)
    for design, rates in product(DESIGNS, RATES[2:4]):
        rng = generator("impact", design, rates)
        found = [_compared(*_drawn(rng, design, rates)) for _ in range(runs // 2)]
        _add(ratios, gaps, group_of(design), design, design.kinds, rates, found, 0)
    return [*ratios.report(), *gaps.report(), *_drops(), *_calibration(runs // 2), *_alarms(runs // 4)]


def _counted(hits, size):
    hit = np.arange(size) < hits
    return fairness.rate("selection_rate", hit, Design(size), LEVEL, "no_rows")[1]


def _drawn(rng, design, rates):
    in_group, z, drawn = design.draw(rng)
    for rows, rate in zip((in_group, ~in_group), rates, strict=True):
        yield fairness.rate("selection_rate", z[0][rows] < special.ndtri(rate), drawn.take(rows), LEVEL, "no_rows")[1]


def _compared(group, reference):
    return fairness.impact_ratio(group, reference, LEVEL), fairness.gap("selection_rate_gap", group, reference, LEVEL)


def _add(ratios, gaps, group, setting, kinds, rates, found, power):
    setting, truth = f"{setting}, rates {rates}", rates[0] / rates[1]
    methods = {"primary": [limits(ratio[0]) for ratio, _ in found]}
    if "independent" in kinds:
        methods["Koopman"] = [limits(ratio[-1]) for ratio, _ in found]
    ratios.add(group, setting, "adverse_impact_ratio", kinds, truth, None, methods, power)
    methods = {"primary": [limits(gap) for _, gap in found]}
    gaps.add(group, setting, "selection_rate_gap", kinds, rates[0] - rates[1], None, methods, power)


def _drops():
    table = Drops("The ratio's lower bound, when one more of the group gets the favourable call")
    for (size, other_size), (_, rate) in product(SIZES, RATES):
        reference = _counted(max(round(rate * other_size), 1), other_size)
        bounds = [fairness.impact_ratio(_counted(k, size), reference, LEVEL)[0].lower for k in range(size + 1)]
        table.add("independent", f"{size} and {other_size}", bounds[:-1], bounds[1:], PROPORTION_DROP)
    return table.report()


def _calibration(runs):
    """Probabilities are even on 0 to twice their mean. The group's true risk is a multiple of them."""
    own, gaps = Intervals("Observed minus predicted rate", runs), Intervals("Gap in calibration", runs)
    independent = [Independent(30, 1000), Independent(200, 200)]
    for design, (mean, factor) in product([*independent, *DESIGNS[::2], DESIGNS[-1]], ((0.04, 1), (0.25, 1.5))):
        rng, found = generator("calibration gap", design, mean), []
        for _ in range(runs):
            in_group, z, drawn = design.draw(rng)
            risk = 2 * mean * special.ndtr(z[1])
            positive = special.ndtr(z[0]) < risk * np.where(in_group, factor, 1)
            pair = [fairness.excess_rate(positive[r], risk[r], drawn.take(r), LEVEL) for r in (in_group, ~in_group)]
            found.append((limits(pair[0].estimate), limits(fairness.gap("calibration_gap", *pair, LEVEL))))
        for place, (table, metric) in enumerate(((own, "excess_rate"), (gaps, "calibration_gap"))):
            methods = {"primary": [pair[place] for pair in found]}
            table.add(group_of(design), f"{design}, {mean}", metric, design.kinds, mean * (factor - 1), None, methods)
    return own.report() + gaps.report()


def _alarms(runs):
    table = Alarms("Warnings on protected groups")
    for (name, sizes), prevalence in product(COLUMNS.items(), (0.03, 0.3)):
        _add_alarms(table, f"{name}, {prevalence:.0%} positive", runs, _independent(sizes), prevalence, 0)
    for design in (CLUSTERED[6], WEIGHTED[5], DESIGNS[-1]):
        _add_alarms(table, str(design), runs, design.draw, 0.3, 0)
    draw = _independent(COLUMNS["two even levels"])
    _add_alarms(table, "two even levels, one's scores raised by 0.1", runs, draw, 0.3, 0.1)
    return table.report()


def _independent(sizes):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    return lambda rng: (codes, rng.standard_normal((2, len(codes))), Design(len(codes)))


def _add_alarms(table, setting, runs, draw, prevalence, bias):
    rng = generator("fairness alarms", setting)
    fired = np.array([_warnings(*draw(rng), prevalence, bias) for _ in range(runs)])
    table.add("adverse_impact", setting, not bias, fired[:, 0])
    table.add("unequal_errors", setting, not bias, fired[:, 1])


def _warnings(codes, z, design, prevalence, bias):
    """The model is calibrated, but for a `bias` that is added to the scores outside the reference."""
    risk = 2 * prevalence * special.ndtr(z[1])
    positive, score = special.ndtr(z[0]) < risk, risk + bias * (codes > 0)
    called, levels = score >= 1.4 * prevalence, []
    for code in range(int(codes.max()) + 1):
        rows = codes == code
        shares = ((~called, rows), (called, rows & ~positive), (~called, rows & positive))
        rates = [fairness.rate("", hit[among], design.take(among), LEVEL, "no_rows")[1] for hit, among in shares]
        levels.append([*rates, fairness.excess_rate(positive[rows], score[rows], design.take(rows), LEVEL)])
    gaps = [[fairness.gap("", *pair, LEVEL) for pair in zip(own, levels[0], strict=True)] for own in levels[1:]]
    tests = fairness.adjusted([own[0] for own in gaps], [gap for own in gaps for gap in own[1:]])
    return (
        any(confirmed(test, LEVEL) and test.value < 0 for test in tests[: len(gaps)]),
        any(confirmed(test, LEVEL) for test in tests[len(gaps) :]),
    )


if __name__ == "__main__":
    command(main)
