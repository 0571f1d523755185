"""Counting how intervals and tests behave, judging that against the goals, and printing it as Markdown."""

import argparse
import math
import sys
import zlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rocaudit.model import catalogue

LEVEL = 0.95
RUNS = 10_000
COVERAGE, FALSE_PASSES, FALSE_ALARMS = 0.93, 0.05, 0.06
# A group whose name holds this is reported but has no goal.
NOT_JUDGED = "(not judged)"


def generator(*setting):
    """Each setting has a stream of its own, so adding one changes no other."""
    return np.random.default_rng(zlib.crc32(repr([str(part) for part in setting]).encode()))


def leeway(goal, runs):
    """Two Monte Carlo standard errors of a rate that is exactly at its goal."""
    return 2 * math.sqrt(goal * (1 - goal) / runs)


def limits(estimate):
    return estimate.interval or (math.nan, math.nan)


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

    def __init__(self, title, runs, must_cover=False):
        self.title, self.runs, self.must_cover = title, runs, must_cover
        self.groups = defaultdict(lambda: defaultdict(list))
        self.misses = []

    def add(self, group, setting, metric, kinds, truth, goal, methods):
        """False passes are a goal wherever the catalogue lets this metric's bound judge a criterion."""
        found = {name: Behaviour.of(intervals, truth, goal) for name, intervals in methods.items()}
        for name, behaviour in found.items():
            self.groups[group][name].append(behaviour)
        if NOT_JUDGED in group:
            return found
        primary = next(iter(found.values()))
        where = f"{metric}, {group}, {setting}"
        if self.must_cover and primary.coverage < COVERAGE - leeway(COVERAGE, self.runs):
            self.misses.append(f"{where}: covers {percent(primary.coverage)}")
        if all(catalogue.bound_is_tested(metric, kind) for kind in kinds):
            for side, passes in (("lower", primary.lower_passes), ("upper", primary.upper_passes)):
                if passes > FALSE_PASSES + leeway(FALSE_PASSES, self.runs):
                    self.misses.append(f"{where}: the {side} bound passes {percent(passes)}")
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


def command(*mains):
    """Run each main, which returns its missed goals, and exit with 1 if there are any."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--runs", type=int, default=RUNS, help="simulated studies per setting")
    runs = parser.parse_args().runs
    misses = [miss for main in mains for miss in main(runs)]
    print("", *(f"- Missed: {miss}" for miss in misses), sep="\n") if misses else print("\nEvery goal was met.")
    sys.exit(bool(misses))
