"""The first screen: the answer, and what to do."""

import numpy as np
import pytest
from pytest import approx
from samples import DATA, binary, counted, multiclass, result, scores_for, soup, text_of, values
from scipy import stats
from sklearn import metrics as sk

import clfreport
from clfreport.data import wording
from clfreport.stats.estimate import Estimate
from clfreport.text import phrases

FRAUD, BIG = DATA / "fraud.csv", binary(4_000)
NOISE = np.random.default_rng(3).random(4_000)


def advice(source=None, **options):
    return {one["code"]: one for one in result(source, **options)["advice"]}


def models(**separations):
    rng = np.random.default_rng(4)
    return {"truth": BIG.y_true, "score": {name: scores_for(BIG.y_true, rng, d) for name, d in separations.items()}}


@pytest.mark.parametrize(
    ("arguments", "codes"),
    [
        ({"source": BIG}, ["keep"]),
        ({"source": binary(24)}, ["collect_more"]),
        ({"source": counted(3, 2, 2, 3)}, ["collect_more"]),
        ({"truth": BIG.y_true, "score": NOISE}, ["do_not_rely"]),
        ({"truth": BIG.y_true, "score": 1 - BIG.y_score}, ["do_not_rely"]),
        ({"source": counted(60, 40, 100, 800), "cost_false_positive": 20}, ["do_not_rely"]),
        ({"source": BIG, "require": "recall>0.99"}, ["do_not_rely"]),
        ({"source": BIG, "min_recall": 0.95, "min_precision": 0.8}, ["do_not_rely"]),
        ({"source": counted(100, 0, 0, 200)}, ["check_for_leak"]),
        ({"truth": BIG.y_true, "score": BIG.y_score**0.5}, ["recalibrate"]),
        ({"truth": BIG.y_true, "score": BIG.y_score / 3}, ["change_threshold", "recalibrate"]),
        ({"source": BIG, "min_recall": 0.9}, ["change_threshold"]),
        ({"source": BIG, "min_recall": 0.3}, ["keep"]),
        (models(a=1.5, b=1.0), ["choose_model"]),
        (models(a=1.5, b=1.5), ["collect_more"]),
    ],
)
def test_which_advice_is_given(arguments, codes):
    assert list(advice(**arguments)) == codes


def test_a_useless_model_is_called_useless_first():
    assert result(truth=BIG.y_true, score=NOISE)["verdict"].startswith("This model is useless")
    assert result(counted(3, 2, 2, 3))["verdict"].startswith("This model is not yet shown")


def test_a_new_threshold_comes_with_the_workload_that_a_rerun_gives():
    move = advice(FRAUD, cost_false_negative=50)["change_threshold"]
    rerun = result(FRAUD, threshold=move["threshold"])["models"][0]["confusion"]
    caught, alarms = rerun["fraud"]["fraud"], rerun["genuine"]["fraud"]
    assert f"catch {caught} instead of 36, and alerts would go from 54 to {caught + alarms:,}" in move["text"]
    section = clfreport.evaluate(FRAUD, cost_false_negative=50).thresholds()
    assert f"Lowest cost {move['threshold']} {caught} {200 - caught} {alarms:,}" in text_of(section)
    assert f'["{move["threshold"]}", "{caught}"' in soup(section.fragment().html).select_one(".clf-slider")["data-rows"]


def test_assured_recall_is_an_order_statistic_and_needs_29_positives():
    positives = np.sort(BIG.y_score[BIG.y_true == 1])
    k = max(k for k in range(1, 200) if stats.binom.cdf(k - 1, len(positives), 0.1) <= 0.05)
    assert (
        result(BIG, min_recall=0.9)["models"][0]["thresholds"]["min_recall"]["assured"]["threshold"] == positives[k - 1]
    )
    few = BIG.sort_values("y_true", kind="stable")[-len(positives) - 300 : -len(positives) + 25]
    assert "4 more positive cases" in advice(few, min_recall=0.9)["collect_more"]["text"]


