"""Which columns of a very wide table are worth looking at. Nearly all of them are features, such as genes."""

from collections import Counter

from rocaudit.data.subjects import names_a_subject
from rocaudit.starter.names import telling_words

_ALL_UP_TO = 2000
_AT_EACH_END = 100
# Enough for every model and endpoint, while 100,000 columns called `x1`, `x2` and so on crowd out no other word.
_FOR_EACH_WORD = 200


def likely_columns(names: list[str]) -> list[str]:
    """Those at each end, and those whose names suggest a role, in the table's order."""
    if len(names) <= _ALL_UP_TO:
        return names
    seen: Counter[str] = Counter()
    chosen = []
    for place, name in enumerate(names):
        words = telling_words(name) | ({"subject"} if names_a_subject(name) else set())
        if any(seen[word] < _FOR_EACH_WORD for word in words) or not _AT_EACH_END <= place < len(names) - _AT_EACH_END:
            seen.update(words)
            chosen.append(name)
    return chosen
