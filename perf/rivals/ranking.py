"""rapidstats' bootstrap interval for a few columns: ranking.py TRUTH SCORES COLUMNS. Prints the seconds for one."""

import sys
import time

import pandas as pd
import rapidstats

truth, scores = (pd.read_parquet(path).set_index("id") for path in sys.argv[1:3])
bootstrap = rapidstats.Bootstrap(iterations=2000, method="percentile", seed=0)
start = time.perf_counter()
for label in scores.columns[: int(sys.argv[3])]:
    bootstrap.roc_auc(truth[label].to_numpy(bool), scores[label].to_numpy())
print((time.perf_counter() - start) / int(sys.argv[3]))
