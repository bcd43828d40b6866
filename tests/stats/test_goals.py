"""Thresholds in the user's terms: tuning rows, costs that are columns, and more targets."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import assert_refused, binary, flat, limits, result, stacked, tagged, text_of
from scipy import stats

import clfreport

RNG = np.random.default_rng(0)
TABLE = binary(3000, decimals=3).drop(columns="y_pred")
TABLE = TABLE.assign(split=RNG.choice(["train", "val", "test"], 3000), amount=RNG.lognormal(3, 1, 3000).round(2))
VAL, TEST = (TABLE[TABLE.split == name] for name in ("val", "test"))


def sweep(table):
    """Every threshold that a positive's score gives, the highest first, by counting."""
    true, rows = table.y_true == 1, []
    for cut in sorted(set(table.y_score[true]), reverse=True):
        said = table.y_score >= cut
        cells = {"tp": said & true, "fp": said & ~true, "fn": ~said & true, "tn": ~said & ~true}
        rows.append({"cut": cut, "lost": table.amount[cells["fn"]].sum(), **{k: v.sum() for k, v in cells.items()}})
    return pd.DataFrame(rows).set_index("cut")


ON_VAL = sweep(VAL)
RECALL = ON_VAL.tp / (ON_VAL.tp + ON_VAL.fn)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (ON_VAL.tp / (2 * ON_VAL.tp + ON_VAL.fp + ON_VAL.fn)).idxmax()),
        ({"cost_false_negative": 6}, (6 * ON_VAL.fn + ON_VAL.fp).idxmin()),
        ({"cost_false_negative": "amount", "cost_false_positive": 9}, (ON_VAL.lost + 9 * ON_VAL.fp).idxmin()),
        ({"min_recall": 0.9}, ON_VAL.index[RECALL >= 0.9][0]),
        ({"min_recall": 0.5, "cost_false_positive": 20}, (ON_VAL.fn + 20 * ON_VAL.fp)[RECALL >= 0.5].idxmin()),
        ({"min_specificity": 0.9}, ON_VAL.index[ON_VAL.tn >= 0.9 * (ON_VAL.tn + ON_VAL.fp)][-1]),
        ({"max_flagged": 0.1}, ON_VAL.index[ON_VAL.tp + ON_VAL.fp <= 0.1 * len(VAL)][-1]),
        ({"max_flagged": 50}, ON_VAL.index[ON_VAL.tp + ON_VAL.fp <= 50 / len(TEST) * len(VAL)][-1]),
    ],
)
def test_tune_on_chooses_on_its_rows_and_reports_on_the_others(options, expected):
    found = result(TABLE, tune_on="split=val", where="split=test", **options)
    model = found["models"][0]
    assert (found["n"], found["rows_left_out"]) == (len(TEST), 0)
    assert (model["threshold"], model["threshold_source"]) == (expected, "tuned")
    assert model["metrics"] == result(TEST, threshold=expected, **options)["models"][0]["metrics"]


def test_tune_on_with_stacked_models_labels_and_no_where():
    table = stacked(rows=600).assign(split=lambda t: np.where(t.id % 2, "val", "test"))
    for model in result(table, tune_on="split=val")["models"]:
        own = table[(table.model == model["name"]) & (table.split == "val")].drop(columns="model")
        assert (model["n"], model["threshold"]) == (300, result(own)["models"][0]["thresholds"]["best_f1"]["threshold"])
    truth, scores = tagged(1000)
    columns = {"y_true": truth, "y_prob": scores, "part": np.arange(1000) % 2}
    cuts = [
        one["threshold"]
        for one in result(truth=truth[1::2], score=scores[1::2])["models"][0]["label_thresholds"].values()
    ]
    expected = result(truth=truth[::2], predicted=scores[::2] >= cuts)["models"][0]["confusion"]
    assert result(columns, tune_on="part=1")["models"][0]["confusion"] == expected


