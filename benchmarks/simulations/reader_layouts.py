"""How often a table is taken for one of reads: ordinary tables that name a reader, and reader studies."""

import numpy as np
import polars as pl
from tally import FALSE_ALARMS, command, generator, percent, print_table

from rocaudit.data.reader_layout import reader_and_case

# One table in so many runs is drawn.
EVERY = 10


def _patients(rng, rows, per_patient):
    return rng.permutation(rows) // per_patient


# Each gives the columns of ids, from a number of rows and of readers.
ORDINARY = {
    "one row and one reader to a patient": lambda rng, rows, readers: {
        "patient": np.arange(rows),
        "radiologist": rng.integers(readers, size=rows),
    },
    "two eyes of a patient, with one grader": lambda rng, rows, readers: {
        "patient": (patient := _patients(rng, rows, 2)),
        "grader": patient % readers,
    },
    "three images of a patient, each with its id and any one reader": lambda rng, rows, readers: {
        "patient": _patients(rng, rows, 3),
        "image_id": np.arange(rows),
        "reader": rng.integers(readers, size=rows),
    },
    "a second opinion on a tenth of the cases": lambda rng, rows, readers: {
        "case": rng.permutation(rows) * 10 // 11,
        "reader": rng.integers(readers, size=rows),
    },
}
# Nothing in these columns tells this table from a reader study.
AMBIGUOUS = {
    "three images of a patient, with no id and any one reader (not judged)": lambda rng, rows, readers: {
        "patient": _patients(rng, rows, 3),
        "reader": rng.integers(readers, size=rows),
    },
}
STUDIES = {
    "fully crossed": lambda rng, rows, readers: {
        "case": np.arange(rows) // readers,
        "reader": np.arange(rows) % readers,
    },
    "split-plot, with an id of the row": lambda rng, rows, readers: {
        "id": np.arange(rows),
        "case_id": np.arange(rows) // 2,
        "rater": np.arange(rows) % (2 * readers),
    },
}


def main(runs):
    rows, misses = [], []
    for name, draw in (ORDINARY | AMBIGUOUS | STUDIES).items():
        rng = generator("reader layouts", name)
        tables = (draw(rng, rng.integers(100, 2000), rng.integers(2, 13)) for _ in range(runs // EVERY))
        share = np.mean([bool(reader_and_case(pl.DataFrame(table).to_dict())) for table in tables])
        rows.append([name, "yes" if name in STUDIES else "no", percent(share)])
        if name in ORDINARY and share > FALSE_ALARMS:
            misses.append(f"{name}: warned of in {percent(share)}")
    print_table("Tables taken for reader studies", ["Table", "A reader study", "Warned of"], rows)
    return misses


if __name__ == "__main__":
    command(main)
