"""`by=auto`, and groups that have an order."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import binary, multiclass, result, scores_for, text_of
from scipy import stats

import clfreport
from clfreport.stats.weak_groups import fisher_log_p


def customers(weak=lambda table: table.age < 0, rows=6000, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "device": rng.choice(["web", "ios", "android"], rows),
            "age": rng.integers(18, 80, rows),
            "plan": rng.choice(["free", "team", "plus"], rows),
            "joined": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(360, size=rows), "D"),
            "income": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(10, 1, rows)),
            "y_true": (rng.random(rows) < 0.3) * 1,
        }
    )
    strong, poor = (scores_for(table.y_true, rng, separation) for separation in (2, 0.3))
    return table.assign(y_prob=np.where(weak(table), poor, strong).round(4))


def slices(table, **options):
    return result(table, by="auto", **options)["slices"]


@pytest.mark.parametrize(
    ("weak", "condition"),
    [
        (lambda t: (t.device == "web") & (t.plan == "team"), "device is web and plan is team"),
        (lambda t: t.device == "ios", "device is ios"),
        (lambda t: t.age >= 76, "age is 76 or more"),
        (lambda t: t.income.isna(), "income is missing"),
        (lambda t: t.joined >= "2026-11-01", "joined is 2026-11 or later"),
    ],
)
def test_the_planted_slice_is_found_once_with_its_own_counts(weak, condition):
    table = customers(weak)
    table.to_csv("p.csv", index=False)
    (found,) = slices("p.csv")
    positives = table[table.y_true == 1]
    recall = (positives.y_prob >= 0.5).groupby(weak(positives)).mean()
    assert (found["condition"], found["n"]) == (condition, weak(table).sum())
    assert (found["value"], found["elsewhere"]) == approx((recall[True], recall[False]))
    assert slices(table) == [found] == [found | slices(table.assign(y_pred=table.y_prob >= 0.5))[0]]


def test_two_slices_and_what_the_page_says():
    table = customers(lambda t: (t.device == "web") & (t.plan == "team") | (t.age < 24))
    evaluation = clfreport.evaluate(table, by="auto,plan", require="recall.worst>0.5")
    found = evaluation.to_dict()
    assert sorted(one["columns"] for one in found["slices"]) == [["age"], ["device", "plan"]]
    assert "device is web and plan is team: it misses" in str(evaluation) and "plan" in found["segments"]
    assert found["requirements"][0]["value"] == min(one["value"] for one in found["slices"])
    assert "search of 5 columns" in text_of(clfreport.evaluate(table, by="auto").segments())


@pytest.mark.parametrize("labels_only", [False, True])
def test_columns_made_from_the_truth_or_the_predictions_are_no_slices(labels_only):
    table = customers()
    said, true = table.y_prob >= 0.5, table.y_true == 1
    table = table.assign(
        correct=said == true,
        ok=np.where(said == true, "y", "n"),
        cell=np.where(said, np.where(true, "TP", "FP"), np.where(true, "FN", "TN")),
        alerted=said,
        churned=true,
    )
    if labels_only:
        table = table.assign(y_pred=said * 1).drop(columns="y_prob")
    else:
        table = table.assign(gap=abs(table.y_true - table.y_prob), band=pd.qcut(table.y_prob, 10, labels=False))
        table = table.assign(sure=abs(table.y_prob - 0.5), points=600 - 40 * np.log(table.y_prob + 0.01))
    assert slices(table, truth="y_true") == []


def test_nothing_that_names_a_person_is_searched():
    table = customers(lambda t: t.device == "web")
    who = table.pop("device").map({"web": "Jane Roe", "ios": "A B", "android": "C D"})
    table = table.assign(name=who, contact=who.str.replace(" ", "@"), note=who + " wrote to us at length", user_id=who)
    evaluation = clfreport.evaluate(table, by="auto")
    assert "Jane" not in evaluation.report().to_html() + json.dumps(evaluation.to_dict())


def test_a_few_bad_clusters_make_no_slice():
    table = customers(lambda t: t.index < 450)
    table = table.assign(patient_id=table.index // 150, ward=np.where(table.index < 600, "east", "west"))
    assert slices(table, cluster="none")[0]["columns"] == ["ward"] and slices(table) == []


def test_many_classes_allow_for_the_mix_of_classes():
    truth, shares = multiclass(6000)
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"y_true": truth, "y_pred": shares.argmax(axis=1), "site": rng.choice(list("abc"), 6000)})
    table["y_pred"] = table.y_pred.where((truth > 0) | (rng.random(6000) < 0.5), 1)
    table["source"] = np.where(rng.random(6000) < np.where(truth == 0, 0.8, 0.1), "scan", "photo")
    assert slices(table) == []
    table["y_pred"] = table.y_pred.where((table.site != "b") | (rng.random(6000) < 0.7), 2)
    assert [one["condition"] for one in slices(table)] == ["site is b"]


def test_the_slice_is_found_among_many_columns():
    noise = pd.DataFrame(np.random.default_rng(2).normal(size=(6000, 40))).add_prefix("x")
    table = pd.concat([noise, customers(lambda t: (t.device == "web") & (t.plan == "team"))], axis=1)
    assert slices(table)[0]["columns"] == ["device", "plan"]


@pytest.mark.parametrize(
    "counts", [(3, 20, 50, 80), (0, 5, 9, 9), (7, 7, 1, 30), (4000, 9000, 460_000, 10**6), (9, 20, 9, 20)]
)
def test_fishers_test_agrees_with_scipy(counts):
    hits, cases, other_hits, others = counts
    expected = stats.hypergeom.logcdf(hits, cases + others, hits + other_hits, cases)
    assert fisher_log_p(*counts) == approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("column", "groups"),
    [
        ("week", list(map(str, range(1, 31)))),
        ("period", ["Q3 2025", "Q4 2025", "Q1 2026", "Q2 2026"]),
        ("batch", ["2026-W9", "2026-W10", "2026-W11"]),
        ("who", ["<18", "18-25", "26-100", "101+"]),
        ("pay", ["0-900", "900-5k", "5k-10,000", "over 10k"]),
        ("when", ["Mon", "Tue", "Wed", "Thu", "Fri"]),
        ("risk", ["Low", "Medium", "High"]),
        ("tier", pd.Categorical(["tin", "silver", "gold"], ["tin", "silver", "gold"], ordered=True)),
    ],
)
def test_groups_with_an_order_keep_it_and_are_drawn_as_a_trend(column, groups):
    table = binary(3000)
    table[column] = pd.Series(groups).sample(3000, replace=True, random_state=0).array
    evaluation = clfreport.evaluate(table, by=column)
    (line,) = (line for line in evaluation.segments().figure.axes[0].lines if line.get_gid() == "values")
    found = evaluation.to_dict()["segments"][column]
    assert list(found) == list(groups) and line.get_linestyle() == "-"
    assert list(line.get_ydata()) == [group["models"][0]["metrics"]["roc_auc"]["value"] for group in found.values()]
