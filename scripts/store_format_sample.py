"""Write tests/record/stored/format-N: small reports, with their data beside them, that later releases must open.

It runs the plans of format 1 again. Once a release has shipped with a format, leave its folders as they are.
"""

import shutil
import sys
from pathlib import Path

import rocaudit
from rocaudit.model.results import Results

STORED = Path(__file__).parents[1] / "tests" / "record" / "stored"


def main() -> None:
    target = STORED / f"format-{Results.model_fields['format_version'].default}"
    if target.exists():
        sys.exit(f"{target} exists. Delete it first, and only if no release has shipped with that format.")
    for plan in sorted(STORED.glob("format-1/*/plan.toml")):
        home = target / plan.parent.name
        shutil.copytree(plan.parent, home, ignore=shutil.ignore_patterns("report", "*.pem"))
        # A PDF weighs more than all the rest, so only one is kept.
        formats = "html,pdf" if home.name == "credit" else "html"
        print(rocaudit.validate(plan=home / "plan.toml").write(home / "report", formats=formats))


if __name__ == "__main__":
    main()
