import re

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from support import animals, reference_case, said, table_rows

import rocaudit
from rocaudit.model import catalogue
from rocaudit.report.html import render_html
from rocaudit.report.summary import summarise

NAMES = ["cat", "dog", "fox"]
SCORED = {"name": "a", "class_scores": {name: f"a_{name}" for name in NAMES}}
RIVAL = {"name": "b", "class_scores": {name: f"b_{name}" for name in reversed(NAMES)}}
HARD = {"name": "hard", "prediction": "hard"}


def calls(columns, model):
    return np.array(NAMES)[np.argmax([columns[f"{model}_{name}"] for name in NAMES], axis=0)]


def validated(columns, models=(SCORED, RIVAL, HARD), jobs=None, plan=None, **data):
    plan = {"data": {"label": "y", **data}, "models": list(models), "analysis": {"n_resamples": 200}} | (plan or {})
    return rocaudit.validate(columns, plan=plan, jobs=jobs)


def warnings_of(found):
    return " ".join(finding.text for finding in found.findings if finding.kind == "warning")


def numbers(found):
    return [x for e in found.estimates for x in (e.value, e.lower, e.upper, e.p_value)]


def test_hpc_agrees_with_the_reference():
    case = reference_case("hpc")
    values, names = case["values"], case["scores"]
    found = rocaudit.validate(case["path"], label="obs", class_scores={name: name for name in names})
    expected = {metric: values[metric] for metric in ("accuracy", "kappa", "mcc")}
    expected["auc_hand_till"] = values["hand_till_auc"]
    ours = {"precision": "ppv", "recall": "sensitivity", "f1": "f1", "auc": "auc"}
    expected |= {f"{kind}_{ours[key]}": value for kind in ("macro", "weighted") for key, value in values[kind].items()}
    for metric, value in expected.items():
        estimate = found.find(metric, "model")
        assert estimate.value == pytest.approx(value, abs=1e-12)
        assert estimate.lower < value < estimate.upper
    for name, row in zip(names, values["confusion"], strict=True):
        of_class, subset = values["classes"][name], f"class={name}"
        assert [found.find("confusion", "model", subset=subset, at=f"called={c}").value for c in names] == row
        assert found.find("positives", subset=subset).value == of_class["support"]
        for key, metric in ours.items():
            assert found.find(metric, "model", subset=subset).value == pytest.approx(of_class[key], abs=1e-12)
        for method, key in (("delong", "ci_wald"), ("delong_logit", "ci_logit")):
            auc = found.find("auc", "model", subset=subset, method=method)
            assert auc.interval == pytest.approx(of_class[key], abs=1e-12)
            assert auc.std_error**2 == pytest.approx(of_class["variance"], rel=1e-10)
    matrix = table_rows(render_html(found.results), "Confusion matrix of model")
    assert matrix[1] == ["VF", "166", "33", "8", "1", "208"]
    assert matrix[-1] == ["Total", "177", "108", "41", "21", "347"]
    assert "“L” has under 30" in warnings_of(found)


def test_a_class_that_is_never_predicted():
    found = validated({"y": list("aaabbbcc"), "hard": list("aabbbaab")}, [HARD])
    ppv = found.find("ppv", "hard", subset="class=c")
    assert (ppv.value, ppv.note) == (None, "Not estimable: the model never calls this class.")
    assert [found.find(m, "hard", subset="class=c").value for m in ("sensitivity", "f1", "specificity")] == [0, 0, 1]
    assert found.find("macro_f1", "hard").value == pytest.approx((4 / 7 + 4 / 7 + 0) / 3)
    assert found.find("macro_ppv", "hard").value == pytest.approx((1 / 2 + 1 / 2 + 0) / 3)
    assert "counts as 0" in found.find("macro_ppv", "hard").note
    assert "Never predicted, so every such case is missed: “c” by hard." in warnings_of(found)


def test_a_listed_class_without_rows_changes_no_average():
    columns = animals()
    plain, wider = validated(columns, [HARD]), validated(columns, [HARD], classes=["ant", *NAMES])
    for metric in ("macro_f1", "macro_sensitivity", "macro_specificity", "macro_ppv", "kappa"):
        assert wider.find(metric, "hard").value == pytest.approx(plain.find(metric, "hard").value)
    assert wider.find("sensitivity", "hard", subset="class=ant").value is None
    assert "No row is of “ant”" in warnings_of(wider)


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"cluster": "patient", "count": "k"}])
def test_neither_row_order_nor_threads_change_a_number(design):
    columns = animals()
    order = np.random.default_rng(1).permutation(240)
    shuffled = {name: column[order] for name, column in columns.items()}
    first, second = (validated(c, jobs=jobs, groups="site", **design) for c, jobs in ((columns, 1), (shuffled, 2)))
    assert numbers(first) == pytest.approx(numbers(second), abs=1e-12)


