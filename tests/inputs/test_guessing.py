"""Nothing unrelated changes a result: not a column, and not the order of the rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx
from samples import (
    answers,
    assert_refused,
    binary,
    codes,
    multiclass,
    patients,
    reading,
    result,
    scores_for,
    stacked,
    tagged,
    values,
    write,
)
from sklearn import metrics as sk

import clfreport

ROWS = 5_000
RNG = np.random.default_rng(3)
Y, P, S = (column.to_numpy() for _, column in binary(ROWS).items())
OTHER, LOGIT = scores_for(Y, RNG).round(4), np.log(S / (1 - S)).round(4)
COIN, NOISE = RNG.integers(2, size=ROWS), RNG.random(ROWS).round(3)
CODES, SHARES = multiclass(ROWS, 3)
ANIMALS = np.array(["cat", "dog", "fox"])
TAGS, TAG_SCORES = tagged(ROWS, 2)

PLAIN = {
    "scores": {"y": Y, "y_prob": S},
    "labels and a margin": {"label": Y, "y_pred": P, "score": LOGIT},
    "two models": {"outcome": Y, "prob_old": S, "prob_new": OTHER},
    "classes": {"actual": ANIMALS[CODES], "predicted": ANIMALS[SHARES.argmax(axis=1)]},
    "labels": {
        "bug_true": TAGS[:, 0],
        "ui_true": TAGS[:, 1],
        "bug_prob": TAG_SCORES[:, 0],
        "ui_prob": TAG_SCORES[:, 1],
    },
}
UNRELATED = {
    **dict.fromkeys(["gold_tier", "is_target", "predicted_late", "pupil", "customer", "repeat", "class_1"], COIN),
    **dict.fromkeys(["n", "frequency", "seed", "user_id", "id", "top_2_box"], RNG.integers(1, 5, ROWS)),
    **dict.fromkeys(["model", "category", "target_area", "arm"], RNG.choice(list("wxyz"), ROWS)),
    "pred_source": RNG.choice(["batch", "online"], ROWS),
    **dict.fromkeys(["snow_probability", "p_value", "essay_score", "shap_age", "risk", "net_margin"], NOISE),
    **dict.fromkeys(["credit_score", "predicted_spend", "margin", "actual_spend"], RNG.lognormal(5, 1, ROWS).round(2)),
}


def gist(table, **options):
    found = result(table, **options)
    models = sorted(str((model["confusion"], model["metrics"]["accuracy"])) for model in found["models"])
    return found["task"], found["n"], found["positive"], found["clusters"], models


def names(source, **options):
    return [model["name"] for model in result(source, **options)["models"]]


@pytest.mark.parametrize("kind", PLAIN)
def test_an_unrelated_column_changes_nothing(kind):
    table = pd.DataFrame(PLAIN[kind])
    expected = reading(table)
    changed = [name for name, column in UNRELATED.items() if reading(table.assign(**{name: column})) != expected]
    assert changed == []
    assert gist(pd.DataFrame(UNRELATED | PLAIN[kind])) == gist(table)


@pytest.mark.parametrize("kind", PLAIN)
def test_the_order_of_the_rows_changes_nothing(kind):
    table = pd.DataFrame(PLAIN[kind])
    for column in table:
        table.sort_values(column).to_csv("p.csv", index=False)
        assert reading("p.csv") == reading(table)


@pytest.mark.parametrize("name", ["gold_tier", "on_target", "true_north", "churned"])
def test_a_hint_is_not_the_truth_even_if_the_model_looks_better_on_it(name):
    assert reading({"y": COIN, name: Y, "y_prob": S})["truth"] == "y"


def test_two_usual_names_are_a_question_unless_one_says_true():
    assert answers({"y": COIN, "label": Y, "y_prob": S}) == [{"truth": "y"}, {"truth": "label"}]
    assert reading({"class": COIN, "y_true": Y, "y_prob": S})["truth"] == "y_true"
    assert answers({"class": Y, "gold": COIN, "y_prob": S}) == [{"truth": "class"}, {"truth": "gold"}]


def test_a_truth_with_a_hinted_name_must_go_with_the_model_more_than_any_feature_does():
    feature = Y ^ (RNG.random(ROWS) < 0.2)
    assert reading({"smoker": feature, "actual_churn": Y, "y_prob": S})["truth"] == "actual_churn"
    assert answers({"churned": Y, "gold_tier": feature, "y_prob": S}) == [{"truth": "churned"}, {"truth": "gold_tier"}]


def test_a_feature_that_predicts_the_truth_is_no_model():
    for name in ("rain_probability", "credit_score", "shap_p_age", "pred_error", "prob_true_class"):
        assert names({"y_true": Y, "y_prob": S, name: OTHER}) == ["y_prob"]
    assert names({"y_true": Y, "churn_prob": S, "essay_score": OTHER}) == ["churn"]
    assert names({"y_true": Y, "xgb": S, "shap_age": OTHER}) == ["xgb"]


def test_a_further_model_is_named_as_one_and_goes_with_the_truth():
    for name, model in (("prob_tuned", "tuned"), ("tuned_y_prob", "tuned"), ("xgb_score", "xgb")):
        assert names({"y_true": Y, "y_prob": S, name: OTHER}) == ["y_prob", model]
    assert names({"y_true": Y, "y_prob": S, "prob_rain": NOISE}) == ["y_prob"]
    assert names({"y_true": Y, "prob_old": S, "prob_new": NOISE}) == ["old", "new"]
    assert names({"y_true": Y, "y_prob": S, "dummy_tree_prob": NOISE}) == ["y_prob", "dummy_tree"]


def test_a_lone_hint_needs_the_truth_to_confirm_it():
    assert reading({"y_true": Y, "anomaly_score": LOGIT})["score"] == {"anomaly": "anomaly_score"}
    assert answers({"y_true": Y, "rain_probability": NOISE}) == [{"score": "rain_probability"}]
    assert answers({"y_true": Y, "credit_score": 9 + LOGIT, "age_score": 50 * OTHER})[1] == {"score": "credit_score"}


@pytest.mark.parametrize("name", ["prob_match", "prob_error", "risk"])
def test_a_score_that_the_labels_are_cut_from_is_theirs_under_any_name(name):
    assert values({"y_true": Y, "y_pred": P, name: S}) == values(truth=Y, predicted=P, score=S)
    assert reading({"y_true": Y, "y_pred": P, name: NOISE})["score"] == "none"


def test_any_word_may_name_the_class_of_the_only_probability():
    assert values({"y_true": Y, "prob_match": S}) == values(truth=Y, score=S)


def test_p_true_may_be_the_probability_of_the_true_class():
    of_the_truth = np.where(Y, S, 1 - S)
    assert answers({"y": Y, "prob_true": of_the_truth}) == [{"score": "prob_true"}]
    assert reading({"y": Y, "pred": P, "p_true": of_the_truth})["score"] == "none"
    assert reading({"y": Y, "pred": P, "p_true": S})["score"] == "p_true"


def test_names_that_either_side_may_have_are_not_guessed():
    truth, said = ANIMALS[CODES], ANIMALS[SHARES.argmax(axis=1)]
    assert_refused(["no predictions"], {"expected": truth, "actual": said})
    assert answers({"response": said, "answer": truth}) == [{"truth": "response"}, {"truth": "answer"}]
    assert reading({"response": said, "label": truth})["predicted"] == "response"


def test_a_truth_that_a_predictions_name_mentions():
    found = reading({"is_weekend": COIN, "is_fraud": Y, "fraud_prob": S, "predicted_is_fraud": P})
    assert [found[option] for option in ("truth", "predicted", "score")] == [
        "is_fraud",
        "predicted_is_fraud",
        "fraud_prob",
    ]


def test_unnamed_columns_that_give_the_labels():
    found = reading({"humidity": NOISE, "calm": 1 - S, "storm": S, "pred": P, "target": Y})
    assert found["score"] == {"model": {"calm": "0", "storm": "1"}}


def test_a_bare_class_that_is_never_true_keeps_its_column():
    table = pd.DataFrame(SHARES, columns=ANIMALS).assign(obs=ANIMALS[CODES])[CODES < 2]
    assert values(table)["accuracy"] == approx((SHARES.argmax(axis=1) == CODES)[CODES < 2].mean())


def test_a_usual_name_that_has_nothing_to_do_with_the_rest_is_asked_about():
    assert answers({"y": Y, "score": NOISE, "old_prob": S})[0] == {"score": "old_prob"}
    assert answers({"y": Y, "fitted": COIN, "y_prob": S})[0] == {"predicted": "none", "score": "y_prob"}
    assert answers({"y": Y, "y_pred": P, "score": 900 * NOISE})[1] == {"predicted": "y_pred", "score": "none"}
    assert reading({"y": Y, "y_prob": NOISE})["score"] == "y_prob"


def test_two_forms_of_one_score_are_no_question():
    for other in (LOGIT, np.maximum(S, 1 - S)):
        assert reading({"y": Y, "score": other, "y_prob": S})["score"] == "y_prob"
    assert answers({"y": Y, "pred": P, "prob_raw": S, "prob_tuned": S**2}) == [
        {"score": "prob_raw"},
        {"score": "prob_tuned"},
    ]
    assert answers({"y": Y, "score": OTHER, "y_prob": S}) == [{"score": "y_prob"}, {"score": "score"}]


@pytest.mark.parametrize("name", ["p.csv", "p.parquet", "p.jsonl"])
def test_a_model_whose_column_starts_late(name):
    table = pd.concat([pd.DataFrame(PLAIN["two models"])] * 4, ignore_index=True)
    table.loc[: len(table) - 40, "prob_new"] = np.nan
    records = (json.dumps({key: cell for key, cell in row.items() if cell == cell}) for row in table.to_dict("records"))
    Path("p.jsonl").write_text("\n".join(records))
    table.to_csv("p.csv", index=False)
    table.to_parquet("p.parquet")
    assert names(name) == ["old", "new"]


@pytest.mark.parametrize(
    "header",
    [
        "clase_real,predicción,probabilidad",
        "Classe réelle,Classe prédite,Probabilité",
        "Wahre Klasse,Vorhersage,Wahrscheinlichkeit",
        "rótulo verdadeiro,previsão,probabilidade",
        "Aktual,Prediksi,Probabilitas",
        "gerçek,tahmin,olasılık",
        "Истинный класс,Прогноз,Вероятность",
        "真实标签,预测标签,预测概率",
        "正解ラベル,予測ラベル,確率",
        "실제값,예측값,확률",
    ],
)
def test_other_languages(header):
    path = write(pd.DataFrame({"a": Y, "b": P, "c": S}).to_csv(index=False, header=header.split(",")))
    assert [reading(path)[option] for option in ("truth", "predicted", "score")] == header.split(",")
    assert "guessed_columns" not in codes(path)


@pytest.mark.parametrize("line", ["Jane Roe,1,0.93", "Jane Roe,spam,spam"])
@pytest.mark.parametrize("options", [{}, {"truth": "y"}])
def test_a_row_of_data_is_never_printed_as_the_header(line, options):
    rows = [line, *(f"Person {at},{line.partition(',')[2]}" for at in range(9))]
    with pytest.raises(clfreport.InputError, match="add a line of column names") as refusal:
        clfreport.evaluate(write("\n".join(rows)), **options)
    assert "Jane" not in str(refusal.value)


def test_every_question_comes_in_one_message():
    table = stacked("arm", ["a", "b"]).assign(actual=lambda table: table.y_true[::-1].to_numpy())
    table = table.assign(**{name: np.array(["cat", "dog"])[table[name]] for name in ("y_true", "actual")})
    with pytest.raises(clfreport.InputError, match=r"\(1\) .* \(2\) .* \(3\) ") as asked:
        clfreport.evaluate(table)
    firsts = [question.answers[0] for question in asked.value.questions]
    assert firsts == [{"truth": "y_true"}, {"model": "arm"}, {"positive": "cat"}]
    assert names(table, **firsts[0], **firsts[1], **firsts[2]) == ["a", "b"]


# Classes and scores


def test_classes_that_look_missing():
    signs = np.array(["+", "0", "-"])
    assert result({"y_true": signs[CODES], "y_pred": signs[SHARES.argmax(axis=1)]})["n"] == ROWS
    words = np.array(["yes", "no", "N/A"])
    table = {"y_true": words[CODES], "y_pred": words[SHARES.argmax(axis=1)]}
    are_known = (CODES < 2) & (SHARES.argmax(axis=1) < 2)
    assert [result(table, **answer)["n"] for answer in answers(table)] == [ROWS, are_known.sum()]


@pytest.mark.parametrize("classes", [["yes", "no", "null"], ["-100", "0", "100"], ["a", "A", "?"]])
def test_what_the_classes_option_lists_is_a_class(classes):
    truth, said = (np.array(classes)[one] for one in (CODES, SHARES.argmax(axis=1)))
    found = result({"y_true": truth, "y_pred": said}, classes=classes)
    assert (found["classes"], found["n"]) == (classes, ROWS)
    assert found["models"][0]["metrics"]["accuracy"]["value"] == approx((truth == said).mean())


def test_classes_that_differ_only_in_case_are_asked_about():
    letters = np.array(list("aAbB"))
    table = {"y_true": letters[np.arange(400) % 4], "y_pred": letters[np.arange(400) // 2 % 4]}
    assert [len(answer["classes"]) for answer in answers(table)] == [4, 2]


def test_sparks_indexed_labels_keep_their_own_names():
    table = {
        "label": Y,
        "indexedLabel": 1 - Y,
        "prediction": 1 - P,
        "probability": np.column_stack([S, 1 - S]).tolist(),
    }
    assert result(table)["positive"] == "1"
    assert values(table) == approx(values(truth=Y, predicted=P, score=S))
    named = result({"Species": ANIMALS[CODES], "SpeciesIndex": 2 - CODES, "prediction": 2 - SHARES.argmax(axis=1)})
    assert named["classes"] == ["fox", "dog", "cat"]
    assert named["models"][0]["metrics"]["accuracy"]["value"] == approx((SHARES.argmax(axis=1) == CODES).mean())
    assert answers({"label": Y, "target": 1 - Y, "prediction": P}) == [{"truth": "label"}, {"truth": "target"}]


def test_a_class_that_comes_once_and_last_keeps_its_code():
    order = np.append(np.flatnonzero(CODES < 2)[:200], np.flatnonzero(CODES == 2)[0])
    assert values({"label": CODES[order], "label_name": ANIMALS[CODES[order]], "pred": CODES[order]})["accuracy"] == 1


def test_raw_outputs():
    margin = result({"label": Y, "margin": LOGIT})["models"][0]
    assert (margin["threshold"], margin["metrics"]["accuracy"]["value"]) == (0, approx(((LOGIT >= 0) == Y).mean()))
    assert margin["metrics"]["brier"]["value"] is None  # a margin makes no claim of probability
    logits = np.log(SHARES) + RNG.normal(3, size=(ROWS, 1))
    assert values({"label": CODES, "scores": logits.tolist()}) == approx(values(truth=CODES, score=SHARES))


def test_a_list_of_scores_in_the_order_of_text():
    truth, shares = multiclass(600, 12)
    table = {"y_true": truth, "probs": shares[:, sorted(range(12), key=str)].tolist()}
    assert values(table, **answers(table)[0])["accuracy"] == approx(sk.accuracy_score(truth, shares.argmax(axis=1)))
    assert values(table | {"probs": shares.tolist()}) == values(truth=truth, score=shares)


def test_labels_that_are_always_one_class_do_not_flip_a_score():
    assert values({"y": Y, "y_pred": 1 + 0 * P, "y_prob": S / 3})["roc_auc"] == approx(sk.roc_auc_score(Y, S))


# Structure


def test_a_product_is_not_a_model():
    panel = pd.MultiIndex.from_product([range(30), ["Alpha", "Beta"], range(12)], names=["store_id", "model", "week"])
    assert names(binary(len(panel)).set_axis(panel).reset_index()) == ["y_score"]


def test_blocks_under_an_unknown_name_are_asked_about():
    table = stacked("language", ["en", "de", "fr"])
    assert answers(table) == [{"model": "language"}, {"model": "none"}]
    assert (result(table, model="none")["n"], result(table, model="none")["repeats"]) == (200, 3)


def test_models_with_cases_of_their_own_are_asked_about():
    table = binary(500).assign(model=np.where(np.arange(500) < 220, "xgboost", "bert"))
    assert answers(table) == [{"model": "model"}, {"model": "none"}]


def test_seeds_of_one_size_with_other_truths_are_asked_about():
    table = binary(600).assign(seed=np.arange(600) // 200)
    assert [result(table, **answer)["n"] for answer in answers(table)] == [200, 600]


@pytest.mark.parametrize("by", [["y_score"], ["fold", "y_score"], ["y_true", "y_score"]])
def test_sorted_folds_are_not_repeats(by):
    table = pd.concat([binary(200, seed, prevalence=0.02).assign(fold=seed) for seed in range(5)])
    assert result(table.sort_values(by))["repeats"] is None


def test_a_few_people_are_clusters_only_if_their_rows_are_alike():
    table = patients(8)
    assert result(table)["clusters"] == 8
    assert result(table.assign(patient_id=RNG.permutation(table.patient_id)))["clusters"] is None


def test_a_value_that_holds_a_whole_class_is_not_one_cluster():
    table = binary(2_000).assign(family=lambda table: np.where(table.y_true, table.index % 30, "benign"))
    assert result(table)["clusters"] == 30 + (table.y_true == 0).sum()
    one_sick = binary(400).assign(patient_id=np.arange(400) // 20, y_true=(np.arange(400) < 20) * 1)
    assert result(one_sick)["clusters"] == 20


def test_the_parts_of_a_folder():
    Path("dask").mkdir()
    Path("hub").mkdir()
    for at in range(2):
        binary(100, at).to_csv(f"dask/{at}.part", index=False)
    for name in ("data-00000-of-00001.arrow", "cache-0a1b2c.arrow"):
        table = pa.Table.from_pandas(binary(100))
        with pa.ipc.new_stream(f"hub/{name}", table.schema) as stream:
            stream.write_table(table)
    assert [(result(name)["n"], names(name)) for name in ("dask", "hub")] == [(200, ["y_score"]), (100, ["y_score"])]


def test_a_file_with_no_truth_is_refused_whatever_else_it_holds():
    assert_refused(["no column of true classes"], {"features": [[2.0, 0.0, 2.0]] * 300, "prediction": P[:300]})
