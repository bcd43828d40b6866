"""Each test of a difference against an independent implementation."""

import numpy as np
import pytest
from pytest import approx
from reference import Z, bootstrap_interval, delong_variance, per_class, placements
from samples import binary, counted, limits, multiclass, result, scores_for
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep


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


def differences(source=None, **options):
    return result(source, **options)["comparisons"][0]["metrics"]


def test_paired_intervals_are_a_minus_b():
    y = binary().y_true.to_numpy()
    a, b = (scores_for(y, np.random.default_rng(seed), gap) for seed, gap in ((1, 1.0), (2, 2.0)))
    found = differences(truth=y, score={"a": a, "b": b})
    gaps = [one - other for one, other in zip(placements(y, a), placements(y, b), strict=True)]
    assert limits(found["roc_auc"]) == approx(stats.norm.interval(0.95, gaps[0].mean(), delong_variance(*gaps) ** 0.5))
    assert limits(found["brier"]) == approx(
        tuple(stats.ttest_rel((a - y) ** 2, (b - y) ** 2).confidence_interval()), abs=1e-8
    )
    for name, side in (("recall", 1), ("specificity", 0)):
        right_a, right_b = (((score >= 0.5) == y)[y == side] for score in (a, b))
        assert found[name]["value"] == approx(right_a.mean() - right_b.mean())
        assert found[name]["p"] == approx(mcnemar(sk.confusion_matrix(right_a, right_b)).pvalue)


def test_mcnemar_gives_the_published_example():
    """Fagerland, Lydersen and Laake (2014), Statistics in Medicine 33, 2850-2875: 21 children, before and after."""
    truth = np.arange(21) % 2
    right_a, right_b = np.repeat([1, 1, 0, 0], [1, 1, 7, 12]), np.repeat([1, 0, 1, 0], [1, 1, 7, 12])
    predicted = {name: np.where(right, truth, 1 - truth) for name, right in (("a", right_a), ("b", right_b))}
    found = differences(truth=truth, predicted=predicted)["accuracy"]
    assert (found["value"], *limits(found), found["p"]) == approx((-0.286, -0.508, -0.013, 0.070), abs=5e-4)


@pytest.mark.parametrize("classes", [2, 4])
def test_other_paired_differences_match_a_bootstrap_of_rows(classes):
    truth, shares = multiclass(900, classes, separation=1.2)
    a = shares.argmax(axis=1)
    b = np.where(np.random.default_rng(1).random(900) < 0.12, a[::-1], a)
    found = differences(truth=truth, predicted={"a": a, "b": b})
    statistics = {"balanced_accuracy": lambda one: one["recall"].mean()}
    if classes == 2:
        statistics |= {"precision": lambda one: one["precision"][1], "f1": lambda one: one["f1"][1]}
    else:
        statistics["f1_macro"] = lambda one: one["f1"].mean()
    for name, of in statistics.items():
        low, high = bootstrap_interval(lambda y, a, b, of=of: of(per_class(y, a)) - of(per_class(y, b)), truth, a, b)
        assert limits(found[name]) == approx((low, high), abs=0.1 * (high - low)), name
        assert stats.norm.isf(found[name]["p"] / 2) == approx(2 * Z * abs(found[name]["value"]) / (high - low), rel=0.1)


def test_identical_models_do_not_differ_and_a_bootstrap_allows_for_unseen_disagreement(frame):
    found = differences(truth=frame.y_true, score={"a": frame.y_score, "b": frame.y_score})
    assert {name: (one["value"], one["p"]) for name, one in found.items()} == dict.fromkeys(found, (0, 1))
    assert found["f1"]["high"] == approx(Z * 2**0.5 / (2 * frame.y_true.sum()))


def test_unpaired_differences_are_newcombes_a_minus_b():
    found = differences([counted(56, 14, 30, 100), counted(48, 32, 10, 90)])
    assert found["recall"]["value"] == approx(0.2)
    assert limits(found["recall"]) == approx(confint_proportions_2indep(56, 70, 48, 80, method="newcomb"))
    assert limits(found["specificity"]) == approx(confint_proportions_2indep(100, 130, 90, 100, method="newcomb"))
    for name in ("recall", "specificity"):  # at the level of its own p-value, the interval about reaches 0
        at_p = differences([counted(56, 14, 30, 100), counted(48, 32, 10, 90)], confidence_level=1 - found[name]["p"])
        assert min(map(abs, limits(at_p[name]))) < 0.005


def test_even_weights_change_no_test(frame):
    given = {"truth": frame.y_true, "score": {"a": frame.y_score, "b": binary(seed=1).y_score}}
    weighted, plain = differences(**given, weight=np.full(300, 4.0)), differences(**given)
    for name in plain:
        assert weighted[name] == approx(plain[name]), name


def test_among_many_classes_both_can_be_wrong():
    pair = result(truth=list("aaabbcc"), predicted={"x": list("aabbacc"), "y": list("abcbbab")})["comparisons"][0]
    assert pair["right_where_they_disagree"] == {"only_a": 3, "only_b": 1, "neither": 1}
