"""Sizes past which input is refused. docs/input.md states them."""

MODELS = 20
ENDPOINTS = 50
CRITERIA = 200
THRESHOLDS_PER_MODEL = 20
GROUP_COLUMNS = 20
GROUP_LEVELS = 100
PERIODS = 240
JOINS = 20
EXCLUSIONS = 30
SAMPLES = 10
CLASSES = 50
MIN_RESAMPLES = 200
MAX_RESAMPLES = 100_000
NAME_CHARACTERS = 200
# Of each of the author's texts.
TEXT_CHARACTERS = 100_000
LINE_BYTES = 1_000_000
# The header is looked for in this many lines.
HEADER_LINES = 200
# The rectangle round the cells of a sheet that is nearly empty.
SPARSE_SHEET_CELLS = 30_000_000
# Rows of the table of counts that an engine may hand over.
DISTINCT_ROWS = 10_000_000
# Where clusters average this many rows, it matters whether they are subjects or sites.
LARGE_CLUSTER_ROWS = 20
# A time to event writes out a counted row once for each that it stands for.
FOLLOWED_ROWS = 20_000_000
# The fewest rows that must be followed beyond the horizon.
BEYOND_HORIZON = 10
# Counts are added as float64, which holds whole numbers exactly up to 2**53.
TOTAL_COUNT = 10**15
