"""Print the seconds that rapidstats takes for five metrics, once the data is in memory."""

import sys
import time

import polars as pl
from rapidstats import metrics

frame = pl.read_parquet(sys.argv[1])
truth, score = frame["y_true"].cast(pl.Boolean), frame["y_score"]
times = []
for _ in range(3):
    start = time.perf_counter()
    metrics.roc_auc(truth, score)
    metrics.average_precision(truth, score)
    metrics.brier_loss(truth, score)
    score.zip_with(truth, 1 - score).log().mean()  # log loss, which rapidstats leaves to Polars
    metrics.confusion_matrix(truth, score >= 0.5)
    times.append(time.perf_counter() - start)
print(min(times))