def test_assured_precision_is_above_its_target_here():
    counts = result(BIG, min_precision=0.7)["models"][0]["thresholds"]["min_precision"]["assured"]["counts"]
    assert stats.binomtest(counts["tp"], counts["tp"] + counts["fp"], 0.7, "greater").pvalue < 0.0125
    assert counts["tp"] / (counts["tp"] + counts["fp"]) < 0.75


def test_models_shown_to_be_alike_are_not_too_close_to_call():
    scores = {"a": BIG.y_score, "b": (BIG.y_score + (NOISE - 0.5) / 1_000).clip(1e-4, 0.9999)}
    assert "are alike" in result(truth=BIG.y_true, score=scores)["verdict"]
    assert "too close to call" in result(**models(a=1.5, b=1.5))["verdict"]


def test_with_costs_the_cheaper_model_is_chosen():
    two = models(ranks=1.8, cheap=1.5)
    two["score"]["ranks"] = two["score"]["ranks"] ** 0.2
    assert advice(**two)["choose_model"]["model"] == "ranks"
    assert advice(**two, cost_false_positive=3)["choose_model"]["model"] == "cheap"
    assert values(counted(6, 4, 2, 8), cost_false_positive=3)["cost_per_case"] == approx((4 + 3 * 2) / 20)


def test_a_guessed_positive_class_is_said():
    names = np.array(["ill", "healthy"])
    assert "“healthy” was taken" in result(truth=names[BIG.y_true], predicted=names[BIG.y_pred])["verdict"]


def test_other_trades_measures_and_names():
    truth, said, score = (BIG[name] for name in BIG)
    positive, negative = sk.class_likelihood_ratios(truth, said)
    expected = {
        "f2": sk.fbeta_score(truth, said, beta=2),
        "ks": stats.ks_2samp(score[truth == 1], score[truth == 0]).statistic,
        "gini": 2 * sk.roc_auc_score(truth, score) - 1,
        "likelihood_ratio_positive": positive,
        "likelihood_ratio_negative": negative,
        "observed_expected": truth.sum() / score.sum(),
    }
    assert {name: values(BIG)[name] for name in expected} == approx(expected)
    assert values(truth=truth, score=1 - score)["ks"] == approx(expected["ks"])
    evaluation = clfreport.evaluate(BIG, require="Sensitivity>0.1, PPV.low>0.1")
    assert evaluation.metric("TPR") == evaluation.metric("recall") and evaluation.check() is None


def test_with_several_models_each_figure_names_one_and_the_losers_findings_fold():
    evaluation = clfreport.evaluate(**models(forest=1.5, net=1.2, stump=0.01))
    page = soup(evaluation.report().to_html())
    assert [image["alt"] for image in page.select("figure img") if not image["alt"].startswith("forest")] == []
    assert "stump:" in page.select_one(".clf-summary details").text
    assert "stump:" not in "".join(flags.text for flags in page.select(".clf-summary > .clf-flags"))


def test_a_small_gap_does_not_read_as_none():
    assert phrases.value(Estimate(-0.002, -0.03, 0.03), False, signed=True) == "−0.002"


def test_the_weakest_of_many_classes_has_its_confusions_shown():
    truth, shares = multiclass(6_000, 60, separation=1.6)
    said = np.where(truth == 7, (np.arange(6_000) % 40) + 10, shares.argmax(axis=1))
    assert "“7” for “" in text_of(clfreport.evaluate(truth=truth, predicted=said).confusion_matrix())


@pytest.mark.parametrize(
    "pattern", ["customer_support_ticket_{}_needs_a_person_to_look", "東京都の地域区分その{}番目の分類名称"]
)
def test_long_names_keep_the_part_that_differs(pattern):
    shown = wording.short_names([pattern.format(number) for number in (3, 14, 15)], 16)
    assert ["14" in name for name in shown] == [False, True, False] and max(map(wording.width, shown)) <= 17
