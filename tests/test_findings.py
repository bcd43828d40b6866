"""Verdicts, findings and requirements."""

import numpy as np
import pytest
from samples import assert_refused, binary, codes, multiclass, result, scores_for, text_of

import clfreport

BIG = binary(6_000, decimals=6)
Y, S = BIG.y_true.to_numpy(), BIG.y_score.to_numpy()


def test_a_sound_model_gets_no_findings():
    assert codes(BIG) == set()
    truth, shares = multiclass(3_000)
    assert codes(truth=truth, score=shares) == set()


@pytest.mark.parametrize(
    ("code", "given"),
    [
        ("no_better_than_baseline", {"truth": Y, "predicted": 0 * Y}),
        ("reversed_scores", {"truth": Y, "score": 1 - S}),
        ("suspiciously_perfect", {"truth": Y, "predicted": Y}),
        ("few_positives", {"truth": Y[:50], "score": S[:50]}),
        ("miscalibrated", {"truth": Y, "score": S**2}),
        ("miscalibrated", {"truth": Y, "score": np.full(len(Y), 0.6)}),
    ],
)
def test_findings_fire(code, given):
    assert code in codes(**given)


def test_a_slight_fault_in_many_rows_is_no_finding():
    frame = binary(400_000, decimals=8)
    assert "miscalibrated" not in codes(truth=frame.y_true, score=frame.y_score * 0.98)


def test_the_verdict_counts_real_things():
    table = {
        "actual": ["fraud", "fraud", "ok", "ok"],
        "predicted": ["fraud", "ok", "fraud", "ok"],
        "count": [36, 164, 13, 19_787],
    }
    assert (
        result(table)["verdict"]
        == "Of 200 “fraud” cases it caught 36 and missed 164. Of its 49 alerts, 13 were false. "
        "It is 99.1% accurate; flagging nothing would be 99.0% accurate."
    )
    assert (
        "cost 411 per 1,000 cases, against 500 for flagging nothing" in result(table, cost_false_negative=50)["verdict"]
    )


def test_the_multiclass_verdict_names_the_weakest_class_and_commonest_confusion():
    verdict = result(truth=list("aaaabbbbbcc"), predicted=list("aaaabbbbbaa"))["verdict"]
    assert "Always answering “b” would get 45%" in verdict
    assert "weakest on “c” (0 of 2 found)" in verdict
    assert "takes “c” for “a” (2 times)" in verdict


def test_comparison_verdicts():
    rng = np.random.default_rng(3)
    better = {"old": S, "new": scores_for(Y, rng, 2.0)}
    assert "“new” (0.91" in (verdict := result(truth=Y, score=better)["verdict"])
    assert "clearly beats “old”" in verdict
    assert (
        "too close to call with this many cases" in result(truth=Y, score={"a": S, "b": scores_for(Y, rng)})["verdict"]
    )
    assert (
        clfreport.evaluate(truth=Y, score=better).model("old").to_dict()["models"][0]["metrics"]
        == result(truth=Y, score=S)["models"][0]["metrics"]
    )


def test_a_weak_segment_is_found_and_a_small_one_is_not_ranked():
    channel = np.resize(["app", "web", "phone"], len(Y))
    channel[:4] = "kiosk"
    score = np.where(channel == "phone", S[::-1], S)
    evaluation = clfreport.evaluate(truth=Y, score=score, by=channel)
    weak = [f["text"] for f in evaluation.to_dict()["findings"] if f["code"] == "weak_segment"]
    assert len(weak) == 1 and "“phone”" in weak[0]
    assert "not shown or ranked: “kiosk”" in text_of(evaluation.segments())
    assert "kiosk" not in [label.get_text() for label in evaluation.segments().figure.axes[0].get_yticklabels()]


def test_many_equal_segments_are_not_weak_and_are_summarised():
    evaluation = clfreport.evaluate(truth=Y, score=S, by=[f"shop {at % 150}" for at in range(len(Y))])
    assert evaluation.to_dict()["findings"] == []
    assert "The 60 weakest of 150 groups" in text_of(evaluation.segments())


def test_requirements():
    recall = clfreport.evaluate(BIG).metric("recall")
    middle = (recall.low + recall.value) / 2
    conditions = [f"recall>={middle:.4f}", f"recall.low >= {middle:.4f}", "brier<0.2, accuracy>70%", "recall[0]>0.8"]
    evaluation = clfreport.evaluate(BIG, require=conditions)
    assert [found["passed"] for found in evaluation.to_dict()["requirements"]] == [True, False, True, True, True]
    assert "Fail recall.low" in text_of(evaluation.summary())
    with pytest.raises(clfreport.RequirementError, match=r"recall\.low"):
        evaluation.check()


def test_an_undefined_metric_does_not_pass():
    with pytest.raises(clfreport.RequirementError, match="undefined"):
        clfreport.evaluate(truth=Y, predicted=0 * Y, require="precision<=1").check()


@pytest.mark.parametrize(
    ("condition", "word"),
    [("recal>=0.8", "'recall'"), ("recall", "recall>=0.8"), ("recall>80", "80%"), ("f1_macro>0", "this task")],
)
def test_bad_requirements(condition, word):
    assert_refused([word], BIG, require=condition)
