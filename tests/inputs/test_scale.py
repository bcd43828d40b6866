"""Streamed and Spark results equal those in memory."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import assert_refused, binary, flat, multiclass, patients, result, stacked, text_of, write

import clfreport
from clfreport.inputs.formats import counting, table
from clfreport.inputs.rows import condense


@pytest.fixture(params=["parquet", "csv", "jsonl", pytest.param("spark", marks=pytest.mark.xdist_group("spark"))])
def too_large(request, monkeypatch):
    """Turns a frame into a source that is counted in pieces rather than held."""
    monkeypatch.setattr(table, "MEMORY_BUDGET", 0)
    monkeypatch.setattr(table, "BATCH_VALUES", 30_000)
    monkeypatch.setattr(counting, "MERGE_ROWS", 20_000)

    def convert(frame):
        name = f"p.{request.param}"
        if request.param == "csv":
            frame.to_csv(name, index=False)
        elif request.param == "jsonl":
            frame.to_json(name, orient="records", lines=True, double_precision=15)
        else:
            frame.to_parquet(name)
        if request.param == "spark":
            return request.getfixturevalue("spark").read.parquet(str(Path(name).absolute()))
        return name

    return convert


def test_two_models_with_weights_filters_segments_and_gaps(too_large):
    frame = binary(20_000, decimals=2).rename(columns={"y_score": "prob_a", "y_pred": "pred_a"})
    rng = np.random.default_rng(0)
    frame["prob_b"] = (frame.prob_a + rng.normal(0, 0.1, len(frame))).clip(0.1, 0.9).round(1)
    frame = frame.assign(w=rng.integers(1, 4, len(frame)) / 2, split=rng.choice(["train", "test"], len(frame)))
    frame["the.shop"] = rng.choice(["x", "y", None], len(frame))
    frame.loc[:20, "prob_b"] = np.nan
    options = {"weight": "w", "where": "split=test", "by": "the.shop"}
    source = too_large(frame)
    assert flat(result(source, **options)) == approx(flat(result(frame, **options)))
    assert_refused(["split=test"], source)


def test_many_classes(too_large, monkeypatch):
    truth, shares = multiclass(5_000)
    frame = pd.DataFrame(shares.round(10)).add_prefix("prob_").assign(label=truth)
    source, exact = too_large(frame), result(frame)
    assert flat(result(source)) == approx(flat(exact))
    monkeypatch.setattr(condense, "MOST_CELLS", 1_000)
    evaluation = clfreport.evaluate(source)
    assert evaluation.to_dict()["models"][0]["confusion"] == exact["models"][0]["confusion"]
    assert "too much to hold" in evaluation.roc().skipped
    monkeypatch.setattr(condense, "MOST_CELLS", 4_950)
    one, alone = (result(data, positive=2)["models"][0] for data in (source, frame))
    assert one["confusion"] == alone["confusion"]
    assert one["metrics"]["roc_auc"] == approx(alone["metrics"]["roc_auc"], abs=1e-4)


@pytest.mark.parametrize("scale", ["probability", "raw", "narrow"])
def test_binned_scores_keep_exact_counts_and_bound_the_auc(too_large, monkeypatch, scale):
    frame = binary(90_000, decimals=12).drop(columns="y_pred").sort_values("y_true")
    move = {"probability": lambda s: s, "raw": lambda s: 500 * s + 300, "narrow": lambda s: 0.4 + s / 1000}[scale]
    frame["y_score"] = move(frame.y_score).round(13 if scale == "narrow" else 10)
    monkeypatch.setattr(condense, "MOST_CELLS", 60_000)
    evaluation = clfreport.evaluate(too_large(frame), threshold=move(0.31))
    found, exact = evaluation.to_dict()["models"][0], result(frame, threshold=move(0.31))["models"][0]
    assert found["confusion"] == exact["confusion"]
    error = abs(found["metrics"]["roc_auc"]["value"] - exact["metrics"]["roc_auc"]["value"])
    assert error <= found["auc_error_bound"] < 1e-4
    assert found["metrics"]["brier"]["value"] == approx(exact["metrics"]["brier"]["value"], abs=1e-6)
    assert "moves the AUC by at most" in text_of(evaluation.roc())
    assert exact["auc_error_bound"] is None


def test_what_needs_rows_is_skipped_with_its_reason(too_large, monkeypatch):
    frame = binary(6_000, decimals=3).assign(prob_b=binary(6_000, 1, 3).y_score, amount=np.linspace(0, 1, 6_000))
    frame = frame.rename(columns={"y_score": "prob_a"}).drop(columns="y_pred")
    monkeypatch.setattr(condense, "MOST_CELLS", 3_000)
    evaluation = clfreport.evaluate(too_large(frame), by="amount")
    found = evaluation.to_dict()
    assert (found["n"], found["comparisons"][0]["paired"], found["segments"]) == (6_000, False, {})
    assert flat(found["models"][1]["metrics"]) == approx(flat(result(frame)["models"][1]["metrics"]))
    assert "too many groups" in text_of(evaluation.summary()) and "Paired tests" in text_of(evaluation.methods())


def test_bad_cells_are_refused(too_large):
    frame = binary(3_000).assign(w=1.0)
    frame.loc[2_900, "w"] = -1
    assert_refused(["'w'", "negative"], too_large(frame), weight="w")


@pytest.mark.xdist_group("spark")
def test_a_spark_ml_vector_column(spark, frame):
    from pyspark.ml.functions import array_to_vector
    from pyspark.sql import functions as sql

    rows = spark.createDataFrame(frame)
    scored = rows.select(
        sql.col("y_true").cast("double").alias("label"),
        array_to_vector(sql.array(1 - rows.y_score, rows.y_score)).alias("probability"),
        sql.col("y_pred").cast("double").alias("prediction"),
    )
    assert flat(result(scored)["models"][0]["metrics"]) == approx(flat(result(frame)["models"][0]["metrics"]))
    scored.write.parquet(str(Path("saved").absolute()))
    assert result("saved")["models"][0]["metrics"] == result(frame)["models"][0]["metrics"]


@pytest.mark.parametrize("too_large", ["csv"], indirect=True)
def test_blank_rows_and_late_fractions_follow_the_same_rules(too_large):
    text = "target,prediction\n" + "1,1\n0,0\n" * 30_000 + ",\n\n  \n0,0.6\n1,0.4\n,1\n"
    found = result(write(text))
    assert (found["n"], found["rows_left_out"], found["models"][0]["score_kind"]) == (60_002, 1, "probability")


@pytest.mark.parametrize(
    "table",
    [
        patients(50).round(3).assign(fold=lambda table: np.arange(len(table)) % 4),
        stacked("arm"),
        stacked("seed", range(3)),
        binary().assign(y_pred=lambda table: table.y_pred.where(table.index % 9 > 0, -1)),
    ],
    ids=["clusters and folds", "models", "repeats", "no answers"],
)
def test_structure_gives_the_same_numbers_where_counts_allow(too_large, table):
    def numbers(source):
        found = result(source)
        models = {model["name"]: [model["metrics"], model["folds"]] for model in found["models"]}
        gaps = [pair["metrics"]["roc_auc"]["p"] for pair in found["comparisons"]]
        return flat([models, gaps, found["n"], found["repeats"], found["clusters"], found["rows"]])

    assert numbers(too_large(table)) == approx(numbers(table))


def test_where_counts_do_not_allow_no_interval_is_too_narrow(too_large, monkeypatch):
    monkeypatch.setattr(condense, "MOST_CELLS", 400)
    assert_refused(["'patient_id'", "not independent", "cluster option"], too_large(patients(100).round(2)))
    table = stacked("seed", range(3), rows=500).round(1)
    found, exact = result(too_large(table)), result(table)
    assert (found["n"], found["repeats"]) == (500, 3)
    assert found["models"][0]["metrics"]["accuracy"]["low"] < exact["models"][0]["metrics"]["accuracy"]["low"]
    found = result(too_large(table.rename(columns={"seed": "model"})))
    assert (found["n"], len(found["models"]), found["comparisons"][0]["paired"]) == (500, 3, False)
