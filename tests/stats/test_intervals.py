"""Each interval against an independent implementation."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import Z, bootstrap_interval, delong_variance, logit_interval, per_class, placements
from samples import binary, counted, estimates, limits, multiclass, result
from scipy import optimize, stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import clfreport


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


@pytest.mark.parametrize("level", [0.9, 0.95])
@pytest.mark.parametrize("cells", [(36, 14, 9, 141), (0, 3, 2, 5), (7, 0, 0, 4)])
def test_proportions_f1_and_balanced_accuracy_match_statsmodels(cells, level):
    tp, fn, fp, tn = cells
    found = estimates(counted(*cells), confidence_level=level)
    splits = {
        "accuracy": (tp + tn, fp + fn),
        "precision": (tp, fp),
        "recall": (tp, fn),
        "specificity": (tn, fp),
        "npv": (tn, fn),
        "false_positive_rate": (fp, tn),
        "share_flagged": (tp + fp, fn + tn),
    }
    for name, (hits, misses) in splits.items():
        assert limits(found[name]) == approx(proportion_confint(hits, hits + misses, 1 - level, "wilson")), name
    jaccard = np.array(proportion_confint(tp, tp + fp + fn, 1 - level, "wilson"))
    assert limits(found["f1"]) == approx(2 * jaccard / (1 + jaccard))
    youden = confint_proportions_2indep(tp, tp + fn, fp, fp + tn, method="newcomb", alpha=1 - level)
    assert limits(found["balanced_accuracy"]) == approx((1 + np.array(youden)) / 2)


def test_wilson_gives_newcombes_published_limits():
    """Newcombe (1998), Statistics in Medicine 17, 857-872: 81 of 263, and 1 of 29."""
    found = estimates(counted(81, 182, 28, 1))
    assert limits(found["recall"]) == approx((0.2553, 0.3662), abs=5e-5)
    assert limits(found["specificity"]) == approx((0.0061, 0.1718), abs=5e-5)


@pytest.mark.parametrize("heavy", ["right", "wrong"])
def test_a_weighted_proportion_takes_the_smaller_of_kishs_size_and_the_sandwich_size(frame, heavy):
    right = (frame.y_true == frame.y_pred).to_numpy() * 1.0
    weight = np.random.default_rng(0).gamma(4, size=300) * np.where(right == (heavy == "right"), 5, 1)
    fit = sm.WLS(right, np.ones(300), weight).fit(cov_type="HC0")
    share = fit.params[0]
    size = min(weight.sum() ** 2 / (weight**2).sum(), share * (1 - share) / fit.bse[0] ** 2)
    found = estimates(frame.assign(w=weight), weight="w")["accuracy"]
    assert limits(found) == approx(proportion_confint(share * size, size, method="wilson"))


def test_intervals_from_draws_match_scipys_dirichlet():
    frame = binary(60)
    tn, fp, fn, tp = (
        stats.dirichlet(sk.confusion_matrix(frame.y_true, frame.y_score >= 0.3).ravel() + 0.5).rvs(200_000, 0).T
    )
    actual, said, recall, alarms = tp + fn, tp + fp, tp / (tp + fn), fp / (fp + tn)
    chance = actual * said + (1 - actual) * (1 - said)
    expected = {
        "mcc": (tp - actual * said) / np.sqrt(actual * (1 - actual) * said * (1 - said)),
        "kappa": (tp + tn - chance) / (1 - chance),
        "net_benefit": tp - fp * 3 / 7,
        "precision": 0.1 * recall / (0.1 * recall + 0.9 * alarms),
        "npv": 0.9 * (1 - alarms) / (0.9 * (1 - alarms) + 0.1 * (1 - recall)),
    }
    model = result(frame, threshold=0.3, prevalence=0.1)["models"][0]
    for name, draws in expected.items():
        low, high = np.quantile(draws, [0.025, 0.975])
        assert limits((model["metrics"] | model["at_prevalence"])[name]) == approx(
            (low, high), abs=0.03 * (high - low)
        ), name


def test_weights_on_one_class_leave_its_evidence_as_it_is():
    frame = binary(200)
    plain = result(frame, prevalence=0.1)["models"][0]
    weighted = result(frame.assign(w=np.where(frame.y_true, 1, 30)), weight="w", prevalence=0.1)["models"][0]
    assert weighted["at_prevalence"]["precision"] == approx(plain["at_prevalence"]["precision"])
    for name in ("recall", "specificity", "balanced_accuracy", "roc_auc"):
        assert weighted["metrics"][name] == approx(plain["metrics"][name]), name


def test_average_precision_has_boyds_logit_interval(frame):
    value = sk.average_precision_score(frame.y_true, frame.y_score)
    expected = logit_interval(value, value * (1 - value) / frame.y_true.sum())
    assert limits(estimates(frame)["average_precision"]) == approx(expected)
    perfect = estimates(truth=[1] * 9 + [0] * 5, score=[0.8] * 9 + [0.3] * 5)["average_precision"]
    assert limits(perfect) == approx(proportion_confint(9, 9, method="wilson"))


def loss_interval(losses, bad_miss):
    """As docs/methods.md gives it."""
    mean, error, extra = losses.mean(), stats.sem(losses), bad_miss / (len(losses) + 1)
    raised = mean + extra / 2
    return mean * np.exp(-Z * error / mean), raised * np.exp(Z * np.sqrt(error**2 + extra**2 / 2) / raised)


def test_losses_are_wald_on_the_log_scale_with_one_more_bad_miss():
    y, _, s = binary(40).to_numpy().T
    found = estimates(truth=y, score=s)
    assert limits(found["brier"]) == approx(loss_interval((s - y) ** 2, 1))
    assert limits(found["log_loss"]) == approx(loss_interval(-stats.bernoulli.logpmf(y, s), np.log(41)))
    y, s = multiclass(40)
    found = estimates(truth=y, score=s)
    assert limits(found["brier"]) == approx(loss_interval(((s - np.eye(4)[y]) ** 2).sum(axis=1), 2))
    assert limits(found["log_loss"]) == approx(loss_interval(-np.log(s[np.arange(40), y]), np.log(41)))


def test_a_brier_interval_stays_in_range():
    assert estimates(truth=[1, 0, 1], score=[0.1, 0.9, 0.6])["brier"]["high"] == 1
    assert estimates(truth=[0, 1, 2], score=[[0.1, 0.8, 0.1], [0.8, 0.1, 0.1], [0.2, 0.2, 0.6]])["brier"]["high"] == 2


@pytest.mark.parametrize("positives", [10, 48, 90])
def test_uncertainty_spans_what_the_prevalences_interval_allows(positives):
    shares = np.linspace(*proportion_confint(positives, 100, method="wilson"), 100_001)
    found = estimates(truth=np.arange(100) < positives, score=np.linspace(0.1, 0.9, 100))["uncertainty"]
    assert limits(found) == approx((min(shares * (1 - shares)), max(shares * (1 - shares))))


def test_multiclass_intervals_match_a_bootstrap_of_rows():
    truth, shares = multiclass(900, separation=1.2)
    predicted, found = shares.argmax(axis=1), estimates(truth=truth, score=shares)

    def averaged(name, weighted):
        return lambda *pair: np.average(per_class(*pair)[name], weights=per_class(*pair)["share"] if weighted else None)

    statistics = {
        "balanced_accuracy": averaged("recall", False),
        "kappa": sk.cohen_kappa_score,
        "mcc": sk.matthews_corrcoef,
    }
    for name in ("precision", "recall", "f1"):
        statistics |= {f"{name}_macro": averaged(name, False), f"{name}_weighted": averaged(name, True)}
    for name, statistic in statistics.items():
        low, high = bootstrap_interval(
            statistic, truth, predicted, resamples=400 if name in ("kappa", "mcc") else 1_000
        )
        assert limits(found[name]) == approx((low, high), abs=0.1 * (high - low)), name
    for name, hits in (
        ("accuracy", predicted == truth),
        ("top_2_accuracy", (truth == shares.argsort()[:, -2:].T).any(axis=0)),
    ):
        assert limits(found[name]) == approx(proportion_confint(hits.sum(), 900, method="wilson"))


def test_a_bootstrap_without_errors_is_no_narrower_than_wilson():
    found = estimates(truth=list("abc") * 10, predicted=list("abc") * 10)
    for name in ("f1_macro", "precision_weighted", "kappa", "mcc"):
        assert limits(found[name]) == approx(proportion_confint(30, 30, method="wilson")), name
    assert found["balanced_accuracy"]["low"] == approx(
        1 - (1 - proportion_confint(10, 10, method="wilson")[0]) / 3**0.5
    )
    wrong = estimates(truth=list("abc") * 10, predicted=list("bca") * 10)["kappa"]
    assert limits(wrong) == approx(-np.array(proportion_confint(15, 30, method="wilson"))[::-1], abs=0.03)


@pytest.mark.parametrize(("name", "kind"), [("roc_auc_macro", "ovr"), ("roc_auc_hand_till", "ovo")])
def test_a_mean_auc_has_delongs_variance(name, kind):
    truth, shares = multiclass(700, 3, separation=1.0)
    parts = np.zeros(700)
    for own in range(3):
        rivals = [truth != own] if kind == "ovr" else [truth == other for other in range(3) if other != own]
        for rival in rivals:
            rows = np.flatnonzero(rival | (truth == own))
            sides = placements((truth[rows] == own) * 1, shares[rows, own])
            for side, where in zip(sides, (truth == own, rival), strict=True):
                parts[where] += side / len(side) / len(rivals) / 3
    variance = sum(parts[truth == code].var(ddof=1) * (truth == code).sum() for code in range(3))
    expected = logit_interval(sk.roc_auc_score(truth, shares, multi_class=kind), variance)
    assert limits(estimates(truth=truth, score=shares)[name]) == approx(expected)


def test_a_perfect_ranking_still_has_an_interval():
    truth = np.arange(600) % 3
    assert 0.98 < estimates(truth=truth, score=np.eye(3)[truth] * 0.7 + 0.1)["roc_auc_macro"]["low"] < 0.999
    assert 0.98 < estimates(truth=truth > 0, score=truth / 4 + 0.1)["roc_auc"]["low"] < 0.999
    assert 0.001 < estimates(truth=truth == 0, score=truth / 4 + 0.1)["roc_auc"]["high"] < 0.02
