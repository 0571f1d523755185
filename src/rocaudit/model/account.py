"""The row account as estimates, so that its tables are checked like every other."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, at, of_class
from rocaudit.model.provenance import Exclusion, RowAccount


def account_estimates(account: RowAccount) -> Iterator[Estimate]:
    """The counts by class are those of the main sample."""
    for step, join in enumerate(account.joins, 1):
        for count in ("rows", "unused", "matched", "unmatched"):
            yield Estimate(f"join_{count}", at=at(join=str(step)), value=getattr(join, count))
    if lines := account.aggregation:
        yield Estimate("lines_read", value=lines.read)
        yield from _set_aside("lines_set_aside", lines.set_aside)
        yield from (Estimate("lines_excluded", at=reason_at(each), value=each.total) for each in lines.exclusions)
        yield Estimate("lines_combined", value=lines.combined)

    if account.set_aside:
        yield Estimate("rows_in_all_samples", value=account.read)
        yield from _set_aside("rows_set_aside", account.set_aside)
    read = Counter(account.analysed_by_class)
    for exclusion in account.exclusions:
        read.update(exclusion.by_class)
    yield from _with_classes("rows_read", account.analysed + account.excluded, read)
    for exclusion in account.exclusions:
        yield from _with_classes("rows_excluded", exclusion.total, exclusion.by_class, reason_at(exclusion))
    yield from _with_classes("rows_analysed", account.analysed, account.analysed_by_class)


def reason_at(exclusion: Exclusion) -> At:
    return at(reason=exclusion.reason) + (at(step=str(exclusion.step)) if exclusion.step else ())


def _set_aside(metric: str, sizes: Mapping[str, int]) -> Iterator[Estimate]:
    return (Estimate(metric, at=at(sample=name), value=size) for name, size in sizes.items())


def _with_classes(metric: str, total: int, by_class: Mapping[str, int], where: At = ()) -> Iterator[Estimate]:
    yield Estimate(metric, at=where, value=total)
    yield from (Estimate(metric, subset=of_class(name), at=where, value=size) for name, size in by_class.items())
