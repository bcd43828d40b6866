"""What a row is: models, tasks, folds, repeats and clusters."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import (
    answers,
    assert_refused,
    binary,
    codes,
    estimates,
    finding,
    flat,
    limits,
    patients,
    result,
    stacked,
    text_of,
)
from sklearn import metrics as sk

import clfreport


def shape(source=None, **options):
    found = result(source, **options)
    return [model["name"] for model in found["models"]], found["n"], found["repeats"], found["clusters"]


def shuffled(table):
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("column", "id", "order"),
    [
        ("model", "id", shuffled),
        ("arm", "sample_id", shuffled),
        ("strategy", "image_id", shuffled),
        ("Model Name", "patient_id", shuffled),
        ("model", "Unnamed: 0", shuffled),
        ("classifier", None, lambda table: table),
        ("arm", None, lambda table: table),
        ("arm", None, lambda table: table.iloc[np.arange(400).reshape(2, 200).T.ravel()]),
    ],
)
def test_stacked_models_are_compared_as_if_side_by_side(column, id, order):
    table = stacked(column, id=id)
    found = result(order(table))
    names = [model["name"] for model in found["models"]]
    wide = result(truth=table.y_true[:200], score={name: table.y_prob[table[column] == name] for name in names})
    assert sorted(names) == ["net", "tree"] and found["n"] == 200
    assert flat([model["metrics"] for model in found["models"]]) == approx(flat([m["metrics"] for m in wide["models"]]))
    assert flat(found["comparisons"]) == approx(flat(wide["comparisons"]))


def test_a_stack_that_cannot_be_lined_up_is_unpaired():
    found = result(shuffled(stacked(id=None)))
    assert (found["n"], len(found["models"]), found["comparisons"][0]["paired"]) == (200, 2, False)
    assert shape(stacked(names="abc")[:-100])[0] == list("abc")  # one model's run stopped half way


def test_a_column_whose_blocks_hold_different_cases_is_a_feature():
    table = binary(400).assign(model=np.resize(["van", "estate"], 400))
    assert shape(table) == shape(table.assign(id=np.arange(400))) == (["y_score"], 400, None, None)
    cars = patients().rename(columns={"patient_id": "driver_id"})
    assert shape(cars.assign(model=np.random.default_rng(0).choice(["van", "estate"], len(cars), p=[0.9, 0.1])))[0] == [
        "y_prob"
    ]
    assert shape(table, model="model")[0] == ["van", "estate"]
    assert shape(stacked(), model="none") == (["y_prob"], 200, 2, 200)


def test_a_grid_need_not_be_full_and_its_numbers_are_named():
    table = stacked("setting", names=range(3), id="rowIndex")
    table = table.assign(alpha=table.setting.map({0: 0.5, 1: 0.5, 2: 1.5}), k=table.setting.map({0: 3, 1: 9, 2: 3}))
    table = table.drop(columns="setting")
    assert answers(table) == [{"model": "alpha,k"}, {"model": "none"}]
    assert shape(table, model="alpha,k")[0] == ["alpha=0.5, k=3", "alpha=0.5, k=9", "alpha=1.5, k=3"]


def test_a_long_prompt_names_no_model():
    prompts = [f"You are a careful clerk at Secret Ltd. {'Read it twice. ' * 5}{at}" for at in range(2)]
    assert shape(stacked("prompt", prompts), model="prompt")[0] == ["prompt 1", "prompt 2"]


def test_among_many_models_all_are_ranked_and_the_top_are_tested():
    evaluation = clfreport.evaluate(stacked(names=[f"m{at}" for at in range(40)], rows=100))
    found = evaluation.to_dict()
    ranked = sorted(found["models"], key=lambda model: -model["metrics"]["roc_auc"]["value"])
    assert {pair[side] for pair in found["comparisons"] for side in "ab"} == {model["name"] for model in ranked[:10]}
    clearest = min((pair["metrics"]["accuracy"] for pair in found["comparisons"]), key=lambda gap: gap["p"])
    assert clearest["p_adjusted"] == approx(min(1, clearest["p"] * 780))
    assert "best of 40 models" in repr(evaluation) and ranked[-1]["name"] in text_of(evaluation.comparison())


def test_by_the_column_of_models_compares_them():
    assert shape(stacked(), by="model")[0] == ["tree", "net"]


@pytest.mark.parametrize("column", ["task", "gene"])
def test_stacked_tasks_are_asked_about_and_both_remedies_work(column):
    table = pd.concat([binary(100, seed).assign(id=np.arange(100), **{column: name}) for seed, name in enumerate("ab")])
    assert answers(table) == [{"where": f"{column}=a"}, {"cluster": "id"}]
    assert shape(table, where=f"{column}=a")[1:] == (100, None, None)
    assert shape(table, cluster="id")[1:] == (200, None, 100)


def test_a_persons_rows_are_no_models_unless_that_could_be():
    assert shape(stacked("slice", range(5), id="patient_id")) == (["y_prob"], 1_000, None, 200)
    assert shape(stacked("t", range(5), id="video_id")) == (["y_prob"], 1_000, None, 200)
    weeks = pd.concat([binary(100, seed).assign(id=np.arange(100), day=f"2026-03-0{seed + 1}") for seed in range(3)])
    assert shape(weeks)[1:] == (300, None, 100)
    table = stacked("arm", ["left", "right"], id="patient_id")
    assert answers(table) == [{"model": "arm"}, {"model": "none"}]
    assert shape(table, model="arm") == (["left", "right"], 200, None, None)
    assert shape(table, model="none") == (["y_prob"], 400, None, 200)


@pytest.mark.parametrize(
    ("column", "id"), [("seed", "id"), ("fold", "subject"), ("run", None), ("fold", None), ("Repeat", "item_id")]
)
def test_repeats_count_each_case_once(column, id):
    table = stacked(column, range(3), id=id)
    found = result(table)
    model = found["models"][0]
    assert (found["n"], found["repeats"], list(model["folds"]["each"])) == (200, 3, list("012"))
    assert model["metrics"]["roc_auc"]["value"] == approx(sk.roc_auc_score(table.y_true, table.y_prob))
    assert model["confusion"]["1"]["1"] == approx(((table.y_prob >= 0.5) & (table.y_true == 1)).sum() / 3)


def test_copies_add_no_evidence(frame):
    copies = pd.concat([frame.assign(id=np.arange(300), seed=seed) for seed in range(5)])
    once = estimates(frame)
    for table in (copies, copies.drop(columns="seed"), shuffled(copies.drop(columns="id"))):
        found = estimates(table)
        for name in once:
            assert found[name]["value"] == approx(once[name]["value"]), name
            if once[name]["low"] is not None and name not in ("average_precision", "calibration_slope"):
                assert limits(found[name]) == approx(
                    limits(once[name]), abs=0.08 * (once[name]["high"] - once[name]["low"])
                ), name


@pytest.mark.parametrize("column", ["fold", "run"])
def test_stratified_folds_sorted_by_class_are_not_repeats(column):
    truth = np.tile(np.repeat([0, 1], [40, 20]), 5)
    table = pd.DataFrame({"y_true": truth, column: np.repeat(range(5), 60), "inst#": np.tile(range(60), 5)})
    noise = np.random.default_rng(0).normal(size=300)
    assert shape(table.assign(logit=truth + noise))[1:] == (300, None, None)
    assert shape(table.assign(logit=truth + np.tile(noise[:60], 5) + noise / 5))[1:] == (60, 5, 60)


def test_models_seeds_and_patients_together():
    base = patients(30).assign(image_id=lambda table: np.arange(len(table)))
    noise = np.random.default_rng(0).random((4, len(base))) / 50
    table = pd.concat(
        [base.assign(model="ab"[at % 2], seed=at // 2, y_prob=base.y_prob * (1 - noise[at])) for at in range(4)]
    )
    for source in (shuffled(table), table.drop(columns="image_id")):
        found = result(source)
        assert (found["n"], found["repeats"], found["clusters"]) == (len(base), 2, 30)
        assert found["comparisons"][0]["paired"]


def test_each_fold_and_their_mean():
    table = binary(600).assign(fold=np.arange(600) % 4)
    folds = result(table)["models"][0]["folds"]
    aucs = [sk.roc_auc_score(rows.y_true, rows.y_score) for _, rows in table.groupby("fold")]
    assert [one["roc_auc"]["value"] for one in folds["each"].values()] == approx(aucs)
    assert folds["mean"]["roc_auc"]["value"] == approx(np.mean(aucs))
    assert limits(folds["mean"]["roc_auc"]) == approx(limits(estimates(table)["roc_auc"]), abs=0.012)
    assert clfreport.evaluate(table).folds().figure.axes[0].lines[0].get_xdata() == approx(aucs)
    assert "folds_disagree" not in codes(table)
    for no_folds in (
        result(table, fold="none"),
        result(table.assign(fold=np.arange(600))),
        result(table.assign(fold=table.fold / 7)),
    ):
        assert no_folds["models"][0]["folds"] is None


def test_where_folds_disagree_the_verdict_goes_by_their_mean():
    table = binary(1_200).assign(fold=np.arange(1_200) % 4)
    shifted = (table.y_score + table.fold) / 4
    found = result(
        truth=table.y_true,
        fold=table.fold,
        score={"shifted": shifted, "weaker": (table.y_score + 1.2 * table.y_score[::-1].to_numpy()) / 2.2},
    )
    pooled = [model["metrics"]["roc_auc"]["value"] for model in found["models"]]
    assert pooled[0] < pooled[1]
    assert (
        found["verdict"].startswith("On ranking the cases (AUC), “shifted” (0.8")
        and "Within a fold, its AUC averages 0.8" in found["verdict"]
    )
    assert [one["text"][:8] for one in found["findings"] if one["code"] == "folds_disagree"] == ["shifted:"]


def test_which_columns_give_clusters():
    table = patients()
    assert shape(table)[1:] == (len(table), None, 60)
    assert "60 patients; the ranges allow for that" in result(table)["rows"]
    for name, clusters in (("SubjectID", 60), ("shop_id", 60), ("patient_age", None), ("ward", None)):
        assert shape(table.rename(columns={"patient_id": name}))[3] == clusters
    assert shape(patients(19).rename(columns={"patient_id": "shop_id"}))[3] is None
    assert shape(table, cluster="none")[3] is None
    assert shape(truth=table.y_true, score=table.y_prob, cluster=table.patient_id)[3] == 60
    truth = np.arange(900) % 30
    assert shape({"y_true": truth.astype(str), "y_pred": truth.astype(str), "species_id": truth + 7})[3] is None


def test_of_several_columns_the_one_that_widens_most_is_used():
    table = patients()
    table = table.assign(user_id=np.random.default_rng(0).integers(25, size=len(table)))
    assert shape(table[table.columns[::-1]])[3] == shape(table)[3] == 60


def test_ids_that_first_repeat_late_are_found():
    table = binary(9_000).assign(speaker=np.minimum(np.arange(9_000), 5_000))
    table.to_csv("p.csv", index=False)
    assert shape("p.csv")[3] == 5_001


def test_very_few_clusters_cannot_tell_much():
    assert "only 5 patients, so this report cannot tell much" in finding("few_clusters", patients(5))
    assert "rough" in finding("few_clusters", patients(40))
    assert "few_clusters" not in codes(patients(41))


def test_no_cluster_is_named():
    table = patients(12)
    evaluation = clfreport.evaluate(table.assign(fold=table.patient_id))
    assert len(evaluation.to_dict()["models"][0]["folds"]["each"]) == 12
    assert "P0003Z" not in evaluation.report().to_html() + str(evaluation.to_dict()) + str(evaluation.folds().frame)
    assert_refused(["identifies patients"], table, by="patient_id")


def test_the_same_ids_with_new_outcomes_are_different_cases(frame):
    first = frame.assign(id=np.arange(300))
    found = result([first, binary(seed=1).assign(id=np.arange(300))])
    assert not found["comparisons"][0]["paired"] and "different cases" in found["rows"]
    strays = first.assign(y_true=first.y_true ^ (first.id < 5))
    assert_refused(["two different truths", "5 rows"], [first, strays])


def test_files_with_the_same_patients_are_paired():
    table = patients(models=("a", "b"))
    files = [table[["patient_id", "y_true", name]].rename(columns={name: "y_prob"}) for name in "ab"]
    found = result([files[0], files[1].sort_values("patient_id", ascending=False, kind="stable")])
    assert flat(found["comparisons"][0]["metrics"]) == approx(
        flat(result(table, score="a,b")["comparisons"][0]["metrics"])
    )


def test_the_methods_say_why_and_what_overrides_it():
    table = stacked().assign(fold=np.arange(400) % 4, site_id=np.arange(400) % 25)
    text = text_of(clfreport.evaluate(table).methods())
    assert "“model”: each block holds the same values of “id”. The model option overrides this." in text
    assert "The fold option overrides" in text and "The cluster option overrides" in text


def test_runs_of_one_truth_are_not_repeats():
    truth = np.repeat(binary(60).y_true.to_numpy(), 5)
    assert shape({"y_true": truth, "y_pred": truth[::-1], "fold": np.arange(300) // 60})[1:] == (300, None, None)
