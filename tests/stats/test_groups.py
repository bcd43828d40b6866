"""The tests behind `weak_segment`."""

import numpy as np
import pandas as pd
import pytest
from reference import delong_variance, placements
from samples import codes, counted, finding
from scipy import stats


def two_groups(caught, positives, negatives=100):
    """Group a catches 80% of its positives, and group b `caught` of as many. Neither has a false alarm."""
    most = round(0.8 * positives)
    tables = [
        pd.DataFrame(counted(hits, positives - hits, 0, negatives)).assign(g=name)
        for name, hits in (("a", most), ("b", caught))
    ]
    return pd.concat(tables)


@pytest.mark.parametrize("caught", range(62, 71))
def test_recall_is_fishers_exact_test_after_holm(caught):
    p = stats.fisher_exact([[caught, 100 - caught], [80, 20]], alternative="less").pvalue
    tests = 4  # recall and specificity, in two groups
    assert ("weak_segment" in codes(two_groups(caught, 100), by="g", count="count")) == (p < 0.05 / tests)


@pytest.mark.parametrize(("caught", "is_weak"), [(15_100, False), (14_900, True)])
def test_a_clear_gap_must_also_be_five_points(caught, is_weak):
    assert ("weak_segment" in codes(two_groups(caught, 20_000), by="g", count="count")) == is_weak


@pytest.mark.parametrize("gap", np.arange(0.75, 1.3, 0.05))
def test_auc_is_tested_by_delong(gap):
    quantiles = stats.norm.ppf(np.arange(0.5, 200) / 200)
    truth = np.repeat([1, 0], 200)
    scores = [np.append(quantiles + apart, quantiles) - 9 for apart in (1.5, gap)]  # all under the threshold
    sides = [placements(truth, score) for score in scores]
    p = stats.norm.cdf((sides[1][0].mean() - sides[0][0].mean()) / np.sqrt(delong_variance(*sides[0], *sides[1])))
    found = codes(truth=np.tile(truth, 2), score=np.concatenate(scores), by=np.repeat(["a", "b"], 400), threshold=0)
    assert ("weak_segment" in found) == (p < 0.05 / 6)


def test_the_weaker_group_is_the_one_named():
    assert finding("weak_segment", two_groups(40, 100), by="g", count="count") == (
        "It is weaker where g is “b”: recall is 40% there and 80% elsewhere."
    )
    truth = np.resize(list("xyz"), 600)
    predicted = np.where(np.arange(600) < 90, "x", truth)
    assert "“a”: accuracy is 80% there and 100% elsewhere" in finding(
        "weak_segment", truth=truth, predicted=predicted, by=np.repeat(["a", "b"], 300)
    )


@pytest.mark.parametrize(("positives", "negatives", "is_weak"), [(5, 25, True), (4, 26, False), (5, 24, False)])
def test_a_group_needs_30_cases_and_5_in_the_class(positives, negatives, is_weak):
    table = pd.concat(
        [
            pd.DataFrame(counted(99, 1, 0, 50)).assign(g="a"),
            pd.DataFrame(counted(0, positives, 0, negatives)).assign(g="b"),
        ]
    )
    assert ("weak_segment" in codes(table, by="g", count="count")) == is_weak