def test_counts_equal_the_expanded_rows():
    columns = animals(90)
    expanded = {name: np.repeat(column, columns["k"]) for name, column in columns.items()}
    assert numbers(validated(columns, count="k", groups="site")) == pytest.approx(
        numbers(validated(expanded, groups="site")), abs=1e-9
    )


def test_weights_give_weighted_estimates_and_their_scale_changes_no_interval():
    columns = animals()
    found, scaled = (validated(c, [SCORED], weight="w") for c in (columns, columns | {"w": columns["w"] * 1024}))
    expected = metrics.f1_score(columns["y"], calls(columns, "a"), average="macro", sample_weight=columns["w"])
    assert found.find("macro_f1", "a").value == pytest.approx(expected)
    for metric in ("accuracy", "macro_f1", "auc_hand_till"):
        assert found.find(metric, "a").interval == pytest.approx(scaled.find(metric, "a").interval)


def test_copies_within_a_cluster_add_no_precision():
    columns = animals() | {"patient": np.arange(240)}
    copies = ({name: np.repeat(column, times) for name, column in columns.items()} for times in (2, 5))
    twice, five_times = (validated(copied, [SCORED], cluster="patient") for copied in copies)
    for metric, subset in (("accuracy", ""), ("macro_f1", ""), ("auc_hand_till", ""), ("auc", "class=fox")):
        errors = [found.find(metric, "a", subset=subset).std_error for found in (twice, five_times)]
        assert errors[0] == pytest.approx(errors[1])


def test_direction_lower_mirrors_higher_and_a_wrong_direction_is_not_flipped():
    columns = animals()
    negated = columns | {column: -columns[column] for column in SCORED["class_scores"].values()}
    higher, lower = validated(columns, [SCORED]), validated(negated, [SCORED | {"direction": "lower"}])
    assert [e.value for e in lower.estimates] == pytest.approx([e.value for e in higher.estimates])
    wrong = validated(negated, [SCORED])
    assert wrong.find("auc_hand_till", "a").value == pytest.approx(1 - higher.find("auc_hand_till", "a").value)
    assert "below 0.5" in warnings_of(wrong)


def test_paired_differences():
    columns = animals()
    found = validated(columns, [SCORED, RIVAL, HARD, HARD | {"name": "twin"}])
    a, b = (calls(columns, model) == columns["y"] for model in "ab")
    accuracy = found.find("accuracy_difference", "a", versus="b")
    assert accuracy.value == pytest.approx(a.mean() - b.mean())
    assert accuracy.p_value == pytest.approx(stats.binomtest(int((a & ~b).sum()), int((a != b).sum())).pvalue)
    f1 = [metrics.f1_score(columns["y"], calls(columns, model), average="macro") for model in "ab"]
    assert found.find("macro_f1_difference", "a", versus="b").value == pytest.approx(f1[0] - f1[1])
    fox = columns["y"] == "fox"
    binary = rocaudit.compare(fox, columns["a_fox"], columns["b_fox"])
    assert found.find("auc_difference", "a", versus="b", subset="class=fox").interval == pytest.approx(binary.interval)
    recall = found.find("sensitivity_difference", "a", versus="b", subset="class=fox")
    assert recall.value == pytest.approx(a[fox].mean() - b[fox].mean())
    twins = found.find("macro_f1_difference", "hard", versus="twin")
    assert (twins.value, twins.p_value, twins.lower) == (0, 1, pytest.approx(-twins.upper))
    assert found.results.index.find("auc_hand_till_difference", "a", versus="hard") is None
    assert "show a ahead of b, but not of hard and twin" in said(found)["ahead"]


def test_the_finding_names_the_model_that_leads():
    text = said(validated(animals(), [RIVAL, SCORED]))["ahead"]
    assert re.search(r"of a minus that of b is \d.*The data show this lead", text)


