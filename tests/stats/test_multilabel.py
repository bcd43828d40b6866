"""Multilabel statistics, against scikit-learn and counting."""

import tracemalloc

import numpy as np
import pytest
from pytest import approx
from samples import LABELS, estimates, finding, limits, result, tagged, text_of, values
from sklearn import metrics

import clfreport

TRUE, SCORES = tagged(400)
SAID = SCORES >= 0.5


@pytest.mark.parametrize("weight", [None, np.random.default_rng(0).gamma(2, size=400)])
def test_values_agree_with_scikit_learn(weight):
    w = {"sample_weight": weight}
    expected = {
        **{
            f"f1_{how}": metrics.f1_score(TRUE, SAID, average=how, zero_division=1, **w)
            for how in ("micro", "macro", "samples")
        },
        "precision_micro": metrics.precision_score(TRUE, SAID, average="micro", **w),
        "recall_micro": metrics.recall_score(TRUE, SAID, average="micro", **w),
        "hamming_loss": metrics.hamming_loss(TRUE, SAID, **w),
        "accuracy": metrics.accuracy_score(TRUE, SAID, **w),
        "roc_auc_macro": metrics.roc_auc_score(TRUE, SCORES, **w),
        "average_precision_macro": metrics.average_precision_score(TRUE, SCORES, **w),
    }
    found = values(truth=TRUE, score=SCORES, weight=weight)
    assert {name: found[name] for name in expected} == approx(expected)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("f1_micro", lambda t, s: metrics.f1_score(t, s >= 0.5, average="micro")),
        ("f1_macro", lambda t, s: metrics.f1_score(t, s >= 0.5, average="macro")),
        ("hamming_loss", lambda t, s: metrics.hamming_loss(t, s >= 0.5)),
        ("roc_auc_macro", metrics.roc_auc_score),
    ],
)
def test_intervals_and_differences_are_as_wide_as_a_bootstrap_of_the_rows(name, reference):
    rng = np.random.default_rng(1)
    other = (SCORES + rng.normal(0, 0.25, SCORES.shape)).clip(0, 1)
    picks = rng.integers(400, size=(150, 400))
    a, b = (np.array([reference(TRUE[rows], scores[rows]) for rows in picks]) for scores in (SCORES, other))
    found = result(truth=TRUE, score={"a": SCORES, "b": other})
    assert np.ptp(limits(found["models"][0]["metrics"][name])) == approx(3.92 * a.std(), rel=0.2)
    assert np.ptp(limits(found["comparisons"][0]["metrics"][name])) == approx(3.92 * (a - b).std(), rel=0.2)


