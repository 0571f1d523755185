"""Run the simulations and print their tables as Markdown.

It exits with 1 if a goal is missed, or if the catalogue's claims and the intervals that were judged differ.
"""

import importlib
import time
from itertools import product
from pathlib import Path

import tally

from rocaudit.model import catalogue


def discover():
    """Every module in this folder that has a `main`, by name."""
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem != "run")
    modules = {name: importlib.import_module(name) for name in names}
    return {name: module for name, module in modules.items() if hasattr(module, "main")}


def mismatches(name, judged):
    """What the catalogue claims of this simulation that it did not judge, and the reverse."""
    for claim in catalogue.claims():
        for metric, design in product(claim.metrics, claim.designs):
            seen = any((key, design) in judged for key in catalogue.sharing_bounds(metric))
            if claim.simulation == name and not seen:
                yield f"the catalogue claims {metric}, {design}, which {name} did not judge"
    for (metric, design), methods in judged.items():
        for method in sorted(methods):
            if not catalogue.bound_is_tested(metric, design, method):
                yield f"{name} judged {metric}, {method}, {design}, which the catalogue does not claim"


def run(name, simulation, runs):
    tally.judged.clear()
    start = time.process_time()
    print(f"\n## {name}")
    misses = simulation.main(runs)
    print(f"\n{name} took {time.process_time() - start:.0f} CPU seconds.")
    return [*misses, *mismatches(name, tally.judged)]


if __name__ == "__main__":
    simulations, parser = discover(), tally.parser()
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(simulations)}; by default all")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in simulations]:
        parser.error(f"there is no simulation {unknown[0]}. Choose from {', '.join(simulations)}.")
    tally.finish([miss for name in options.names or simulations for miss in run(name, simulations[name], options.runs)])
