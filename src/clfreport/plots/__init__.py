"""Draw a result on an `ax`. Nothing here computes a statistic."""
