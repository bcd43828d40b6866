"""Every sentence that compares says which way, and says the opposite when the data do."""

import re

import numpy as np
import pandas as pd
import pytest
from samples import binary, counted, multiclass, result, scores_for, soup, text_of
from sklearn import metrics as sk

import clfreport

BIG = binary(4_000, decimals=6)
Y, S = BIG.y_true.to_numpy(), BIG.y_score.to_numpy()
BETTER = scores_for(Y, np.random.default_rng(3), 2.2)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("first", ["good", "poor"])
def test_the_better_model_wins_wherever_it_stands(first, paired):
    pd.DataFrame({"y_true": Y, "y_prob": BETTER})[0 if paired else 500 :].to_csv("good.csv", index=False)
    pd.DataFrame({"y_true": Y, "y_prob": S}).to_csv("poor.csv", index=False)
    evaluation = clfreport.evaluate(sorted(["good.csv", "poor.csv"], key=lambda name: first not in name))
    found = evaluation.to_dict()
    assert re.match(
        r"On .*AUC\), “good” \(0.9\d+\) clearly beats “poor” \(0.8\d+\)\..* are for “good”", found["verdict"]
    )
    gaps = found["comparisons"][0]["metrics"]
    assert (gaps["roc_auc"]["low"] > 0, gaps["brier"]["high"] < 0) == (first == "good",) * 2
    section = evaluation.comparison()
    assert "good leads on AUC, by more than chance explains" in section.figure.get_suptitle().replace("\n", " ")
    assert "between “good” and “poor”, the next best, is +0.0" in repr(section)
    page = soup(evaluation.report().to_html())
    assert [cell.text[0] for cell in page.select("#comparison span.clf-good")] == list("+++++−")  # Brier is last
    assert not page.select("#comparison span.clf-bad")
    if paired:
        right = [((score >= 0.5) == Y) for score in (BETTER, S)]
        assert f"{(right[0] & ~right[1]).sum()} {(right[1] & ~right[0]).sum()}" in text_of(section)


def test_a_better_ranking_with_worse_decisions_is_said_to_be_so():
    evaluation = clfreport.evaluate(truth=Y, score={"timid": BETTER / 1.95, "bold": S})
    assert "clearly beats “bold”" in repr(evaluation) and "though, “bold” makes better decisions" in repr(evaluation)
    assert "−" in soup(evaluation.report().to_html()).select_one("#comparison span.clf-bad").text
    assert "though" not in result(truth=Y, score={"good": BETTER, "poor": S})["verdict"]


def test_a_lead_is_close_slight_or_clear():
    twin = scores_for(Y, np.random.default_rng(4))
    verdict = result(truth=Y, score={"a": S, "b": twin, "c": S[::-1]})["verdict"]
    assert re.match(r"On .*, “([ab])” \S+ and “[ab]” \S+ are too close to call.*“\1” clearly beats “c”", verdict)
    nudged = S + 0.003 * (Y - 0.5) * S * (1 - S)
    assert "The lead is real, but too small to matter" in result(truth=Y, score={"a": S, "b": nudged})["verdict"]
    assert "too small" not in result(truth=Y, score={"a": S, "b": BETTER})["verdict"]
    assert (
        "clearly beats all 4 others"
        in result(truth=Y, score={"best": BETTER} | {f"m{k}": S**k for k in range(1, 5)})["verdict"]
    )


def test_without_scores_balanced_accuracy_decides_and_with_many_classes_accuracy():
    rare = np.arange(1_000) < 50
    verdict = result(truth=rare, predicted={"lazy": np.arange(1_000) < 2, "keen": np.arange(1_000) < 200})["verdict"]
    assert verdict.startswith("On balanced accuracy, “keen”")
    truth = np.resize(list("abc"), 300)
    assert result(truth=truth, predicted={"x": truth[::-1], "y": truth})["verdict"].startswith(
        "On accuracy, “y” (100.0%) clearly"
    )


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (
            (8, 2, 1, 89),
            "Of 10 positive cases it caught 8 and missed 2; of its 9 alerts, 1 was false. "
            "It is 97% accurate; flagging nothing would be 90%",
        ),
        ((80, 10, 0, 10), "of its 80 alerts, none was false. Flagging everything would also be 90% accurate."),
        ((0, 5, 0, 95), "it raised no alerts. Flagging nothing would also be 95% accurate."),
        ((0, 0, 3, 97), "There is no positive case to catch; of its 3 alerts, 3 were false."),
    ],
)
def test_the_verdict_sets_the_model_against_the_better_lazy_rule(cells, words):
    assert words in result(counted(*cells))["verdict"]


