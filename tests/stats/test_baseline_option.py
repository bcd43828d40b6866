"""`focus` and `baseline`, and requirements on a change or on the worst group."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from samples import ROOT, assert_refused, binary, multiclass, result, scores_for, text_of, values
from sklearn import metrics

import clfreport

TRUE, RNG = binary(2000).y_true, np.random.default_rng(3)
LIVE, WORSE, BETTER = (scores_for(TRUE, RNG, separation).round(5) for separation in (1.5, 1.0, 2.0))
GAP = metrics.roc_auc_score(TRUE, WORSE) - metrics.roc_auc_score(TRUE, LIVE)


def table(**scores):
    return {"y_true": TRUE} | {f"prob_{name}": score for name, score in scores.items()}


def save(name, score):
    binary(2000)[["y_true"]].assign(y_prob=score).to_csv(name, index=False)
    return name


def store(score, **options):
    Path("last.json").write_text(json.dumps(result(truth=TRUE, score=score, **options)))
    return "last.json"


@pytest.mark.parametrize(
    "given",
    [
        lambda: (table(live=LIVE, new=WORSE), "live"),
        lambda: (save("new.csv", WORSE), save("old.csv", LIVE)),
        lambda: ([save("old.csv", LIVE), save("new.csv", WORSE)], "old.csv"),
        lambda: ([save("old.csv", LIVE), save("new.csv", WORSE)], "old"),
        lambda: (table(new=WORSE), table(live=LIVE)),
        lambda: (save("new.csv", WORSE), store(LIVE)),
        lambda: (table(new=WORSE), result(table(live=LIVE, bad=WORSE))),
        lambda: (table(new=WORSE), clfreport.evaluate(table(live=LIVE))),
    ],
)
def test_a_worse_model_is_reported_with_its_own_numbers(given):
    source, baseline = given()
    evaluation = clfreport.evaluate(source, baseline=baseline, require="roc_auc.change.low>-0.01")
    found = evaluation.to_dict()
    assert evaluation.metric("roc_auc").value == approx(metrics.roc_auc_score(TRUE, WORSE))
    assert found["change"]["metrics"]["roc_auc"]["value"] == approx(GAP) and found["n"] == 2000
    assert "is clearly worse than the baseline" in found["verdict"].split(". ")[0]
    (outcome,) = found["requirements"]
    assert (outcome["model"], outcome["passed"]) == (found["focus"], False) and outcome["value"] < GAP
    assert found["advice"][0]["model"] == found["change"]["baseline"]
    assert evaluation.comparison().title == "What changed?"
    assert f"AUC is {evaluation.metric('auc').value:.2f}" in evaluation.roc().charts[0].title


@pytest.mark.parametrize(
    ("score", "words", "advice"),
    [(BETTER, "is clearly better than", "Use “new”"), (LIVE, "is not clearly different", "lost nothing that matters")],
)
def test_a_model_that_is_no_worse(score, words, advice):
    found = result(table(live=LIVE, new=score), baseline="live", require="auc.change.low>-0.01")
    assert words in found["verdict"] and advice in found["advice"][0]["text"] and found["requirements"][0]["passed"]


def test_a_loss_in_another_measure_is_told_though_the_auc_is_the_same():
    found = result(table(live=LIVE, new=LIVE**2), baseline="live")
    assert "clearly worse on balanced accuracy" in found["verdict"] and "decide whether" in found["advice"][0]["text"]


def test_with_a_focus_only_that_model_must_pass():
    source = table(live=LIVE, new=BETTER, old=WORSE)
    found = result(source, focus="live", require="auc>0.8")
    assert found["focus"] == "live" and [(one["model"], one["passed"]) for one in found["requirements"]] == [
        ("live", True)
    ]
    assert found["verdict"].startswith("“live”: of")
    assert result(source, baseline="live")["focus"] == result(source)["focus"] == "new"
    assert "All the models" in text_of(clfreport.evaluate(source, baseline="live").comparison())


def test_any_metric_can_have_a_change_and_shared_rows_narrow_it():
    near = (LIVE + RNG.normal(0, 0.02, 2000)).clip(0.001, 0.999)
    picks = RNG.integers(2000, size=(200, 2000))
    gaps = [
        metrics.average_precision_score(TRUE[r], near[r]) - metrics.average_precision_score(TRUE[r], LIVE[r])
        for r in picks
    ]
    rules = "ap.change.low>0, ap.change.high>0, ks.change>-1, recall[0].change>-1"
    low, high, *rest = (
        one["value"] for one in result(table(a=LIVE, b=near), baseline="a", require=rules)["requirements"]
    )
    assert high - low == approx(3.92 * np.std(gaps), rel=0.25)
    now, before = (values(truth=TRUE, score=score) for score in (near, LIVE))
    assert rest == approx([now["ks"] - before["ks"], now["specificity"] - before["specificity"]])


def test_a_result_at_another_level_and_one_from_the_first_release():
    at_95, at_80 = (result(table(new=WORSE), baseline=store(LIVE, confidence_level=level)) for level in (0.95, 0.8))
    assert at_80["change"]["metrics"]["roc_auc"] == approx(at_95["change"]["metrics"]["roc_auc"], abs=0.001)
    path = ROOT / "tests" / "released" / "result-1.json"
    stored = json.loads(path.read_text(encoding="utf-8"))
    names = np.array([name for name in stored["classes"] if name != stored["positive"]] + [stored["positive"]])
    found = result(truth=names[TRUE], score=LIVE, positive=stored["positive"], baseline=path)
    assert found["change"]["metrics"]["roc_auc"]["baseline"] == max(
        m["metrics"]["roc_auc"]["value"] for m in stored["models"]
    )


def test_a_folder_that_is_named_like_a_model_is_the_baseline_only_as_a_path():
    Path("live").mkdir()
    save("live/part.csv", BETTER)
    source = table(live=LIVE, new=WORSE)
    assert result(source, baseline="live")["change"]["metrics"]["roc_auc"]["value"] == approx(GAP)
    assert result(source, baseline="live/", focus="new")["change"]["metrics"]["roc_auc"]["value"] < GAP


def test_a_stored_cost_counts_only_at_the_same_prices():
    same, other = (
        result(table(new=LIVE), baseline=store(LIVE, cost_false_negative=c), cost_false_negative=5) for c in (5, 1)
    )
    assert same["change"]["metrics"]["cost_per_case"]["value"] == 0
    assert "cost_per_case" not in other["change"]["metrics"] and "not clearly different" in other["verdict"]


def test_the_page_is_named_after_the_new_file():
    evaluation = clfreport.evaluate(save("new.csv", WORSE), baseline=save("old.csv", LIVE))
    assert evaluation.report().title == "Model report: new.csv"


def test_what_is_refused():
    source = table(live=LIVE, new=WORSE)
    assert_refused(["'lvie'", "'live', 'new'"], source, baseline="lvie")
    assert_refused(["'gone.json'", "no file"], table(new=WORSE), baseline="gone.json")
    assert_refused(["same model"], source, baseline="live", focus="live")
    assert_refused(["baseline option"], source, require="auc.change>0")
    assert_refused(["by option"], source, require="recall.worst>0")
    assert_refused(["positive option"], source, baseline=store(LIVE, positive=0))
    truth, shares = multiclass()
    assert_refused(["another task"], truth=truth, score=shares, baseline=store(LIVE))
    assert_refused(["not a whole result"], source, baseline={"schema_version": 1})
    with pytest.raises(clfreport.InputError, match="never written over"):
        clfreport.evaluate(source, baseline=store(LIVE)).report().save("r.html", "last.json")


def test_the_worst_group_follows_the_conditions_direction_and_skips_tiny_groups():
    site = np.where(np.arange(2000) < 20, "tiny", np.array(["a", "b", "c"])[np.arange(2000) % 3])
    score = np.where(site == "b", WORSE, np.where(site == "tiny", 0, LIVE))
    rules = "recall.worst>=0.5, fpr.worst<=0.5, recall.worst.low>0"
    evaluation = clfreport.evaluate(truth=TRUE, score=score, by=site, require=rules)
    groups = [evaluation.to_dict()["segments"]["group"][name]["models"][0]["metrics"] for name in "abc"]
    assert [one["value"] for one in evaluation.to_dict()["requirements"]] == [
        min(group["recall"]["value"] for group in groups),
        max(group["false_positive_rate"]["value"] for group in groups),
        min(group["recall"]["low"] for group in groups),
    ]
    with pytest.raises(clfreport.RequirementError, match="where group is “b”"):
        evaluation.check()


def test_blanks_do_not_pass_a_gate_on_a_group_or_a_change():
    site = np.arange(2000) % 2
    skipping = np.where((site == 1) & (TRUE == 1) & (LIVE < 0.5), np.nan, LIVE)
    found = result(
        truth=TRUE, score=skipping, by=site, baseline=store(LIVE), require="accuracy.change>0.01, recall.worst>0"
    )
    assert [one["passed"] for one in found["requirements"]] == [False, True]
