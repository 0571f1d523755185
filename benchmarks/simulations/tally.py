"""Counting how intervals and tests behave, judging that against the goals, and printing it as Markdown.

A simulation is a module beside this one with a `main(runs)` that returns the goals that it missed. The three rules
for a primary interval are judged here: `Intervals` has coverage, false passes and power, and `Drops` has how far a
bound falls when a result improves.
"""

import argparse
import math
import sys
import zlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

LEVEL = 0.95
RUNS = 2_000
COVERAGE, BAND_COVERAGE, FALSE_PASSES, FALSE_ALARMS = 0.93, 0.92, 0.05, 0.06
# Against a goal three standard errors from the truth, where an exact normal interval has a power of 85%.
STANDARD_ERRORS, POWER = 3, 0.5
# The most by which a bound may fall when one miss is corrected, and when one score is improved.
PROPORTION_DROP, AUC_DROP = 0.01, 0.03
# A group whose name holds this is reported but has no goal.
NOT_JUDGED = "(not judged)"
# The methods of the primary intervals that have been judged, by metric and design. run.py compares them with the
# catalogue's claims.
judged = defaultdict(set)


def generator(*setting):
    """Each setting has a stream of its own, so adding one changes no other."""
    return np.random.default_rng(zlib.crc32(repr([str(part) for part in setting]).encode()))


def leeway(goal, runs):
    """Two Monte Carlo standard errors of a rate that is exactly at its goal."""
    return 2 * math.sqrt(goal * (1 - goal) / runs)


class Limits(tuple):
    """An interval's two ends, with the `method` and `value` of its estimate."""


def limits(estimate):
    ends = Limits(estimate.interval or (math.nan, math.nan))
    ends.method, ends.value = estimate.method if estimate.interval else None, estimate.value
    return ends


def record(metric, kinds, methods=()):
    """Note that an interval was judged. `Intervals.add` does so itself."""
    for kind in kinds:
        judged[metric, kind].update(filter(None, methods))


def near_goal(intervals, truth, side=-1):
    """The goal that lies three of the estimate's standard errors below the truth, or with `side=1` above it."""
    return truth + side * STANDARD_ERRORS * np.nanstd(np.array([ends.value for ends in intervals], dtype=float))


def percent(share):
    return f"{100 * share:.1f}%"


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    sys.stdout.flush()


@dataclass(frozen=True)
class Behaviour:
    """One method in one setting. A run without an interval does not cover, and passes nothing."""

    coverage: float
    lower_passes: float
    upper_passes: float
    width: float
    power: float

    @classmethod
    def of(cls, intervals, truth, goal):
        """Power is the share of runs whose bound clears `goal`, which may lie on either side of the truth."""
        lower, upper = np.array(intervals).T
        widths = (upper - lower)[np.isfinite(upper - lower)]
        return cls(
            np.mean((lower <= truth) & (truth <= upper)),
            np.mean(lower > truth),
            np.mean(upper < truth),
            widths.mean() if len(widths) else math.nan,
            np.mean(lower > goal if goal < truth else upper < goal),
        )


