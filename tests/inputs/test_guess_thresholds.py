"""Each threshold of the guesser, from both sides. The numbers are written out, so that moving one fails a test."""

import numpy as np
import pytest
from samples import binary, multiclass, reading, result, stacked, tagged

import clfreport
from clfreport.inputs.guess import thresholds

BASE = binary(1_000)
Y, P, S = (BASE[name].to_numpy() for name in BASE)


def chosen(option, table, **options):
    """An option's value, or else that it was asked about or refused."""
    try:
        return reading(table, **options)[option]
    except clfreport.InputError as error:
        return "asked" if error.questions else "refused"


def agreeing(rows, kappa):
    """A hinted column with exactly this kappa."""
    truth = np.arange(rows) % 2
    return chosen(
        "predicted", {"y_true": truth, "late_prediction": truth ^ (np.arange(rows) < round(rows * (1 - kappa) / 2))}
    )


def two_scores(correlation):
    noise = np.random.default_rng(0).normal(size=(2, 1_000))
    first, other = noise[0], correlation * noise[0] + (1 - correlation**2) ** 0.5 * noise[1]
    return chosen("score", {"y_true": first + noise[1] > 0, "logit": first, "score": other})


def classes_among_words(share):
    truth = np.resize(["cat", "dog", "fox"], 1_000)
    return chosen(
        "predicted", {"y_true": truth, "llm_prediction": np.where(np.arange(1_000) < 1_000 * share, truth, "eh")}
    )


