"""Each statistic against an independent implementation."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from samples import binary, codes, multiclass, result, scores_for, values
from scipy import optimize, stats
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import clfreport


def placements(truth, score):
    """DeLong's components, the slow way."""
    wins = np.sign(score[truth == 1][:, None] - score[truth == 0]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def delong_variance(*sides):
    return sum(side.var(ddof=1) / len(side) for side in sides)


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


@pytest.mark.parametrize("level", [0.9, 0.95])
def test_wilson_and_f1_intervals_match_statsmodels(frame, level):
    _, fp, fn, tp = sk.confusion_matrix(frame.y_true, frame.y_pred).ravel()
    found = result(frame, confidence_level=level)["models"][0]["metrics"]
    assert (found["recall"]["low"], found["recall"]["high"]) == approx(
        proportion_confint(tp, tp + fn, 1 - level, "wilson")
    )
    jaccard = np.array(proportion_confint(tp, tp + fp + fn, 1 - level, "wilson"))
    assert (found["f1"]["low"], found["f1"]["high"]) == approx(2 * jaccard / (1 + jaccard))


@pytest.mark.parametrize("rows", [60, 900])
def test_auc_interval_is_delong_and_for_small_classes_also_newcombe(rows):
    y, _, s = binary(rows, decimals=2).to_numpy().T
    ones, zeros = placements(y, s)
    auc, m, n, z = ones.mean(), len(ones), len(zeros), stats.norm.ppf(0.975)
    half = z * np.sqrt(delong_variance(ones, zeros)) / (auc * (1 - auc))
    low, high = stats.logistic.cdf(stats.logistic.ppf(auc) + np.array([-half, half]))

    def excess(t):
        return (auc - t) ** 2 - z**2 * t * (1 - t) * (1 + (rows / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))) / (m * n)

    if m < 100:
        low, high = min(low, optimize.bisect(excess, 0, auc)), max(high, optimize.bisect(excess, auc, 1))
    found = clfreport.evaluate(truth=y, score=s).metric("roc_auc")
    assert (found.low, found.high) == approx((low, high))


@pytest.mark.parametrize("rows", [400, 200_000])
def test_calibration_line_matches_statsmodels(rows):
    y, _, s = binary(rows, decimals=12, prevalence=0.45).to_numpy().T
    logits = 1.6 * stats.logistic.ppf(s) + 0.4
    found = result(truth=y, score=stats.logistic.cdf(logits))["models"][0]["metrics"]
    line = sm.GLM(y, sm.add_constant(logits), sm.families.Binomial()).fit()
    shift = sm.GLM(y, np.ones(rows), sm.families.Binomial(), offset=logits).fit()
    for name, fit in (("calibration_slope", line), ("calibration_intercept", shift)):
        assert found[name]["value"] == approx(fit.params[-1], abs=1e-6)
        assert (found[name]["low"], found[name]["high"]) == approx(fit.conf_int()[-1], abs=1e-4)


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


def test_paired_tests_match_independent_ones():
    rng = np.random.default_rng(1)
    y = binary().y_true.to_numpy()
    scores = {name: scores_for(y, rng, gap).round(2) for name, gap in (("a", 1.8), ("b", 1.3), ("c", 1.0))}
    pairs = result(truth=y, score=scores)["comparisons"]
    assert [(pair["a"], pair["b"]) for pair in pairs] == [("a", "b"), ("a", "c"), ("b", "c")]
    for pair in pairs:
        a, b, found = scores[pair["a"]], scores[pair["b"]], pair["metrics"]
        gaps = [one - other for one, other in zip(placements(y, a), placements(y, b), strict=True)]
        assert found["roc_auc"]["p"] == approx(2 * stats.norm.sf(abs(gaps[0].mean()) / np.sqrt(delong_variance(*gaps))))
        table = sk.confusion_matrix((a >= 0.5) == y, (b >= 0.5) == y)
        assert found["accuracy"]["p"] == approx(mcnemar(table, exact=True).pvalue)
        assert found["brier"]["p"] == approx(stats.ttest_rel((a - y) ** 2, (b - y) ** 2).pvalue)
        assert pair["right_where_they_disagree"] == {"only_a": table[1, 0], "only_b": table[0, 1], "neither": 0}
    for name in ("roc_auc", "accuracy"):
        adjusted = multipletests([pair["metrics"][name]["p"] for pair in pairs], method="holm")[1]
        assert [pair["metrics"][name]["p_adjusted"] for pair in pairs] == approx(adjusted)


def test_chosen_thresholds_match_a_search_of_every_score(frame):
    y, s = frame.y_true.to_numpy(), frame.y_score.to_numpy()
    cuts = np.unique(s)[::-1]
    tp, fp = (np.array([((s >= cut) & (y == side)).sum() for cut in cuts]) for side in (1, 0))
    expected = {
        "best_f1": cuts[(tp / (y.sum() + tp + fp)).argmax()],
        "youden": cuts[(tp / y.sum() - fp / (1 - y).sum()).argmax()],
        "lowest_cost": cuts[(fp + 7 * (y.sum() - tp)).argmin()],
        "min_recall": cuts[tp >= 0.9 * y.sum()][0],
        "min_precision": cuts[np.where(tp >= 0.8 * (tp + fp), tp, 0).argmax()],
    }
    found = result(frame, cost_false_negative=7, cost_false_positive=1, min_recall=0.9, min_precision=0.8)
    assert {name: choice["threshold"] for name, choice in found["models"][0]["thresholds"].items()} == expected


def test_cross_fitting_removes_the_optimism_of_a_tuned_threshold():
    fresh = binary(100_000, seed=999)
    here, fitted, real = [], [], []
    for seed in range(80):
        choice = result(binary(100, seed))["models"][0]["thresholds"]["best_f1"]
        c = choice["counts"]
        here.append(2 * c["tp"] / (2 * c["tp"] + c["fp"] + c["fn"]))
        fitted.append(choice["cross_fitted"]["metrics"]["f1"]["value"])
        flagged = fresh.y_score >= choice["threshold"]
        real.append(2 * (flagged & fresh.y_true).sum() / (flagged.sum() + fresh.y_true.sum()))
    assert np.mean(here) > np.mean(real) + 0.025
    assert np.mean(fitted) == approx(np.mean(real), abs=0.02)


def test_a_target_that_no_threshold_meets_is_said_plainly():
    evaluation = clfreport.evaluate(truth=[0, 1, 0, 1, 0], score=[0.9, 0.8, 0.7, 0.6, 0.1], min_precision=0.9)
    assert evaluation.to_dict()["models"][0]["thresholds"]["min_precision"]["threshold"] is None
    assert "No threshold reaches a precision of 90%" in repr(evaluation.thresholds())


def test_precision_at_another_prevalence_follows_bayes(frame):
    here = values(frame)
    found = result(frame[["y_true", "y_pred"]], prevalence=0.02)["models"][0]["at_prevalence"]["precision"]
    assert found["value"] == approx(0.02 * here["recall"] / (0.02 * here["recall"] + 0.98 * (1 - here["specificity"])))
    assert found["low"] < found["value"] < found["high"]


def test_gains_take_ties_in_proportion():
    gains = clfreport.evaluate(truth=[1] * 5 + [0] * 95, score=[0.9] * 2 + [0.5] * 18 + [0.1] * 80).gains().frame
    assert gains.found.tolist() == approx([0.2, 0.4, 0.4 + 0.6 * 3 / 18, 0.4 + 0.6 * 8 / 18, 1, 1, 1])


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
