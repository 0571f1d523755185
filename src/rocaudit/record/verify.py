"""All the checks of a report's folder, and what they add up to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.progress import Progress
from rocaudit.record.check_agreement import check_agreement
from rocaudit.record.check_data import Inputs, check_data
from rocaudit.record.check_documents import check_documents
from rocaudit.record.check_files import Folder, check_hashes
from rocaudit.record.check_marks import check_marks
from rocaudit.record.check_signatures import check_signatures
from rocaudit.record.check_wording import check_wording
from rocaudit.record.document_text import pdf_text
from rocaudit.record.files import ESTIMATES, HTML, OVERVIEW, PDF
from rocaudit.record.folder import QUALIFICATION, Documents, documents
from rocaudit.record.manifest import MANIFEST, Manifest
from rocaudit.record.outcomes import Check, Outcome
from rocaudit.record.signature import Signature


@dataclass(frozen=True)
class Verification:
    folder: Folder
    signatures: list[Signature]
    checks: list[Check]

    def having(self, outcome: Outcome) -> list[Check]:
        return [check for check in self.checks if check.outcome == outcome]

    @property
    def outcome(self) -> Outcome:
        return "mismatch" if self.having("mismatch") else "undecided" if self.having("undecided") else "passed"


@dataclass(frozen=True)
class Verified:
    """A folder that passed, as it was read."""

    results: Results
    manifest: Manifest
    contents: dict[str, bytes]
    on_disk: dict[str, bytes]
    signatures: list[Signature]
    unproved: list[Check]


def verify(
    path: Path,
    progress: Progress,
    inputs: Inputs | None = None,
    trust: Sequence[Path] = (),
    without_plan: bool = False,
    make: Documents = documents,
) -> Verification:
    folder = Folder(path, without_plan)
    if folder.manifest and QUALIFICATION in folder.manifest.files and folder.contents.keys() == {MANIFEST}:
        raise InputError(f"{quoted([path])} holds a qualification, not a report.", "Give a report's folder.")
    if folder.manifest and OVERVIEW in folder.manifest.files and folder.results is None:
        raise InputError(f"{quoted([path])} holds an overview, not a report.", "Give a report's folder.")
    checks = [*check_hashes(folder), *check_agreement(folder)]
    try:
        signatures, of_signatures = check_signatures(folder, trust)
    except InputError as refusal:
        # What was found already must not be lost to a refusal.
        if not any(check.outcome == "mismatch" for check in checks):
            raise
        signatures, of_signatures = [], [Check("undecided", str(refusal))]
    if (results := folder.results) and (manifest := folder.manifest):
        if inputs:
            of_data = list(check_data(results, inputs, manifest.worded_here, progress))
        else:
            of_data = list(_needing_data(results))
        if ESTIMATES in folder.contents:
            checks.append(check_wording(results, folder.contents[ESTIMATES], manifest.worded_here))
        checks += [
            *_by_marks(folder, results, manifest),
            *check_documents(results, folder.contents, manifest, progress, make),
        ]
        checks += of_data
        if results.previous:
            checks.append(Check("limit", f"That the last report's figures are those of {results.previous.sha256}."))
    return Verification(folder, signatures, checks + of_signatures)


def _needing_data(results: Results) -> Iterator[Check]:
    yield Check("limit", "That the numbers follow from the data. `rocaudit verify --data` recomputes them.")
    usual = (None, results.plan.analysis.confidence_level)
    if own := [f"criteria[{n}]" for n, j in enumerate(results.criteria, 1) if j.estimate.level not in usual]:
        cause = "no other estimate is at their level. `rocaudit verify --data` recomputes them."
        yield Check("limit", f"The bounds of {', '.join(own)}: {cause}")


def _by_marks(folder: Folder, results: Results, manifest: Manifest) -> Iterator[Check]:
    # Marks on a page made from format 1 count the estimates of a migration, which a later release may extend.
    if HTML not in folder.contents or folder.stored["format_version"] == 1:
        return
    text = None
    if PDF in folder.contents:
        try:
            text = pdf_text(folder.contents[PDF]).body
        except Exception:  # A damaged file can fail in any way.
            yield Check("mismatch", f"{PDF} is damaged: its text cannot be read.")
    yield from check_marks(
        folder.contents[HTML].decode(errors="replace"),
        text,
        results.verdict,
        [judgement.met for judgement in results.criteria],
        [vars(estimate) for estimate in results.marked],
        own_templates=bool(manifest.without_templates or not results.assets.templates),
    )


def verified(
    path: Path, progress: Progress, excused: Sequence[str] = (), without_plan: bool = False, make: Documents = documents
) -> Verified:
    """For commands that act on a report: refuse a folder that does not pass, but for checks with an `excused` code."""
    found = verify(path, progress, without_plan=without_plan, make=make)
    folder = found.folder
    failed = [check for check in (*found.having("mismatch"), *found.having("undecided")) if check.code not in excused]
    if failed or folder.results is None or folder.manifest is None:
        raise InputError(
            f"{quoted([path])} does not pass verification: {failed[0].text}",
            "Run `rocaudit verify` on it for the details.",
        )
    unproved = found.having("limit")
    return Verified(folder.results, folder.manifest, folder.contents, folder.on_disk, found.signatures, unproved)
