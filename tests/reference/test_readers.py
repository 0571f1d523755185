"""Reader studies against MRMCaov, iMRMC and RJafroc, and against the printed output of Hillis's own program.

readers/make_data.R made the synthetic cases, and readers/readers.R their values. Van Dyke's data are under the GPL.
"""

import json
import math
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from support import SHARED

import rocaudit
from rocaudit.model.keys import at, level

FOLDERS = Path(__file__).with_name("readers"), SHARED / "study-types"
CASES = ("readers_crossed", "readers_three", "readers_split_plot", "readers_missing", "vandyke")
METRICS = ("auc", "sensitivity", "specificity")
# A peer's degrees of freedom above this stand for infinity.
INFINITE = 1e20
# iMRMC gives a faultless reader a variance of about this size, and of either sign.
ROUNDING = 1e-15


@cache
def analysed(name):
    for folder in (folder for folder in FOLDERS if folder.exists()):
        for case in json.loads((folder / "readers.json").read_bytes())["cases"]:
            if case["id"] == name:
                readers = {key: key for key in ("reader", "case", "modality", "score")}
                readers |= {"threshold": case["threshold"], "standalone": case.get("ai", {}).get("reader")}
                plan = {"data": {"label": "truth"}, "readers": readers}
                return case, rocaudit.validate(folder / case["file"], plan=plan).results.index
    pytest.skip("Van Dyke's data are under the GPL, and there is no shared folder beside the checkout")


def ours(name, metric, key, method):
    """`key` is a peer's: a modality, "first - second" or "modality/reader"."""
    case, index = analysed(name)
    where = () if metric == "auc" else at(threshold=case["threshold"])
    if " - " in key:
        first, second = key.split(" - ")
        return index.get(f"{metric}_difference", first, versus=second, at=where, versus_at=where, method=method)
    modality, _, reader = key.partition("/")
    return index.get(metric, modality, subset=level("reader", reader) if reader else (), at=where, method=method)


def close(expected):
    return pytest.approx(expected, abs=1e-8, rel=0)


def assert_agrees(estimate, peer):
    assert estimate.value == close(peer["estimate"])
    if peer.get("variance", 1) < -ROUNDING:
        assert (estimate.interval, estimate.p_value, estimate.has_note("negative_variance")) == (None, None, True)
        return
    if abs(peer.get("variance", 1)) < ROUNDING:
        assert (estimate.std_error, estimate.interval) == (0, None)
        return
    assert estimate.std_error == close(peer["se"] if "se" in peer else math.sqrt(peer["variance"]))
    if "ci" in peer:
        assert list(estimate.interval) == close(peer["ci"])
    if "p" in peer:
        assert estimate.p_value == close(peer["p"])
    if "df" in peer:
        assert estimate.df == (None if peer["df"] > INFINITE else close(peer["df"]))


@pytest.mark.parametrize(("name", "metric"), list(product(CASES, METRICS)))
def test_every_method_agrees_with_its_peer(name, metric):
    values = analysed(name)[0]["values"][metric]
    for method in ("or_jackknife", "u_statistic", *(["or_delong"] if metric == "auc" else [])):
        peer = values[method]
        if "peer_error" in peer:
            assert ours(name, metric, "aided - unaided", method).has_note("not_fully_crossed")
            continue
        for key, expected in (peer["means"] | peer["differences"]).items():
            assert_agrees(ours(name, metric, key, method), expected)
        for key, expected in peer["readers"].items():
            assert_agrees(ours(name, metric, key, "delong" if method == "or_delong" else method), expected)


@pytest.mark.parametrize(("name", "metric"), list(product(CASES, METRICS)))
def test_components_the_f_test_and_fixed_readers_agree(name, metric):
    case, index = analysed(name)
    peer = case["values"][metric]["or_jackknife"]
    for component, expected in peer["components"].items():
        found = index.get("variance_component", at=at(metric=metric, component=component))
        assert found.value == pytest.approx(expected, abs=1e-12)
    if len(peer["means"]) > 2:
        test, expected = index.get(f"{metric}_equality"), peer["global"]
        assert [test.statistic, test.df, test.p_value] == close([expected[key] for key in ("f", "df2", "p")])
    # MRMCaov omits the truncation of Cov2 - Cov3, which RJafroc and Hillis's program keep.
    truncated = peer["components"]["cov2"] < peer["components"]["cov3"]
    for key, expected in (
        peer["fixed_readers"]["means"] | ({} if truncated else peer["fixed_readers"]["differences"])
    ).items():
        assert_agrees(ours(name, metric, key, "or_fixed_readers"), expected)
    if rjafroc := case["values"][metric].get("rjafroc_jackknife"):
        for key, expected in rjafroc["fixed_readers"]["differences"].items():
            assert ours(name, metric, key, "or_fixed_readers").std_error == close(expected["se"])


@pytest.mark.parametrize("metric", METRICS)
def test_a_standalone_model_against_the_readers(metric):
    name, key = "readers_crossed", "standalone - unaided"
    peers = analysed(name)[0]["standalone"][metric]
    for method in peers.keys() & {"or_jackknife", "or_delong", "u_statistic"}:
        assert_agrees(ours(name, metric, key, method), peers[method]["differences"][key])
    own = ours(name, metric, "standalone", "")
    assert own.value == close(peers["or_jackknife"]["means"]["standalone"]["estimate"])
    assert own.method.startswith(("delong", "wilson"))


def test_van_dykes_published_figures():
    index = analysed("vandyke")[1]
    printed = json.loads((FOLDERS[1] / "vandyke_published.json").read_bytes())
    for modality, aucs in printed["readers"].items():
        found = [ours("vandyke", "auc", f"{modality}/{reader}", "").value for reader in range(1, 6)]
        assert [round(value, 8) for value in found] == aucs
    for component, value in printed["components"].items():
        assert round(index.get("variance_component", at=at(metric="auc", component=component)).value, 8) == value
    for modality, mean in printed["means"].items():
        found = ours("vandyke", "auc", modality, "or_jackknife")
        assert [round(x, 8) for x in (found.value, found.std_error, *found.interval)] == [
            mean["estimate"],
            mean["se"],
            *mean["ci"],
        ]
        assert round(found.df, 2) == mean["df"]
    for method, tables in (("", printed), ("or_fixed_readers", printed["fixed_readers"])):
        found, difference = ours("vandyke", "auc", "1 - 2", method), tables["differences"]["1 - 2"]
        assert [round(x, 5) for x in (found.std_error, *found.interval)] == [difference["se"], *difference["ci"]]
        assert round(found.p_value, 4) == difference["p"]
    primary = ours("vandyke", "auc", "1 - 2", "")
    assert (round(primary.statistic**2, 2), round(primary.df, 2)) == (printed["global"]["f"], printed["global"]["df2"])