def test_what_tune_on_refuses():
    assert_refused(["different splits", "split=test"], TABLE, tune_on="split=val")
    assert_refused(["tune_on", "'split=dev'"], TABLE, tune_on="split=dev")
    assert_refused(["leave some"], TABLE, tune_on="split=val", where="split=val")
    assert_refused(["threshold option"], TABLE, tune_on="split=val", threshold=0.3)
    assert_refused(
        ["min_recall and min_precision"],
        TABLE,
        tune_on="split=val",
        where="split=test",
        min_recall=0.99,
        min_precision=0.9,
    )


def test_a_cost_column_agrees_with_counting_and_with_scipy():
    table = TEST.assign(prob_b=TEST.y_score**2).rename(columns={"y_score": "prob_a"})
    found = result(table, cost_false_negative="amount", cost_false_positive=4)
    a, b = (np.where(table.y_true, table.amount * (s < 0.5), 4 * (s >= 0.5)) for s in (table.prob_a, table.prob_b))
    cost, counted = found["models"][0]["metrics"]["cost_per_case"], sweep(TEST)
    assert cost["value"] == approx(a.mean()) and np.ptp(limits(cost)) == approx(3.92 * stats.sem(a), rel=0.1)
    assert found["models"][0]["thresholds"]["lowest_cost"]["threshold"] == (counted.lost + 4 * counted.fp).idxmin()
    assert found["comparisons"][0]["metrics"]["cost_per_case"]["p"] == approx(stats.ttest_rel(a, b).pvalue)
    assert f"against {4000 * (table.y_true == 0).mean():,.0f} for flagging everything" in found["verdict"]


def test_a_column_of_one_cost_is_that_cost():
    column, number = (clfreport.evaluate(TEST.assign(amount=7), cost_false_negative=cost) for cost in ("amount", 7))
    assert flat(column.thresholds().frame.to_dict()) == approx(flat(number.thresholds().frame.to_dict()), nan_ok=True)
    assert column.to_dict()["advice"][0]["threshold"] == number.to_dict()["advice"][0]["threshold"]
    assert "A miss costs its “amount”" in text_of(column.thresholds())


def test_a_miss_needs_its_cost_only_where_it_could_happen():
    only_positives = TEST.assign(amount=TEST.amount.where(TEST.y_true == 1))
    assert result(only_positives, cost_false_negative="amount") == result(TEST, cost_false_negative="amount")
    assert_refused(["'amount'", "every negative case"], only_positives, cost_false_positive="amount")
    assert_refused(["'amont'", "'amount'"], TEST, cost_false_negative="amont")


def test_assured_thresholds_follow_the_binomial():
    found = result(TEST, min_specificity=0.9, max_flagged=0.2)["models"][0]["thresholds"]
    counted, negatives = sweep(TEST), (TEST.y_true == 0).sum()
    safe = stats.binom.cdf(counted.fp, negatives, 0.1) <= 0.05
    assert found["min_specificity"]["assured"]["threshold"] == counted.index[safe][-1]
    safe = stats.binom.cdf(counted.tp + counted.fp, len(TEST), 0.2) <= 0.05
    assert found["max_flagged"]["assured"]["threshold"] == counted.index[safe][-1]
    assert "at most 5% flagged" in result(TEST, max_flagged=0.05)["advice"][0]["text"]


def test_gains_by_decile():
    table = binary(1000, decimals=9)
    positives = table.sort_values("y_score", ascending=False).y_true.to_numpy().reshape(10, 100).sum(axis=1)
    section = clfreport.evaluate(table).gains()
    assert f"1 (highest) {positives[0]} {positives[0]}%" in text_of(section)
    assert list(section.frame.found[3:] * positives.sum()) == approx(list(positives.cumsum()))


def test_the_page_does_not_hide_a_cost_that_is_worse_than_having_no_model():
    evaluation = clfreport.evaluate(TEST, cost_false_negative=100)
    assert "but not on cost per case" in evaluation.metrics().content.lead
    assert evaluation.thresholds().figure.axes[0].get_ylim()[1] > 1000 * evaluation.metric("cost_per_case").value


def test_false_alarms_may_be_free_beside_a_cost_column():
    found = result(TEST.assign(y_score=TEST.y_score / 3), cost_false_negative="amount", cost_false_positive=0)
    assert found["advice"][0]["code"] == "do_not_rely" and "against 0 for flagging everything" in found["verdict"]
