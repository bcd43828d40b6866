"""A ranked prediction is one shape in many spellings."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import answers, assert_refused, multiclass, reading, result, values
from sklearn import metrics as sk

from clfreport.inputs.formats import table as tables

CODES, SHARES = multiclass(400, 8, separation=1.2)
SHARES = SHARES.round(9)
NAMES = np.array([f"bird{code}" for code in range(8)])
ORDER = np.argsort(-SHARES, axis=1)


def spellings(depth):
    labels, scores = NAMES[ORDER[:, :depth]].tolist(), np.take_along_axis(SHARES, ORDER, 1)[:, :depth].tolist()
    pairs = [list(zip(*row, strict=True)) for row in zip(labels, scores, strict=True)]
    records = [[{"label": label, "score": score} for label, score in row] for row in pairs]

    def numbered(form, rows):
        return {form.format(rank + 1): [row[rank] for row in rows] for rank in range(depth)}

    return {
        "numbered columns": numbered("pred_{}", labels) | numbered("prob_{}", scores),
        "top columns": numbered("Top {} Class", labels) | numbered("Top {} Confidence", scores),
        "beside the best": {"y_pred": [row[0] for row in labels]}
        | numbered("top{}", labels)
        | numbered("top{}_p", scores),
        "parallel lists": {"labels": labels, "scores": scores},
        "parallel lists, unsorted": {"top_k": [row[::-1] for row in labels], "top_k_probs": [r[::-1] for r in scores]},
        "records": {"prediction": records},
        "pairs": {"predictions": pairs},
        "a mapping": {"probabilities": [dict(sorted(row)) for row in pairs]},
    }


def saved(columns, name):
    table = pd.DataFrame({"true_label": NAMES[CODES]} | columns)
    table.to_csv("p.csv", index=False)
    Path("p.jsonl").write_text("\n".join(map(json.dumps, table.to_dict("records"))))
    return name


@pytest.mark.parametrize("name", ["p.csv", "p.jsonl"])
@pytest.mark.parametrize("spelling", spellings(1))
def test_the_best_three(spelling, name):
    path = saved(spellings(3)[spelling], name)
    (model,) = result(path)["models"]
    found = {metric: estimate["value"] for metric, estimate in model["metrics"].items()}
    confidence = values(truth=CODES, predicted=ORDER[:, 0], score=SHARES.max(axis=1))
    assert found["top_3_accuracy"] == approx(sk.top_k_accuracy_score(CODES, SHARES, k=3))
    assert found | {"top_2_accuracy": None, "top_3_accuracy": None} == approx(confidence)
    assert "only the best 3" in model["metrics"]["top_5_accuracy"]["reason"]
    assert result(path, **reading(path))["models"] == [model]


@pytest.mark.parametrize("name", ["p.csv", "p.jsonl"])
@pytest.mark.parametrize("spelling", spellings(1))
def test_a_ranking_of_every_class_is_a_score_for_each(spelling, name):
    assert values(saved(spellings(8)[spelling], name)) == approx(values(truth=CODES, score=SHARES))


@pytest.mark.parametrize("form", [list, str, " ".join, "|".join])
def test_the_best_five_with_no_scores(form):
    found = values(saved({"top5": list(map(form, NAMES[ORDER[:, :5]].tolist()))}, "p.jsonl"))
    expected = [sk.top_k_accuracy_score(CODES, SHARES, k=k) for k in (1, 3, 5)]
    assert [found[name] for name in ("accuracy", "top_3_accuracy", "top_5_accuracy")] == approx(expected)


def test_a_blank_score_moves_no_label():
    columns = spellings(3)["numbered columns"]
    columns["prob_1"][:50] = [np.nan] * 50
    assert values(saved(columns, "p.csv"))["accuracy"] == approx((ORDER[:, 0] == CODES)[50:].mean())


def test_numbered_models_are_no_ranking():
    rival = np.where(np.arange(400) % 3, ORDER[:, 0], ORDER[:, 1])
    assert len(result({"y_true": CODES, "pred_1": ORDER[:, 0], "pred_2": rival})["models"]) == 2


def test_an_answer_of_two_words_is_no_ranking():
    said = NAMES[ORDER[:, 0]]
    found = reading({"y_true": NAMES[CODES], "predicted_label": [f"{name} photo" for name in said], "pred": said})
    assert found["predicted"] == "pred"


def test_lists_of_many_lengths_may_be_sets():
    lists = [NAMES[row[: 1 + at % 3]].tolist() for at, row in enumerate(ORDER)]
    assert answers({"y_true": NAMES[CODES], "y_pred": lists}) == [{"multilabel": True}, {"multilabel": False}]


def test_what_cannot_be_read(monkeypatch):
    cells = list(map(str, spellings(3)["a mapping"]["probabilities"]))
    assert_refused(["'probs'", "labels with their scores"], saved({"probs": [*cells[:-1], "{'bird1': "]}, "p.csv"))
    monkeypatch.setattr(tables, "MEMORY_BUDGET", 0)
    assert_refused(["ranked", "too large"], saved(spellings(3)["numbered columns"], "p.csv"))
