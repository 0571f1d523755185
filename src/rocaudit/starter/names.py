"""What a column's name says about it."""

import re
from collections.abc import Collection
from functools import cache

from rocaudit.data.cells import folded

_VOCABULARY = {
    "label": "label labels outcome target truth true actual observed obs reference gt gold y default defaulted fraud "
    "disease churn churned readmitted",
    # These may be the label, or may describe the subject.
    "class": "status class result diagnosis event response bad",
    "label filler": "is has flag ind indicator ground standard ref final binary value test m d month months day days",
    "output": "pred preds predict predicted prediction predictions hat yhat call called decision model ai output",
    "score": "score scores scorecard prob probs proba probability risk confidence conf p pd logit champion challenger",
    "score filler": "new old current raw final calibrated credit of the v y positive pos label class default fraud",
    "not a score": "id version date time year name group band count rank threshold cutoff value pvalue fold error",
    "negative": "negative neg no non not false good normal benign healthy",
    "count": "count counts frequency freq n num number",
    "row": "of row rows obs observations cases patients subjects accounts loans obligors borrowers records",
    "weight": "weight weights wt w ipw",
    "weight filler": "sample sampling survey case",
    "period": "period date month quarter year",
    "period filler": "observation obs reporting report snapshot score scoring application origination as of",
    "grade": "grade rating",
    "pd": "pd",
    "end": "end next final",
    "exposure": "exposure ead balance",
    "age": "age",
    "id": "id uid uuid index idx unnamed",
    "row number": "index idx unnamed row no n x",
    "key": "key image file filename path name accession slide",
    "sample": "split partition sample dataset subset train training test holdout oot",
    "sample filler": "is in data set type flag",
    "exclusion": "exclude excluded exclusion withdrawn withdrew eligible ineligible",
    "rating": "birads pirads lirads rads rating suspicion likelihood",
}


def words_of(name: str) -> list[str]:
    """`P_Default1` is p, default and 1."""
    return re.findall(r"[^\W\d_]+|\d+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def mentions(name: str, *kinds: str) -> bool:
    return not _known(kinds).isdisjoint(words_of(name))


def telling_words(name: str) -> set[str]:
    """The words that say something of any role."""
    return _known(tuple(_VOCABULARY)).intersection(words_of(name))


def says_only(name: str, *kinds: str) -> bool:
    """Whether every word but the numbers is of these kinds, so that `smoking_status` is not a `status`."""
    return all(word.isdigit() or word in _known(kinds) for word in words_of(name))


def other_words(name: str, *kinds: str, keep: Collection[str] = ()) -> list[str]:
    """The words that are of none of these kinds, or are among `keep`."""
    return [word for word in words_of(name) if word in keep or word not in _known(kinds)]


def names_class(name: str, class_name: str) -> bool:
    """Whether a name ends with that of a class, as `p1` and `prob_Poor` do."""
    ending = words_of(class_name)
    return bool(ending) and words_of(name)[-len(ending) :] == ending


@cache
def _known(kinds: tuple[str, ...]) -> set[str]:
    return {word for kind in kinds for word in _VOCABULARY[kind].split()}
