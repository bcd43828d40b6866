"""Which column plays which part, and what its scores mean."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import answers, assert_refused, binary, codes, multiclass, result, values, write

BASE = binary()
Y, P, S = (BASE[name].to_numpy() for name in BASE)
YES, SAID = (np.where(labels, "Yes", "No") for labels in (Y, P))
SURE, LOGIT = np.maximum(S, 1 - S), np.log(S / (1 - S))
FEATURES = {"age": np.arange(300) % 60, "ratio": np.linspace(0, 1, 300), "region": np.resize(list("abc"), 300)}

TOOLS = {
    "class columns in any order": {"actual": YES, "prob_Yes": S, "prob_No": 1 - S},
    "bare class names, as in caret": {"obs": YES, "pred": SAID, "No": 1 - S, "Yes": S},
    "only the other class's column": {"actual": YES, "prob_no": 1 - S},
    "prediction holds probabilities": {"target": Y, "prediction": S},
    "percentages without the sign": {"target": Y, "probability": 100 * S},
    "a truth with its own name": {"churned": Y, "score": S},
    "a feature called score": {"y_true": Y, "credit_score": 700 - 100 * S, "y_proba": S},
    "a feature called probability": {"y_true": Y, "y_prob": S, "rain_probability": S[::-1]},
    "the class in the middle": {"True Label": Y, "Class_0_prob": 1 - S, "Class_1_prob": S},
    "words for 0 and 1": {"y": Y, "prob_negative": 1 - S},
    "a column that says who was right": {"churn": Y, "y_pred": P, "y_prob": S, "correct": Y == P},
    "numbered columns beside text labels": {"actual": YES, "predicted": SAID, "prob_0": 1 - S, "prob_1": S},
    "PyCaret": {"Purchase": Y, "prediction_label": P, "prediction_score": SURE},
    "PyCaret, raw scores": {
        "Purchase": YES,
        "prediction_label": SAID,
        "prediction_score_No": 1 - S,
        "prediction_score_Yes": S,
    },
    "PyCaret 2": {"Purchase": Y, "Label": P, "Score": SURE},
    "H2O": {"predict": P, "p0": 1 - S, "p1": S, "churn": Y},
    "H2O Driverless": {
        "Left": YES,
        "Other": YES[::-1],
        "Left.No": 1 - S,
        "Left.Yes": S,
        "Left.predicted(th=0.5)": SAID,
    },
    "Spark": {
        "label": Y * 1.0,
        "rawPrediction": [f"[{-z},{z}]" for z in LOGIT],
        "probability": [f"[{1 - s},{s}]" for s in S],
        "prediction": P * 1.0,
    },
    "NumPy's printed arrays": {"label": Y, "probs": [f"[{1 - s} {s} ]" for s in S]},
    "tidymodels": {".pred_class": SAID, ".pred_No": 1 - S, ".pred_Yes": S, "churned": YES},
    "Azure ML": {"income": YES, "Scored Labels": SAID, "Scored Probabilities": S},
    "Azure ML by class": {
        "income": YES,
        'Scored Probabilities for Class "No"': 1 - S,
        'Scored Probabilities for Class "Yes"': S,
        "Scored Labels": SAID,
    },
    "ML.NET": {"Label": Y == 1, "PredictedLabel": P == 1, "Score": LOGIT, "Probability": S},
    "KNIME": {"Churn": YES, "P (Churn=No)": 1 - S, "P (Churn=Yes)": S, "Prediction (Churn)": SAID},
    "RapidMiner": {"Churn": YES, "confidence(No)": 1 - S, "confidence(Yes)": S, "prediction(Churn)": SAID},
    "BigML": {"churn": YES, "churn.1": SAID, "probability": SURE, "No probability": 1 - S, "Yes probability": S},
    "Ludwig": {
        "spam": YES,
        "spam_predictions": SAID,
        "spam_probability": SURE,
        "spam_probabilities_<UNK>": 0 * S,
        "spam_probabilities_No": 1 - S,
        "spam_probabilities_Yes": S,
    },
    "Hugging Face pipeline": {"true_label": Y, "label": [f"LABEL_{p}" for p in P], "score": SURE},
    "Hugging Face logits": {"label_ids": Y, "logits": [[0.5, 0.5 + z] for z in LOGIT]},
}


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tools_output_gives_the_same_result(tool):
    pd.DataFrame(FEATURES | TOOLS[tool]).to_csv("p.csv", index=False)
    assert values("p.csv") == approx(values(BASE), abs=1e-6)


def test_scores_by_class_inside_json():
    ranked = [
        sorted([{"label": "Yes", "score": s}, {"label": "No", "score": 1 - s}], key=lambda d: -d["score"]) for s in S
    ]
    for cells in (ranked, [{"Yes": s, "No": 1 - s} for s in S]):
        pd.DataFrame({"gold": YES, "scores": cells}).to_json("p.jsonl", orient="records", lines=True)
        assert values("p.jsonl") == approx(values(BASE), abs=1e-6)


def test_confidence_at_a_threshold_other_than_a_half():
    flagged = S >= 0.2
    found = values({"y": Y, "prediction_label": flagged * 1, "prediction_score": np.where(flagged, S, 1 - S)})
    assert found["roc_auc"] == approx(values(BASE)["roc_auc"])


def test_a_sorted_file_does_not_hide_its_truth():
    frame = binary(9_000).sort_values("y_true").rename(columns={"y_true": "churned"})
    frame.assign(age=np.arange(9_000) % 60).to_csv("p.csv", index=False)
    assert values("p.csv") == approx(values(binary(9_000)))


def test_a_rare_flag_is_the_truth_only_if_the_scores_tell_it_apart():
    frame = binary(40_000, prevalence=0.003).drop(columns="y_pred")
    assert values(frame.rename(columns={"y_true": "is_fraud"})) == approx(values(frame))
    assert_refused(["true classes"], frame.drop(columns="y_true").assign(is_staff=np.arange(40_000) % 400 == 7))


def test_fractions_that_come_late_in_a_prediction_column():
    path = write("target,prediction\n" + "1,1\n0,0\n" * 30_000 + "0,0.6\n1,0.4\n")
    assert (result(path)["models"][0]["score_kind"], result(path)["classes"]) == ("probability", ["0", "1"])


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (-1, 1), ("FALSE", "TRUE"), ("no", "yes"), ("Negative", "Positive")])
def test_clear_positive_classes(no, yes):
    assert result({"y_true": np.where(Y, no, yes), "score": S})["positive"] == str(yes)


def test_other_positive_classes():
    truth, said = np.where(Y, "cat", "dog"), np.where(P, "cat", "dog")
    assert result({"actual": truth, "predicted": said})["positive"] == "cat"  # the rarer
    assert result({"actual": truth, "prob_dog": 1 - S})["positive"] == "dog"
    assert result({"actual": truth, "predicted": said, "score": 1 - S})["positive"] == "dog"
    assert answers({"actual": truth, "score": S}) == [{"positive": "cat"}, {"positive": "dog"}]
    assert_refused(["'fox'", "cat", "dog"], {"actual": truth, "score": S}, positive="fox")


def test_the_other_class_as_positive_uses_the_other_side_of_the_score():
    found = values(BASE, positive=0)
    assert (found["roc_auc"], found["recall"]) == approx((values(BASE)["roc_auc"], values(BASE)["specificity"]))


def test_values_as_papermill_passes_them():
    assert result({"y_true": np.where(Y, "01", "02"), "score": S}, positive=1)["positive"] == "01"
    assert result({"y_true": YES, "score": S}, positive=True)["positive"] == "Yes"
    for score in ("a,b", '["a", "b"]'):
        assert len(result({"y_true": Y, "a": S, "b": S**2}, score=score)["models"]) == 2


def test_a_raw_score_gets_youdens_cut_and_says_so():
    found = result({"y_true": Y, "score": 40 + LOGIT})
    assert found["models"][0]["threshold"] == found["models"][0]["thresholds"]["youden"]["threshold"]
    assert "threshold_chosen_here" in codes({"y_true": Y, "score": 40 + LOGIT})
    assert result({"y_true": Y, "logit": LOGIT})["models"][0]["threshold"] == 0


def test_a_named_score_does_not_borrow_another_models_labels():
    found = values(BASE.assign(challenger=S[::-1]), score="challenger")
    assert found["accuracy"] == approx(((S[::-1] >= 0.5) == Y).mean())


def test_models_are_found_by_their_suffixes():
    found = result({"actual": Y, "Prob_old": S[::-1], "Pred_old": P[::-1], "Prob_new": S, "Pred_new": P})
    assert [model["name"] for model in found["models"]] == ["old", "new"]
    assert found["models"][1]["metrics"] == result(BASE)["models"][0]["metrics"]


def test_prob_a_is_not_proba():
    assert [model["name"] for model in result({"y": Y, "prob_a": S, "prob_b": S**2})["models"]] == ["a", "b"]


def test_several_multiclass_models_in_one_file():
    truth, shares = multiclass(classes=3)
    frame = pd.concat(
        [pd.DataFrame(shares).add_prefix("a_prob_"), pd.DataFrame(shares[::-1]).add_prefix("b_prob_")], axis=1
    )
    found = result(frame.assign(y_true=truth))
    assert [model["name"] for model in found["models"]] == ["a", "b"]
    assert found["comparisons"][0]["metrics"]["roc_auc_macro"]["p"] < 1e-6


def test_codes_against_named_columns_need_their_order():
    truth, shares = multiclass(classes=3)
    frame = pd.DataFrame(shares, columns=["prob_fox", "prob_cat", "prob_dog"]).assign(target=truth)
    assert_refused(["prob_fox", "classes=['fox', 'cat', 'dog']"], frame)
    for first in (0, 1):
        assert values(frame.assign(target=truth + first), classes="fox,cat,dog") == approx(
            values(truth=truth, score=shares)
        )


@pytest.mark.parametrize("as_columns", [False, True])
def test_more_scores_than_true_classes_need_the_missing_name(as_columns):
    truth, shares = multiclass(classes=3)
    truth, names = np.minimum(truth, 1), np.array(["fox", "cat", "dog"])
    scores = {f"prob_{code}": shares[:, code] for code in range(3)} if as_columns else {"probs": list(shares)}
    frame = pd.DataFrame({"y_true": names[truth], **scores})
    assert_refused(["3 scores", "names only 'cat', 'fox'", "classes="], frame)
    assert values(frame, classes=list(names)) == approx(values(truth=truth, score=shares))


def test_lists_are_not_matched_to_text_labels_by_position():
    truth, shares = multiclass(classes=3)
    names = np.array(["fox", "cat", "dog"])
    assert_refused(["never by position", "classes="], truth=names[truth], score=shares)
    expected = approx(values(truth=truth, score=shares))
    assert values(truth=names[truth], score=shares, classes=list(names)) == expected
    assert values(truth=names[truth], score=shares, predicted=names[shares.argmax(axis=1)]) == expected


def test_probabilities_rounded_to_two_decimals_are_still_probabilities():
    truth, shares = multiclass()
    assert result(truth=truth, score=shares.round(2))["models"][0]["score_kind"] == "probability"


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"y_pred": P, "y_score": S}, {}, ["true classes", "truth_path"]),
        ({"y_true": Y, "ratio": S}, {}, ["no predictions", "score='ratio'"]),
        ({"actual": Y, "target": Y[::-1], "score": S}, {}, ["truth='actual' or truth='target'"]),
        ({"y_true": Y, "y_pred": P, "predicted": P[::-1]}, {}, ["predicted='y_pred' or predicted='predicted'"]),
        ({"y_true": Y, "prob": S, "probability": S[::-1]}, {}, ["score='prob' or score='probability'"]),
        ({"y_true": Y, "y_score": S, "y_score.1": S[::-1]}, {}, ["score='y_score.1'"]),
        ({"y_true": Y, "y_pred": P, "set": np.resize(["Training set", "Test set"], 300)}, {}, ["set=Test set"]),
        ({"label": P, "score": SURE}, {}, ["true classes"]),
        ({"y_true": YES, "y_pred": P}, {}, ["share no label", "classes option"]),
        ({"y_true": 90 * S, "y_pred": 90 * S[::-1]}, {}, ["regression"]),
        ({"y_true": (9000 * S).astype(int), "y_pred": (9000 * S**2).astype(int)}, {}, ["regression"]),
        ({"y_true": ["1,2", "1", "2"], "y_pred": ["1", "1", "2"]}, {}, ["one class or several labels"]),
        ({"y_true": [["O", "O", "B"], ["O"]], "y_pred": [["O"], ["O"]]}, {}, ["sequences"]),
        ({"y_true": Y, "y_pred": P, "part": np.resize(["train", "Test"], 300)}, {}, ["part=Test"]),
        ({"y_true": Y, "y_pred": P, "is_train": Y[::-1]}, {}, ["where='is_train=0'"]),
        ({"y_true": Y, "y_pred": P, "confidence": S[::-1]}, {}, ["score_kind"]),
        ({"y_true": Y, "score": LOGIT}, {"score_kind": "probability"}, ["cannot be a probability"]),
        ({"y_true": Y, "y_pred": P}, {"threshold": 0.3}, ["threshold option needs scores"]),
        ({"y_true": list("abc"), "y_pred": list("abc")}, {"prevalence": 0.3}, ["positive option"]),
        (BASE, {"truth": "y_ture"}, ["y_ture", "Did you mean 'y_true'"]),
        (BASE, {"treshold": 0.3}, ["Did you mean 'threshold'"]),
        (BASE, {"min_recall": 80}, ["min_recall", "0.9"]),
        (BASE, {"score": "y_true", "truth": "y_true"}, ["both the truth"]),
    ],
)
def test_refusals_name_the_cause_and_the_remedy(columns, options, words):
    assert_refused(words, columns, **options)
