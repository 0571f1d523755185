"""Reading other reports' folders: the last one for `report.previous`, and many for an overview."""

from dataclasses import dataclass
from pathlib import Path

from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate
from rocaudit.model.previous import Previous
from rocaudit.model.results import Results
from rocaudit.plan.build import BuiltPlan
from rocaudit.plan.stored import results_in_place_of
from rocaudit.record.check_agreement import check_agreement
from rocaudit.record.check_files import Folder, check_hashes
from rocaudit.record.files import RESULTS
from rocaudit.record.manifest import sha256
from rocaudit.report.changes import counterpart, models_of
from rocaudit.report.summary import summarise


@dataclass(frozen=True)
class Checked:
    results: Results
    # Of results.json, as it was written.
    sha256: str


def checked(path: Path, without_plan: bool = False) -> Checked:
    """A folder whose files have their hashes and agree with its results.

    Unlike `verify`, this renders nothing and reads no signature, so it takes a fraction of a second.
    """
    folder = Folder(path, without_plan)
    checks = (*check_hashes(folder), *check_agreement(folder))
    for fault in (check for check in checks if check.outcome in ("mismatch", "undecided")):
        raise InputError(
            f"{quoted([path])} does not pass verification: {fault.text}", "Run `rocaudit verify` on it for the details."
        )
    assert folder.results
    return Checked(folder.results, sha256(folder.contents[RESULTS]))


def read_previous(built: BuiltPlan, kept: Previous | None = None) -> tuple[BuiltPlan, Checked | Previous | None]:
    """The plan with the earlier report's hash in place of its path, and that report.

    A folder's own plan already has the hash, which then stands for what that folder `kept`.
    """
    plan = built.plan
    if not plan.report.previous:
        return built, None
    path = Path(plan.report.previous)
    earlier: Checked | Previous | None = kept if kept and kept.sha256 == path.name else _kept_beside(path)
    if earlier is None:
        try:
            earlier = checked(path)
        except InputError as error:
            raise InputError(f"In report.previous: {error}") from None
    report = plan.report.model_copy(update={"previous": earlier.sha256})
    return built._replace(plan=plan.model_copy(update={"report": report})), earlier


def _kept_beside(path: Path) -> Previous | None:
    if results_in_place_of(path, "report", "previous") is None:
        return None
    # The plan may have been edited there.
    return checked(path.parent, without_plan=True).results.previous


def with_previous(results: Results, earlier: Checked | Previous | None) -> Results:
    if not isinstance(earlier, Checked):
        return results.with_(previous=earlier)
    then = earlier.results
    found = (counterpart(now, results, then) for now in _worth_keeping(results))
    previous = Previous(
        then.document_id,
        then.date,
        earlier.sha256,
        then.software.get("rocaudit", ""),
        then.verdict,
        then.rows.analysed,
        models_of(then),
        tuple(estimate for estimate in found if estimate),
    )
    return results.with_(previous=previous)


def _worth_keeping(results: Results) -> list[Estimate]:
    """More than page one shows today, so that a later release can choose other figures."""
    judged = {key for j in results.criteria for key in (j.estimate.key, j.estimate.key.swapped())}
    leading = {e.key for row in summarise(results).measures for e in row.estimates if e}
    wanted = judged | leading
    return [e for e in results.estimates if e.primary and (e.key in wanted or not (e.subset or e.versus))]