def a_second_truth(share):
    truth = np.resize(["cat", "dog"], 1_000)
    other = np.where(np.arange(1_000) < 1_000 * share, np.roll(truth, 1)[::-1][np.arange(1_000) // 2], "fox")
    return chosen("truth", {"target": truth, "label": other, "y_pred": truth})


def labels_that_show_the_order(share):
    truth, shares = multiclass(1_000, 3)
    names, top = np.array(["fox", "cat", "dog"]), shares.argmax(axis=1)
    said = np.where(np.arange(1_000) < 1_000 * share, top, (top + 1) % 3)
    return chosen("classes", {"y_true": names[truth], "y_pred": names[said], "probs": shares.tolist()})


def fractions(count):
    truth = np.arange(200) % count / 2 + 0.25
    return chosen("truth", {"y_true": truth, "y_pred": truth})


def whole_numbers(spread):
    truth = np.append(np.arange(29), round(30 * spread))
    return chosen("truth", {"y_true": truth, "y_pred": truth[np.arange(30) // 2]})


def whole_predictions(count):
    return chosen("score", {"y_true": Y, "prediction": np.where(Y, np.arange(1_000) % count, 0)})


def labels_cut_from_a_score(unsure, sureness):
    score = np.where(np.arange(200) < unsure, sureness, 0.9)
    return chosen("truth", {"label": np.arange(200) % 2, "probability": np.where(np.arange(200) % 2, score, 1 - score)})


def an_unnamed_score(rows):
    return chosen("score", {"y_true": Y[:rows], "y_pred": P[:rows], "risk": S[:rows]})


def a_confidence(lowest):
    truth, shares = multiclass(300, 4)
    score = np.append(lowest, shares.max(axis=1)[1:])
    return chosen("score_kind", {"y_true": truth, "y_pred": shares.argmax(axis=1), "score": score})


def a_stray(times, classes, rarest=300):
    truth = np.append(np.resize(classes[1:], 1_000 - rarest), [classes[0]] * rarest)
    return "wolf" in chosen("classes", {"y_true": truth, "y_pred": np.where(np.arange(1_000) < times, "wolf", truth)})


def routes(moving):
    """Of twelve airports that come first, some also come later."""
    names = [f"A{at}|{'A' if at < moving else 'B'}{(at + 1) % 12}" for at in range(12)]
    return chosen("multilabel", {"y_true": names * 5, "y_pred": sorted(names * 5)})


def blocks_that_share(share):
    table = stacked("method", ["a", "b"])
    return chosen("model", table[: round(400 * share)])


def blocks_of(cases):
    return chosen("model", stacked("method", ["a", "b"], rows=cases))


def tasks(blocks, cases):
    rows = blocks * cases
    table = binary(rows).assign(id=np.arange(rows) % cases, gene=[f"g{at // cases}" for at in range(rows)])
    return chosen("model", table)


def people(count):
    return chosen("cluster", BASE.assign(student=np.arange(1_000) % count))


def a_stray_cell(share):
    truth, scores = tagged(1_000, 2)
    bug = np.where(np.arange(1_000) < 1_000 * share, truth[:, 0].astype(str), "oops")
    return chosen("truth", {"true_bug": bug, "true_ui": truth[:, 1], "prob_bug": scores[:, 0], "prob_ui": scores[:, 1]})


LATE, LLM = {"late": "late_prediction"}, {"llm": "llm_prediction"}
SIDES = [
    ("LEAST_ASSOCIATION", lambda kappa: agreeing(2_000, kappa), {0.19: "asked", 0.21: LATE}),
    ("CLEAR_Z", lambda rows: agreeing(rows, 0.5), {40: "asked", 48: LATE}),
    ("LEAST_RANK_CORRELATION", two_scores, {0.88: "asked", 0.93: "score"}),
    ("LEAST_SHARED", classes_among_words, {0.19: "refused", 0.21: LLM}),
    ("MOSTLY", a_second_truth, {0.48: "target", 0.52: "asked"}),
    ("NEARLY_ALWAYS", labels_that_show_the_order, {0.94: "asked", 0.96: ["cat", "dog", "fox"]}),
    ("NEARLY_ALWAYS", a_stray_cell, {0.94: "true_ui", 0.96: "refused"}),
    ("MOST_FRACTIONS", fractions, {20: "y_true", 21: "refused"}),
    ("WIDEST_CLASS_RANGE", whole_numbers, {1.5: "y_true", 1.55: "refused"}),
    ("MOST_CODES", whole_predictions, {10: "none", 11: "prediction"}),
    ("UNSURE", lambda sureness: labels_cut_from_a_score(20, sureness), {0.59: "refused", 0.61: "label"}),
    ("FEWEST_UNSURE", lambda unsure: labels_cut_from_a_score(unsure, 0.55), {7: "label", 8: "refused"}),
    ("FEWEST_TO_JUDGE", an_unnamed_score, {99: "none", 100: "risk"}),
    ("ROUNDING", a_confidence, {0.19: "probability", 0.21: "confidence"}),
    ("OFTEN", lambda times: a_stray(times, ["cat", "dog"]), {49: False, 50: True}),
    ("FEWEST_PREDICTIONS", lambda times: a_stray(times, ["cat", "dog", "fox"]), {9: False, 10: True}),
    ("RARE_CLASS", lambda rarest: a_stray(1, ["cat", "dog", "fox"], rarest), {4: True, 5: False}),
    ("LEAST_MOVING", routes, {2: False, 3: "asked"}),
    ("NEARLY_ALL", blocks_that_share, {0.89: "none", 0.91: "method"}),
    ("FEWEST_CASES", blocks_of, {7: "none", 8: "method"}),
    ("FEWEST_CHANCE_CLASHES", lambda cases: tasks(2, cases), {19: "none", 20: "asked"}),
    ("MOST_BLOCKS", lambda blocks: tasks(blocks, 10), {50: "asked", 51: "none"}),
    ("MANY_CLUSTERS", people, {19: "none", 20: "student"}),
]


@pytest.mark.parametrize(("name", "outcome", "sides"), SIDES, ids=[name for name, _, _ in SIDES])
def test_both_sides(name, outcome, sides):
    assert {side: outcome(side) for side in sides} == sides


def test_every_threshold_is_tried():
    assert {name for name, _, _ in SIDES} == {name for name in vars(thresholds) if name.isupper()}


def test_the_smallest_fold_and_the_smallest_placeholder():
    assert [chosen("fold", BASE.assign(fold=np.arange(1_000) % folds)) for folds in (200, 201)] == ["fold", "none"]
    for negatives, clusters in ((29, 31), (30, 60)):
        table = binary(300 + negatives).assign(y_true=lambda table: (table.index < 300) * 1)
        assert result(table.assign(family=np.where(table.y_true, table.index // 10, -1)))["clusters"] == clusters