def test_costs_are_set_against_the_cheaper_lazy_rule():
    table = counted(8, 2, 10, 80)
    assert (
        "cost 160 per 1,000 cases, against 300 for flagging nothing" in result(table, cost_false_negative=3)["verdict"]
    )
    assert (
        "cost 700 per 1,000 cases, against 900 for flagging everything"
        in result(table, cost_false_negative=30)["verdict"]
    )


def test_a_saving_is_the_cost_now_less_the_cross_fitted_cost():
    found = result(BIG, cost_false_negative=9)
    now = 1000 * (9 * (BIG.y_pred < Y) + (BIG.y_pred > Y)).mean()
    saved = now - 1000 * found["models"][0]["thresholds"]["lowest_cost"]["cross_fitted"]["cost_per_case"]
    assert f"save about {saved:,.0f} per 1,000" in found["advice"][0]["text"]
    assert "No other threshold" in repr(
        clfreport.evaluate(truth=Y, score=0.1 + 0.8 * Y, cost_false_negative=9).thresholds()
    )


def test_better_than_no_skill():
    assert "better than no skill on all 7 measures" in repr(clfreport.evaluate(BIG).metrics())
    assert "not clearly better than no skill" in repr(clfreport.evaluate(truth=Y, score=1 - S).metrics())
    assert "but not on accuracy." in repr(clfreport.evaluate(counted(36, 164, 40, 19_760)).metrics())


@pytest.mark.parametrize(("score", "word"), [(S, "less"), (1 - S, "more")])
def test_probabilities_against_the_base_rate(score, word):
    assert f"{abs(sk.r2_score(Y, score)):.0%} {word} squared error" in text_of(
        clfreport.evaluate(truth=Y, score=score).calibration()
    )


def test_rarer_positives_make_alerts_worse_and_commoner_ones_better():
    table = counted(400, 100, 100, 400)
    assert "half as common, 57% of its alerts would be right, against 80% here" in repr(
        clfreport.evaluate(table).prevalence()
    )
    assert "90% of cases are positive, 97" in repr(clfreport.evaluate(table, prevalence=0.9).prevalence())


def test_the_decision_curve_and_another_threshold():
    def titles(section):
        return " ".join(figure.get_suptitle().replace("\n", " ") for figure in section.figures)

    assert "It clearly beats flagging everything or nothing" in titles(clfreport.evaluate(BIG).gains())
    assert "At no level of risk" in titles(clfreport.evaluate(truth=Y, score=1 - S).gains())
    assert "could give about" in titles(clfreport.evaluate(BIG, threshold=0.9).f1_contour())
    assert "no threshold clearly does better" in titles(clfreport.evaluate(BIG, threshold=0.37).f1_contour())


def test_the_weakest_class_is_the_one_named():
    truth, shares = multiclass(2_000)
    shares[:, 2] = shares[::-1, 2]
    evaluation = clfreport.evaluate(truth=truth, score=shares / shares.sum(axis=1, keepdims=True))
    assert "weakest on “2”" in repr(evaluation) and "of “2”, its weakest class" in repr(evaluation.per_class())
    assert evaluation.roc().figure.get_suptitle().startswith("“2” is the hardest")
    assert evaluation.f1_contour().figure.get_suptitle().startswith("“2” has the lowest F1")


def test_among_multiclass_models_the_highest_is_the_one_named():
    truth, shares = multiclass()
    evaluation = clfreport.evaluate(truth=truth, score={"poor": (shares + 2 * shares[::-1]) / 3, "good": shares})
    for section in (evaluation.roc(), evaluation.f1_contour()):
        assert section.figure.get_suptitle().startswith("good has the highest")


def test_the_gap_between_groups_runs_from_the_lowest_to_the_highest():
    table = pd.concat(
        [pd.DataFrame(counted(hits, 100 - hits, 0, 50)).assign(g=name) for name, hits in (("a", 80), ("b", 40))]
    )
    text = text_of(clfreport.evaluate(table, by="g", count="count").segments())
    assert "clearly weaker for “b”" in text and "Recall 40% b 80% a 40 pts" in text
