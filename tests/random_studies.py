"""Random plans on awkward tables, each with some of its numbers worked out the slow and obvious way."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean

import numpy as np
import polars as pl

NAMES = ("north", "<b>&amp;", "=1+1", "$x_{1}$", "a|b;c=d", 'say "no"', "{{ 7 }}", "São Tomé", "w" * 90, "-1", "%s")


@dataclass
class Study:
    rows: list[dict]
    plan: dict
    # The rows of the file that the plan joins, if it joins one.
    joined: list[dict] | None = None
    # Values, each with the arguments by which `find` selects its estimate.
    expected: list[tuple[float, tuple, dict]] = field(default_factory=list)

    def expect(self, value, *what, **where):
        if value is not None:
            self.expected.append((value, what, where))


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def awkward_score(rng, y):
    noisy = 1 / (1 + np.exp(1 - y - rng.normal(size=len(y))))
    perfect, constant = y.astype(float), np.full(len(y), 0.5)
    return pick(rng, noisy.round(6), noisy.round(1), noisy.round(), perfect, 1 - perfect, constant, noisy * 1e300)


def plain_study(rng):
    rows = pick(rng, 4, 9, 40, 150)
    y = np.append([0, 1], rng.random(rows - 2) < pick(rng, 0.02, 0.5, 0.95)).astype(int)
    names = rng.choice(NAMES, 5, replace=False).tolist()
    table = {"y": y, "g": rng.choice(names[: pick(rng, 1, 2, 5)], rows), "c": np.arange(rows) // pick(rng, 1, 3, 15)}
    table |= {"k": rng.integers(1, pick(rng, 3, 10**6), rows), "w": 10 ** rng.uniform(-3, 3, rows)}
    table["month"] = rng.choice(["2024-01", "2024-02", "2024-07"], rows)

    data = {"label": "y", "groups": pick(rng, [], ["g"]), "missing": pick(rng, "exclude", "worst_case")}
    data |= pick(rng, {}, {}, {"count": "k"}, {"weight": "w"}) | pick(rng, {}, {}, {"period": "month"})
    data |= pick(rng, {}, {}, {"cluster": "c", "cluster_kind": pick(rng, "subject", "site")})
    data |= pick(rng, {}, {}, {}, {"sampling": "case_control"}, {"reference": "comparator"})
    plan = {"profile": pick(rng, "general", "clinical", "credit"), "title": names[0], "data": data}
    if plan["profile"] == "credit" and rng.random() < 0.7:
        table["grade"] = rng.integers(1, pick(rng, 2, 4, 9), rows)
        table["pd"] = table["grade"] / 20
        plan["credit"] = {"grade": "grade", "pd": "pd"}

    many_classes = plan["profile"] != "credit" and rng.random() < 0.25
    if many_classes:
        y[2::3], data["missing"] = 2, "exclude"
    plan["models"] = []
    for name in names[: pick(rng, 1, 2, 3)]:
        column = f"m{len(plan['models'])}"
        if rng.random() < 0.2:
            table[column] = np.where(rng.random(rows) < pick(rng, 0, 0.7, 1), y, 0)
            model = {"prediction": column}
        elif many_classes:
            table |= {f"{column}_{code}": awkward_score(rng, y == code) for code in range(3)}
            model = {"class_scores": {str(code): f"{column}_{code}" for code in range(3)}}
        else:
            table[column] = np.where(rng.random(rows) < pick(rng, 0, 0, 0.2), np.nan, awkward_score(rng, y))
            model = {"score": column, "threshold": pick(rng, [], [0.5], [-1, 0.3, 2])}
        plan["models"].append({"name": name, **model})
    if "score" in plan["models"][0] and rng.random() < 0.5:
        plan["criteria"] = [{"metric": "auc", "model": names[0], "at_least": 0.6}]
    plan["analysis"] = {"n_resamples": 200, "confidence_level": pick(rng, 0.5, 0.95, 0.9999)}
    study = Study(pl.DataFrame(table).fill_nan(None).to_dicts(), plan)

    outputs = [name for name in table if name.startswith("m") and name != "month"]
    complete = having(study.rows, *outputs)
    for model in plan["models"]:
        if "score" in model and data["missing"] == "exclude":
            weight = data.get("count") or data.get("weight")
            study.expect(auc_by_pairs(complete, "y", model["score"], weight), "auc", model["name"])
    return study


def having(rows, *columns):
    return [row for row in rows if all(row[column] is not None for column in columns)]


def grouped(rows, column):
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def auc_by_pairs(rows, label, score, weight=None):
    pairs = list(product((row for row in rows if row[label]), (row for row in rows if not row[label])))
    sizes = [a[weight] * b[weight] if weight else 1 for a, b in pairs]
    return fmean([(a[score] > b[score]) + (a[score] == b[score]) / 2 for a, b in pairs], sizes) if pairs else None


def with_gaps(rng, values, share):
    return [None if rng.random() < share else value for value in np.asarray(values).tolist()]


def with_join_and_exclusions(rng, table, plan, outputs):
    """The study, perhaps with its outputs in a second file, and the rows that are left once the plan has run."""
    rows = [row | {"key": f"00{place}"} for place, row in enumerate(pl.DataFrame(table, strict=False).to_dicts())]
    study = Study(rows, plan)
    if rng.random() < 0.5:
        lost = pick(rng, 0, 0, 0.1)
        matched = {row["key"] for row in rows if rng.random() >= lost}
        study.rows = [{name: cell for name, cell in row.items() if name not in outputs} for row in rows]
        study.joined = [
            {"image": row["key"], **{name.removeprefix("ai_"): row[name] for name in outputs}}
            for row in rng.permutation([*rows, rows[0] | {"key": "stray"}])
            if row["key"] in matched or row["key"] == "stray"
        ]
        plan["data"]["join"] = [{"file": "joined", "on": "key", "right_on": "image", "prefix": "ai_"}]
        rows = [row if row["key"] in matched else row | dict.fromkeys(outputs) for row in rows]
    rules = plan["data"]["exclude"] = []
    if rng.random() < 0.4:
        rules.append({"reason": pick(rng, *NAMES), "column": "age", "below": 18, "missing": pick(rng, True, False)})
        rows = [row for row in rows if (not rules[0]["missing"] if row["age"] is None else row["age"] >= 18)]
    if rng.random() < 0.3:
        level = pick(rng, "nowhere", rows[-1]["g"] if rows and len(grouped(rows, "g")) > 2 else "nowhere")
        rules.append({"reason": "Withdrawn", "column": "g", "values": [level]})
        rows = [row for row in rows if row["g"] != level]
    return study, rows


def subjects(rng, subject_of_row, names):
    """Columns that are the same in all the rows of a subject."""
    count = subject_of_row.max() + 1
    ages = np.array(with_gaps(rng, rng.integers(10, 90, count), pick(rng, 0, 0.1)), object)
    levels = rng.choice(names[: pick(rng, 2, 3, 5)], count)
    return {"patient": subject_of_row, "age": ages[subject_of_row].tolist(), "g": levels[subject_of_row]}


def first_lines(rng, names, *profiles):
    analysis = {"n_resamples": 200, "confidence_level": pick(rng, 0.5, 0.95, 0.9999)}
    return {"profile": pick(rng, *profiles), "title": names[0], "analysis": analysis}


def study_with_steps(rng):
    """Joins, exclusions, unknown labels, samples, aggregation, endpoints and protected groups, in any mixture."""
    names = rng.choice(NAMES, 5, replace=False).tolist()
    patient = np.sort(rng.integers(pick(rng, 8, 30, 80), size=pick(rng, 20, 60, 200)))
    table = subjects(rng, patient, names) | {"split": np.array(["train", "test", "OOT"])[patient % pick(rng, 2, 3)]}
    data = {"missing": "exclude", "unknown": [-1]} | pick(rng, {}, {"groups": ["g"]})
    data |= pick(rng, {}, {"sample": "split", "main_sample": "test"})
    how = {"by": "patient", "score": pick(rng, "max", "mean", "min"), "label": pick(rng, "any", "all")}
    data |= pick(rng, {}, {"cluster": "patient"}, {"aggregate": how})
    plan = first_lines(rng, names, "general", "clinical", "credit") | {"data": data}

    endpoints = []
    for place, name in enumerate(names[: pick(rng, 1, 1, 2, 3)]):
        y = (rng.random(len(patient)) < pick(rng, 0.2, 0.5, 0.8)).astype(int)
        table[f"y{place}"] = with_gaps(rng, np.where(rng.random(len(y)) < pick(rng, 0, 0.1), -1, y), pick(rng, 0, 0.1))
        models = [{"name": own, "score": f"ai_{place}{n}", "threshold": 0.5} for n, own in enumerate(names[-2:])]
        endpoints.append({"name": name, "label": f"y{place}", "models": models[: pick(rng, 1, 2)]})
        for model in endpoints[-1]["models"]:
            table[model["score"]] = with_gaps(rng, awkward_score(rng, y), pick(rng, 0, 0, 0.15))
    if len(endpoints) > 1:
        plan["endpoints"] = endpoints
    else:
        data["label"], plan["models"], endpoints[0]["name"] = "y0", endpoints[0]["models"], ""
    if rng.random() < 0.4:
        plan["criteria"] = [{"metric": "auc", "model": names[-2], "at_least": 0.6}]
        plan["criteria"][0] |= {"endpoint": names[0]} if "endpoints" in plan else {}
    study, rows = with_join_and_exclusions(rng, table, plan, [name for name in table if name.startswith("ai_")])
    if rng.random() < 0.5 and rows:
        reference = max(grouped(rows, "g").items(), key=lambda level: len(level[1]))[0]
        plan["fairness"] = {"reference": {"g": reference}, "favourable": pick(rng, "positive", "negative")}
    for endpoint in endpoints:
        expect_of_endpoint(study, rows, endpoint)
    return study


def expect_of_endpoint(study, rows, endpoint):
    data, label, scores = study.plan["data"], endpoint["label"], [model["score"] for model in endpoint["models"]]
    rows = [row | {label: None} if row[label] == -1 else row for row in rows]
    if "aggregate" in data:
        rows = [combined(own, data["aggregate"], label, scores) for own in grouped(rows, "patient").values()]
    samples = grouped(rows, "split") if "sample" in data else {"test": rows}
    for model, (sample, own) in product(endpoint["models"], samples.items()):
        where = {"endpoint": endpoint["name"], "subset": "" if sample == "test" else f"split={sample}"}
        study.expect(auc_by_pairs(having(own, label, *scores), label, model["score"]), "auc", model["name"], **where)
        if sample == "test" and "fairness" in study.plan:
            wanted = study.plan["fairness"]["favourable"] == "positive"
            for level, members in grouped(having(own, model["score"]), "g").items():
                rate = fmean((row[model["score"]] >= 0.5) == wanted for row in members)
                where |= {"subset": f"g={level}", "at": "threshold=0.5"}
                study.expect(rate, "selection_rate", model["name"], **where)


def combined(rows, how, label, scores):
    """One subject's rows as one."""
    rules = {"any": max, "all": min, "max": max, "min": min, "mean": lambda values: float(f"{fmean(values):.14g}")}
    subject = dict(rows[0])
    for column in (label, *scores):
        values = [row[column] for row in having(rows, column)]
        subject[column] = rules[how["label" if column == label else "score"]](values) if values else None
    return subject


