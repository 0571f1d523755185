"""What tests share: the reference cases, simulated tables, and ways to run rocaudit."""

import base64
import csv
import html
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import rocaudit

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "reference" / "cases"
SHARED = ROOT.parent / "shared"


@cache
def reference_case(name):
    """A case of expected.json, with `path` added. It skips the test if the case is kept outside and absent."""
    for folder in (CASES, SHARED / "reference"):
        if (folder / "expected.json").exists():
            for case in json.loads((folder / "expected.json").read_text(encoding="utf-8"))["cases"]:
                if case["id"] == name:
                    return case | {"path": folder / case["file"]}
    pytest.skip(f"the {name} data are under the GPL, and there is no shared folder beside the checkout")


@cache
def reference_validation(name):
    """A two-class reference case, analysed with its thresholds, group and design."""
    case = reference_case(name)
    data = {key: case[key] for key in ("label", "positive", "cluster", "count", "weight") if case[key]}
    models = [{"score": score, "threshold": case["threshold"][score]} for score in case["scores"]]
    return rocaudit.validate(case["path"], plan={"data": data, "models": models}, groups=case["group"])


def published(file):
    """The rows of a published table. It skips the test if they are absent."""
    path = SHARED / "published" / file
    if not path.exists():
        pytest.skip("published tables are not redistributed, and there is no shared folder beside the checkout")
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def simulated(rows=300, seed=0, prevalence=0.35):
    """Columns y, two probabilities a and b, site and patient."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < prevalence).astype(int)
    shared = rng.normal(size=rows)
    a, b = (1 / (1 + np.exp(1.2 - shift * y - 0.7 * shared - 0.7 * rng.normal(size=rows))) for shift in (1.5, 0.9))
    site = rng.choice(["north", "south", "east"], rows)
    return {"y": y, "a": a.round(4), "b": b.round(4), "site": site, "patient": np.arange(rows) // 2}


def animals(rows=240, seed=0):
    """Three classes in y, with a score per class from models a and b, and hard labels."""
    rng, names = np.random.default_rng(seed), np.array(["cat", "dog", "fox"])
    truth = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    columns = {"y": names[truth], "site": rng.choice(["north", "south"], rows)}
    for model, skill in (("a", 1.8), ("b", 0.6)):
        for code, name in enumerate(names):
            columns[f"{model}_{name}"] = (rng.normal(size=rows) + skill * (truth == code)).round(1)
    columns["hard"] = names[np.where(rng.random(rows) < 0.6, truth, 0)]
    return columns | {"patient": np.arange(rows) // 3, "w": rng.uniform(0.5, 3, rows), "k": rng.integers(1, 4, rows)}


def validated(table, models=("a",), data=None, analysis=None, **plan):
    """A quick analysis of the label y. A model given as text is a score's column."""
    models = [{"score": model} if isinstance(model, str) else model for model in models]
    plan |= {"data": {"label": "y", **(data or {})}, "analysis": {"n_resamples": 200, **(analysis or {})}}
    return rocaudit.validate(table, plan=plan | {"models": models})


def said(found):
    """The text of each finding, by its code."""
    return {finding.code: finding.text for finding in found.findings}


def text_of(page):
    """What a reader sees of some HTML, with every run of space as one."""
    page = re.sub(r"<style.*?</style>|</?(?:a|b|i|span|strong|em)\b[^>]*>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def section_of(page, name):
    return re.search(f'<section id="{name}".*?</section>', page, re.DOTALL).group()


def pictures(page):
    return [base64.b64decode(found).decode() for found in re.findall(r"data:image/svg\+xml;base64,([^\"]+)", page)]


def table_rows(page, title):
    """The text of each cell of the first table whose title starts so, headings included."""
    body = page[page.index(f".</b> {title}") :].partition("</table>")[0]
    return [list(map(text_of, re.findall(r"<t[hd][ >].*?</t[hd]>", row, re.DOTALL))) for row in body.split("<tr")[1:]]


def write_csv(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def run_process(*arguments, **options):
    """The command in a process of its own. The `cli` fixture is several seconds quicker."""
    command = [sys.executable, "-m", "rocaudit", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
