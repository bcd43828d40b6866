"""Several labels a row, however they are saved."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import LABELS, answers, assert_refused, codes, flat, multiclass, result, tagged, text_of, values, write
from scipy import sparse

import clfreport

TRUE, SCORES = tagged()
SAID = (SCORES >= 0.5) * 1


def columns(form, matrix, names=LABELS):
    return pd.DataFrame(matrix, columns=[form.format(name.replace(" ", "_")) for name in names])


def lists(matrix):
    return [[name for name, has in zip(LABELS, row, strict=True) if has] for row in matrix]


def cells(form):
    return pd.DataFrame({"labels": map(form, lists(TRUE)), "predictions": map(form, lists(SAID))})


def codes_of(matrix, separator, form="{}"):
    return [form.format(separator.join(map(str, np.flatnonzero(row)))) for row in matrix]


def side_by_side(*parts):
    return pd.concat(parts, axis=1)


def saved(frame):
    frame.to_csv("p.csv", index=False)
    return "p.csv"


def counts(source=None, **options):
    found = result(source, **options)
    assert found["task"] == "multilabel"
    return {name.replace("_", " "): row for name, row in found["models"][0]["confusion"].items()}


EXPECTED = {
    name: {
        cell: int(((t == a) & (s == b)).sum())
        for cell, a, b in [("tp", 1, 1), ("fp", 0, 1), ("fn", 1, 0), ("tn", 0, 0)]
    }
    for name, t, s in zip(LABELS, TRUE.T, SAID.T, strict=True)
}
WIDE = side_by_side(columns("true_{}", TRUE), columns("prob_{}", SCORES))
LAYOUTS = {
    "scores": WIDE,
    "suffixes": side_by_side(columns("{}_true", TRUE), columns("{}_pred", SAID), columns("{}_proba", SCORES)),
    "bare truth": side_by_side(columns("{}", TRUE), columns("{}_score", SCORES)).assign(is_new=TRUE[::-1, 0]),
    "yes and no": side_by_side(columns("y_true_{}", np.where(TRUE, "Yes", "No")), columns("y_pred_{}", SAID == 1)),
    "label stem": side_by_side(columns("label_{}", TRUE), columns("logit_{}", np.log(SCORES / (1 - SCORES)))),
    "percent": side_by_side(columns("actual {}", TRUE), columns("probability ({})", 100 * SCORES)),
    "blank for no": side_by_side(columns("true_{}", np.where(TRUE, "1", "")), columns("prob_{}", SCORES)),
    "other order": side_by_side(columns("true_{}", TRUE), columns("prob_{}", SCORES).iloc[:, ::-1]),
    "json": cells(json.dumps),
    "python": cells(str),
    "tuples": cells(lambda names: str(tuple(names))),
    "sets": cells(lambda names: str(set(names))),
    "numpy": cells(lambda names: str(np.array(names))),
    "bars": cells("|".join),
    "semicolons": cells("; ".join),
    "commas": cells(", ".join),
    "capitals": cells("|".join).assign(predictions=lambda table: table.predictions.str.upper().replace("", "None")),
    "joined, with scores": side_by_side(cells("|".join).labels, columns("prob_{}", SCORES)),
    "own name": cells("|".join).set_axis(["tags", "predicted_tags"], axis=1),
    "short stems": side_by_side(columns("y_{}", TRUE), columns("p_{}", SCORES)),
    "codes beside names": cells(str)
    .rename(columns={"labels": "label_names"})
    .assign(labels=codes_of(TRUE, ", ", "[{}]")),
    "list and joined": cells(str).assign(predictions=cells(",".join).predictions),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_counts(name):
    assert counts(saved(LAYOUTS[name])) == EXPECTED


def test_lists_in_parquet_and_json_lines():
    cells(list).to_parquet("p.parquet")
    cells(list).to_json("p.jsonl", orient="records", lines=True)
    assert counts("p.parquet") == counts("p.jsonl") == EXPECTED


@pytest.mark.parametrize(
    "arrays",
    [
        {"truth": TRUE, "predicted": SAID, "classes": LABELS},
        {"truth": TRUE == 1, "score": SCORES, "classes": LABELS},
        {"truth": TRUE.tolist(), "predicted": SCORES.tolist(), "classes": LABELS},
        {"truth": sparse.csr_matrix(TRUE), "predicted": sparse.csr_matrix(SAID), "classes": LABELS},
        {"truth": columns("{}", TRUE), "score": columns("{}", SCORES).iloc[:, ::-1]},
        {"truth": lists(TRUE), "predicted": [set(names) for names in lists(SAID)]},
        {"truth": [np.flatnonzero(row) for row in TRUE], "score": SCORES, "classes": LABELS},
    ],
)
def test_arrays(arrays):
    assert counts(**arrays) == EXPECTED


@pytest.mark.parametrize("separator", [" ", ","])
def test_joined_codes(separator):
    table = pd.DataFrame({"y_true": codes_of(TRUE, separator), "y_pred": codes_of(SAID, separator)})
    assert counts(saved(table), classes=LABELS) == EXPECTED


def test_a_stray_cell_is_named():
    for column in ("true_bug", "prob_bug"):
        assert_refused([column, "'oops'"], saved(WIDE.assign(**{column: ["oops", *WIDE[column][1:]]})))


def test_printed_indicator_arrays():
    table = pd.DataFrame({"y_true": map(str, TRUE), "y_prob": map(str, SCORES.tolist())})
    assert counts(saved(table), classes=LABELS) == EXPECTED


def test_columns_that_are_named_by_options():
    table = side_by_side(columns("{}", TRUE), pd.DataFrame(SCORES, columns=list("wxyz")))
    assert counts(table, truth=list(table.columns[:4]), score="w,x,y,z") == EXPECTED


@pytest.mark.parametrize(
    ("truths", "predictions"),
    [
        (columns("{}", TRUE), columns("{}", SCORES)),
        (columns("true_{}", TRUE), columns("prob_{}", SCORES)),
        (cells("|".join)[["labels"]], cells("|".join)[["predictions"]]),
    ],
)
def test_a_truth_file_with_rows_that_have_no_partner(truths, predictions):
    truths = pd.concat([truths, truths[TRUE.any(axis=1)][:5]], ignore_index=True)
    truths.assign(id=truths.index)[::-1].to_csv("truth.csv", index=False)
    source = saved(predictions.assign(id=predictions.index))
    assert counts(source, truth_path="truth.csv") == EXPECTED
    assert result(source, truth_path="truth.csv")["rows_left_out"] == 5


def test_a_sorted_file_whose_first_rows_have_one_label():
    table = pd.concat([pd.DataFrame({"labels": ["bug", "urgent"] * 1500, "predictions": "bug"}), cells("|".join)])
    assert counts(saved(table))["bug"]["tp"] == EXPECTED["bug"]["tp"] + 1500


def test_a_spreadsheets_empty_rows_are_no_cases():
    text = cells("|".join).assign(ticket=range(300)).to_csv(index=False) + ",,\n" * 4
    assert counts(write(text)) == EXPECTED and result("p.csv")["rows_left_out"] == 0


@pytest.mark.parametrize(
    "names",
    [
        ["Home, garden", "Food, drink", "Toys"],
        ["Carcinoma", "Carcinoma, ductal", "Carcinoma, lobular"],
        ["male|young", "male|old", "female|young", "female|old"],
        ["[0, 10]", "[10, 20]", "(20, 30]"],
        ["north", "east", "north east", "south", "south east"],
        ["[CLS]", "[SEP]", "[MASK]"],
    ],
)
def test_a_name_that_holds_a_mark_stays_one_class(names):
    found = result({"y_true": names * 9, "y_pred": sorted(names * 9)})
    assert (found["task"], set(found["classes"])) == ("multiclass", set(names))


def test_one_hot_columns_are_one_class_a_row():
    truth, shares = multiclass()
    table = side_by_side(columns("true_{}", np.eye(4, dtype=int)[truth]), columns("prob_{}", shares))
    assert values(table) == values(truth=np.eye(4)[truth], score=shares) == values(truth=truth, score=shares)


def test_two_targets_that_are_not_yes_or_no_are_two_tasks():
    table = WIDE.assign(true_tone=list("abc") * 100, pred_tone=list("abb") * 100)
    assert_refused(["'true_tone'", "truth='true_bug'"], table)
    assert values(table, truth="true_tone")["accuracy"] == approx(2 / 3)


@pytest.mark.parametrize("name", ["scores", "joined, with scores", "suffixes"])
def test_positive_gives_one_labels_binary_report(name):
    found = result(LAYOUTS[name], positive="bug")
    assert (found["task"], found["positive"]) == ("binary", "bug")
    assert values(LAYOUTS[name], positive="bug") == values(truth=TRUE[:, 1], score=SCORES[:, 1])


@pytest.mark.parametrize("unknown", [np.nan, -1])
@pytest.mark.parametrize("in_arrays", [False, True])
def test_an_unknown_truth_is_left_out_for_its_own_label_alone(unknown, in_arrays):
    truth = TRUE.astype(float)
    truth[:30, 1], truth[-5:] = unknown, unknown
    table = side_by_side(columns("true_{}", truth), columns("prob_{}", SCORES))
    given = {"truth": truth, "score": SCORES, "classes": LABELS} if in_arrays else {"source": saved(table)}
    assert {label: sum(cells.values()) for label, cells in counts(**given).items()} == {
        label: 265 if label == "bug" else 295 for label in LABELS
    }
    assert [result(**given, positive=label)["n"] for label in ("bug", "urgent")] == [265, 295]


def test_no_prediction_is_needed_where_the_truth_is_unknown():
    is_known = np.arange(300)[:, None] % 4 != np.arange(4)
    truth = columns("true_{}", np.where(is_known, TRUE, np.nan))
    for form, said in (("prob_{}", SCORES), ("pred_{}", SAID)):
        blanked = side_by_side(truth, columns(form, np.where(is_known, said, np.nan)))
        assert counts(blanked) == counts(side_by_side(truth, columns(form, said)))


def test_names_that_change_places_but_never_come_alone_are_asked_about():
    routes = ["LAX|JFK", "JFK|LAX", "SFO|JFK", "JFK|SFO"]
    table = {"y_true": routes * 9, "y_pred": sorted(routes * 9)}
    assert answers(table) == [{"multilabel": False}, {"multilabel": True}]
    assert [result(table, multilabel=flag)["task"] for flag in (False, True)] == ["multiclass", "multilabel"]


def test_a_file_that_names_each_label_twice():
    table = side_by_side(columns("{}", TRUE), columns("{}", SCORES))
    assert counts(saved(table)) == EXPECTED


def test_a_sentence_is_no_answer_and_is_shown_nowhere():
    table = cells("|".join)
    table.loc[:9, "predictions"] = "I am sorry but I cannot|Jane Roe"
    evaluation = clfreport.evaluate(table)
    found = evaluation.to_dict()
    assert (found["classes"], found["models"][0]["unanswered"]) == (LABELS, 10)
    assert evaluation.metric("accuracy").value == approx((TRUE == SAID).all(axis=1)[10:].sum() / 300)
    assert "Jane" not in evaluation.report().to_html() + json.dumps(found)


def test_labels_that_were_made_up_are_false_alarms_but_are_not_named():
    table = pd.concat([cells("|".join), columns("prob_{}", SCORES)], axis=1)
    table.loc[:1, "predictions"] += ["|jane", "|joe"]
    assert counts(table) == EXPECTED | {"(made up)": {"tp": 0, "fp": 2, "fn": 0, "tn": 298}}
    assert values(table)["roc_auc_macro"] == values(WIDE)["roc_auc_macro"]
    table.loc[:40, "predictions"] += "|outage"
    assert counts(table)["outage"]["fp"] == 41


def test_labels_that_differ_only_in_marks_stay_apart():
    names = ["c", "c++", "c#", "1-23"]
    table = side_by_side(columns("true_{}", TRUE, names), columns("prob_{}", SCORES, names))
    assert counts(table) == dict(zip(names, EXPECTED.values(), strict=True))


def test_a_label_that_nothing_predicts_is_named():
    assert "labels_skipped" in codes(WIDE.drop(columns="prob_bug"))


def test_models_side_by_side_stacked_and_in_files_agree():
    other = (SCORES * 0.8).round(6)
    wide = side_by_side(columns("true_{}", TRUE), columns("prob_{}_a", SCORES), columns("prob_{}_b", other))
    blocks = [side_by_side(columns("true_{}", TRUE), columns("prob_{}", s)) for s in (SCORES, other)]
    stack = pd.concat([block.assign(model=name) for block, name in zip(blocks, "ab", strict=True)])
    shuffled = [blocks[0].assign(id=range(300)), blocks[1].assign(id=range(300))[::-1]]
    gaps = [flat(result(source)["comparisons"][0]["metrics"]) for source in (wide, stack, shuffled)]
    assert gaps[0] == approx(gaps[1]) and gaps[0] == approx(gaps[2])
    assert [model["name"] for model in result(wide)["models"]] == ["a", "b"]


def test_what_cannot_apply_is_refused_or_skipped():
    assert_refused(["min_recall", "positive option"], WIDE, min_recall=0.9)
    assert_refused(["'true_bug'", "yes or no"], pd.concat([WIDE] * 7 + [WIDE.assign(true_bug=2)]))
    assert_refused(["No row has any true label"], truth=0 * TRUE, score=SCORES)
    assert_refused(["4 labels", "3"], truth=TRUE, score=SCORES[:, :3])
    assert_refused(["threshold option"], truth=TRUE, score=SCORES + 200)
    assert "positive option" in text_of(clfreport.evaluate(WIDE).calibration())
