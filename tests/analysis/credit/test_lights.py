"""The bank's own limits on any metric."""

import io
import zipfile

import pytest
from credit_support import loans, run
from support import animals, said, simulated, table_rows, validated

from rocaudit.errors import InputError
from rocaudit.plan.credit import Limits
from rocaudit.report.html import render_html


@pytest.mark.parametrize(
    ("amber", "red", "colours"),
    [
        (0.45, 0.35, {0.5: "green", 2 * 0.725 - 1: "green", 0.44: "amber", 0.35: "amber", 0.3: "red"}),
        (0.03, 0.05, {0.03: "green", 0.04: "amber", 0.051: "red"}),
        ([0.8, 1.25], [0.5, 2], {0.4: "red", 0.7: "amber", 1: "green", 1.3: "amber", 2.1: "red"}),
    ],
)
def test_the_order_of_the_limits_says_which_way_is_worse(amber, red, colours):
    assert {value: Limits(amber=amber, red=red).light(value) for value in colours} == colours


def test_lights_in_a_clinical_report(tmp_path):
    limits = {"auc": {"amber": 0.99, "red": 0.98, "model": "b"}, "sensitivity": {"amber": 0.02, "red": 0.01}}
    models = [{"score": "a", "threshold": 0.3}, "b"]
    found = validated(simulated(), models, {"groups": "site"}, profile="clinical", credit={"traffic_lights": limits})
    lit = {(e.metric, e.model, e.light) for e in found.results.estimates if e.light}
    # Model b's threshold was chosen on the data.
    assert lit == {("auc", "b", "red"), ("sensitivity", "a", "green")}
    assert "AUC (b)" in said(found)["red_light"]
    page = render_html(found.results)
    assert table_rows(page, "Traffic lights")[1][2:] == ["Red", "Red: site east, north and south."]
    assert table_rows(page, "Discrimination")[2][1].endswith(") Red")
    workbook = (found.write(tmp_path / "out", formats="xlsx") / "tables.xlsx").read_bytes()
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        assert any(b">Red<" in parts.read(name) for name in parts.namelist())


def test_lights_with_many_classes():
    limits = {"accuracy": {"amber": 0.99, "red": 0.1}}
    found = validated(animals(), [{"prediction": "hard"}], credit={"traffic_lights": limits})
    assert found.results.index.get("accuracy", "hard").light == "amber"


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"ginni": {"amber": 0.4, "red": 0.3}}, "Did you mean 'gini'"),
        ({"gini": {"amber": 45, "red": 35}}, "Write 80% as 0.80"),
        ({"gini": {"amber": 0.4, "red": 0.4}}, "red must differ"),
        ({"gini": {"amber": 0.4}}, "give amber and red"),
        ({"gini": 0.4}, "give amber and red"),
        ({"gini": {"amber": [0.2, 0.8], "red": [0.3, 0.9]}}, "must hold that of amber"),
        ({"grade_chi_square": {"amber": 1, "red": 2}}, "is a test"),
        ({"gini": {"amber": 0.4, "red": 0.3, "model": "other"}}, "selects no estimate"),
        ({"sensitivity": {"amber": 0.4, "red": 0.3}}, "selects no estimate"),
    ],
)
def test_faulty_limits_are_refused(limits, message):
    with pytest.raises(InputError, match=message):
        run(loans(), {"traffic_lights": limits})
