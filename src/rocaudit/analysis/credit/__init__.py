"""The analyses for credit and fraud. Those that need only a period or a baseline run in any profile."""

from rocaudit.analysis.analysis import Analysis

ANALYSES: tuple[Analysis, ...] = ()
FOR_MANY_CLASSES: tuple[Analysis, ...] = ()
