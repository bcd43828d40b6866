"""Pure NumPy and SciPy over tallies."""