class Intervals:
    """A table of settings, printed with one row for each group and method. The first method is the primary one."""

    def __init__(self, title, runs, must_cover=True, band=False):
        """A band has a lower goal for coverage, and judges no criterion."""
        self.title, self.runs, self.band = title, runs, band
        self.coverage = (BAND_COVERAGE if band else COVERAGE) if must_cover else 0
        self.groups = defaultdict(lambda: defaultdict(list))
        self.misses = []

    def add(self, group, setting, metric, kinds, truth, goal, methods, least_power=0):
        """`methods` holds each method's `limits`, one for each run. A `goal` of None is the `near_goal`."""
        intervals = next(iter(methods.values()))
        goal = near_goal(intervals, truth) if goal is None else goal
        found = {name: Behaviour.of(each, truth, goal) for name, each in methods.items()}
        for name, behaviour in found.items():
            self.groups[group][name].append(behaviour)
        if NOT_JUDGED in group:
            return found
        record(metric, kinds, (ends.method for ends in intervals if isinstance(ends, Limits)))
        primary = next(iter(found.values()))
        where = f"{metric}, {group}, {setting}"
        if primary.coverage < self.coverage - leeway(self.coverage, len(intervals)):
            self.misses.append(f"{where}: covers {percent(primary.coverage)}")
        for side, passes in (("lower", primary.lower_passes), ("upper", primary.upper_passes)):
            if not self.band and passes > FALSE_PASSES + leeway(FALSE_PASSES, len(intervals)):
                self.misses.append(f"{where}: the {side} bound passes {percent(passes)}")
        if primary.power < least_power - leeway(least_power, len(intervals)):
            self.misses.append(f"{where}: has a power of {percent(primary.power)}")
        return found

    def report(self):
        header = ["Group", "Method", "Settings", "Lowest coverage", "Mean coverage"]
        header += ["False passes, lower", "False passes, upper", "Width", "Power"]
        rows = [
            [
                *(["", name, ""] if position else [group, name, len(found)]),
                percent(min(b.coverage for b in found)),
                percent(np.mean([b.coverage for b in found])),
                percent(max(b.lower_passes for b in found)),
                percent(max(b.upper_passes for b in found)),
                f"{np.nanmean([b.width for b in found]):.3f}",
                percent(np.mean([b.power for b in found])),
            ]
            for group, methods in self.groups.items()
            for position, (name, found) in enumerate(methods.items())
        ]
        print_table(self.title, header, rows)
        return self.misses


class Drops:
    """A table of how far a lower bound falls when one case's result is improved."""

    def __init__(self, title):
        self.title, self.groups, self.misses = title, defaultdict(list), []

    def add(self, group, setting, before, after, most):
        """`before` and `after` hold the lower bounds of the same studies."""
        drop = max(np.nanmax(np.subtract(before, after)), 0)
        self.groups[group].append(drop)
        if drop > most and NOT_JUDGED not in group:
            self.misses.append(f"{group}, {setting}: a better result lowers the bound by {drop:.3f}")

    def report(self):
        rows = [[group, len(drops), f"{max(drops):.3f}"] for group, drops in self.groups.items()]
        print_table(self.title, ["Group", "Settings", "Largest drop"], rows)
        return self.misses


class Tests:
    """A table of how often tests reject at 5%. The first method is the primary one."""

    def __init__(self, title, runs):
        self.title, self.runs = title, runs
        self.groups = defaultdict(lambda: defaultdict(lambda: {True: [], False: []}))
        self.misses = []

    def add(self, group, setting, null, methods):
        rates = {name: np.mean([p is not None and p < 1 - LEVEL for p in found]) for name, found in methods.items()}
        for name, rate in rates.items():
            self.groups[group][name][null].append(rate)
        primary = next(iter(rates.values()))
        if null and NOT_JUDGED not in group and primary > FALSE_ALARMS + leeway(FALSE_ALARMS, self.runs):
            self.misses.append(f"{group}, {setting}: rejects a true null {percent(primary)}")

    def report(self):
        rows = [
            [
                *(["", name, ""] if position else [group, name, len(rates[True])]),
                percent(max(rates[True])),
                percent(np.mean(rates[True])),
                percent(np.mean(rates[False])),
            ]
            for group, methods in self.groups.items()
            for position, (name, rates) in enumerate(methods.items())
        ]
        print_table(self.title, ["Group", "Method", "Null settings", "Largest size", "Mean size", "Power"], rows)
        return self.misses


def parser():
    found = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    found.add_argument("--runs", type=int, default=RUNS, help="simulated studies per setting")
    return found


def finish(misses):
    """List the missed goals, and exit with 1 if there are any."""
    print("", *([f"- Missed: {miss}" for miss in misses] or ["Every goal was met."]), sep="\n")
    sys.exit(bool(misses))


def command(main):
    """Run one simulation as a script, without run.py's check of the catalogue."""
    finish(main(parser().parse_args().runs))
