"""Names propose a reading, and the values confirm it or rule it out."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import answers, assert_refused, binary, codes, finding, multiclass, result, scores_for, values, write

import clfreport

BASE = binary()
Y, P, S = (BASE[name].to_numpy() for name in BASE)
YES, SAID = (np.where(labels, "Yes", "No") for labels in (Y, P))
RNG = np.random.default_rng(9)
OTHER, COIN, NOISE = scores_for(Y, RNG).round(4), RNG.integers(0, 2, 300), RNG.random(300).round(3)
TRUTH, SHARES = multiclass(classes=3)
ANIMALS = np.array(["fox", "cat", "dog"])


def names(source, **options):
    return [model["name"] for model in result(source, **options)["models"]]


SAME_AS_BASE = {
    "words in a name": {"target_dropout": Y, "OOF_p_dropout": S},
    "a truth that only a score's name gives": {"churn": Y, "has_phone": COIN, "OOF_p_churn": S},
    "PyCaret 2, with the score of class 1": {"Purchase": Y, "Label": P, "Score": S},
    "Spark's index beside the label": {"label": Y, "indexedLabel": 1 - Y, "prediction": 1 - P, "probability": 1 - S},
    "a lone score for class 0": {"y_true": Y, "prob_0": 1 - S},
    "logits in a list": {"label": Y, "predicted_scores": [str([0.0, z]) for z in np.log(S / (1 - S)).tolist()]},
    "a model's labels, then its scores": {"left": YES, "Tree": SAID, "Tree (No)": 1 - S, "Tree (Yes)": S},
    "the target inside a class's column": {"BAD": Y, "P_BAD1": S, "P_BAD0": 1 - S},
    "R's fitted values": {"observed": Y, "fitted": S},
    "confidence in words": {"y_true": Y, "y_prob": S, "confidence": np.where(S > 0.8, "high", "low")},
    "a feature called confidence": {"y_true": Y, "y_prob": S, "geocode_confidence": NOISE},
    "a whole-number feature named like a score": {"y_true": Y, "y_prob": S, "p_visits": np.arange(300) % 9},
}


@pytest.mark.parametrize("case", SAME_AS_BASE)
def test_the_one_reading_that_the_values_allow(case):
    pd.DataFrame(SAME_AS_BASE[case]).to_csv("p.csv", index=False)
    assert values("p.csv") == approx(values(BASE), abs=1e-6)


def test_mlr3s_response_is_its_labels():
    said = np.where(S > 0.2, "Yes", "No")
    found = values({"row_ids": np.arange(300), "truth": YES, "response": said, "prob.Yes": S, "prob.No": 1 - S})
    assert found["accuracy"] == approx((said == YES).mean())


@pytest.mark.parametrize("stem", ["prob_model", "prob_v"])
@pytest.mark.parametrize("given", [False, True])
def test_scores_that_do_not_add_up_are_two_models(stem, given):
    columns = {f"{stem}0": S, f"{stem}1": OTHER}
    first, second = result({"y_true": Y} | columns, score=list(columns) if given else None)["models"]
    assert first["metrics"]["roc_auc"]["value"] == values(BASE)["roc_auc"]
    assert second["metrics"]["roc_auc"]["value"] == values(truth=Y, score=OTHER)["roc_auc"]


def test_predicted_labels_show_the_order_of_a_list():
    found = values({"y_true": TRUTH, "y_pred": SHARES.argmax(axis=1), "probs": SHARES[:, [2, 0, 1]].tolist()})
    assert found == approx(values(truth=TRUTH, score=SHARES))


def test_an_unrelated_flag_is_never_the_truth():
    assert_refused(["no column of true classes", "truth_path"], {"has_phone": COIN, "y_pred": P, "y_prob": S})


def test_a_guessed_truth_is_stated_on_the_first_screen():
    columns = {"age": np.arange(300), "left": Y, "y_prob": S}
    assert "left" in finding("guessed_columns", columns)
    assert "left" in clfreport.evaluate(columns).summary().fragment().html
    assert "guessed_columns" not in codes(columns, truth="left")


@pytest.mark.parametrize("outlier", [0, 1])
def test_an_outlier_detectors_codes(outlier):
    columns = {"y_true": Y, "y_pred": np.where(outlier == P, -1, 1)}
    assert values(columns) == values(truth=Y, predicted=P)
    assert f"class {outlier}" in finding("recoded", columns)


def test_outlier_codes_that_go_with_neither_class_are_asked_about():
    columns = {"y_true": Y, "y_pred": 2 * COIN - 1}
    recalls = [values(columns, **answer)["recall"] for answer in answers(columns)]
    assert recalls == approx([(1 - COIN)[Y == 1].mean(), COIN[Y == 1].mean(), COIN[Y == 1].mean()])


def test_a_repeated_name_is_asked_about_and_the_remedy_works():
    path = write(pd.DataFrame({"a": Y, "b": P, "c": S}).to_csv(index=False, header=["y_true", "y_true", "y_prob"]))
    assert answers(path) == [{"truth": "y_true"}, {"truth": "y_true.1"}]
    assert values(path, truth="y_true") == values(BASE)


def test_two_yes_or_no_targets_are_labels_and_each_keeps_its_own_predictions():
    columns = {"true_churn": Y, "pred_churn": P, "true_upsell": COIN, "pred_upsell": COIN}
    assert clfreport.evaluate(columns).to_dict()["classes"] == ["churn", "upsell"]
    assert len(names(columns, truth="true_churn")) == 1
    assert values(columns, truth="true_churn") == values(truth=Y, predicted=P)


def test_columns_named_only_for_their_models():
    assert names({"y_true": Y, "xgb": S, "lgbm": OTHER}) == ["xgb", "lgbm"]
    said = ANIMALS[SHARES.argmax(axis=1)]
    sentences = [f"Sentence number {row} has a true label" for row in range(400)]
    frame = pd.DataFrame({"Sentence": sentences, "BERT": said, "XLNet": said[::-1], "Truth_label": ANIMALS[TRUTH]})
    assert (names(write(frame.to_csv(index=False))), result("p.csv")["n"]) == (["BERT", "XLNet"], 400)
    assert_refused(["no predictions"], {"y_true": Y, "humidity": NOISE, "age": np.arange(300)})


def test_wekas_numbered_classes():
    numbered = np.array(["1:healthy", "2:sick"])
    evaluation = clfreport.evaluate(
        {"actual": numbered[Y], "predicted": numbered[P], "prediction": np.maximum(S, 1 - S)}
    )
    found = evaluation.to_dict()
    assert "2:sick" not in evaluation.report().to_html()
    assert found["classes"] == ["healthy", "sick"]
    assert found["models"][0]["metrics"]["roc_auc"]["value"] == approx(values(BASE)["roc_auc"])


def test_codes_beside_names_are_one_column_twice():
    said = SHARES.argmax(axis=1)
    columns = {"true_level": TRUTH, "true_label": ANIMALS[TRUTH], "pred_level": said, "pred_label": ANIMALS[said]}
    found = result(columns)
    assert (sorted(found["classes"]), len(found["models"])) == (["cat", "dog", "fox"], 1)
    assert values(columns)["accuracy"] == approx((said == TRUTH).mean())


def test_a_truth_file_with_other_flags():
    pd.DataFrame({"id": range(300), "has_phone": COIN, "target_churn": Y}).to_csv("truth.csv", index=False)
    assert values({"id": range(300), "y_prob": S}, truth_path="truth.csv") == values(BASE)


def test_a_column_called_correct_is_the_truth_if_it_holds_the_classes():
    said = SHARES.argmax(axis=1)
    assert values({"prediction": ANIMALS[said], "correct": ANIMALS[TRUTH]})["accuracy"] == approx(
        (said == TRUTH).mean()
    )
    assert_refused(["true classes"], {"prediction": P, "correct": (P == Y) * 1})


def test_among_many_flags_none_is_the_truth_because_the_model_looks_good_on_it():
    frame = binary(1_500).join(pd.DataFrame(np.random.default_rng(7).integers(0, 2, (1_500, 1_000))).add_prefix("f"))
    frame.drop(columns="y_true").to_csv("p.csv", index=False)
    assert_refused(["no column of true classes"], "p.csv")
    frame.rename(columns={"y_true": "left"}).to_csv("p.csv", index=False)
    assert answers("p.csv")[0] == {"truth": "left"}
