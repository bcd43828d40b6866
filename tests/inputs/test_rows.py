"""Labels, missing values, filters, counts and ids."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import answers, assert_refused, binary, codes, counted, result, values, write

from clfreport.data.options import Options
from clfreport.inputs.load import load


@pytest.mark.parametrize(
    ("rows", "classes", "left_out"),
    [
        ("1,1.0 0,0 TRUE,1e0 false,0.00", None, 0),
        ("cat,cat cat\u00a0,cat dog,dog fox,fox", ["cat", "dog", "fox"], 0),
        ("01,1 1,1 02,02", ["01", "1", "02"], 0),
        ("yes,YES No,no no.,ｎｏ", None, 0),
        ("1,1 NA,0 0,0 1,None", ["0", "1"], 2),
        ("NA,NA EU,NA US,US", ["EU", "NA", "US"], 0),
        ("cat,cat NA,dog dog,NA dog,dog", ["cat", "dog"], 2),
        ("None,None Mild,None Severe,Mild", ["None", "Mild", "Severe"], 0),
        ("1,1 y_true,y_pred 0,0 NA,1", ["0", "1"], 2),
        ("10,10 2,2 c10,c10 c2,c2", ["2", "10", "c2", "c10"], 0),
        ("1.1,1.1 1.10,1.10 1.1,1.1 1.10,1.1", ["1.1", "1.10"], 0),
    ],
)
def test_labels(rows, classes, left_out):
    text = "y_true,y_pred\n" + rows.replace(" ", "\n").replace("1e0", "1.0e0")
    found = result(write(text))
    assert found["classes"] == classes if classes else len(found["classes"]) == 2
    assert found["rows_left_out"] == left_out


def test_spellings_among_many_classes_get_a_finding():
    mixed = {"y_true": ["cat", "Cat", "dog", "fox"], "y_pred": ["cat", "cat", "dog", "fox"]}
    assert (len(result(mixed)["classes"]), "similar_labels" in codes(mixed)) == (4, True)
    by_column = {"y_true": ["cat", "dog", "fox"], "y_pred": ["CAT", "DOG", "FOX"]}
    assert (values(by_column)["accuracy"], "similar_labels" in codes(by_column)) == (1, True)


def test_incomplete_rows_are_left_out_of_everything(frame):
    holed = frame.astype(float).assign(other="x")
    holed.loc[0, "y_true"] = holed.loc[1, "y_pred"] = holed.loc[2, "y_score"] = np.nan
    holed.loc[3, ["y_true", "y_pred", "y_score"]] = np.nan
    holed.to_csv("p.csv", index=False)
    assert values("p.csv") == approx(values(frame[4:]))
    assert (result("p.csv")["rows_left_out"], codes("p.csv")) == (4, {"rows_left_out"})
    assert_refused(["no rows with both"], frame.assign(y_true=np.nan))


def test_where(frame):
    frame = frame.assign(split=np.resize(["train", "val", "Test"], 300), age=np.arange(300))
    frame["day"] = pd.date_range("2026-01-01", periods=300)
    assert values(frame, where="split=test") == approx(values(frame[2::3]))
    assert result(frame, where=["split != train", "age<30", "day>=2026-01-16"])["n"] == 10
    assert "pooled_splits" in codes(frame, where="split=val,test")
    assert_refused(["leaves no rows", "'Test'"], frame, where="split=holdout")
    assert_refused(["split=test"], frame, where="test")


def test_counts():
    table = {"actual": [1, 1, 0, 0], "predicted": [1, 0, 1, 0], "n": [36, 164, 13, 19_787]}
    assert result(table)["models"][0]["confusion"] == {"0": {"0": 19_787, "1": 13}, "1": {"0": 164, "1": 36}}
    assert result(table | {"percent": [0.18, 0.82, 0.07, 98.9]})["n"] == 20_000
    assert result(table | {"id": [1, 2, 3, 4]}, count="none")["n"] == 4
    by_region = pd.concat([pd.DataFrame(table).assign(region=name) for name in ("north", "south")])
    assert answers(by_region) == [{"count": "n"}, {"count": "none"}]
    assert result(by_region, by="region")["n"] == 40_000
    assert result(binary().assign(total=7))["n"] == 300
    for bad in (-1, 0.5, None):
        assert_refused(["whole number", "'n'"], table | {"n": [1, 1, 1, bad]}, count="n")
    assert_refused(["'n'", "negative"], table | {"n": [1, 1, 1, -2]}, weight="n")


@pytest.fixture
def with_ids(frame):
    return frame.assign(id=2**53 + np.arange(len(frame)))


def test_a_truth_file_is_joined_by_exact_id(with_ids):
    with_ids[["id", "y_score"]].rename(columns={"y_score": "target"}).to_csv("p.csv", index=False)
    with_ids[["id", "y_true"]].rename(columns={"y_true": "target"})[::-1].to_parquet("t.parquet")
    assert values("p.csv", truth_path="t.parquet") == approx(values(with_ids))


def test_unmatched_and_repeated_ids_are_reported():
    write("id,prediction\n007,0.9\n7,0.2\n8,0.3\n9,0.4\n")
    write("id,label\n7,0\n007,1\n8,0\n8,0\n10,1\n", "t.csv")
    found = result("p.csv", truth_path="t.csv")
    assert (found["n"], found["rows_left_out"], found["models"][0]["metrics"]["accuracy"]["value"]) == (3, 2, 1)
    assert {"repeated_ids", "rows_left_out"} <= codes("p.csv", truth_path="t.csv")
    assert_refused(["'8'", "two different truths"], "p.csv", truth_path=write("id,label\n8,0\n8,1\n", "t.csv"))
    assert_refused(["no id in common"], "p.csv", truth_path=write("id,label\na,0\n", "t.csv"))
    assert_refused(["id option"], "p.csv", truth_path=write("name,label\na,0\n", "t.csv"))


def test_repeated_ids(with_ids):
    assert "repeated_ids" in codes(pd.concat([with_ids, with_ids[:3]]))
    assert "repeated_ids" not in codes(with_ids)


def test_how_files_are_paired(with_ids, frame):
    def pair(a, b):
        found = result([a, b])
        return found["comparisons"][0]["paired"], found["n"], found["rows_left_out"]

    other = with_ids.assign(y_score=with_ids.y_score**2).drop(columns="y_pred")
    assert pair(with_ids, other.sample(frac=1, random_state=0)) == (True, 300, 0)
    assert result([with_ids, other[::-1]])["comparisons"] == result([with_ids, other])["comparisons"]
    assert pair(with_ids, other[2:]) == (True, 298, 2)
    assert pair(frame, other) == (True, 300, 0)
    assert pair(with_ids, other.assign(id=other.id + 1000)) == (False, 600, 0)
    assert pair(frame, binary(seed=1)) == (False, 600, 0)
    assert_refused(["two different truths"], [with_ids, other.assign(y_true=1 - other.y_true)[::-1]])


def test_numbers_and_dates_are_cut_into_groups(frame):
    frame["amount"] = np.random.default_rng(0).gamma(2, 50, 300)
    frame["day"] = pd.date_range("2026-01-01", periods=300).strftime("%d/%m/%Y")
    frame.loc[:4, "amount"] = np.nan
    found = result(frame, by="amount,day")["segments"]
    assert [group["n"] for group in found["amount"].values()] == approx([59] * 5 + [5], abs=4)
    assert list(found["day"]) == [f"2026-{month:02}" for month in range(1, 11)]
    assert found["day"]["2026-02"]["n"] == 28
    assert_refused(["day first"], frame.assign(day=np.resize(["01/02/2026", "03/04/2026"], 300)), by="day")


def test_segments_share_one_threshold(frame):
    found = result({"y_true": frame.y_true, "score": 50 * frame.y_score - 9, "g": np.resize(["a", "b"], 300)}, by="g")
    assert {group["models"][0]["threshold"] for group in found["segments"]["g"].values()} == {
        found["models"][0]["threshold"]
    }


@pytest.mark.parametrize("column", [[f"user{at // 2}" for at in range(300)], np.arange(300)])
def test_a_column_that_is_nearly_an_id_is_refused(frame, column):
    assert_refused(["nearly an id"], frame.assign(who=column), by="who")


def test_each_file_keeps_its_own_counts_and_weights(with_ids):
    found = result([counted(56, 14, 30, 100), counted(48, 32, 10, 90)])
    assert [model["metrics"]["recall"]["value"] for model in found["models"]] == [0.8, 0.6]
    files = [with_ids.assign(w=1), with_ids.assign(w=1 + 4 * with_ids.y_true)[::-1]]
    second = result(files, weight="w")["models"][1]["metrics"]["precision"]["value"]
    assert second == approx(values(files[1], weight="w")["precision"])


def test_cases_remember_their_row_in_the_file(frame):
    frame = frame.assign(part=np.resize(["a", "b", "a"], 300), y_score=frame.y_score.mask(frame.index < 10))
    (model,) = load({"p": frame}, Options(where=("part=b",))).models
    assert model.sample.positions.tolist() == list(range(10, 300, 3))
    assert model.scores.tolist() == frame.y_score[model.sample.positions].tolist()