def reader_study(rng):
    names = rng.choice(NAMES, 5, replace=False).tolist()
    readers, modalities, cases = pick(rng, 2, 3, 6), names[: pick(rng, 1, 2, 2, 3)], pick(rng, 12, 24, 50)
    # Half of the readers each read half of the cases, in a split-plot design.
    blocks, lost = pick(rng, 1, 1, 2), pick(rng, 0, 0, 0.1)
    reads = [
        (modality, f"{names[-1]}{reader}", case)
        for modality, reader, case in product(modalities, range(readers), range(cases))
        if reader % blocks == case // 2 % blocks and rng.random() >= lost
    ]
    layout = {"reader": "who", "case": "patient", "modality": "mode", "score": "ai_rating"}
    if rng.random() < 0.3:
        reads += [("Alone", "Device", case) for case in range(cases)]
        layout["standalone"] = "Device"
    mode, who, case = map(np.array, zip(*reads, strict=True))
    table = subjects(rng, case, names) | {"mode": mode, "who": who, "y": case % 2}
    table["ai_rating"] = with_gaps(rng, awkward_score(rng, case % 2), pick(rng, 0, 0, 0.05))
    layout |= pick(rng, {}, {"threshold": 0.5}, {"decision": "ai_call"})
    if "decision" in layout:
        table["ai_call"] = [int((rating or 0) >= 0.5) for rating in table["ai_rating"]]
    data = {"label": "y", "missing": "exclude", "groups": pick(rng, [], ["g"])}
    plan = first_lines(rng, names, "general", "clinical") | {"data": data, "readers": layout}
    if len(modalities) > 1 and rng.random() < 0.5:
        plan["criteria"] = [{"metric": "auc_difference", "model": names[1], "versus": names[0], "at_least": -0.1}]
    study, rows = with_join_and_exclusions(rng, table, plan, [name for name in table if name.startswith("ai_")])

    for modality, own in grouped(having(rows, "ai_rating"), "mode").items():
        by_reader = grouped(own, "who").values()
        aucs = [auc_by_pairs(reads, "y", "ai_rating") for reads in by_reader]
        if None in aucs:
            continue
        study.expect(fmean(aucs), "auc", modality)
        if layout.keys() & {"threshold", "decision"}:
            found = fmean(fmean(read["ai_rating"] >= 0.5 for read in reads if read["y"]) for reads in by_reader)
            study.expect(found, "sensitivity", modality, at="threshold=0.5" if "threshold" in layout else "")
    return study


