"""Intervals and tests allow for clusters."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import Z, per_class
from samples import binary, codes, estimates, limits, patients, result
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import clfreport

TABLE = patients(400, models=("prob_a", "prob_b"))
WHO = pd.factorize(TABLE.patient_id)[0]
Y, A, B = (TABLE[name].to_numpy() for name in ("y_true", "prob_a", "prob_b"))


def width(estimate):
    return estimate["high"] - estimate["low"]


def by_patient(statistic, *columns):
    """The width of an interval from resampling whole patients."""
    rows = [np.flatnonzero(code == WHO) for code in range(400)]
    draws = np.random.default_rng(0).integers(400, size=(150, 400))
    chosen = (np.concatenate([rows[code] for code in draw]) for draw in draws)
    return 2 * Z * np.std([statistic(*(column[at] for column in columns)) for at in chosen])


@pytest.mark.parametrize("weighted", [False, True])
def test_a_proportion_is_wilson_with_the_cluster_jackknife(weighted):
    table = patients(25)
    right = ((table.y_prob >= 0.5) == table.y_true).to_numpy() * 1.0
    weight = np.random.default_rng(0).gamma(4, size=len(table)) if weighted else np.ones(len(table))
    who, share = pd.factorize(table.patient_id)[0], np.average(right, weights=weight)
    left_out = np.array([np.average(right[who != code], weights=weight[who != code]) for code in range(25)])
    freedom = weight.sum() ** 2 / (np.bincount(who, weight) ** 2).sum() - 1
    plain = sm.WLS(right, np.ones(len(right)), weight).fit(cov_type="HC0").bse[0] ** 2
    effect = (stats.t.ppf(0.975, freedom) / Z) ** 2 * ((left_out - share) ** 2).sum() / plain
    size = min(weight.sum() ** 2 / (weight**2).sum(), share * (1 - share) / plain) / effect
    found = estimates(table.assign(w=weight), weight="w" if weighted else None)["accuracy"]
    assert limits(found) == approx(proportion_confint(share * size, size, method="wilson"))


def test_without_errors_each_cluster_is_one_case():
    truth = np.repeat(np.arange(20) % 2, 10)
    found = estimates(truth=truth, predicted=truth, cluster=np.repeat(np.arange(20), 10))
    assert limits(found["accuracy"]) == approx(proportion_confint(20, 20, method="wilson"))


def test_one_or_two_clusters_show_next_to_nothing(frame):
    assert width(estimates(frame.assign(site=np.arange(300) % 2), cluster="site")["accuracy"]) > 0.7


def test_binary_intervals_match_a_bootstrap_of_patients():
    found = estimates(truth=Y, score=A, cluster=WHO)
    statistics = {
        "recall": lambda y, s: per_class(y, s >= 0.5)["recall"][1],
        "precision": lambda y, s: per_class(y, s >= 0.5)["precision"][1],
        "f1": lambda y, s: per_class(y, s >= 0.5)["f1"][1],
        "balanced_accuracy": lambda y, s: per_class(y, s >= 0.5)["recall"].mean(),
        "mcc": lambda y, s: np.corrcoef(y, s >= 0.5)[0, 1],
        "net_benefit": lambda y, s: ((s >= 0.5) * (2 * y - 1)).mean(),
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "brier": lambda y, s: ((y - s) ** 2).mean(),
        "log_loss": lambda y, s: -stats.bernoulli.logpmf(y, s).mean(),
        "uncertainty": lambda y, _: y.var(),
    }
    for name, statistic in statistics.items():
        assert width(found[name]) == approx(by_patient(statistic, Y, A), rel=0.15), name


def test_the_calibration_line_has_the_cluster_robust_variance():
    found, logits = estimates(truth=Y, score=A, cluster=WHO), stats.logistic.ppf(A)
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": WHO}}
    line = sm.GLM(Y, sm.add_constant(logits), sm.families.Binomial()).fit(**robust)
    shift = sm.GLM(Y, np.ones(len(Y)), sm.families.Binomial(), offset=logits).fit(**robust)
    assert width(found["calibration_slope"]) == approx(2 * Z * line.bse[1], rel=0.06)
    assert width(found["calibration_intercept"]) == approx(2 * Z * shift.bse[0], rel=0.06)
    assert "miscalibrated" in codes(truth=Y, score=A**2, cluster=WHO)


def test_multiclass_intervals_match_a_bootstrap_of_patients():
    rng = np.random.default_rng(1)
    truth = rng.choice(3, 400, p=[0.5, 0.3, 0.2])[WHO]
    odds = np.exp(0.8 * rng.normal(size=(400, 3))[WHO] + 0.6 * rng.normal(size=(len(WHO), 3)) + np.eye(3)[truth])
    shares = odds / odds.sum(axis=1, keepdims=True)
    model = result(truth=truth, score=shares, cluster=WHO)["models"][0]
    found = model["metrics"] | {f"{name} of 2": one for name, one in model["per_class"]["2"].items()}
    statistics = {
        "accuracy": lambda y, s: (y == s.argmax(axis=1)).mean(),
        "f1_macro": lambda y, s: per_class(y, s.argmax(axis=1))["f1"].mean(),
        "precision_macro": lambda y, s: per_class(y, s.argmax(axis=1))["precision"].mean(),
        "balanced_accuracy": lambda y, s: per_class(y, s.argmax(axis=1))["recall"].mean(),
        "kappa": lambda y, s: sk.cohen_kappa_score(y, s.argmax(axis=1)),
        "top_2_accuracy": lambda y, s: (y != s.argmin(axis=1)).mean(),
        "roc_auc_macro": lambda y, s: sk.roc_auc_score(y, s, multi_class="ovr"),
        "brier": lambda y, s: ((s - np.eye(3)[y]) ** 2).sum(axis=1).mean(),
        "precision of 2": lambda y, s: per_class(y, s.argmax(axis=1))["precision"][2],
        "roc_auc of 2": lambda y, s: sk.roc_auc_score(y == 2, s[:, 2]),
    }
    for name, statistic in statistics.items():
        assert width(found[name]) == approx(by_patient(statistic, truth, shares), rel=0.17), name


def test_differences_match_a_bootstrap_of_patients():
    found = result(TABLE)["comparisons"][0]["metrics"]
    statistics = {
        "roc_auc": sk.roc_auc_score,
        "accuracy": lambda y, s: (y == (s >= 0.5)).mean(),
        "recall": lambda y, s: (s[y == 1] >= 0.5).mean(),
        "f1": lambda y, s: per_class(y, s >= 0.5)["f1"][1],
        "brier": lambda y, s: ((y - s) ** 2).mean(),
    }
    for name, of in statistics.items():
        expected = by_patient(lambda y, a, b, of=of: of(y, a) - of(y, b), Y, A, B)
        assert width(found[name]) == approx(expected, rel=0.15), name
        assert stats.norm.isf(found[name]["p"] / 2) == approx(
            2 * Z * abs(found[name]["value"]) / expected, rel=0.15, abs=0.1
        ), name


def test_clusters_that_do_no_harm_cost_little():
    frame = binary(3_000)
    plain, found = estimates(frame), estimates(frame.assign(customer_id=np.arange(3_000) % 400))
    for name in ("accuracy", "f1", "roc_auc", "brier", "mcc"):
        assert 0.97 < width(found[name]) / width(plain[name]) < 1.12, name


def test_cross_fitting_keeps_a_cluster_together():
    """Copies of a case in the other folds would hand it its own best threshold."""

    def optimism(**options):
        gaps = []
        for seed in range(25):
            copies = pd.concat([binary(60, seed).assign(who=np.arange(60))] * 10).sort_values("who")
            choice = result(copies, **options)["models"][0]["thresholds"]["best_f1"]
            c = choice["counts"]
            gaps.append(
                2 * c["tp"] / (2 * c["tp"] + c["fp"] + c["fn"]) - choice["cross_fitted"]["metrics"]["f1"]["value"]
            )
        return np.mean(gaps)

    assert optimism(cluster="who") > 0.04 > 0.025 > optimism()


def test_claims_are_seldom_made_among_equal_models_and_sites():
    said = []
    for seed in range(80):
        table = patients(80, seed, ("prob_a", "prob_b"))
        said.append(repr(clfreport.evaluate(table.assign(site=pd.factorize(table.patient_id)[0] % 3), by="site")))
    for claim in ("clearly beats", "is weaker where", "a: Its probabilities cannot"):
        assert np.mean([claim in text for text in said]) <= 0.1, claim
