"""Worked examples from papers and guidances, to their printed precision."""

from pytest import approx
from support import published

import rocaudit
from rocaudit.model import catalogue


def columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


def two_by_two(tp, fp, fn, tn, **data):
    table = {"y": [1, 0, 1, 0], "test": [1, 1, 0, 0], "n": [int(tp), int(fp), int(fn), int(tn)]}
    return rocaudit.validate(table, plan={"data": data}, label="y", predictions="test", count="n")


def figures(estimate):
    return (estimate.value, estimate.lower, estimate.upper)


def test_delong_1988():
    found = rocaudit.validate(
        columns(published("delong1988_sas.csv")), label="popind", scores=["alb", "totscore", "tp"]
    )
    for model, printed in {"alb": (0.7366, 0.0927), "totscore": (0.7258, 0.1028), "tp": (0.6478, 0.1000)}.items():
        auc = found.find("auc", model, method="delong")
        assert (auc.value, auc.std_error) == approx(printed, abs=5e-5)
    difference = found.find("auc_difference", "alb", versus="totscore", method="delong")
    assert (*figures(difference), difference.p_value) == approx((0.0108, -0.1761, 0.1976, 0.9102), abs=5e-5)
    assert (found.find("auc_omnibus").statistic, found.find("auc_omnibus").p_value) == approx(
        (2.5340, 0.2817), abs=5e-5
    )


def test_hanley_and_mcneil_1982():
    table = columns(published("hanley_mcneil1982.csv"))
    auc = rocaudit.auc([int(y) for y in table["abnormal"]], [int(r) for r in table["rating"]], "delong")
    assert auc.value == approx(2642 / 2958, abs=1e-15)
    assert auc.std_error == approx(0.030724, abs=5e-7)


def test_fda_2007_against_a_reference_standard():
    found = two_by_two(44, 1, 7, 168)
    assert figures(found.find("sensitivity", "test")) == approx((0.863, 0.743, 0.932), abs=5e-4)
    assert figures(found.find("specificity", "test")) == approx((0.994, 0.967, 0.999), abs=5e-4)


def test_fda_2007_against_a_comparator():
    found = two_by_two(40, 5, 4, 171, reference="comparator")
    assert figures(found.find("positive_agreement", "test")) == approx((0.909, 0.788, 0.964), abs=5e-4)
    assert figures(found.find("negative_agreement", "test")) == approx((0.972, 0.935, 0.988), abs=5e-4)
    assert not {"sensitivity", "ppv", "npv", "lr_positive", "lr_negative"} & {e.metric for e in found.estimates}


def test_newcombe_1998_single_proportions():
    for row in published("newcombe1998_single.csv"):
        found = two_by_two(row["k"], 1, int(row["n"]) - int(row["k"]), 1)
        for method, name in (("wilson", "wilson"), ("clopper_pearson", "exact")):
            printed = float(row[f"{name}_lo"]), float(row[f"{name}_hi"])
            assert found.find("sensitivity", "test", method=method).interval == approx(printed, abs=5e-5)


def test_a_credit_example_with_good_as_the_positive_class():
    table = {"truth": ["good", "good", "bad", "bad"], "call": ["good", "bad", "good", "bad"], "n": [48, 12, 17, 23]}
    found = rocaudit.validate(table, label="truth", positive="good", predictions="call", count="n")
    for metric, printed in {"accuracy": 0.71, "ppv": 0.738, "sensitivity": 0.8, "f1": 0.768}.items():
        assert found.find(metric, "call").value == approx(printed, abs=5e-4)
    measures = [e for e in found.estimates if e.model and catalogue.metric(e.metric).scale != "count"]
    assert all(e.lower < e.value < e.upper for e in measures)
