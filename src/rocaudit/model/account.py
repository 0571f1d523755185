"""The row account as estimates, so that its table is checked like every other."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, at, of_class
from rocaudit.model.provenance import RowAccount


def account_estimates(account: RowAccount) -> Iterator[Estimate]:
    read = Counter(account.analysed_by_class)
    for exclusion in account.exclusions:
        read.update(exclusion.by_class)
    yield from _with_classes("rows_read", account.read, read)
    for exclusion in account.exclusions:
        yield from _with_classes("rows_excluded", exclusion.total, exclusion.by_class, at(reason=exclusion.reason))
    yield from _with_classes("rows_analysed", account.analysed, account.analysed_by_class)


def _with_classes(metric: str, total: int, by_class: Mapping[str, int], where: At = ()) -> Iterator[Estimate]:
    yield Estimate(metric, at=where, value=total)
    yield from (Estimate(metric, subset=of_class(name), at=where, value=size) for name, size in by_class.items())
