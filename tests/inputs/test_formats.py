"""A file as people really save it gives the result of the clean one."""

import bz2
import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from samples import assert_refused, binary, result, values, write

TEXTS = {
    "tabs": lambda t: t.replace(",", "\t"),
    "pipes": lambda t: t.replace(",", "|"),
    "spaces": lambda t: t.replace(",", " "),
    "space after comma": lambda t: t.replace(",", ", "),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "title rows": lambda t: "Export of the model, March\n,,\nTarget,churn\n\n" + t,
    "blank rows": lambda t: t.replace("\n", "\n\n,,\n  \n", 7) + ",,\n\n",
    "separators trail every line": lambda t: t.replace("\n", ",\n"),
    "separators trail the rows": lambda t: t.replace("\n", ",\n").replace("score,", "score"),
    "a separator trails the header": lambda t: t.replace("score", "score,"),
    "a separator trails one row": lambda t: t[:-1] + ",\n",
    "all quoted": lambda t: "\n".join('"' + row.replace(",", '","') + '"' for row in t.split()),
    "R's row names": lambda t: "\n".join(
        f'"{at}"\t' * bool(at) + row.replace(",", "\t") for at, row in enumerate(t.split())
    ),
    "header in other words": lambda t: t.replace("y_true,y_pred,y_score", "Ground Truth, PREDICTED ,Probability"),
}


@pytest.mark.parametrize("change", TEXTS)
def test_delimited_text(frame, change):
    found = result(write(TEXTS[change](frame.to_csv(index=False, lineterminator="\n"))))
    assert found["models"][0]["metrics"] == result(frame)["models"][0]["metrics"]
    assert found["rows_left_out"] == 0


@pytest.mark.parametrize("rows", [50, 20_000])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, rows):
    text = "actual,predicted\n" + "cafe,tea\n" * rows + "thé,thé\ntea,tea\n"
    found = result(write(text, encoding=encoding))
    assert (found["classes"], found["n"]) == (["cafe", "tea", "thé"], rows + 2)


def two_sheets(frame, path):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"Notes": ["made in March"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Data", startrow=3, startcol=1)


WRITERS = {
    "index.csv": lambda f, p: f.to_csv(p),
    "run[1].csv": lambda f, p: (f.to_csv(p), Path("run1.csv").write_text("y_true,y_pred\n0,1\n")),
    "données 模型.csv.gz": lambda f, p: p.write_bytes(gzip.compress(f.to_csv().encode())),
    "p.csv.bz2": lambda f, p: p.write_bytes(bz2.compress(f.to_csv().encode())),
    "percent.csv": lambda f, p: f.assign(y_score=[f"{100 * s:.2f} %" for s in f.y_score]).to_csv(p),
    "notes.csv": lambda f, p: f.assign(note='a, "b"\nc').to_csv(p),
    "p.parquet": lambda f, p: f.to_parquet(p),
    "parquet named wrongly.csv": lambda f, p: f.to_parquet(p),
    "p.feather": lambda f, p: f.to_feather(p),
    "p.xlsx": two_sheets,
    "p.jsonl": lambda f, p: f.to_json(p, orient="records", lines=True),
    "lists.json": lambda f, p: p.write_text(json.dumps(f.to_dict("list"))),
    "wrapped.json": lambda f, p: p.write_text(json.dumps({"model": "m", "rows": f.to_dict("records")}, indent=1)),
    **{
        f"{form}.json": lambda f, p, form=form: f.to_json(p, orient=form)
        for form in ("records", "columns", "split", "table", "index")
    },
}


@pytest.mark.parametrize("name", WRITERS)
def test_files(frame, name):
    WRITERS[name](frame, Path(name))
    assert values(name) == approx(values(frame))


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.Table.from_pandas,
        lambda f: f.to_dict("list"),
        lambda f: f.convert_dtypes(),
        lambda f: f.astype({"y_true": "category", "y_pred": bool}),
        lambda f: f.set_index("y_true"),
        lambda f: pl.from_pandas(f.astype(str)).with_columns(pl.col("y_true").cast(pl.Categorical)),
        lambda f: f.assign(y_true=[[1, "1.0", True][at % 3] if y else 0 for at, y in enumerate(f.y_true)]),
    ],
)
def test_tables_in_memory(frame, convert):
    assert values(convert(frame)) == approx(values(frame))


def test_a_single_precision_score_meets_its_own_threshold():
    assert values(truth=[1, 0], score=np.float32([0.7, 0.6]), threshold=0.7)["accuracy"] == 1