def time_to_event_study(rng):
    names = rng.choice(NAMES, 5, replace=False).tolist()
    size = pick(rng, 8, 40, 150)
    times = rng.exponential(6, size).round(pick(rng, 0, 1, 6))
    status = rng.choice(3, size, p=pick(rng, [0.3, 0.7, 0], [0.3, 0.4, 0.3], [0, 0.7, 0.3], [0.85, 0.1, 0.05]))
    horizon = pick(rng, 1, 4, 4, 10)
    table = subjects(rng, np.arange(size), names) | {"status": status, "k": rng.integers(1, pick(rng, 3, 1000), size)}
    table["years"] = with_gaps(rng, times, pick(rng, 0, 0, 0.1))
    data = {"label": "status", "time": "years", "horizon": horizon, "missing": "exclude"}
    data |= ({"competing": [2]} if 2 in status else {}) | pick(rng, {}, {"groups": ["g"]})
    data |= pick(rng, {}, {"id": "patient"}, {"count": "k"})
    models = [
        {"name": name, "score": f"ai_{place}", "threshold": pick(rng, [], [0.5], [-1, 0.3, 2])}
        for place, name in enumerate(names[: pick(rng, 1, 2, 3)])
    ]
    scores = [model["score"] for model in models]
    for score in scores:
        table[score] = with_gaps(rng, awkward_score(rng, (status == 1) & (times <= horizon)), pick(rng, 0, 0, 0.15))
    plan = first_lines(rng, names, "general", "clinical") | {"data": data, "models": models}
    if rng.random() < 0.5:
        plan["criteria"] = [{"metric": "auc", "model": names[0], "at_least": 0.6}]
    study, rows = with_join_and_exclusions(rng, table, plan, scores)

    rows = [row if "count" in data else row | {"k": 1} for row in having(rows, "years", *scores)]
    study.expect(risk_by_steps(rows, horizon), "observed_risk")
    # With no censoring up to the horizon, the weights are equal and the AUC is the plain one.
    if all(row["status"] or row["years"] > horizon for row in rows):
        rows = [row | {"case": row["status"] == 1 and row["years"] <= horizon} for row in rows]
        for model in models:
            study.expect(auc_by_pairs(rows, "case", model["score"], "k"), "auc", model["name"])
    return study


def risk_by_steps(rows, horizon):
    """Aalen and Johansen's cumulative incidence, one time after another."""
    risk, event_free = 0, 1
    for time, ended in sorted(grouped(rows, "years").items()):
        if time <= horizon:
            at_risk = sum(row["k"] for row in rows if row["years"] >= time)
            risk += event_free * sum(row["k"] for row in ended if row["status"] == 1) / at_risk
            event_free *= 1 - sum(row["k"] for row in ended if row["status"]) / at_risk
    return risk
