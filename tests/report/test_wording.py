"""Every code that an analysis can give has words, and no words are left without a code."""

import ast
import inspect
import tomllib
from functools import cache
from string import Formatter

import pytest
from support import ROOT

from rocaudit.model.messages import Note
from rocaudit.report.wording import (
    credit_findings,
    data_findings,
    fairness_findings,
    model_findings,
    reader_findings,
    survival_findings,
)
from rocaudit.report.wording.names import Names
from rocaudit.report.wording.notes import note_text

SOURCE = ROOT / "src" / "rocaudit"
NOTES = [
    pair
    for path in sorted((SOURCE / "report" / "wording").glob("*_notes.toml"))
    for pair in tomllib.loads(path.read_text(encoding="utf-8")).items()
]
FINDINGS = [
    name
    for module in (
        survival_findings,
        data_findings,
        model_findings,
        credit_findings,
        fairness_findings,
        reader_findings,
    )
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and name[0] != "_" and "context" in inspect.signature(function).parameters
]


@cache
def nodes():
    """All the code outside the report's side."""
    paths = [path for path in SOURCE.rglob("*.py") if path.relative_to(SOURCE).parts[0] != "report"]
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]


def texts(node):
    """The strings that an expression can be, where it spells them out."""
    if isinstance(node, ast.IfExp):
        return texts(node.body) | texts(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and isinstance(node.value, str) else set()


def codes_given_to(*functions, place=0):
    calls = [node for node in nodes() if isinstance(node, ast.Call) and len(node.args) > place]
    named = [call for call in calls if ast.unparse(call.func).rpartition(".")[2] in functions]
    return {code for call in named for code in texts(call.args[place]) if code}


def test_every_code_has_one_wording():
    notes = codes_given_to("note", "Note", "noted") | codes_given_to("noted", place=1)
    findings = codes_given_to("warn", "conclude") | codes_given_to("Finding", place=1)
    assert min(len(notes), len(findings)) > 30
    assert notes - dict(NOTES).keys() == set()
    assert findings - {*FINDINGS} == set()
    assert (len(NOTES), len(FINDINGS)) == (len(dict(NOTES)), len({*FINDINGS}))


def test_every_wording_is_used():
    spelled_out = {text for node in nodes() for text in texts(node)}
    assert {*dict(NOTES), *FINDINGS} - spelled_out == set()


@pytest.mark.parametrize(("code", "text"), NOTES, ids=dict(NOTES))
def test_a_note_is_a_sentence_in_the_authors_names(code, text):
    fields = {field for _, field, _, _ in Formatter().parse(text) if field} - {"row", "rows", "cluster", "clusters"}
    worded = note_text(Note(code, dict.fromkeys(fields, 2)), Names(["image"], ["patient"]))
    assert code == "as_worded" or (worded[0].isupper() and worded.endswith("."))
    assert not {"row", "rows", "cluster", "clusters"} & {*worded.replace(".", " ").replace(",", " ").split()}
