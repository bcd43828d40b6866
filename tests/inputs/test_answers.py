"""Predictions that are no answer, empty predictions, and padding."""

import numpy as np
import pytest
from pytest import approx
from samples import assert_refused, binary, multiclass, result, soup, text_of, values
from sklearn import metrics as sk

import clfreport

BASE = binary(400)
Y, P = BASE.y_true.to_numpy(), BASE.y_pred.to_numpy()
HARD = (BASE.y_score - 0.5).abs().to_numpy() < 0.15
SECRET = "I cannot tell from the note about account 12-3456"


@pytest.mark.parametrize(
    ("classes", "words"),
    [
        (["no", "yes"], [SECRET, "", "Sorry!", "x" * 5_000]),
        (["no", "yes"], ["ABSTAIN"]),
        (["no", "yes"], ["ERROR: 429"]),
        (["0", "1"], ["-1"]),
        (["0", "1"], [f"{SECRET} {at}" for at in range(99)]),
    ],
)
def test_no_answer_is_wrong_for_recall_and_no_prediction_for_precision(classes, words):
    names = np.array(classes, object)
    evaluation = clfreport.evaluate({"y_true": names[Y], "y_pred": np.where(HARD, np.resize(words, 400), names[P])})
    found, said = evaluation.to_dict(), np.where(HARD, 2, P)
    model, one = found["models"][0], {"labels": [1], "average": "macro"}
    expected = {
        "accuracy": sk.accuracy_score(Y, said),
        "recall": sk.recall_score(Y, said, **one),
        "specificity": sk.recall_score(Y, said, labels=[0], average="macro"),
        "precision": sk.precision_score(Y, said, **one),
        "npv": sk.precision_score(Y, said, labels=[0], average="macro"),
        "f1": sk.f1_score(Y, said, **one),
        "mcc": sk.matthews_corrcoef(Y, said),
        "kappa": sk.cohen_kappa_score(Y, said),
        "answered": 1 - HARD.mean(),
        "accuracy_when_answered": (Y == P)[~HARD].mean(),
    }
    assert {name: model["metrics"][name]["value"] for name in expected} == approx(expected)
    assert all(model["metrics"][name]["low"] < expected[name] < model["metrics"][name]["high"] for name in expected)
    assert (found["classes"], model["unanswered"]) == (classes, HARD.sum())
    assert model["confusion"][classes[1]]["(no answer)"] == (HARD & (Y == 1)).sum()
    assert f"The {HARD.mean():.0%} of cases with no usable answer" in found["verdict"]
    assert "12-3456" not in str(found) + evaluation.report().to_html()


def test_with_many_classes_and_weights():
    truth, shares = multiclass()
    said, weight = np.where(np.arange(400) % 7, shares.argmax(axis=1), -1), np.random.default_rng(0).gamma(3, size=400)
    evaluation = clfreport.evaluate(truth=truth, predicted=said, score=shares, weight=weight)
    found, answered = (
        {name: evaluation.metric(name).value for name in ("f1_macro", "mcc", "kappa", "log_loss")},
        said >= 0,
    )
    assert found == approx(
        {
            "f1_macro": sk.f1_score(truth, said, labels=range(4), average="macro", sample_weight=weight),
            "mcc": sk.matthews_corrcoef(truth, said, sample_weight=weight),
            "kappa": sk.cohen_kappa_score(truth, said, sample_weight=weight),
            "log_loss": sk.log_loss(truth[answered], shares[answered], sample_weight=weight[answered]),
        }
    )
    assert evaluation.confusion_matrix().figure.axes[0].get_xticklabels()[-1].get_text() == "(no answer)"
    assert "only the cases that have a score (342 of 400)" in text_of(evaluation.roc())


@pytest.mark.parametrize(
    ("times", "more", "options", "is_class"),
    [
        (3, {}, {}, False),
        (30, {}, {}, True),  # it is predicted often
        (3, {"y_true": ["owl"] + ["cat", "dog", "fox"] * 99 + ["cat"] * 2}, {}, True),  # the truth has rare classes
        (3, {f"prob_{name}": [0.25] * 300 for name in ("cat", "dog", "fox", "wolf")}, {}, True),
        (3, {}, {"classes": "cat,dog,fox,wolf"}, True),
        (30, {}, {"classes": "cat,dog,fox"}, False),
    ],
)
def test_a_short_label_that_is_never_true_stays_if_it_could_be_a_class(times, more, options, is_class):
    truth = ["cat", "dog", "fox"] * 100
    found = result({"y_true": truth, "y_pred": ["wolf"] * times + truth[times:]} | more, **options)
    assert ("wolf" in found["classes"], found["models"][0]["unanswered"]) == (is_class, 0 if is_class else times)


