"""Print the CPU seconds that lifelines takes for Harrell's C of two models, reading left out."""

import sys
import time

import pandas as pd
from lifelines.utils import concordance_index

table = pd.read_csv(sys.argv[1])
start = time.process_time()
for model in ("a", "b"):
    concordance_index(table["time"], -table[model], table["status"])
print(time.process_time() - start)
