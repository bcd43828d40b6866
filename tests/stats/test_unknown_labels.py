"""Labels whose truth is unknown for some rows, against scikit-learn on the cells that are known."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import LABELS, codes, finding, flat, limits, result, tagged, text_of
from sklearn import metrics

import clfreport
from clfreport.stats.metrics import MULTILABEL

ROWS = 600
TRUE, SCORES = tagged(ROWS)
SAID = SCORES >= 0.5
RNG = np.random.default_rng(2)
KNOWN = RNG.random(TRUE.shape) < [0.3, 0.9, 0.5, 0.7]
KNOWN[~KNOWN.any(axis=1), 1] = True
WEIGHT = RNG.gamma(2, size=ROWS)
OTHER = (SCORES + RNG.normal(0, 0.25, SCORES.shape)).clip(0, 1)
OWN = {"smoothed_npv": lambda tp, fp, fn, tn: (tn + 1) / (tn + fn + 2)}


def table(known=KNOWN, truth=TRUE, scores=SCORES, **columns):
    true = pd.DataFrame(np.where(known, truth, np.nan), columns=LABELS).add_prefix("true_")
    return true.join(pd.DataFrame(scores, columns=LABELS).add_prefix("prob_")).assign(**columns)


def two_models(known=KNOWN):
    return {"truth": pd.DataFrame(np.where(known, TRUE, np.nan)), "score": {"a": SCORES, "b": OTHER}}


def baselines(source, **options):
    return clfreport.evaluate(source, **options).metrics().frame.set_index("metric").baseline


def of_decisions(said, weight, known=KNOWN, truth=TRUE):
    """Each label on its own rows, the pooled figures on all the known cells, and each row on its known labels."""
    cells = {"y_true": truth[known], "y_pred": said[known], "sample_weight": (known * weight[:, None])[known]}
    masked = {"y_true": truth * known, "y_pred": said & known, "sample_weight": weight}
    return {
        "f1_micro": metrics.f1_score(**cells),
        "precision_micro": metrics.precision_score(**cells, zero_division=0),
        "recall_micro": metrics.recall_score(**cells),
        "hamming_loss": metrics.hamming_loss(**cells),
        "f1_macro": metrics.f1_score(**masked, average="macro", zero_division=np.nan),
        "f1_samples": metrics.f1_score(**masked, average="samples", zero_division=1),
        "accuracy": metrics.accuracy_score(**masked),
    }


def reference(weight, known=KNOWN, scores=SCORES):
    def each(measure, values):
        judged = [(code, rows) for code, rows in enumerate(known.T) if weight[rows].any()]
        return [measure(TRUE[rows, code], values[rows, code], sample_weight=weight[rows]) for code, rows in judged]

    said = scores >= 0.5
    matrices = np.array(each(metrics.confusion_matrix, said))
    return of_decisions(said, weight, known) | {
        "roc_auc_macro": np.mean(each(metrics.roc_auc_score, scores)),
        "average_precision_macro": np.mean(each(metrics.average_precision_score, scores)),
        "balanced_accuracy": np.average(each(metrics.balanced_accuracy_score, said), weights=matrices[:, 1].sum(1)),
        "smoothed_npv": np.mean([OWN["smoothed_npv"](tp, fp, fn, tn) for (tn, fp), (fn, tp) in matrices]),
    }


def assert_values(found, expected):
    assert {name: found[name]["value"] for name in expected} == approx(expected)


@pytest.mark.parametrize("weight", [np.ones(ROWS), WEIGHT])
def test_values_agree_with_scikit_learn_overall_by_group_and_by_fold(weight):
    site, fold = np.arange(ROWS) % 2, np.arange(ROWS) % 3
    found = result(table(site=site, fold=fold, w=weight), by="site", weight="w", metrics=OWN)
    assert_values(found["models"][0]["metrics"], reference(weight))
    assert_values(found["segments"]["site"]["1"]["models"][0]["metrics"], reference(weight * (site == 1)))
    in_fold = reference(weight * (fold == 2))
    del in_fold["smoothed_npv"]
    assert_values(found["models"][0]["folds"]["each"]["2"], in_fold)


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"weight": "w", "cluster": "ward"}])
def test_a_label_has_the_figures_and_threshold_of_a_binary_report_on_its_rows(options):
    frame = table(w=WEIGHT, ward=SCORES[:, 0].argsort().argsort() // 10)
    found = result(frame, **options)["models"][0]
    own = frame[KNOWN[:, 0]].rename(columns={"true_billing": "y_true", "prob_billing": "y_prob"})
    alone = result(own[["y_true", "y_prob", "w", "ward"]], **options)["models"][0]
    for name in ("precision", "recall", "specificity", "f1", "roc_auc"):
        assert found["per_class"]["billing"][name] == approx(alone["metrics"][name])
    chosen, expected = found["label_thresholds"]["billing"], alone["thresholds"]["best_f1"]
    assert chosen["threshold"] == expected["threshold"]
    # Clusters are dealt to the folds in the order that they first appear, which differs between the files.
    tolerance = 0.1 if "cluster" in options else 1e-6
    assert flat(chosen) == approx(flat(expected), rel=tolerance)


def test_scores_where_the_truth_is_unknown_change_nothing():
    split = np.where(np.arange(ROWS) % 2, "test", "validation")
    for options in ({}, {"tune_on": "split=validation"}):
        columns = {"split": split} if options else {}
        turned = table(scores=np.where(KNOWN, SCORES, 1 - SCORES), **columns)
        assert result(turned, **options) == result(table(**columns), **options)


def test_tuning_chooses_on_the_known_cells():
    is_test = np.arange(ROWS) % 2 == 1
    found = result(table(split=np.where(is_test, "test", "validation")), tune_on="split=validation")
    rows = KNOWN[:, 0] & ~is_test
    cut = result(truth=TRUE[rows, 0], score=SCORES[rows, 0])["models"][0]["thresholds"]["best_f1"]["threshold"]
    rows = KNOWN[:, 0] & is_test
    tn, fp, fn, tp = metrics.confusion_matrix(TRUE[rows, 0], SCORES[rows, 0] >= cut).ravel()
    assert found["models"][0]["confusion"]["billing"] == {"tp": tp, "fp": fp, "fn": fn, "tn": tn}


def test_influences_are_the_effect_of_a_little_more_weight():
    evidence = clfreport.evaluate(table(w=WEIGHT), weight="w")._analysis.focus.evidence
    before = reference(WEIGHT)
    for row in range(4):
        after = reference(WEIGHT + 1e-4 * (np.arange(ROWS) == row))
        for name in before.keys() - {"accuracy", "smoothed_npv"}:
            sign = -1 if name == "roc_auc_macro" else 1  # its influence is on the share of misordered pairs
            influence = sign * MULTILABEL[name].statistic.influence(evidence).values[row]
            assert influence == approx((after[name] - before[name]) / 1e-4, rel=1e-2, abs=1e-8), name


def test_intervals_and_differences_are_as_wide_as_a_bootstrap_of_the_rows():
    def measures(rows, scores):
        known, truth = KNOWN[rows], TRUE[rows]
        true, said = truth[known], scores[rows][known] >= 0.5
        return {"f1_micro": 2 * (true & said).sum() / (true.sum() + said.sum()), "hamming_loss": (true != said).mean()}

    picks = np.random.default_rng(1).integers(ROWS, size=(1000, ROWS))
    a, b = (pd.DataFrame([measures(rows, scores) for rows in picks]) for scores in (SCORES, OTHER))
    found = result(**two_models())
    for name in a:
        own, gap = found["models"][0]["metrics"][name], found["comparisons"][0]["metrics"][name]
        assert np.ptp(limits(own)) == approx(3.92 * a[name].std(), rel=0.1), name
        assert np.ptp(limits(gap)) == approx(3.92 * (a - b)[name].std(), rel=0.1), name


def test_copies_in_a_cluster_narrow_no_interval():
    plain = result(table())["models"][0]["metrics"]
    copied = table(ward=np.arange(ROWS)).loc[np.arange(ROWS).repeat(3)].reset_index(drop=True)
    longer = result(copied, cluster="ward")["models"][0]["metrics"]
    for name in ("f1_micro", "hamming_loss", "balanced_accuracy", "roc_auc_macro", "f1_macro"):
        assert limits(longer[name]) == approx(limits(plain[name]), abs=0.004), name


def test_no_skill_is_the_best_that_one_set_for_every_case_gets():
    truth, scores = tagged(ROWS, shares=np.array([0.8, 0.15, 0.7, 0.1]))
    known = np.random.default_rng(5).random(truth.shape) < [0.12, 1, 0.3, 0.9]  # the commonest is the least known
    every_set = [np.tile(one, (ROWS, 1)) for one in itertools.product([False, True], repeat=4)]
    tried = pd.DataFrame([of_decisions(said, WEIGHT, known, truth) for said in every_set])
    found = baselines(table(known, truth, scores, w=WEIGHT), weight="w")
    for name in ("f1_micro", "precision_micro", "f1_macro", "accuracy", "f1_samples"):
        assert found[name] == approx(tried[name].max()), name
    assert found["hamming_loss"] == approx(tried.hamming_loss.min())
    cases, positives, flagged = (WEIGHT @ (known * cells) for cells in (1, truth, scores >= 0.5))
    assert found["average_precision_macro"] == approx(np.mean(positives / cases))
    assert found["recall_micro"] == approx(np.average(flagged / cases, weights=positives))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"weight": "w", "cluster": "ward"}])
def test_a_label_known_for_no_row_is_undefined_and_moves_no_average(options):
    known = KNOWN | (np.arange(4) == 1)
    known[:, 2] = False
    frame = table(known, w=WEIGHT, ward=np.arange(ROWS) // 5)
    evaluation = clfreport.evaluate(frame, metrics=OWN, **options)
    found = evaluation.to_dict()["models"][0]
    assert found["per_class"]["severe bug"]["precision"]["reason"] == "this label is known for no case"
    assert_values(found["metrics"], reference(WEIGHT if options else np.ones(ROWS), known))
    without = frame.drop(columns=["true_severe bug", "prob_severe bug"])
    assert baselines(frame, **options).dropna().to_dict() == approx(baselines(without, **options).dropna().to_dict())
    assert "Known for no case, and so in no figure: “severe bug”." in str(evaluation)
    assert "nan" not in " ".join(map(text_of, evaluation.sections())).split()


@pytest.mark.filterwarnings("error")
def test_a_label_known_for_no_row_of_a_group_is_undefined_there():
    site = np.arange(ROWS) % 2
    known = np.ones_like(KNOWN)
    known[site == 1, 0] = False
    found = result(table(known, site=site), by="site", metrics=OWN)
    complete, partial = (found["segments"]["site"][name]["models"][0] for name in "01")
    assert partial["per_class"]["billing"]["roc_auc"]["reason"] == "this label is known for no case"
    assert_values(partial["metrics"], reference(1.0 * (site == 1), known))
    assert_values(complete["metrics"], reference(1.0 * (site == 0), known))
    json.dumps(found, allow_nan=False)


def test_a_label_known_only_where_it_is_true_is_pointed_out():
    known = np.ones_like(KNOWN)
    known[:, 3] = TRUE[:, 3]
    assert "hides false alarms and flatters precision: “urgent”." in finding("unknown_labels", table(known))
    assert baselines(table(known))["average_precision_macro"] == approx(TRUE[:, :3].mean())


def test_the_page_says_what_was_left_out_and_what_that_flatters():
    assert f"{(~KNOWN).sum()} of the cases’ 2,400 labels" in finding("unknown_labels", table())
    assert "unknown_labels" not in codes(table(True))
    evaluation = clfreport.evaluate(**two_models(), by=np.arange(ROWS) % 2)
    texts = {section.key: text_of(section) for section in evaluation.sections()}
    for key in ("summary", "comparison", "metrics", "segments"):
        assert "Exact match (known)" in texts[key] and "flatter" in texts[key], key
    assert "Samples F1 (known)" in texts["metrics"]
    assert "It got every known label right in" in texts["summary"]
    assert "Unknown" in texts["classes"] and f" {(~KNOWN[:, 0]).sum()} " in texts["classes"]


def test_mistakes_are_among_the_known_labels():
    rows = clfreport.evaluate(table(row=np.arange(ROWS))).mistakes(ROWS)
    wrong = (SAID != TRUE) & KNOWN
    assert sorted(rows.row) == list(np.flatnonzero(wrong.any(axis=1)))
    assert list(rows.confidence) == approx(np.where(wrong, np.maximum(SCORES, 1 - SCORES), 0).max(axis=1)[rows.row])
    assert list(rows["unknown labels"]) == [list(np.array(LABELS)[~KNOWN[row]]) for row in rows.row]


def test_a_swap_is_a_share_of_the_misses_that_could_show_it():
    said = TRUE.copy()
    rows = np.flatnonzero(TRUE[:, 1] > TRUE[:, 3])[:40]
    said[rows, 1], said[rows, 3] = 0, 1
    known = np.ones_like(KNOWN)
    known[rows[:15], 3] = False
    assert "“urgent” for “bug” 25 100%" in text_of(
        clfreport.evaluate(table(known, scores=said * 0.9)).confusion_matrix()
    )


def test_a_slice_is_not_weak_for_having_more_labels_known():
    rng = np.random.default_rng(5)
    truth = rng.random((4000, 30)) < 0.005
    site = rng.choice(["north", "south", "east"], 4000)
    shift = rng.choice(["day", "night"], 4000)
    known = (site == "north")[:, None] | (rng.random(truth.shape) < 0.3)
    draws = rng.random(truth.shape)

    def slices(error_rate):
        true = pd.DataFrame(np.where(known, truth, np.nan)).add_prefix("true_tag")
        said = pd.DataFrame(1 * (truth ^ (draws < error_rate))).add_prefix("pred_tag")
        found = result(true.join(said).assign(site=site, shift=shift), by="auto")
        return [one["condition"] for one in found["slices"]]

    assert slices(0.05) == []
    assert "night" in slices(np.where(shift == "night", 0.1, 0.05)[:, None])[0]