def test_a_class_that_sounds_like_no_answer_is_a_class():
    truth = ["error", "ok", "unknown", "-1"] * 20
    assert result(truth=truth, predicted=truth[::-1])["models"][0]["unanswered"] == 0


def test_an_answer_in_another_case_is_an_answer():
    truth = ["cat", "dog", "fox"] * 20
    assert values(truth=truth, predicted=["Cat.", "DOG", "fox", *truth[3:]])["accuracy"] == 1


def test_a_truth_outside_the_declared_classes_is_refused():
    assert_refused(["'fox'"], truth=["cat", "dog", "fox"], predicted=["cat"] * 3, classes="cat,dog")


def test_a_model_gains_nothing_by_skipping_the_hard_cases():
    found = result(truth=Y, score={"shy": BASE.y_score.mask(HARD | (Y != P)), "whole": BASE.y_score})
    shy, whole = found["models"]
    assert (found["n"], shy["unanswered"], whole["unanswered"]) == (400, (HARD | (Y != P)).sum(), 0)
    assert shy["metrics"]["roc_auc"]["value"] == 1 and found["verdict"].startswith("On balanced accuracy, “whole”")
    assert found["comparisons"][0]["metrics"]["roc_auc"]["value"] == 0  # on the cases that both scored


@pytest.mark.parametrize("condition", ["accuracy>=0.8", "roc_auc>0.8", "recall[0]>0.85"])
def test_empty_predictions_are_left_out_but_pass_no_gate(condition):
    table = BASE[["y_true"]].assign(y_prob=BASE.y_score.mask(HARD))

    def passes(**options):
        return result(table, require=condition, **options)["requirements"][0]["passed"]

    assert (passes(), passes(unanswered="wrong"), passes(unanswered="drop")) == (False, False, True)
    found = result(table)
    assert (found["n"], found["rows_left_out"]) == ((~HARD).sum(), HARD.sum())
    assert f"accuracy is {((Y == P) & ~HARD).mean():.0%}, not {(Y == P)[~HARD].mean():.0%}" in found["verdict"]
    assert result(table, unanswered="wrong")["models"][0]["unanswered"] == HARD.sum()


def test_one_empty_prediction_fails_no_gate_that_is_well_met():
    table = BASE.assign(y_score=BASE.y_score.mask(BASE.index == 0))
    clfreport.evaluate(table, require="accuracy>0.7, roc_auc>0.8, log_loss<0.6").check()


def test_dropping_takes_non_answers_too():
    assert values(truth=Y, predicted=np.where(HARD, -1, P), unanswered="drop") == values(
        truth=Y[~HARD], predicted=P[~HARD]
    )


def test_training_rows_without_predictions_are_no_silence():
    table = BASE.assign(
        split=np.where(HARD, "train", "test"), y_pred=BASE.y_pred.mask(HARD), y_score=BASE.y_score.mask(HARD)
    )
    assert result(table, require="accuracy>0.8")["requirements"][0]["passed"]


def test_padding_is_left_out_and_counted():
    found = result(truth=np.where(HARD, -100, Y), predicted=P)
    assert (found["task"], found["rows_left_out"]) == ("binary", HARD.sum())
    assert found["models"][0]["metrics"]["accuracy"]["value"] == approx((Y == P)[~HARD].mean())


def test_a_model_that_answers_nothing_still_makes_a_page():
    for given in (
        {"predicted": {"a": P, "b": [None] * 400}},
        {"score": {"a": BASE.y_score, "b": BASE.y_score.mask(Y == 1)}},
    ):
        evaluation = clfreport.evaluate(truth=Y, **given)
        assert evaluation.model("b").metric("recall").value == 0
        for one in (evaluation, evaluation.model("b")):
            assert "nan" not in soup(one.report().to_html()).main.get_text(" ").split()


def test_a_class_in_bold_or_in_quotes_is_an_answer():
    said = ["**Cat**", '"dog".', "`fox`", "'cat'", "**dog.**", "**I pass**"] * 9
    found = result({"y_true": ["cat", "dog", "fox"] * 18, "y_pred": said})
    assert (found["classes"], found["models"][0]["unanswered"]) == (["cat", "dog", "fox"], 9)
