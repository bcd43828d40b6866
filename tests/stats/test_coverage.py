"""A short, seeded simulation: 95% intervals hold the truth about that often, and claims are seldom false."""

import numpy as np
import pytest
from samples import estimates, result, scores_for

import clfreport

SAMPLES = 200


def coverage(intervals, rows):
    """The truth is the value on a very large sample. It is off by far less than these intervals are wide."""
    truth = intervals(300_000, 0)
    samples = [intervals(rows, seed) for seed in range(1, SAMPLES + 1)]
    names = [name for name in truth if truth[name]["low"] is not None]
    return {
        name: np.mean([s[name]["low"] <= truth[name]["value"] <= s[name]["high"] for s in samples]) for name in names
    }


def two_models(rows, seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < 0.3
    found = result(truth=truth, score={"a": scores_for(truth, rng), "b": scores_for(truth, rng, 1.2)})
    gaps = {f"gap in {name}": gap for name, gap in found["comparisons"][0]["metrics"].items()}
    return found["models"][0]["metrics"] | gaps


def three_classes(rows, seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    odds = np.exp(rng.normal(size=(rows, 3)) + np.eye(3)[truth])
    return estimates(truth=truth, score=odds / odds.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("intervals", [two_models, three_classes])
def test_intervals_hold_the_truth(intervals):
    rates = coverage(intervals, 400)
    assert len(rates) > 15
    assert {name: rate for name, rate in rates.items() if rate < 0.9} == {}
    assert 0.935 < np.mean(list(rates.values())) < 0.97


def test_claims_are_seldom_made_where_there_is_nothing_to_find():
    said = []
    for seed in range(SAMPLES):
        rng = np.random.default_rng(seed)
        truth = rng.random(400) < 0.3
        scores = {"a": scores_for(truth, rng), "b": scores_for(truth, rng)}
        said.append(repr(clfreport.evaluate(truth=truth, score=scores, by=rng.choice(list("xyz"), 400))))
    for claim in ("clearly beats", "is weaker where", "a: Its probabilities cannot"):
        assert np.mean([claim in text for text in said]) < 0.085, claim
