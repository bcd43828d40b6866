"""Verdicts, findings and requirements."""

import numpy as np
import pytest
from samples import assert_refused, binary, codes, counted, finding, multiclass, result, scores_for, text_of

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
        == "Of 200 “fraud” cases it caught 36 and missed 164; of its 49 alerts, 13 were false. "
        "It is 99.1% accurate; flagging nothing would be 99.0% accurate. "
        "“fraud” was taken as the class to detect only because it is rarer."
    )
    assert (
        "cost 411 per 1,000 cases, against 500 for flagging nothing" in result(table, cost_false_negative=50)["verdict"]
    )


def test_the_multiclass_verdict_names_the_weakest_class_and_commonest_confusion():
    verdict = result(truth=list("aaaabbbbbcc"), predicted=list("aaaabbbbbaa"))["verdict"]
    assert "always answering “b” would get 45%" in verdict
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


def ranked(auc, positives=200):
    """Scores with exactly this AUC: each positive outranks every negative or none."""
    score = np.where(np.arange(positives) < round(auc * positives), 0.9, 0.1)
    return {"truth": np.repeat([1, 0], positives), "score": np.append(score, np.full(positives, 0.4))}


def tallied(*cells):
    table = counted(*cells)
    return {"truth": table["actual"], "predicted": table["predicted"], "count": table["count"]}


@pytest.mark.parametrize(
    ("code", "fires", "stays_quiet"),
    [
        (
            "no_better_than_baseline",
            tallied(515_000, 485_000, 485_000, 515_000),
            tallied(525_000, 475_000, 475_000, 525_000),
        ),
        ("no_better_than_baseline", tallied(56, 44, 44, 56), tallied(58, 42, 42, 58)),
        (
            "no_better_than_baseline",
            {"truth": list("abc") * 20, "predicted": list("aaa") * 20},
            {"truth": list("abc") * 20, "predicted": list("aba") * 20},
        ),
        ("reversed_scores", ranked(0.42), ranked(0.44)),
        ("reversed_scores", ranked(0.44, 5_000), ranked(0.46, 5_000)),
        ("suspiciously_perfect", tallied(15, 0, 0, 15), tallied(14, 0, 0, 500)),
        ("suspiciously_perfect", tallied(999, 1, 0, 1_000), tallied(997, 3, 0, 1_000)),
        (
            "suspiciously_perfect",
            {"truth": list("abcd") * 25, "predicted": list("abcd") * 25},
            {"truth": list("abc") * 33, "predicted": list("abc") * 33},
        ),
        ("few_positives", tallied(20, 9, 5, 95), tallied(20, 10, 5, 95)),
        ("few_positives", tallied(95, 5, 9, 20), tallied(95, 5, 10, 20)),
        (
            "few_positives",
            {"truth": list("aabbc") * 9, "predicted": list("aabbc") * 9},
            {"truth": list("aabbc") * 10, "predicted": list("aabbc") * 10},
        ),
        ("certain_and_wrong", {"truth": [0, 1], "score": [1.0, 0.5]}, {"truth": [0, 1], "score": [0.0, 1.0]}),
        (
            "certain_and_wrong",
            {"truth": [0, 1, 2], "score": np.eye(3)[[0, 1, 1]]},
            {"truth": [0, 1, 2], "score": np.eye(3)},
        ),
    ],
)
def test_each_finding_starts_where_the_manual_says(code, fires, stays_quiet):
    assert code in codes(**fires)
    assert code not in codes(**stays_quiet)


def test_findings_give_their_numbers():
    assert "only 29 negative cases" in finding("few_positives", **tallied(95, 5, 9, 20))
    assert "no positive case" in finding("few_positives", **tallied(0, 0, 9, 20))
    assert "In 2 cases" in finding("certain_and_wrong", truth=[0, 1, 1], score=[1.0, 0.0, 0.5])
    assert "another threshold would do better" in finding("no_better_than_baseline", truth=Y, score=S / 3)
    assert "another threshold" not in finding("no_better_than_baseline", truth=Y, score=S[::-1] / 3)
    fitted = result(truth=Y, score=90 * S + 9)["models"][0]["thresholds"]["youden"]["cross_fitted"]["metrics"]
    expected = f"recall near {fitted['recall']['value']:.0%} and precision near {fitted['precision']['value']:.0%}"
    assert expected in finding("threshold_chosen_here", truth=Y, score=90 * S + 9)


@pytest.mark.parametrize(("missing", "severity", "share"), [(30, "note", "0.5%"), (600, "warning", "10%")])
def test_rows_left_out_are_a_warning_from_one_in_a_hundred(missing, severity, share):
    (found,) = result(truth=np.where(np.arange(len(Y)) < missing, np.nan, Y), score=S)["findings"]
    assert (found["severity"], found["text"]) == (
        severity,
        f"{missing} rows ({share}) left out of every figure: {missing} with no truth.",
    )


def test_the_most_serious_finding_comes_first():
    found = result(truth=Y[:60], score=1 - S[:60])["findings"]
    assert [one["severity"] for one in found] == ["critical", "critical", "warning", "warning"]


def test_a_requirement_at_its_bound_and_a_narrow_miss():
    conditions = ["recall>=0.8", "recall>0.8", "recall<=80%", "recall<0.8", "recall.high>0.85", "precision>=0.88889"]
    evaluation = clfreport.evaluate(counted(80, 20, 10, 90), require=conditions)
    assert [found["passed"] for found in evaluation.to_dict()["requirements"]] == [
        True,
        False,
        True,
        False,
        True,
        False,
    ]
    with pytest.raises(clfreport.RequirementError, match=r"precision>=0.88889: found 0.888889\."):
        evaluation.check()
