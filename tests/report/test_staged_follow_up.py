"""A stage in words, as the score of a time to event."""

import numpy as np
from support import table_rows

import rocaudit
from rocaudit.report.html import render_html


def test_page_one_gives_the_sensitivity_at_a_stage():
    rng = np.random.default_rng(0)
    place = rng.integers(3, size=400)
    years = rng.exponential(8 / (1 + place))
    table = {"stage": np.array(["I", "II", "III"])[place], "years": years.clip(max=9), "died": (years < 9).astype(int)}
    plan = {
        "data": {"label": "died", "time": "years", "horizon": 5},
        "models": [{"score": "stage", "levels": ["I", "II", "III"], "threshold": "II"}],
    }
    page = render_html(rocaudit.validate(table, plan=plan).results)
    # No one is censored before the horizon, so it is a plain share.
    share = np.mean(place[years <= 5] >= 1)
    (row,) = (row for row in table_rows(page, "Main results") if row[0] == "Sensitivity")
    assert row[1].startswith(f"{share:.1%}")
