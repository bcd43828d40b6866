"""Simulated predictions for the benchmarks. Files are made once and kept in .work."""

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
