"""Cells, rows and containers as other tools save them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import assert_refused, binary, result, values, write

BASE = binary()
CLEAN = values(BASE)


def groups(source, **options):
    return {name: group["n"] for name, group in result(source, **options)["segments"][options["by"]].items()}


def test_thousands_marks_in_a_semicolon_file():
    assert result(write("actual;predicted;count\n1;1;1.000\n1;0;3\n0;1;2\n0;0;19.000\n"))["n"] == 20_005


def test_a_condition_reads_numbers_as_cells_do():
    frame = BASE.assign(amount=np.arange(300) * 100)
    assert result(frame, where="amount>25,000.5")["n"] == result(frame, where="amount>2.5e4")["n"] == 49
    assert_refused(["25,000"], frame, where="amount>25,000")


def test_a_total_row_is_no_class():
    found = result(write("actual,predicted,count\ncat,cat,50\ncat,dog,5\ndog,dog,40\ndog,cat,5\nTotal,,100\n"))
    assert (found["classes"], found["n"]) == (["cat", "dog"], 100)
    assert "Total" in result({"actual": ["Total", "Partial", "Nil"] * 9, "predicted": ["Total"] * 27})["classes"]


def test_bare_quotes_in_a_tab_separated_file():
    rows = [f"{['a', chr(34) + 'so he said'][row % 7 == 0]}\t{y}\t{s}" for row, (y, _, s) in enumerate(BASE.to_numpy())]
    assert values(write("text\ty_true\ty_score\n" + "\n".join(rows))) == CLEAN


def test_sparks_escaped_quotes():
    rows = [rf'"he said \"no, thanks\", twice",{y},{s}' for y, _, s in BASE.to_numpy()]
    assert values(write("text,y_true,y_score\n" + "\n".join(rows))) == CLEAN


@pytest.mark.parametrize("name", ["a|b|c|d|e", "a;b;c;d;e"])
def test_a_separator_inside_a_name(name):
    assert values(write(BASE.assign(**{name: 1}).to_csv(index=False))) == CLEAN


def test_numpy_savetxt():
    np.savetxt("p.txt", BASE.to_numpy(), header=" ".join(BASE))
    assert values("p.txt") == CLEAN


def test_a_lone_surrogate_in_an_unused_field():
    lines = [json.dumps(row | {"text": "cut off \ud83d"}) for row in BASE.to_dict("records")]
    assert values(write("\n".join(lines), "p.jsonl")) == values(write(f"[{','.join(lines)}]", "p.json")) == CLEAN


def test_garbled_labels_are_refused_and_the_remedy_works():
    path = write("y_true,y_pred\n" + "陽性,陽性\n陰性,陽性\n陰性,陰性\n" * 9, encoding="shift_jis")
    assert_refused(["encoding option"], path)
    assert set(result(path, encoding="shift_jis")["classes"]) == {"陽性", "陰性"}


def test_mixed_encodings_never_make_two_classes_of_one():
    rows = "café,café\nthé,café\nthé,thé\n" * 9
    Path("p.csv").write_bytes(f"y_true,y_pred\n{rows}".encode() + rows.encode("cp1252"))
    assert_refused(["encoding"], "p.csv")


def test_conditions_on_times():
    frame = BASE.assign(at=pd.date_range("2026-03-01", periods=300, freq="h", tz="Europe/Paris"))
    for source in (frame, write(frame.to_csv(index=False))):
        assert result(source, where="at<2026-03-02T06:30+01:00")["n"] == 31
        assert result(source, where="at<2026-03-02T06:30Z")["n"] == 32


def test_groups_of_intervals_and_periods():
    frame = BASE.assign(
        band=pd.cut(np.arange(300), [-1, 99, 299]), month=pd.period_range("2026-01", "2026-02", freq="M").repeat(150)
    )
    frame.drop(columns="band").to_parquet("p.parquet")
    assert groups("p.parquet", by="month") == groups(frame, by="month")
    assert groups(frame, by="band") == {"(-1, 99]": 100, "(99, 299]": 200}
    assert groups(frame, by="month") == {"2026-01": 150, "2026-02": 150}


def test_numpy_archives_and_record_arrays():
    np.savez("p.npz", **BASE)
    np.save("p.npy", BASE.to_records(index=False))
    assert values("p.npz") == values("p.npy") == CLEAN


def test_a_numpy_file_is_never_unpickled():
    np.savez("p.npz", y_true=np.array([1, None], object), y_pred=[1, 0])
    assert_refused(["pickle"], "p.npz")


def test_an_arrow_stream():
    table = pa.Table.from_pandas(BASE)
    with pa.ipc.new_stream("p.arrows", table.schema) as stream:
        stream.write_table(table)
    assert values("p.arrows") == CLEAN


def test_a_folder_of_csv_parts():
    Path("out").mkdir()
    Path("out/_SUCCESS").touch()
    for part in range(3):
        BASE[part::3].to_csv(f"out/part-0000{part}.csv", index=False)
    assert values("out") == pytest.approx(CLEAN)


def test_a_partition_keeps_its_zeros():
    for store, rows in (("007", BASE[:100]), ("7", BASE[100:])):
        Path(f"out/store={store}").mkdir(parents=True)
        rows.assign(store=store).to_parquet(f"out/store={store}/0.parquet", index=False)  # Polars keeps the column
    assert groups("out", by="store") == {"007": 100, "7": 200}


def test_a_delta_table_is_refused():
    Path("out/_delta_log").mkdir(parents=True)
    BASE.to_parquet("out/part-0.parquet")
    assert_refused(["Delta"], "out")


@pytest.mark.parametrize("footer", ["```", "(300 rows)"])
def test_a_footnote_is_no_class(footer):
    assert values(write(BASE.to_csv(index=False) + footer)) == CLEAN