def test_subgroups():
    columns = animals()
    north = columns["site"] == "north"
    columns["hard"] = np.where(north, columns["y"], "cat")
    found = validated(columns, [SCORED, HARD], groups="site")
    truth, called = columns["y"], calls(columns, "a")
    assert found.find("accuracy", "a", subset="site=north").value == pytest.approx((truth == called)[north].mean())
    expected = metrics.f1_score(truth[north], called[north], average="macro")
    assert found.find("macro_f1", "a", subset="site=north").value == pytest.approx(expected)
    pearson = stats.chi2_contingency(stats.contingency.crosstab(north, truth == called).count, correction=False)
    assert found.find("accuracy_heterogeneity", "a", subset="site").p_value == pytest.approx(pearson.pvalue)
    assert "differs by site (the accuracy of hard)" in warnings_of(found)
    assert found.find("macro_f1", "a").interval == validated(columns, [SCORED, HARD]).find("macro_f1", "a").interval


def test_a_row_that_lacks_any_one_score_has_no_result():
    columns = animals()
    right = calls(columns, "a") == columns["y"]
    columns["a_fox"][:30] = np.nan
    columns["site"][:30] = "west"
    found = validated(columns, [SCORED, HARD], groups="site")
    assert found.find("accuracy", "a").value == pytest.approx(right[30:].mean())
    assert found.find("accuracy", "a", at="absent=wrong").value == pytest.approx(right[30:].sum() / 240)
    assert found.find("accuracy", "a", at="absent=right").value == pytest.approx((right[30:].sum() + 30) / 240)
    assert found.find("macro_f1", "a", subset="site=west").value is None
    assert table_rows(render_html(found.results), "Accuracy on all labelled rows")[1][:2] == ["a", "30"]


def test_criteria_select_classes_and_pairs_in_either_order():
    criteria = [
        {"metric": "sensitivity", "model": "a", "subset": "class=fox", "at_least": 0.5},
        {"metric": "macro_f1_difference", "model": "b", "versus": "a", "at_least": 0, "on": "estimate"},
        {"metric": "macro_f1", "model": "a", "at_least": 0.6},
    ]
    assert [judgement.met for judgement in validated(animals(), plan={"criteria": criteria}).criteria] == [
        True,
        False,
        True,
    ]


def test_what_the_design_cannot_support_is_withheld():
    sampled = validated(animals(), [HARD], sampling="case_control")
    assert sampled.find("macro_ppv", "hard").value is sampled.find("ppv", "hard", subset="class=cat").value is None
    assert "mix of the classes" in sampled.find("accuracy", "hard").note
    compared = validated(animals(), [HARD, SCORED], reference="comparator", groups="site")
    given = {estimate.metric for estimate in compared.estimates}
    assert {"overall_agreement", "positive_agreement", "kappa"} <= given
    assert not [metric for metric in given if re.search("ppv|npv|f1|sensitivity", metric)]
    assert "Positive percent agreement" in render_html(compared.results)
    clinical = validated(animals(), [HARD], plan={"profile": "clinical"})
    assert [row.name for row in summarise(clinical.results).measures] == ["Macro sensitivity", "Macro specificity"]


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "patient"}])
def test_three_constant_rows_give_the_same_keys_and_a_page(design):
    full = animals()
    few = {name: column[:3].copy() for name, column in full.items()}
    few |= {"y": ["cat", "cat", "dog"], "site": ["north", "north", "south"]}
    few |= {name: np.full(3, np.inf) for name in SCORED["class_scores"].values()}
    small, large = (validated(columns, groups="site", **design) for columns in (few, full))
    keys = [estimate.key for estimate in small.results.estimates if estimate.primary]
    assert len(keys) == len(set(keys))
    assert set(keys) == {estimate.key for estimate in large.results.estimates}
    for estimate in small.estimates:
        assert estimate.value is not None or estimate.p_value or estimate.note
        assert catalogue.metric(estimate.metric).name
    assert "tied in 3 rows" in warnings_of(small)
    assert not re.search(r">[^<]*\b(nan|None)\b", render_html(small.results))


def test_fifty_classes_with_long_names_list_every_cell():
    names = [f"{code:02} <b>$5_$10 ".ljust(60, "x") for code in range(50)]
    columns = {"y": names * 3, "hard": names * 2 + names[1:] + names[:1]}
    page = render_html(validated(columns, [HARD]).results)
    matrix = table_rows(page, "Confusion matrix of hard")
    assert matrix[1] == ["C1", "3", "3", "2", "C2", "1"]
    assert matrix[-1] == ["C50", "3", "3", "2", "C1", "1"]
    assert table_rows(page, "Size of each class")[50][0].startswith(f"C50 {names[49]}")
    assert "<b>$5" not in page