def test_arrays(frame):
    y, s = frame.y_true, frame.y_score.to_numpy()
    for score in (s, list(s), s[:, None], np.column_stack([1 - s, s]), pl.Series(s), pd.DataFrame({0: 1 - s, 1: s})):
        assert values(truth=y, score=score) == approx(values(frame))
    assert_refused(["differ in length", "300", "299"], truth=y, score=s[1:])


def test_a_folder_of_parquet_parts_with_partitions(frame):
    frame.assign(day=np.resize(["mon", "tue"], len(frame))).to_parquet("parts", partition_cols=["day"])
    Path("parts/_SUCCESS").touch()
    assert values("parts") == approx(values(frame))
    assert result("parts", where="day=mon")["n"] == 150


def test_line_breaks_in_cells_beyond_the_first_block():
    frame = binary(60_000).assign(note="line one\n1,0,0.5,line two " + "x" * 40)
    frame.to_csv("p.csv", index=False)
    assert values("p.csv") == approx(values(frame))


def test_short_rows_lack_their_last_cells():
    found = result(write("y_true,y_score,note\n1,0.9,a\n0,0.2\n1\n0,0.3,b\n0,0.1,c\n"))
    assert (found["n"], found["rows_left_out"]) == (4, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["no rows"]),
        ("y_true,y_score\n", ["no rows"]),
        ("y_true,y_score\n1,0.9\n\n0,0,2\n0,0.1\n", ["Line 4", "3 cells"]),
        ("id,y_true,y_score\n1,1,0,9\n2,0,0,2\n", ["Line 2", "4 cells"]),
        ("y_true,y_score\n1,0.9\n0,low\n", ["y_score", "'low'"]),
        ("y_true,y_score\n1,0.9\n0,inf\n", ["y_score", "infinite"]),
        ('y_true,y_score\n1,"1,250"\n0,980\n', ["1,250", "thousands"]),
        ('y_true,y_score,note\n1,0.9,a\n0,0.2,"open\n1,0.8,b\n0,0.1,c\n', ["Line 3", "quote"]),
        ('{"y_true": 1, "y_score": 0.9}\n{"y_true": 0, \n', ["Line 2", "JSON"]),
        ('# exported\n{"y_true": 1, "y_score": 0.9}\n{"y_true": 0, "y_score": 0.2}\n', ["Line 1", "JSON"]),
        ("PAR1 and then nothing", ["Cannot read"]),
        ("PK\x03\x04 and then nothing", ["workbook"]),
        ("\x80\x04\x00\x00\x00pickle\x00\x00\x00", ["known format"]),
    ],
)
def test_faulty_files(text, words):
    assert_refused(words, write(text))


def test_missing_and_truncated_files(frame):
    assert_refused(["absent.csv"], "absent.csv")
    Path("p.gz").write_bytes(gzip.compress(frame.to_csv().encode())[:-200])
    assert_refused(["Cannot read", "p.gz"], "p.gz")


def test_two_sheets_of_predictions_need_the_sheet_option(frame):
    with pd.ExcelWriter("p.xlsx", engine="openpyxl") as book:
        frame.to_excel(book, sheet_name="Train")
        frame[:50].to_excel(book, sheet_name="Test")
    assert_refused(["Train", "Test", "sheet='Test'"], "p.xlsx")
    assert result("p.xlsx", sheet="Test")["n"] == 50


def test_limits():
    assert_refused(["columns", "50,000"], write("y_true,y_pred," + ",".join(f"c{at}" for at in range(50_000)) + "\n"))
    assert_refused(["characters", "1,000"], write(f"y_true,y_pred\n{'a' * 1001},a\na,a\n"))
    names = [f"c{at}" for at in range(5_001)]
    assert_refused(["classes", "5,000"], truth=names, predicted=names)
    assert_refused(["4,000,000 bytes"], write("y_true,y_pred,note\n1,1,a\n0,0," + "x" * 10_000_000 + "\n1,0,b\n"))


@pytest.mark.parametrize("rows", [40, 300_000])
def test_short_rows_keep_their_place(rows):
    frame = binary(rows).assign(note="a note")
    lines = frame.to_csv(index=False).splitlines()
    for at in (1, 2, rows // 2, rows):
        lines[at] = lines[at].removesuffix(",a note") + "\n"
    pair = result([write("\n".join(lines)), frame])["comparisons"][0]
    assert (pair["paired"], pair["metrics"]["brier"]["high"]) == (True, 0), "rows were paired with other cases"
