"""A reading says why, and its options pin it."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from samples import answers, binary, multiclass, patients, reading, result, stacked, tagged, text_of

import clfreport
from clfreport.cli import main

BASE = binary()
Y, P, S = (BASE[name].to_numpy() for name in BASE)
CODES, SHARES = multiclass(300, 3)
ANIMALS = np.array(["fox", "cat, wild", "01"])
TAGS, TAG_SCORES = tagged(labels=3)


def by_class(form, shares):
    return {form.format(name): shares[:, at] for at, name in enumerate(ANIMALS)}


TABLES = {
    "plain": BASE,
    "a guessed truth": {"churned": np.where(Y, "-1", "1"), "score": 1 - S},
    "the other class's score": {"y": Y, "prob_0": 1 - S},
    "a confidence": {"y": Y, "Label": P, "Score": np.maximum(S, 1 - S)},
    "two models with a column a class": {"y": ANIMALS[CODES]}
    | by_class("a_p_{}", SHARES)
    | by_class("b_p_{}", SHARES[::-1]),
    "two kinds of score": {"y": Y, "prob_a": S, "logit_b": np.log(S / (1 - S))},
    "a list in its own order": {"y": CODES, "pred": SHARES.argmax(axis=1), "probs": SHARES[:, ::-1].tolist()},
    "codes beside names": {"label": CODES, "label_name": ANIMALS[CODES], "pred": SHARES.argmax(axis=1)},
    "outlier codes": {"y": Y, "pred": 1 - 2 * P},
    "no answers": {"y": ANIMALS[CODES], "pred": np.where(P, "I cannot say", ANIMALS[CODES])},
    "counts": {"actual": [1, 1, 0, 0], "predicted": [1, 0, 1, 0], "count": [5, 6, 7, 80]},
    "labels in columns": by_class("true_{}", TAGS) | by_class("prob_{}", TAG_SCORES),
    "a made-up label": {"labels": ["a|b", "a", "b"] * 40, "predictions": ["a|z"] + ["a", "b", "a|b"] * 39 + ["a"] * 2},
    "stacked models": stacked(),
    "repeats by position": stacked("seed", range(3), id=None),
    "repeats that cannot be lined up": stacked("seed", range(3), id=None).sample(frac=1, random_state=0),
    "people and folds": patients().assign(fold=lambda table: table.index % 3, split="test"),
}
DECOYS = {"target": 1, "prediction": 0, "confidence": 0.7, "count": 3, "model": "xgb", "subject": "A", "set": "train"}


def numbers(found):
    return [found[key] for key in ("task", "n", "repeats", "clusters", "classes", "positive", "models")]


@pytest.mark.parametrize("kind", TABLES)
def test_a_pinned_reading_is_the_same_and_looks_at_no_other_column(kind):
    table = pd.DataFrame(TABLES[kind])
    table.to_csv("p.csv", index=False)
    guessed = json.loads(json.dumps(result("p.csv")))
    decoys = {name: np.where(np.arange(len(table)) % 2, str(value), "test") for name, value in DECOYS.items()}
    table.assign(**{name: column for name, column in decoys.items() if name not in table}).to_csv("q.csv", index=False)
    pinned = clfreport.evaluate("q.csv", **guessed["reading"])
    assert numbers(pinned.to_dict()) == numbers(guessed)
    assert pinned.reading == guessed["reading"]
    assert {choice.reason for choice in pinned.reading.files[0].choices.values()} == {"as given"}


@pytest.mark.parametrize("kind", TABLES)
def test_explain_gives_flags_and_parameters_that_pin_it(kind, capsys):
    pd.DataFrame(TABLES[kind]).to_csv("p.csv", index=False)
    assert main(["explain", "p.csv"]) == 0
    printed = capsys.readouterr().out
    flags, parameters = (shlex.split(re.search(f"^  {way} +(.*)", printed, re.M)[1]) for way in ("flags", "papermill"))
    assert main(["explain", "p.csv", *flags]) == 0
    assert capsys.readouterr().out.splitlines()[-2:] == printed.splitlines()[-2:]
    assert (parameters[0], yaml.safe_load(parameters[1])) == ("-y", reading("p.csv"))
    assert list(Path().glob("*.html")) == []


def test_each_choice_has_its_reason_and_so_has_a_near_miss():
    lines = repr(clfreport.evaluate(BASE.assign(gold_tier=Y[::-1], rain_probability=S[::-1])).reading).splitlines()
    said = {line.split()[0]: line for line in lines if line.startswith("  ")}
    assert "y_true" in said["truth"] and "usual" in said["truth"]
    assert "only a hint" in said["rain_probability"] and "gold_tier" in said and "y_pred" not in said


def test_the_first_screen_and_the_terminal_name_the_columns():
    evaluation = clfreport.evaluate(BASE)
    for text in (repr(evaluation), text_of(evaluation.summary())):
        assert all(f"“{name}”" in text for name in BASE)


def test_the_command_asks_in_flags(capsys):
    BASE.assign(actual=Y[::-1]).to_csv("p.csv", index=False)
    assert main(["p.csv"]) == 2
    assert "--truth=y_true or --truth=actual" in capsys.readouterr().err


def test_none_turns_off_each_search():
    table = patients().assign(y_pred=lambda table: table.y_prob > 0.3, fold=lambda table: table.index % 3, part="test")
    for option in ("predicted", "score", "fold", "cluster", "split"):
        assert reading(table)[option] != "none" == reading(table, **{option: "none"})[option]
    assert result(table.assign(part=np.where(table.index % 2, "train", "test")), split="none")["n"] == len(table)


def test_a_pinned_score_is_never_flipped_unasked():
    pinned = reading(BASE)
    assert len(answers(BASE.assign(y_score=1 - S), **pinned)) == 2


def test_of_several_files_only_what_they_share_is_pinned():
    files = [BASE, BASE.rename(columns={"y_score": "probability"})]
    shared = reading(files)
    assert (shared["truth"], "score" in shared, "predicted" in shared) == ("y_true", False, False)
    assert numbers(result(files, **shared)) == numbers(result(files))


@pytest.mark.parametrize("names", [["target", "target"], ["prob_a", "y_true"]])
def test_a_reading_with_a_truth_file(names):
    pd.DataFrame({"id": range(300), names[1]: Y}).to_csv("truth.csv", index=False)
    table, options = {"id": range(300), names[0]: S}, {"truth_path": "truth.csv"}
    assert numbers(result(table, **options | reading(table, **options))) == numbers(result(table, **options))


def test_a_copy_of_the_truth_is_not_taken_for_a_submission():
    pd.DataFrame({"id": range(300), "target": Y}).to_csv("truth.csv", index=False)
    found = reading({"id": range(300), "target": Y, "prob_a": S}, truth_path="truth.csv")
    assert (found["predicted"], found["score"]) == ("none", {"a": "prob_a"})


def test_a_dict_by_model_says_which_columns_are_whose():
    table = {"y": ANIMALS[CODES]} | dict(zip("abc", SHARES.T, strict=True)) | {"said": ANIMALS[CODES[::-1]]}
    score = {"mine": dict(zip("abc", ANIMALS, strict=True))}
    mine, other = result(table, score=score, predicted={"other": "said"})["models"]
    assert (mine["name"], other["name"], other["score_kind"]) == ("mine", "other", None)
    assert mine["metrics"]["log_loss"]["value"] == pytest.approx(-np.log(SHARES[np.arange(300), CODES]).mean())
