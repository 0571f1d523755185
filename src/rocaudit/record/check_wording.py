"""Whether the findings' text and the CSV's notes are what their codes give."""

from collections.abc import Iterator

from rocaudit.model.results import Results
from rocaudit.record.estimates_csv import as_csv
from rocaudit.record.files import ESTIMATES, RESULTS
from rocaudit.record.outcomes import Check, differences, first_few
from rocaudit.report.wording.findings import worded

_SUBJECT = f"the findings in {RESULTS} and the notes in {ESTIMATES}"


def check_wording(results: Results, stored_csv: bytes, same_code: bool) -> Check:
    """Other code may have chosen other words, so only with the same code is a difference a mismatch."""
    try:
        faults = first_few(_faults(results, stored_csv))
    except Exception as error:  # Edited codes and arguments can fail in any way.
        faults = (repr(error),)
    if faults and same_code:
        return Check("mismatch", f"The words of {_SUBJECT} are not those that the results give.", faults)
    # A finding from format 1 has a sentence and no code, even once it is stored in a later format.
    if faults or not all(finding.code for finding in results.findings):
        return Check("limit", f"The words of {_SUBJECT}: they were chosen by other code than the one installed here.")
    return Check("passed", f"The words of {_SUBJECT} are those that the results give.")


def _faults(results: Results, stored_csv: bytes) -> Iterator[str]:
    stored, today = ([finding.text for finding in each.findings] for each in (results, worded(results)))
    yield from differences(stored, today, "findings")
    yield from differences(stored_csv.decode().split("\r\n"), as_csv(results).split("\r\n"), ESTIMATES)
