"""Whether a stored page shows the verdict and the numbers of its results, whichever release wrote it.

The page says what it shows by marks, so that nothing need be rendered again:

- `data-verdict="met|not_met|none"` is on the verdict.
- `data-criterion="0"` is on the outcome of the first criterion.
- `data-numbers="12.value 12.lower%"` is on a cell, and gives each number in it, in order, as the index of an estimate
  and one of its fields. `%` means that it is printed times 100. The criteria's estimates count on from the last one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from html.parser import HTMLParser
from itertools import islice
from typing import Any

from rocaudit.errors import quoted
from rocaudit.record.files import HTML, PDF, RESULTS
from rocaudit.record.outcomes import Check, first_few

_VERDICTS = {"met": "Criteri(on|a) met", "not_met": "Criteri(on|a) not met", "none": "No criteria"}
_OUTCOMES = {True: "Met", False: "Not met", None: "Not tested"}
_MARKS = ("data-verdict", "data-criterion", "data-numbers")
_FIELDS = "value|std_error|lower|upper|statistic|df|p_value|p_adjusted|numerator|denominator"
_ITEM = re.compile(rf"(\d{{1,9}})\.({_FIELDS})(%?)")
_NUMBER = re.compile(r"(?:([<>])\s?)?([−-]?\d+(?:,\d{3})*(?:\.\d+)?(?:e[−+]\d+)?)")
# A float's last digits may round either way once it is multiplied by 100.
_SLACK = Decimal("1e-14")


@dataclass
class _Marked:
    tag: str
    mark: str
    claim: str
    text: str = ""
    # How many elements of its own tag are open, itself included.
    depth: int = 1


def check_marks(
    page: str,
    pdf_text: str | None,
    verdict: str,
    met: Sequence[bool | None],
    estimates: Sequence[Mapping[str, Any]],
    own_templates: bool = True,
) -> Iterator[Check]:
    """`met` has each criterion's outcome. A page from replaced templates may lack marks, but not have wrong ones."""
    reader = _Reader()
    reader.feed(page)
    reader.close()
    marked = reader.marked
    faults = [fault for element in marked for fault in _faults(element, verdict, met, estimates)]
    absent = list(_absent(marked, len(met)))
    if own_templates:
        faults += absent
    elif absent:
        yield Check("limit", f"All that {HTML} says of the verdict and the numbers: it lacks marks.", first_few(absent))
    if faults:
        yield Check("mismatch", f"{HTML} does not show what {RESULTS} holds.", first_few(faults))
        return
    if not marked:
        return
    cells = f"{len(marked):,} marked verdicts and table cells"
    yield Check("passed", f"The {cells} of {HTML} show what {RESULTS} holds.")
    if pdf_text is None:
        return
    if lacking := first_few(_lacking(marked, pdf_text)):
        yield Check("mismatch", f"{PDF} lacks a verdict or a number that {RESULTS} holds.", lacking)
    else:
        yield Check("passed", f"The text that can be copied from {PDF} has those {cells}.")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.marked: list[_Marked] = []
        self._open: list[_Marked] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.handle_data(" ")
        for element in self._open:
            if element.tag == tag:
                element.depth += 1
        opened = [_Marked(tag, name, claim or "") for name, claim in attrs if name in _MARKS]
        self.marked += opened
        self._open += opened

    def handle_endtag(self, tag: str) -> None:
        for element in self._open:
            if element.tag == tag:
                element.depth -= 1
        self._open = [element for element in self._open if element.depth]

    def handle_data(self, data: str) -> None:
        for element in self._open:
            element.text += data


def _faults(
    element: _Marked, verdict: str, met: Sequence[bool | None], estimates: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    text = " ".join(element.text.split())
    if element.mark == "data-verdict":
        if element.claim != verdict or not re.match(_VERDICTS[verdict], text):
            yield f"the verdict reads {quoted([text])}, and is {verdict!r}"
    elif element.mark == "data-criterion":
        outcomes = {str(index): _OUTCOMES[outcome] for index, outcome in enumerate(met)}
        if element.claim not in outcomes:
            yield f"{quoted([text])} is the outcome of no criterion"
        elif not text.startswith(outcomes[element.claim]):
            yield f"criteria[{int(element.claim) + 1}] reads {quoted([text])}, and is {outcomes[element.claim]!r}"
    else:
        yield from _number_faults(text, element.claim.split(), estimates)


def _number_faults(text: str, items: Sequence[str], estimates: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    printed = _NUMBER.findall(text)
    if len(printed) != len(items):
        yield f"the cell {quoted([text])} is marked as holding {len(items)} numbers"
        return
    for (limit, digits), item in zip(printed, items, strict=True):
        named = _ITEM.fullmatch(item)
        if not named or int(named[1]) >= len(estimates):
            yield f"the cell {quoted([text])} is marked {quoted([item])}, which names no estimate"
            continue
        estimate, field = estimates[int(named[1])], named[2]
        value = estimate.get(field)
        if value is None or not _is_printed_as(Decimal(value) * (100 if named[3] else 1), limit, digits):
            yield f"the cell {quoted([text])} has {limit}{digits} where {estimate.get('metric')}.{field} is {value}"


def _is_printed_as(value: Decimal, limit: str, digits: str) -> bool:
    shown = Decimal(digits.replace(",", "").replace("−", "-"))
    if limit:
        return value < shown if limit == "<" else value > shown
    half_a_unit = Decimal("0.5").scaleb(int(shown.as_tuple().exponent))
    return abs(value - shown) <= half_a_unit + abs(value) * _SLACK


def _absent(marked: Sequence[_Marked], criteria: int) -> Iterator[str]:
    """Taking a mark away must not hide an edit."""
    if not any(element.mark == "data-verdict" for element in marked):
        yield "no verdict is marked"
    if not any(element.mark == "data-numbers" for element in marked):
        yield "no number is marked"
    shown = {element.claim for element in marked if element.mark == "data-criterion"}
    yield from (f"criteria[{index + 1}] has no marked outcome" for index in range(criteria) if str(index) not in shown)


def _lacking(marked: Sequence[_Marked], pdf_text: str) -> Iterator[str]:
    """Each text must be there as often as it is marked, and not as part of a longer number. Lines may break in it."""
    words = " ".join(pdf_text.split())
    # An element with two marks is still printed once.
    texts: Counter[str] = Counter()
    for mark in _MARKS:
        texts |= Counter(" ".join(element.text.split()) for element in marked if element.mark == mark)
    del texts[""]
    letters, places = words.replace(" ", ""), [place for place, letter in enumerate(words) if letter != " "]
    for text, times in texts.items():
        sought = text.replace(" ", "")
        spans = ((places[start], places[start + len(sought) - 1] + 1) for start in _starts(sought, letters))
        found = len(list(islice((span for span in spans if _stands_alone(words, *span)), times)))
        if found < times:
            yield f"{quoted([text])} is there {found} times, and in {HTML} {times}"


def _starts(sought: str, letters: str) -> Iterator[int]:
    start = -1
    while (start := letters.find(sought, start + 1)) >= 0:
        yield start


def _stands_alone(words: str, start: int, end: int) -> bool:
    runs_on = re.match(r"\d[.,]?\d", words[end - 1 : end + 2])
    runs_back = re.search(r"(\d[.,]?|−)\d$", words[max(start - 2, 0) : start + 1])
    return not (runs_on or runs_back)
