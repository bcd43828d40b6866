"""The statistics of each model, pair and segment, computed on first use and then kept."""
