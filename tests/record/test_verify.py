import io
import json
import re

import pikepdf
import polars as pl
import pytest
from record.reports import PASSWORD, PLAN, certificate, lines, read_results, renew_manifest, replace_in, write_p12
from support import ROOT, simulated

import rocaudit
from rocaudit.model.results import Assets
from rocaudit.progress import Progress
from rocaudit.record import rendering_code
from rocaudit.record.check_files import Folder, check_hashes
from rocaudit.record.folder import write_report
from rocaudit.report import pdf

FILES = ("manifest.json", "results.json", "estimates.csv", "plan.toml", "report.html", "report.pdf")


def mismatches(run):
    assert run.status == 3, run.err
    return " ".join(line for line in run.err.splitlines() if line.startswith(("Mismatch", "- ")))


def test_an_untouched_report_passes_and_says_what_is_not_proved(cli, report):
    run = cli("verify", report)
    assert run.status == 0, run.err
    assert "consistency, not authorship" in run.err
    assert "Not proved: That the numbers follow from the data" in run.err
    run = cli("verify", report, "--data", (report.parent / "data.csv").rename(report.parent / "renamed.csv"))
    assert run.status == 0, run.err
    assert "recomputed from the data, and agree exactly" in run.err


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("harm", ["byte", "emptied", "missing", "link"])
def test_harm_to_any_file_is_named(cli, report, name, harm):
    content = bytearray((report / name).read_bytes())
    (report / name).rename(outside := report.parent / "outside")
    content[len(content) // 2] ^= 0x80
    if harm == "link":
        (report / name).symlink_to(outside)
    elif harm != "missing":
        (report / name).write_bytes(content if harm == "byte" else b"")
    assert f"Mismatch: {name}" in mismatches(cli("verify", report))


def test_every_byte_of_the_manifest_counts(report):
    for name in ("report.html", "report.pdf"):
        (report / name).write_bytes(b"quick to hash")
    renew_manifest(report)
    content = (report / "manifest.json").read_bytes()
    assert [check.outcome for check in check_hashes(Folder(report))] == ["passed"]
    for i, byte in enumerate(content):
        other = b"\t" if chr(byte).isspace() else bytes([byte ^ 1])
        (report / "manifest.json").write_bytes(content[:i] + other + content[i + 1 :])
        assert next(check_hashes(Folder(report))).outcome == "mismatch", i


def test_a_manifest_cannot_name_a_file_outside(cli, report):
    fields = json.loads((report / "manifest.json").read_bytes())
    renew_manifest(report, files=fields["files"] | {"../data.csv": fields["inputs"]["data"]["sha256"]})
    assert "'../data.csv', which no report holds" in mismatches(cli("verify", report))


@pytest.mark.parametrize("name", ["results.json", "estimates.csv", "report.html", "plan.toml"])
def test_an_edited_number_is_found_though_the_manifest_was_renewed(cli, report, name):
    auc = read_results(report).index.get("auc", "a").value
    old = {"report.html": f"{auc:.3f}", "plan.toml": "at_least = 0.6"}.get(name, repr(auc))
    replace_in(report / name, old, "at_least = 0.5" if name == "plan.toml" else "0.799")
    (report / "report.pdf").unlink()
    listed = json.loads((report / "manifest.json").read_bytes())
    del listed["files"]["report.pdf"]
    (report / "manifest.json").write_text(json.dumps(listed))
    renew_manifest(report)
    found = mismatches(cli("verify", report))
    assert name in found
    assert ("at_least" if name == "plan.toml" else "0.799") in found


def _written_over(document):
    document.pages[0].contents_add(b"BT /F1 9 Tf 90 400 Td (0.999) Tj ET")


def _painted_over(document):
    document.pages[0].contents_add(b"1 g 0 0 600 600 re f")


def _emptied(document):
    document.pages[1].Contents.write(b"")


def _cropped(document):
    document.pages[1].CropBox = [0, 0, 9, 9]


def _attached(document):
    document.attachments["other.txt"] = b"Other results"


def _glyphs_swapped(document):
    """Every 8 is drawn as a 9 and every 9 as an 8, while the text that can be copied stays as it was."""
    glyphs = list(range(0x2000))
    glyphs[0x1B], glyphs[0x1C] = 0x1C, 0x1B
    for font in document.pages[0].Resources.Font.values():
        font.DescendantFonts[0].CIDToGIDMap = document.make_stream(b"".join(g.to_bytes(2) for g in glyphs))


@pytest.mark.parametrize(
    ("edit", "status"),
    [(_written_over, 3), (_emptied, 3), (_attached, 3), (_painted_over, 0), (_cropped, 0), (_glyphs_swapped, 0)],
)
def test_a_changed_pdf_is_never_proved(cli, report, edit, status, monkeypatch):
    with pikepdf.open(report / "report.pdf", allow_overwriting_input=True) as document:
        edit(document)
        document.save()
    renew_manifest(report)
    run = cli("verify", report)
    assert run.status == status, run.err
    assert "report.pdf is" not in lines(run, "Proved")
    assert "report.pdf" in lines(run, "Mismatch" if status else "Not proved")
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    key = write_p12(report.parent / "key.p12", certificate("Reviewer"))
    run = cli("sign", report, "--key", key, "--meaning", "approved")
    assert (run.status, "--accept-unproved" in run.err) == (2, status == 0)


def test_a_restyled_page_is_a_mismatch(cli, report):
    replace_in(report / "report.html", "</style>", "td { display: none }</style>")
    renew_manifest(report)
    assert "styling or a drawing" in mismatches(cli("verify", report))


@pytest.mark.parametrize("renewed", [False, True])
def test_edited_results_are_not_rendered(cli, report, renewed):
    auc = repr(read_results(report).index.get("auc", "a").value)
    replace_in(report / "results.json", auc, "0.799")
    if renewed:
        replace_in(report / "estimates.csv", auc, "0.799")
        renew_manifest(report)
    run = cli("render", report, "--out", report.parent / "new")
    assert (run.status, "does not pass verification" in run.err) == (2, True)
    assert not (report.parent / "new").exists()


def test_a_lost_document_can_be_made_again(cli, report):
    page = (report / "report.html").read_bytes()
    (report / "report.html").unlink()
    assert cli("render", report, "--out", report.parent / "new", "--format", "html").status == 0
    assert (report.parent / "new" / "report.html").read_bytes() == page


def test_a_pdf_is_judged_by_its_words_and_not_by_where_they_fall(cli, report):
    page = (report / "report.html").read_text(encoding="utf-8")
    elsewhere = pdf.render_pdf(page.replace("</head>", "<style>@page { size: 205mm 230mm }</style></head>"))
    (report / "report.pdf").write_bytes(elsewhere)
    renew_manifest(report)
    run = cli("verify", report)
    assert run.status == 0, run.err
    assert "typeset on another system" in run.err

    with pikepdf.open(io.BytesIO(elsewhere)) as document:
        contents = document.pages[0].Contents
        # Glyph 0x1b is the digit 8, and 0x1c the digit 9.
        contents.write(re.sub(rb"(<(?:[0-9a-f]{4})*?)001b", rb"\g<1>001c", contents.read_bytes()))
        document.save(report / "report.pdf")
    renew_manifest(report)
    assert "first on page 1" in mismatches(cli("verify", report))


def test_a_wholly_consistent_forgery_is_found_only_with_the_data(cli, report):
    results = read_results(report)
    raised = tuple(e.with_(value=0.99) if e.metric == "ks" else e for e in results.estimates)
    forged = results.with_(estimates=raised, software=results.software | {"numpy": "1.0"})
    write_report(forged, report, "html", True, Progress())
    assert cli("verify", report).status == 0
    found = mismatches(cli("verify", report, "--data", report.parent / "data.csv"))
    assert re.search(r"ks\(a.*\)\.value: stored 0.99, expected", found)


def test_a_verdict_must_follow_from_the_estimates(cli, report):
    write_report(read_results(report).with_(verdict="not_met"), report, "json", True, Progress())
    assert "verdict: stored 'not_met', expected 'met'" in mismatches(cli("verify", report))


@pytest.mark.parametrize(("score", "named"), [("0.9999", "Estimates in results.json"), ("high", "cannot be analysed")])
def test_a_changed_row_is_found(cli, report, score, named):
    table = pl.read_csv(data := report.parent / "data.csv", infer_schema=False)
    table[0, "a"] = score
    table.write_csv(data)
    found = mismatches(cli("verify", report, "--data", data))
    assert "SHA-256 of the data is not" in found
    assert named in found


def test_the_same_rows_in_another_form_are_told_from_changed_numbers(cli, report):
    pl.read_csv(report.parent / "data.csv").reverse().write_parquet(other := report.parent / "data.parquet")
    found = mismatches(cli("verify", report, "--data", other))
    assert "no number differs" in found
    assert "Estimates" not in found


def test_a_report_from_memory_can_be_recomputed_from_a_file(cli, report):
    rocaudit.validate(simulated(150), plan=PLAN).write(report, formats="json", force=True)
    run = cli("verify", report, "--data", report.parent / "data.csv")
    assert run.status == 0, run.err
    assert "table in memory" in run.err


def test_the_baseline_is_looked_for_beside_the_data(cli, report):
    data, baseline = report.parent / "data.csv", report.parent / "before.csv"
    pl.DataFrame(simulated(100, seed=3)).write_csv(baseline)
    plan = PLAN | {"profile": "credit", "credit": {"baseline": str(baseline)}}
    rocaudit.validate(data, plan=plan).write(report, formats="json", force=True)
    assert cli("verify", report, "--data", data).status == 0
    moved = baseline.rename(report.parent / "moved.csv")
    assert cli("verify", report, "--data", data).status == 2
    assert cli("verify", report, "--data", data, "--baseline", moved).status == 0
    assert "SHA-256 of the baseline" in mismatches(cli("verify", report, "--data", data, "--baseline", data))


def test_rendering_code_is_told_by_its_digest_and_not_by_its_version(cli, report, monkeypatch):
    release = rocaudit.__version__
    monkeypatch.setattr(rocaudit, "__version__", "99")
    assert "report.pdf is what" in lines(cli("verify", report), "Proved")

    replace_in(report / "report.html", "</h1>", " as it was worded then</h1>")
    renew_manifest(report)
    assert "report.html does not say" in mismatches(cli("verify", report))
    renew_manifest(report, rendering_sha256="0" * 64)
    run = cli("verify", report, "--data", report.parent / "data.csv")
    assert run.status == 0, run.err
    for name in ("report.html", "report.pdf"):
        assert re.search(f"{name} is wholly .* rocaudit {release}", lines(run, "Not proved"))
    assert f"{run.err.count('Not proved: ')} things were not proved" in run.err.splitlines()[-1]


def test_the_digest_follows_the_source_but_not_its_line_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(rendering_code, "files", lambda package: tmp_path / package)

    def digest(name, source):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(source)
        return rendering_code.rendering_sha256.__wrapped__()

    for name in (
        "rocaudit/report/drawing/charts.py",
        "rocaudit/model/migrations/keys.py",
        "rocaudit.templates/summary.html.j2",
    ):
        assert digest(name, b"a\r\nb\r\n") == digest(name, b"a\nb\n") != digest(name, b"a\nc\n")
    assert digest("rocaudit/stats/design.py", b"a") == digest("rocaudit/stats/design.py", b"b")


def test_the_digest_covers_all_that_the_rendering_code_imports():
    home = ROOT / "src" / "rocaudit"
    covered = {file for pattern in rendering_code._SOURCES["rocaudit"] for file in home.glob(pattern)}
    sources = (
        file.read_text(encoding="utf-8") for file in covered if file.suffix == ".py" and file.parent.name != "record"
    )
    imported = {name for source in sources for name in re.findall(r"from rocaudit(?:\.| import )(\w+)", source)}
    assert imported - {"errors", "array_types"} <= {file.relative_to(home).with_suffix("").parts[0] for file in covered}


def test_a_later_releases_numbers_are_left_undecided(cli, report):
    results = read_results(report)
    moved = tuple(e.with_(value=0.99) if e.metric == "ks" else e for e in results.estimates)
    later = results.with_(estimates=moved, software=results.software | {"rocaudit": "99.0"})
    write_report(later, report, "json", True, Progress())
    run = cli("verify", report, "--data", report.parent / "data.csv")
    assert (run.status, "rocaudit 99.0" in lines(run, "Undecided")) == (4, True)


def test_replaced_templates_are_disclosed(cli, report):
    assets = Assets(None, {"summary.html.j2": "All is well."})
    write_report(read_results(report).with_(assets=assets), report, "html", True, Progress())
    assert re.search("Not proved: .*'summary.html.j2', which could misstate", cli("verify", report).err)


def test_slips_of_the_caller_are_refusals(cli, report):
    for arguments in ([report / "absent"], [report.parent], [report, "--data", report / "absent.csv"]):
        assert cli("verify", *arguments).status == 2
