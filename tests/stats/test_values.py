"""Each statistic against an independent implementation."""

import numpy as np
import pytest
from pytest import approx
from samples import binary, codes, estimates, multiclass, result, values
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression

import clfreport


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [1, 2, 8])
def test_binary_values_match_scikit_learn(decimals, weighted):
    y, p, s = binary(600, decimals, decimals).to_numpy().T
    w = np.random.default_rng(0).gamma(2, size=600) if weighted else None
    given = {"sample_weight": w}
    fitted = IsotonicRegression().fit(s, y, w).predict(s)
    expected = {
        "accuracy": sk.accuracy_score(y, p, **given),
        "precision": sk.precision_score(y, p, **given),
        "recall": sk.recall_score(y, p, **given),
        "specificity": sk.recall_score(y, p, pos_label=0, **given),
        "npv": sk.precision_score(y, p, pos_label=0, **given),
        "f1": sk.f1_score(y, p, **given),
        "balanced_accuracy": sk.balanced_accuracy_score(y, p, **given),
        "mcc": sk.matthews_corrcoef(y, p, **given),
        "kappa": sk.cohen_kappa_score(y, p, **given),
        "roc_auc": sk.roc_auc_score(y, s, **given),
        "average_precision": sk.average_precision_score(y, s, **given),
        "brier": sk.brier_score_loss(y, s, **given),
        "log_loss": sk.log_loss(y, s, **given),
        "miscalibration": sk.brier_score_loss(y, s, **given) - np.average((fitted - y) ** 2, weights=w),
        "net_benefit": np.average(p * y - p * (1 - y), weights=w),
    }
    found = values(truth=y, predicted=p, score=s, weight=w)
    assert {name: found[name] for name in expected} == approx(expected)
    assert found["brier"] == approx(found["miscalibration"] - found["discrimination"] + found["uncertainty"])


def test_large_tallies_match_scikit_learn_across_blocks():
    y, _, s = binary(150_000, decimals=6, prevalence=0.5).to_numpy().T
    found = values(truth=y, score=s)
    assert found["roc_auc"] == approx(sk.roc_auc_score(y, s), abs=1e-12)
    assert found["average_precision"] == approx(sk.average_precision_score(y, s), abs=1e-12)


@pytest.mark.parametrize(("classes", "decimals"), [(3, 12), (7, 12), (4, 1)])
def test_multiclass_values_match_scikit_learn(classes, decimals):
    y, s = multiclass(500, classes)
    s = s.round(decimals) + 1e-3
    s /= s.sum(axis=1, keepdims=True)
    p = s.argmax(axis=1)
    expected = {
        f"{name}_{average}": getattr(sk, f"{name}_score")(y, p, average=average)
        for name in ("precision", "recall", "f1")
        for average in ("macro", "weighted")
    } | {
        "accuracy": sk.accuracy_score(y, p),
        "balanced_accuracy": sk.balanced_accuracy_score(y, p),
        "mcc": sk.matthews_corrcoef(y, p),
        "kappa": sk.cohen_kappa_score(y, p),
        "roc_auc_macro": sk.roc_auc_score(y, s, multi_class="ovr"),
        "roc_auc_hand_till": sk.roc_auc_score(y, s, multi_class="ovo"),
        "log_loss": sk.log_loss(y, s),
        "brier": ((s - np.eye(classes)[y]) ** 2).sum(axis=1).mean(),
    }
    if decimals > 1:
        expected["top_2_accuracy"] = sk.top_k_accuracy_score(y, s, k=2)
    model = result(truth=y, score=s)["models"][0]
    assert {name: model["metrics"][name]["value"] for name in expected} == approx(expected)
    assert [one["roc_auc"]["value"] for one in model["per_class"].values()] == approx(
        sk.roc_auc_score(y, s, multi_class="ovr", average=None)
    )
    assert [list(row.values()) for row in model["confusion"].values()] == sk.confusion_matrix(y, p).tolist()


def test_classes_that_are_only_predicted_count_as_zero_in_macro_averages():
    y, p = list("aabbb"), list("acbbb")
    found = result(truth=y, predicted=p)["models"][0]
    for name in ("precision", "recall", "f1"):
        expected = getattr(sk, f"{name}_score")(y, p, average="macro", zero_division=0)
        assert found["metrics"][f"{name}_macro"]["value"] == approx(expected)
    assert found["per_class"]["c"]["recall"]["value"] is None


def test_one_class_against_the_rest():
    y, s = multiclass()
    found = result(truth=y, predicted=s.argmax(axis=1), score=s, positive=2)
    assert (found["task"], found["classes"]) == ("binary", ["2", "not 2"])
    assert found["models"][0]["metrics"]["roc_auc"]["value"] == approx(sk.roc_auc_score(y == 2, s[:, 2]))
    assert found["models"][0]["metrics"]["f1"]["value"] == approx(sk.f1_score(y == 2, s.argmax(axis=1) == 2))


