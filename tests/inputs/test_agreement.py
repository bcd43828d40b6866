"""Held, streamed and Spark results agree on awkward inputs."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import flat, scores_for

import clfreport
from clfreport.inputs.formats import counting, delimited, jsonfile, table, text
from clfreport.inputs.rows import condense

EXAMPLES = int(os.environ.get("CLFREPORT_EXAMPLES", 40))
ROWS = 4_000
EXACT = ("confusion", "n", "unanswered", "name", "score_kind")


def awkward(seed):
    """A table, its options and a limit on the cells. What is odd in it comes late, past the first rows."""
    rng = np.random.default_rng(seed)

    def maybe(chance=0.35):
        return rng.random() < chance

    def late(share=0.03):
        return (np.arange(ROWS) > 2_500) & (rng.random(ROWS) < share)

    truth, options = (rng.random(ROWS) < 0.3) * 1, {}
    names = np.array([[0, 1], ["no", "yes"], ["other", "fraud"]][rng.integers(3)], object)
    frame, scale = pd.DataFrame({"y_true": names[truth]}), 100 if maybe() else 1
    options |= {"positive": "fraud"} if "fraud" in names else {}
    for model in ("a", "b")[: rng.integers(1, 3)]:
        score = scores_for(truth, rng, rng.uniform(1, 2)).round(rng.choice([2, 9]))
        hard = (abs(score - truth) > 0.5) & (rng.random(ROWS) < 0.5)
        frame[f"prob_{model}"] = np.where(hard & maybe() | late() & maybe(), np.nan, (score * scale).round(9))
        if maybe(0.2):
            said = np.where(late() & maybe(), "I cannot say", names[(score >= 0.4) * 1])
            frame[f"pred_{model}"] = np.where(late() & maybe(), None, said)
    if maybe():
        frame["y_true"] = frame.y_true.mask(late())
    if maybe():
        frame["city"] = np.where(late(0.5), "Zürich", np.array([7, 8], object)[rng.integers(2, size=ROWS)])
        options["by"] = "city"
    if maybe():
        frame["w"], options["weight"] = np.where(late(0.5), 0.5, rng.integers(1, 3, ROWS)).astype(object), "w"
    if maybe():
        frame["note"] = np.where(late(), "two\nlines, é", "text")
    options |= {"threshold": rng.choice([0.07, 0.1, 0.29])} if maybe() else {}
    options |= {"unanswered": rng.choice(["drop", "wrong"])} if maybe(0.2) else {}
    if maybe():
        frame = frame.astype(object).mask(pd.Series(late(0.01)), axis=0)
    if maybe(0.2):
        frame = pd.concat([frame, pd.DataFrame({"y_true": ["Total"]})])
    return frame, options, rng.choice([3_900, 2_000_000])


def save(frame, seed):
    if seed % 3 == 2:
        records = ({k: v for k, v in row.items() if not pd.isna(v)} for row in frame.to_dict("records"))
        first = dict.fromkeys(frame.columns) | next(records)
        Path("p.jsonl").write_text("".join(json.dumps(row) + "\n" for row in (first, *records)))
        return "p.jsonl"
    frame.to_csv("p.csv", index=False, encoding=["utf-8", "windows-1252"][seed % 3])
    return "p.csv"


def assert_agree(counted, held):
    assert [counted[key] for key in ("n", "rows_left_out", "focus")] == [
        held[key] for key in ("n", "rows_left_out", "focus")
    ]
    for mine, theirs in zip(counted["models"], held["models"], strict=True):
        assert flat({key: mine[key] for key in EXACT}) == approx(flat({key: theirs[key] for key in EXACT}))
        for name in ("roc_auc", "brier", "accuracy", "f1"):
            assert mine["metrics"][name] == approx(theirs["metrics"][name], abs=2e-4), name
    if counted["segments"]:
        sizes = [{name: group["n"] for name, group in one["segments"]["city"].items()} for one in (counted, held)]
        assert sizes[0] == sizes[1]


def compare(seed, monkeypatch, convert):
    frame, options, cells = awkward(seed)
    for module, name, value in [(text, "START_BYTES", 1 << 12), (jsonfile, "BATCH_CHARACTERS", 30_000)]:
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 20_000)
    held = clfreport.evaluate(frame, **options).to_dict()
    source = convert(frame)
    assert_agree(clfreport.evaluate(source, **options).to_dict(), held)
    monkeypatch.setattr(table, "MEMORY_BUDGET", 0)
    monkeypatch.setattr(counting, "MERGE_ROWS", 2_000)
    monkeypatch.setattr(condense, "MOST_CELLS", cells)
    assert_agree(clfreport.evaluate(source, **options).to_dict(), held)


@pytest.mark.parametrize("seed", range(EXAMPLES))
def test_streamed(seed, monkeypatch):
    compare(seed, monkeypatch, lambda frame: save(frame, seed))


@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize("seed", range(100, 100 + EXAMPLES // 8))
def test_spark(seed, monkeypatch, spark):
    def convert(frame):
        return spark.read.csv(
            str(Path(save(frame, 0)).absolute()), header=True, multiLine=True, inferSchema=seed % 2 == 0
        )

    compare(seed, monkeypatch, convert)
