"""Write tests/record/stored/format-N: a small report, with its data beside it, that later releases must open.

Once a release has shipped with that format, leave its folder as it is.
"""

import csv
import random
import shutil
from pathlib import Path

import rocaudit
from rocaudit.model.results import Results

STORED = Path(__file__).parents[1] / "tests" / "record" / "stored"
PLAN = {
    "title": "Stored sample (simulated data)",
    "data": {"label": "outcome", "groups": ["site"]},
    "models": [{"score": "risk", "threshold": 0.5}],
    "analysis": {"n_resamples": 200},
    "criteria": [{"metric": "auc", "at_least": 0.6}],
}


def main() -> None:
    folder = STORED / f"format-{Results.model_fields['format_version'].default}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    draw = random.Random(1).random
    rows = [(i % 2, round(0.02 + 0.66 * draw() + 0.3 * (i % 2), 3), "north" if i < 60 else "south") for i in range(120)]
    with (folder / "data.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([("outcome", "risk", "site"), *rows])
    print(rocaudit.validate(folder / "data.csv", plan=PLAN).write(folder / "report"))


if __name__ == "__main__":
    main()
