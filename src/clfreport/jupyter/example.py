"""Simulated predictions, so that the template runs with nothing changed."""

import numpy as np
lazy import pandas as pd

PREVALENCE, SEPARATION = 0.01, 2.2


def simulated_fraud(rows: int = 20_000, seed: int = 1) -> pd.DataFrame:
    """Simulated payments, 1% of them fraud, scored by a model whose probabilities are honest."""
    rng = np.random.default_rng(seed)
    fraud = rng.permutation(rows) < round(rows * PREVALENCE)
    signal = rng.normal(SEPARATION * fraud)
    log_odds = np.log(PREVALENCE / (1 - PREVALENCE)) + SEPARATION * (signal - SEPARATION / 2)
    return pd.DataFrame(
        {
            "actual": np.where(fraud, "fraud", "genuine"),
            "prob_fraud": [float(f"{p:.4g}") for p in 1 / (1 + np.exp(-log_odds))],
            "channel": rng.choice(["app", "shop", "web"], rows),
        }
    )
