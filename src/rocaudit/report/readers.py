"""What page one and the figures need to know of a reader study."""

from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report.wording.names import Names, counted


def modalities(results: Results) -> list[str]:
    """In natural order, and then that of a standalone model."""
    return [size.model for size in results.index.select("reads", subset=()) if size.model]


def means(results: Results, modality: str) -> dict[str, Estimate]:
    """A modality's results on all its reads, by metric."""
    assert results.plan.readers is not None
    metrics = results.plan.readers.metrics
    return {metric: results.index.select(metric, model=modality, subset=())[0] for metric in metrics}


def data_line(results: Results) -> str:
    names, file = Names.of(results), results.plan.data.file
    readers, cases, positives = (results.index.get(key).value or 0 for key in ("readers", "cases", "positives"))
    return (
        f"{counted(readers, 'reader')} and {names.counted_clusters(cases)}"
        f"{f' from {file}' if file else ''}: {names.members(results.classes[1], positives, clusters=True)}."
    )