def test_copies_of_a_label_or_of_a_row_narrow_no_interval():
    plain = estimates(truth=TRUE, score=SCORES)
    wider = estimates(truth=np.tile(TRUE, 5), score=np.tile(SCORES, 5))
    longer = estimates(truth=TRUE.repeat(4, 0), score=SCORES.repeat(4, 0), cluster=np.arange(1600) // 4)
    for name in ("f1_micro", "recall_micro", "hamming_loss", "f1_samples", "balanced_accuracy"):
        assert limits(wider[name]) == approx(limits(plain[name]), abs=0.002)
        assert limits(longer[name]) == approx(limits(plain[name]), abs=0.002)


def test_copies_of_a_label_with_its_classes_swapped_narrow_no_difference_in_auc():
    """A hard row is a low positive of one copy and a high negative of the other, and must count against both."""
    truth, scores = tagged(3000, 2)
    other = (scores + np.random.default_rng(1).normal(0, 0.25, scores.shape)).clip(0, 1).round(2)
    plain = result(truth=truth, score={"a": scores, "b": other})
    doubled = {name: np.hstack([own, 1 - own]) for name, own in {"a": scores, "b": other}.items()}
    wider = result(truth=np.hstack([truth, 1 - truth]), score=doubled)
    expected, found = (limits(one["comparisons"][0]["metrics"]["roc_auc_macro"]) for one in (plain, wider))
    assert found == approx(expected, abs=3e-4)


def test_counted_rows_equal_their_copies():
    times = np.arange(400) % 3 + 1
    counted = estimates(truth=TRUE, predicted=SAID, count=times)
    for name, estimate in estimates(truth=TRUE.repeat(times, 0), predicted=SAID.repeat(times, 0)).items():
        assert counted[name] == approx(estimate)


def test_giving_no_labels_has_a_fine_hamming_loss_and_is_called_useless():
    truth, _ = tagged(1000, 20, shares=np.full(20, 0.03))
    evaluation = clfreport.evaluate(truth=truth, predicted=np.zeros_like(truth))
    row = evaluation.metrics().frame.set_index("metric").loc["hamming_loss"]
    assert row.value == approx(row.baseline) and row.value < 0.04
    assert evaluation.to_dict()["advice"][0]["code"] == "do_not_rely"
    assert "it found 0; it gave none" in str(evaluation)


def test_the_verdict_counts_labels_and_whole_sets():
    said = result(truth=TRUE, score=SCORES)["verdict"]
    assert f"Of {TRUE.sum()} true labels it found {(TRUE & SAID).sum()}; of the {SAID.sum()} that it gave," in said
    assert f"{(SAID > TRUE).sum()} were wrong. It got the whole set right in {(SAID == TRUE).all(1).sum()} of" in said


def test_a_label_given_in_place_of_another_is_listed():
    said = TRUE.copy()
    rows = np.flatnonzero(TRUE[:, 1] > TRUE[:, 3])[:25]
    said[rows, 1], said[rows, 3] = 0, 1
    section = clfreport.evaluate(truth=TRUE, predicted=said, classes=LABELS).confusion_matrix()
    assert "“urgent” for “bug” 25 100%" in text_of(section)


def test_each_label_is_offered_the_threshold_of_its_own_binary_report():
    truth, scores = tagged(3000, shares=np.full(4, 0.05))
    found = result(truth=truth, score=scores)
    alone = result(truth=truth[:, 2], score=scores[:, 2])["models"][0]["thresholds"]["best_f1"]
    assert found["models"][0]["label_thresholds"]["2"] == alone
    assert found["advice"][0]["code"] == "change_threshold"
    assert result(truth=truth, score=scores, threshold=0.25)["advice"][0]["code"] == "keep"


def test_groups_requirements_folds_and_own_metrics():
    truth, scores = (
        np.concatenate(parts) for parts in zip(tagged(600), tagged(300, seed=1, separation=0.6), strict=True)
    )
    given = {"truth": truth, "score": scores, "classes": LABELS}
    assert "group is “b”: micro F1" in finding("weak_segment", **given, by=["a"] * 600 + ["b"] * 300)
    outcomes = result(**given, require="recall[urgent]>0.9, f1_micro>0.4, hamming_loss.high<0.3")["requirements"]
    assert [one["passed"] for one in outcomes] == [False, True, True]
    folds = result(**given, fold=np.arange(900) % 3)["models"][0]["folds"]["each"]
    assert folds["1"]["f1_micro"]["value"] == approx(
        metrics.f1_score(truth[1::3], scores[1::3] >= 0.5, average="micro")
    )
    own = values(**given, metrics={"jaccard": lambda tp, fp, fn, tn: tp / (tp + fp + fn)})["jaccard"]
    assert own == approx(metrics.jaccard_score(truth, scores >= 0.5, average="macro"))


def test_sparse_lists_are_not_made_dense():
    rng = np.random.default_rng(0)
    truth = rng.integers(1000, size=(50_000, 3))
    said = np.where(rng.random(truth.shape) < 0.7, truth, rng.integers(1000, size=truth.shape))
    tracemalloc.start()
    found = result(truth=list(truth), predicted=list(said))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found["classes"]) == 1000 and peak < 50_000 * 1000
