"""A claim is seldom made where it is false. `python tests/claims.py` measures the rates more closely."""

import claims
import pytest


@pytest.mark.parametrize("trial", claims.TRIALS)
def test_a_false_claim_is_rare(trial):
    assert claims.rate(trial, 400, 100) <= 0.1
