"""The analyses for credit and fraud. Those that need only a period or a baseline run in any profile."""

from rocaudit.analysis.analysis import Analysis
from rocaudit.analysis.credit import (
    alerts,
    backtest,
    concentration,
    cutoffs,
    development,
    features,
    gains,
    migration,
    portfolio,
    stability,
    trends,
)

_TRENDS = Analysis("trends", trends.analyse, lambda study: study.plan.data.period)

ANALYSES = (
    Analysis("gains", gains.analyse, gains.applies),
    Analysis("alerts", alerts.analyse, lambda study: study.plan.fraud),
    Analysis("backtest", backtest.analyse, portfolio.is_about_defaults),
    Analysis("development", development.analyse, development.applies),
    Analysis("cutoffs", cutoffs.analyse, cutoffs.applies),
    Analysis("stability", stability.analyse, lambda study: study.baseline),
    Analysis("features", features.analyse, lambda study: study.features),
    Analysis("concentration", concentration.analyse, lambda study: study.plan.credit.grade),
    Analysis("migration", migration.analyse, lambda study: study.plan.credit.end_grade),
    _TRENDS,
)
FOR_MANY_CLASSES = (_TRENDS,)
# Nothing can be ranked where no one defaulted, and nothing tested where no outcome is known.
WITHOUT_DEFAULTS = tuple(each for each in ANALYSES if each.name not in ("gains", "alerts", "development"))
WITHOUT_OUTCOMES = tuple(each for each in WITHOUT_DEFAULTS if each.name not in ("backtest", "migration"))
