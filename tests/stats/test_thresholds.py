"""Chosen thresholds, and what they gain."""

import numpy as np
import pytest
from pytest import approx
from samples import binary, limits, result
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import clfreport


def test_chosen_thresholds_match_a_search_of_every_score(frame):
    y, s = frame.y_true.to_numpy(), frame.y_score.to_numpy()
    cuts = np.unique(s)[::-1]
    tp, fp = (np.array([((s >= cut) & (y == side)).sum() for cut in cuts]) for side in (1, 0))
    expected = {
        "best_f1": cuts[(tp / (y.sum() + tp + fp)).argmax()],
        "youden": cuts[(tp / y.sum() - fp / (1 - y).sum()).argmax()],
        "lowest_cost": cuts[(fp + 7 * (y.sum() - tp)).argmin()],
        "min_recall": cuts[tp >= 0.9 * y.sum()][0],
        "min_precision": cuts[np.where(tp >= 0.8 * (tp + fp), tp, 0).argmax()],
    }
    found = result(frame, cost_false_negative=7, cost_false_positive=1, min_recall=0.9, min_precision=0.8)
    assert {name: choice["threshold"] for name, choice in found["models"][0]["thresholds"].items()} == expected


def test_cross_fitting_removes_the_optimism_of_a_tuned_threshold():
    fresh = binary(100_000, seed=999)
    here, fitted, real = [], [], []
    for seed in range(80):
        choice = result(binary(100, seed))["models"][0]["thresholds"]["best_f1"]
        c = choice["counts"]
        here.append(2 * c["tp"] / (2 * c["tp"] + c["fp"] + c["fn"]))
        fitted.append(choice["cross_fitted"]["metrics"]["f1"]["value"])
        flagged = fresh.y_score >= choice["threshold"]
        real.append(2 * (flagged & fresh.y_true).sum() / (flagged.sum() + fresh.y_true.sum()))
    assert np.mean(here) > np.mean(real) + 0.025
    assert np.mean(fitted) == approx(np.mean(real), abs=0.02)


def test_a_target_that_no_threshold_meets_is_said_plainly():
    evaluation = clfreport.evaluate(truth=[0, 1, 0, 1, 0], score=[0.9, 0.8, 0.7, 0.6, 0.1], min_precision=0.9)
    assert evaluation.to_dict()["models"][0]["thresholds"]["min_precision"]["threshold"] is None
    assert "No threshold is sure to give a precision of 90%" in repr(evaluation.thresholds())


def test_gains_take_ties_in_proportion():
    gains = (
        clfreport.evaluate(truth=[1] * 5 + [0] * 95, score=[0.9] * 2 + [0.5] * 18 + [0.1] * 80)
        .gains()
        .frame.query("reviewed <= 0.5 and reviewed != 0.4")
    )
    assert gains.found.tolist() == approx([0.2, 0.4, 0.4 + 0.6 * 3 / 18, 0.4 + 0.6 * 8 / 18, 1, 1, 1])


def test_a_choice_has_the_counts_of_its_threshold(frame):
    for rule, choice in result(frame, cost_false_positive=3)["models"][0]["thresholds"].items():
        tn, fp, fn, tp = sk.confusion_matrix(frame.y_true, frame.y_score >= choice["threshold"]).ravel()
        assert choice["counts"] == {"tp": tp, "fp": fp, "fn": fn, "tn": tn}, rule
        fitted = choice["cross_fitted"]
        c = fitted["counts"]
        assert (c["tp"] + c["fn"], c["fp"] + c["tn"]) == (tp + fn, fp + tn)
        assert fitted["cost_per_case"] == approx((3 * c["fp"] + c["fn"]) / 300)
        assert limits(fitted["metrics"]["recall"]) == approx(proportion_confint(c["tp"], tp + fn, method="wilson"))


def test_where_the_choice_is_obvious_cross_fitting_changes_nothing():
    given = {"truth": np.repeat([1, 0, 1, 0], [90, 10, 10, 190]), "score": np.repeat([0.9, 0.1], [100, 200])}
    for rule, choice in result(**given, cost_false_negative=2, min_precision=0.7, min_recall=0.7)["models"][0][
        "thresholds"
    ].items():
        assert choice["cross_fitted"]["counts"] == choice["counts"] == {"tp": 90, "fp": 10, "fn": 10, "tn": 190}, rule


def test_a_target_that_is_met_exactly_is_met():
    given = {"truth": [1, 1, 0, 1, 1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2]}
    found = result(**given, min_recall=0.8, min_precision=0.8)["models"][0]["thresholds"]
    assert (found["min_recall"]["threshold"], found["min_precision"]["threshold"]) == (0.5, 0.5)


def test_flagging_nothing_can_be_cheapest(frame):
    found = result(truth=frame.y_true, score=1 - frame.y_score, cost_false_positive=50)
    choice = found["models"][0]["thresholds"]["lowest_cost"]
    assert (choice["threshold"], choice["counts"]["tp"], choice["counts"]["fp"]) == (None, 0, 0)
    assert [one["code"] for one in found["advice"]] == ["do_not_rely"]


@pytest.mark.parametrize(
    ("scores", "shown"),
    [([0.123, 0.2718, 0.3141], "0.3"), ([0.1, 0.3141, 0.31428], "0.3142"), ([-9, -7.5, -7.26], "−7.3")],
)
def test_a_threshold_is_shown_in_the_fewest_digits_that_flag_the_same_cases(scores, shown):
    assert clfreport.evaluate(truth=[0, 0, 1], score=scores).thresholds().charts[0].title.endswith(f"of {shown}")


def test_the_sliders_thresholds_are_round_and_span_the_scores(frame):
    for score in (frame.y_score, 500 * frame.y_score + 300):
        cuts = clfreport.evaluate(truth=frame.y_true, score=score).thresholds().frame.threshold
        assert 150 < len(cuts) < 280 and all(float(f"{cut:.4g}") == cut for cut in cuts)
        assert (cuts.min(), cuts.max()) == approx((score.min(), score.max()), abs=0.04 * score.max())
