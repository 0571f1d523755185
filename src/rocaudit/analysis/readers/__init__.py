"""The analyses of a reader study, in which modalities take the place of models."""

from rocaudit.analysis.analysis import Analysis
from rocaudit.analysis.readers import design, each_reader, modalities, subgroups

ANALYSES = (
    Analysis("rows", design.account_for_rows),
    Analysis("design", design.analyse),
    Analysis("modalities", modalities.analyse),
    Analysis("readers", each_reader.analyse),
    Analysis("subgroups", subgroups.analyse, lambda study: study.plan.data.groups),
)