def test_precision_at_another_prevalence_follows_bayes(frame):
    here = values(frame)
    found = result(frame[["y_true", "y_pred"]], prevalence=0.02)["models"][0]["at_prevalence"]["precision"]
    assert found["value"] == approx(0.02 * here["recall"] / (0.02 * here["recall"] + 0.98 * (1 - here["specificity"])))
    assert found["low"] < found["value"] < found["high"]


def test_undefined_is_never_zero():
    found = result(truth=[1, 0, 0, 0], predicted=[0, 0, 0, 0])["models"][0]["metrics"]
    assert found["precision"] == {"value": None, "low": None, "high": None, "reason": "the model flagged nothing"}
    assert (found["mcc"]["value"], found["f1"]["value"]) == (None, 0)


def test_log_loss_is_never_clipped():
    given = {"truth": [1, 0, 1, 0], "score": [0.0, 0.2, 0.9, 0.4]}
    assert values(**given)["log_loss"] is None
    assert "certain_and_wrong" in codes(**given)
    assert values(truth=[1, 0], score=[-800.0, -800.0], score_kind="logit")["log_loss"] == approx(400)


def test_uneven_weights_widen_intervals(frame):
    def width(weight):
        found = clfreport.evaluate(frame.assign(w=weight), weight="w").metric("accuracy")
        return found.high - found.low

    assert width(np.resize([1, 1, 1, 20], len(frame))) > 1.5 * width(1000)


def test_brier_skill_and_the_negative_class(frame):
    y, p, s = frame.to_numpy().T
    model = result(frame)["models"][0]
    assert model["metrics"]["brier_skill"]["value"] == approx(sk.r2_score(y, s))
    expected = sk.precision_recall_fscore_support(y, p, average=None)
    for code, precision, recall, f1, support in zip("01", *expected, strict=True):
        found = {name: one["value"] for name, one in model["per_class"][code].items()}
        assert [found[name] for name in ("precision", "recall", "f1", "support")] == approx(
            [precision, recall, f1, support]
        )
        assert found["roc_auc"] == approx(sk.roc_auc_score(y, s))


def test_weighted_multiclass_values_match_scikit_learn():
    y, s = multiclass()
    w = np.random.default_rng(0).gamma(2, size=len(y))
    found = values(truth=y, score=s, weight=w)
    assert found["roc_auc_macro"] == approx(sk.roc_auc_score(y, s, multi_class="ovr", sample_weight=w))
    assert found["log_loss"] == approx(sk.log_loss(y, s, sample_weight=w))
    assert found["top_3_accuracy"] == approx(sk.top_k_accuracy_score(y, s, k=3, sample_weight=w))
    assert found["mcc"] == approx(sk.matthews_corrcoef(y, s.argmax(axis=1), sample_weight=w))


def test_a_tie_for_the_last_place_gets_its_share_of_the_credit():
    found = values(truth=[0, 1, 2, 3], score=[[0.4, 0.2, 0.2, 0.2]] * 4)
    assert (found["top_2_accuracy"], found["top_3_accuracy"], found["top_5_accuracy"]) == (
        approx(0.5),
        approx(0.75),
        None,
    )


def test_with_many_classes_calibration_is_that_of_the_top_class():
    y, s = multiclass()
    alone = values(truth=s.argmax(axis=1) == y, score=s.max(axis=1))
    for given in ({"score": s}, {"predicted": s.argmax(axis=1), "score": s.max(axis=1)}):
        assert values(truth=y, **given)["calibration_slope"] == approx(alone["calibration_slope"])


@pytest.mark.parametrize(
    ("truth", "score", "name", "reason"),
    [
        ([0, 0], [0.2, 0.7], "recall", "no positive cases"),
        ([0, 0], [0.2, 0.7], "average_precision", "no positive cases"),
        ([0, 0], [0.2, 0.7], "brier_skill", "only one class"),
        ([1, 1], [0.2, 0.7], "roc_auc", "no negative cases"),
        ([1, 1], [0.2, 0.7], "mcc", "no negative cases"),
        ([0, 1], [0.6, 0.7], "mcc", "flagged everything"),
        ([0, 1], [0.2, 0.3], "mcc", "flagged nothing"),
        ([0, 1], [0.2, 0.7], "calibration_slope", "do not overlap"),
        ([1, 0], [0.2, 0.7], "calibration_slope", "do not overlap"),
        ([1, 0, 1], [0.0, 0.5, 0.7], "calibration_intercept", "certain, wrong"),
        ([0, 1], [-3.0, 8.0], "brier", "not probabilities"),
    ],
)
def test_an_undefined_metric_gives_its_reason(truth, score, name, reason):
    assert reason in estimates(truth=truth, score=score)[name]["reason"]
