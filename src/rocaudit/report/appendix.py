"""What the annex of methods holds: only what this study used, described for its own design."""

from dataclasses import dataclass, replace

from rocaudit.model import catalogue
from rocaudit.model.results import Results
from rocaudit.report.wording.names import Names


@dataclass(frozen=True)
class Appendix:
    metrics: list[catalogue.Metric]
    methods: list[catalogue.Method]
    # By key, each reference's number in the order of first citation, and its text.
    references: dict[str, tuple[int, str]]


def appendix(results: Results) -> Appendix:
    names, designs = Names.of(results), results.plan.designs
    given = [e for e in results.estimates if e.value is not None or e.p_value is not None]
    defined = catalogue.at_horizon if results.plan.data.time else names.metric
    metrics = map(defined, dict.fromkeys(estimate.metric for estimate in given))
    methods = [catalogue.method(key) for key in dict.fromkeys(estimate.method for estimate in given) if key]
    cited = dict.fromkeys(key for method in methods for key in method.cites)
    return Appendix(
        [replace(metric, definition=names.renamed(metric.definition)) for metric in metrics if metric.definition],
        [replace(method, description=names.renamed(method.described_for(designs))) for method in methods],
        {key: (number, catalogue.reference(key)) for number, key in enumerate(cited, 1)},
    )
