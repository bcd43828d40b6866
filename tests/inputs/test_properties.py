"""On odd input, the only outcomes are a right result or an InputError."""

import csv
import io
import json
import os
import re
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx
from samples import flat, soup, write
from sklearn import metrics as sk

import clfreport

EXAMPLES = int(os.environ.get("CLFREPORT_EXAMPLES", "150"))


def seeded(examples=EXAMPLES):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


NAMES = [
    "y_true",
    "label",
    "y_pred",
    "prediction",
    "score",
    "prob_a",
    "prob_b",
    "prob_0",
    "prob_1",
    "confidence",
    "logits",
    "a",
    "id",
    "n",
    "",
    "split",
]
POOLS = [
    [0, 1],
    [0, 1, 2, None],
    ["a", "b"],
    ["a", "b", "c", "NA", " A"],
    [0.0, 0.25, 0.5, 0.75, 1.0],
    [-3.5, 0.1, 1e9, None, 1e-300],
    [[0.2, 0.8], [0.6, 0.4], [1.0, 0.0], None],
    [True, False, "", "x\ny", 'q"', "1,5", "train", "test", [1], {"a": 1}, "2026-01-01"],
]
OPTIONS = [
    *[{}] * 4,
    {"positive": "a"},
    {"positive": 0},
    {"threshold": 0.5},
    {"by": "a"},
    {"weight": "n"},
    {"count": "n"},
    {"classes": "a,b"},
    {"score_kind": "confidence"},
    {"score_kind": "logit", "cost_false_negative": 0, "min_precision": 1, "min_recall": 1, "prevalence": 0.5},
]


@st.composite
def tables(draw):
    """Half of them start from a sound pair of columns, so that odd columns also meet the statistics."""
    rows = draw(st.integers(0, 9))
    pools = (
        {"y_true": POOLS[0], "y_prob": POOLS[4]} if draw(st.booleans()) else {"y_true": draw(st.sampled_from(POOLS))}
    )
    pools |= {
        name: draw(st.sampled_from(POOLS)) for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4))
    }
    return {name: draw(st.lists(st.sampled_from(pool), min_size=rows, max_size=rows)) for name, pool in pools.items()}


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def check_sound(evaluation, rows):
    found = evaluation.to_dict()
    json.dumps(found, allow_nan=False)
    for path, value in (leaves := flat(found)).items():
        if path.endswith("/value") and leaves.get(path[:-5] + "low") is not None:
            assert leaves[path[:-5] + "low"] <= value <= leaves[path[:-5] + "high"]
    assert rows is None or found["n"] + found["rows_left_out"] <= rows


def accepted(check, examples, *strategies):
    """Run `check` on generated inputs, and give the share that was not refused."""
    outcomes = []

    @seeded(examples)
    @given(st.tuples(*strategies))
    def run(arguments):
        outcomes.append(False)
        with suppress(clfreport.InputError):
            check(*arguments)
            outcomes[-1] = True

    run()
    return sum(outcomes) / len(outcomes)


def test_odd_tables():
    def check(table, options, form):
        rows = list(zip(*table.values(), strict=True))
        lines = "\n".join(json.dumps(dict(zip(table, row, strict=True))) for row in rows)
        source = table if form == "memory" else write(as_csv([list(table), *rows]) if form == "csv" else lines)
        check_sound(clfreport.evaluate(source, **options), None if "n" in table else len(rows))

    assert (
        accepted(check, 2 * EXAMPLES, tables(), st.sampled_from(OPTIONS), st.sampled_from(["memory", "csv", "jsonl"]))
        > 0.15
    )


def test_odd_bytes():
    def check(start, rest):
        Path("p.csv").write_bytes(start + rest)
        evaluation = clfreport.evaluate("p.csv")
        check_sound(evaluation, len(start + rest))
        assert evaluation.to_dict()["n"] >= start.count(b"\n") - 1

    starts = [
        b"",
        b"y_true,y_pred\n1,1\n0,1\n",
        b"y_true;score\n0;0,2\n1;",
        b'{"y_true":',
        b"[",
        b"\x1f\x8b",
        b"\xff\xfe",
    ]
    rests = st.binary(max_size=40) | st.text('01,;."\n\r {}[]:a', max_size=40).map(str.encode)
    assert accepted(check, EXAMPLES, st.sampled_from(starts), rests) > 0.05


@seeded()
@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 20), st.text('a,;"\n\té ', max_size=5)), min_size=2, max_size=30),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_dialect_is_read_right(rows, separator, encoding, quoting):
    rows = [(int(truth), score / 20, note) for truth, score, note in [*rows, (True, 9, ""), (False, 9, "")]]
    text = as_csv([("y_true", "y_score", "note"), *rows], delimiter=separator, quoting=quoting)
    evaluation = clfreport.evaluate(write(text, encoding=encoding))
    truth, score, _ = zip(*rows, strict=True)
    assert evaluation.to_dict()["n"] == len(rows)
    assert evaluation.metric("roc_auc").value == approx(sk.roc_auc_score(truth, score))


@seeded(EXAMPLES // 6)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from([0, 0.2, 0.5, 1]), st.sampled_from([0, 0.7, 1])),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from([1, 40]),
    st.sampled_from(["one", "raw", "two", "labels", "classes"]),
    st.sampled_from(
        [{}, {"cost_false_negative": 0}, {"cost_false_positive": 3, "min_precision": 1, "prevalence": 0.2}]
    ),
)
def test_any_result_makes_a_page(rows, repeats, form, options):
    label, a, b = (list(column) for column in zip(*rows * repeats, strict=True))
    truth = [int(code > 0) for code in label]
    given = {
        "one": {"score": a, "by": [f"g{code}" for code in b]},
        "raw": {"score": [9 * s - 2 for s in a], "weight": [0.01 + s for s in b]},
        "two": {"score": {"a": a, "b": b}, "by": [f"g{code}" for code in label]},
        "labels": {"predicted": {"a": [int(s > 0) for s in a], "b": [int(s > 0) for s in b]}},
        "classes": {"truth": label, "score": [[s, (1 - s) * t, (1 - s) * (1 - t)] for s, t in zip(a, b, strict=True)]},
    }[form]
    evaluation = clfreport.evaluate(**({"truth": truth} | given), **({} if form == "classes" else options))
    check_sound(evaluation, len(truth))
    assert not re.search(r"\b(nan|inf)\b", soup(evaluation.report().to_html()).main.get_text(" "))
