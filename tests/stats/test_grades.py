"""Classes that have an order."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from samples import assert_refused, estimates, graded, limits, result, values
from scipy import stats
from sklearn import metrics

import clfreport

TRUE, SAID = graded()
NAMES = np.array(["slight", "mild", "moderate", "severe", "acute"])


def reference(true, said, weight=None, labels=None):
    return {
        "kappa_quadratic": metrics.cohen_kappa_score(
            true, said, labels=labels, weights="quadratic", sample_weight=weight
        ),
        "within_one": np.average(abs(true - said) <= 1, weights=weight),
        "mean_absolute_error": metrics.mean_absolute_error(true, said, sample_weight=weight),
    }


def ordinal(source=None, **options):
    found = values(source, **options)
    return {name: found[name] for name in ("kappa_quadratic", "within_one", "mean_absolute_error")}


@pytest.mark.parametrize("weight", [None, np.random.default_rng(0).gamma(2, size=300)])
def test_values_agree_with_scikit_learn(weight):
    assert ordinal(truth=TRUE, predicted=SAID, ordered=True, weight=weight) == approx(reference(TRUE, SAID, weight))


def test_every_way_of_giving_an_order():
    table = pd.DataFrame({"y_true": NAMES[TRUE], "y_pred": NAMES[SAID]})
    categorical = table.astype(pd.CategoricalDtype(NAMES, ordered=True))
    categorical.to_parquet("p.parquet")
    expected = approx(reference(TRUE, SAID))
    assert ordinal(table, classes=NAMES, ordered="true") == expected
    assert ordinal(categorical) == expected and ordinal("p.parquet") == expected
    assert ordinal(pl.from_pandas(table).cast(pl.Enum(NAMES))) == expected
    assert ordinal(truth=categorical.y_true.array, predicted=NAMES[SAID]) == expected
    assert ordinal(truth=10 * TRUE - 10, predicted=10 * SAID - 10, ordered=True) == expected
    assert "within_one" not in values(categorical, ordered=False)
    assert_refused(["no known order", "classes option"], table, ordered=True)


def test_a_grade_that_never_occurs_still_counts_in_a_distance():
    true, said = (np.where(grades == 2, 3, grades) for grades in (TRUE, SAID))
    assert ordinal(truth=true, predicted=said, ordered=True) == approx(reference(true, said, labels=range(5)))


def test_a_grade_that_is_seldom_given_and_never_true_is_an_answer():
    true, said = TRUE.clip(0, 3), SAID.clip(0, 3)
    said[0] = 4
    assert ordinal(truth=true, predicted=said, ordered=True) == approx(reference(true, said))


def test_no_answer_is_the_furthest_grade():
    said = np.where(np.arange(300) < 20, -1, SAID)
    worst = np.where(said < 0, np.where(TRUE <= 2, 4, 0), said)
    assert ordinal(truth=TRUE, predicted=said, ordered=True) == approx(reference(TRUE, worst))


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (NAMES, {"classes": NAMES}),
        (np.array(["Low", "Medium", "High"]), {}),
        (np.array(["negative", "neutral", "positive"]), {}),
    ],
)
def test_figures_and_tables_keep_the_order(names, options):
    true, said = graded(grades=len(names))
    evaluation = clfreport.evaluate(truth=names[true], predicted=names[said], **options)
    ticks = [tick.get_text() for tick in evaluation.confusion_matrix().figure.axes[0].get_yticklabels()]
    assert (
        ticks == evaluation.to_dict()["classes"] == list(evaluation.per_class().frame["class"].unique()) == list(names)
    )
    assert "within_one" not in evaluation.to_dict()["models"][0]["metrics"]


def test_the_heatmap_shades_an_error_by_its_distance():
    table = {"y_true": [0, 0, 0, 1, 2, 3], "y_pred": [0, 1, 3, 1, 2, 3], "count": [50, 40, 1, 9, 9, 9]}
    tints = clfreport.evaluate(table, ordered=True).confusion_matrix().figure.axes[0].collections[0].get_array()
    assert tints[0, 3] < tints[0, 1] < tints[0, 2] == 0 < tints[0, 0]


@pytest.mark.parametrize(("lean", "words"), [(0.4, ["too high"]), (-0.4, ["too low"]), (0, [])])
def test_the_verdict_says_which_way_it_leans(lean, words):
    true, said = graded(lean=lean)
    verdict = result(truth=true, predicted=said, ordered=True)["verdict"]
    assert [side for side in ("too high", "too low") if side in verdict] == words


def test_intervals_and_tests_agree_with_resampling_and_scipy():
    other = np.where(np.arange(300) % 4, SAID, SAID[::-1])
    picks = np.random.default_rng(0).integers(300, size=(200, 300))
    a, b = (np.array([reference(TRUE[r], said[r])["kappa_quadratic"] for r in picks]) for said in (SAID, other))
    found = result(truth=TRUE, predicted={"a": SAID, "b": other}, ordered=True)
    gaps = found["comparisons"][0]["metrics"]
    assert np.ptp(limits(gaps["kappa_quadratic"])) == approx(3.92 * (a - b).std(), rel=0.15)
    assert 3.5 < np.ptp(limits(found["models"][0]["metrics"]["kappa_quadratic"])) / a.std() < 5.5
    assert gaps["mean_absolute_error"]["p"] == approx(stats.ttest_rel(abs(SAID - TRUE), abs(other - TRUE)).pvalue)


def test_copies_in_a_cluster_narrow_no_interval():
    plain = estimates(truth=TRUE, predicted=SAID, ordered=True)
    copied = estimates(truth=TRUE.repeat(5), predicted=SAID.repeat(5), ordered=True, cluster=np.arange(1500) // 5)
    for name in reference(TRUE, SAID):
        assert limits(copied[name]) == approx(limits(plain[name]), abs=0.008)
