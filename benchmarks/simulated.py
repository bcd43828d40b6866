"""Simulated predictions for the benchmarks. Files are made once and kept in .work."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

WORK = Path(__file__).with_name(".work")


def honest_scores(truth, prevalence, separation, rng):
    """The true probabilities, for a signal that is normal in each class."""
    signal = rng.normal(separation * truth)
    return 1 / (1 + (1 - prevalence) / prevalence * np.exp(-separation * (signal - separation / 2)))


def binary(rows, seed=0, prevalence=0.05):
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < prevalence).astype(np.int8)
    score = honest_scores(truth, prevalence, 1.5, rng)
    return {"y_true": truth, "y_pred": (score >= 0.5).astype(np.int8), "y_score": score}


def multiclass(rows, classes, rng, separation=2.5):
    truth = rng.integers(classes, size=rows)
    shares = rng.normal(size=(rows, classes))
    shares[np.arange(rows), truth] += separation
    np.exp(shares * separation, out=shares)
    return truth, shares / shares.sum(axis=1, keepdims=True)


def _scores(truth, rng, separation=1.5):
    return honest_scores(truth, 0.05, separation, rng).round(7)


def _stacked(column, names, truth, rng):
    cases = len(truth) // len(names)
    truth = np.tile(truth[:cases], len(names))
    ids = np.tile(rng.permutation(cases), len(names))
    return {"id": ids, column: np.repeat(names, cases), "y_true": truth, "y_prob": _scores(truth, rng)}


def _labels(rows, rng):
    truths = {f"tag{at}": (rng.random(rows) < 0.05).astype(np.int8) for at in "abcdefghij"}
    return {f"true_{name}": truth for name, truth in truths.items()} | {
        f"prob_{name}": _scores(truth, rng, 2.5) for name, truth in truths.items()
    }


def _lists(rows, rng):
    names, true = np.char.add("tag", np.arange(1000).astype(str)), rng.zipf(1.3, (rows, 3)) % 1000
    said = np.where(rng.random(true.shape) < 0.7, true, rng.integers(1000, size=true.shape))
    return {name: list(map("|".join, names[codes].tolist())) for name, codes in (("labels", true), ("pred", said))}


def _features(truth, rng):
    columns = {f"kind_{at}": np.array(list("abcde"))[rng.integers(5, size=len(truth))] for at in range(10)}
    columns |= {f"x_{at}": rng.normal(size=len(truth)).round(3) for at in range(10)}
    is_weak = (columns["kind_1"] == "a") & (columns["x_2"] > 0)
    return columns | {"y_true": truth, "y_prob": np.where(is_weak, _scores(truth, rng, 0.4), _scores(truth, rng, 2.5))}


def _plain_with(truth, rng, **columns):
    return {"y_true": truth, "y_prob": _scores(truth, rng), **columns}


FEATURES = {
    "50,000 clusters": lambda y, rng: _plain_with(y, rng, patient_id=rng.integers(len(y) // 20, size=len(y))),
    "five stacked models": partial(_stacked, "model", list("abcde")),
    "five repeats": partial(_stacked, "repeat", range(5)),
    "ten labels": lambda y, rng: _labels(len(y), rng),
    "lists of 1,000 labels": lambda y, rng: _lists(len(y), rng),
    "20 columns to search": _features,
    "30 models": lambda y, rng: {"y_true": y} | {f"prob_m{at}x": _scores(y, rng, 1.4 + at / 100) for at in range(30)},
    "amounts and splits": lambda y, rng: _plain_with(
        y, rng, amount=rng.lognormal(4, 1, len(y)).round(2), split=rng.choice(["val", "test"], len(y))
    ),
    "five grades": lambda y, _: {"y_true": np.arange(len(y)) % 5, "y_pred": (np.arange(len(y)) % 5 + y).clip(0, 4)},
}


def _shaped(shape, rows):
    data, rng = binary(rows, prevalence=0.5 if shape == "balanced" else 0.05), np.random.default_rng(1)
    if shape == "text labels":
        data |= {name: np.array(["genuine", "fraud"])[data[name]] for name in ("y_true", "y_pred")}
    elif shape == "50 more columns":
        data |= {f"feature_{at}": rng.random(rows).round(4) for at in range(50)}
    elif shape == "heavy ties":
        data["y_score"] = data["y_score"].round(2)
    elif shape == "weights":
        data["w"] = rng.gamma(2, size=rows).round(3) + 0.1
    elif shape == "ids":
        data["id"] = rng.permutation(rows)
    elif shape == "10 classes":
        truth, shares = multiclass(rows, 10, rng)
        data = {"y_true": truth} | {f"prob_{at}": shares[:, at].astype(np.float32) for at in range(10)}
    elif shape == "two models, 20 segments":
        other = honest_scores(data["y_true"], 0.05, 1.6, rng)
        data = {"y_true": data["y_true"], "prob_old": data["y_score"], "prob_new": other}
        data["shop"] = np.array([f"shop {at}" for at in range(20)])[rng.integers(20, size=rows)]
    elif shape in FEATURES:
        data = FEATURES[shape](data["y_true"], rng)
    return pa.table(data)


def file(rows, suffix="csv", shape="plain"):
    path = WORK / f"{shape} {rows}.{suffix}".replace(" ", "_").replace(",", "")
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        draft, table = path.with_stem("draft"), _shaped(shape, rows)
        if suffix == "csv":
            pyarrow.csv.write_csv(table, draft, pyarrow.csv.WriteOptions(quoting_style="none"))
        elif suffix == "parquet":
            pyarrow.parquet.write_table(table, draft)
        elif suffix == "jsonl":
            table.to_pandas().to_json(draft, orient="records", lines=True)
        else:
            table.to_pandas().to_excel(draft, index=False)
        draft.rename(path)
    return path


def parts(count, rows=10_000_000):
    folder = WORK / f"parts_{count}"
    folder.mkdir(parents=True, exist_ok=True)
    for part in range(count):
        if not (path := folder / f"part-{part}.parquet").exists():
            pyarrow.parquet.write_table(pa.table(binary(rows, seed=part)), path)
    return folder
