"""The most confident errors, with the file's own columns."""

import numpy as np
import pandas as pd
import pytest
from samples import LABELS, binary, multiclass, stacked, tagged

import clfreport

TABLE = binary(3000, decimals=8).assign(ticket=[f"{row:05}" for row in range(3000)], words="secret text", n=range(3000))
WRONG = TABLE[TABLE.y_true != TABLE.y_pred]
WORST = WRONG.iloc[np.argsort(-abs(WRONG.y_true - WRONG.y_score))]


@pytest.mark.parametrize("name", ["p.csv", "p.parquet", "p.jsonl", "p.xlsx", None])
def test_they_are_the_files_own_rows_the_most_confident_first(name):
    TABLE.to_csv("p.csv", index=False)
    TABLE.to_parquet("p.parquet")
    TABLE.to_json("p.jsonl", orient="records", lines=True)
    if name == "p.xlsx":
        TABLE.to_excel(name, index=False)
    evaluation = clfreport.evaluate(name or TABLE, where="n>=100")
    found = evaluation.mistakes()
    expected = WORST[WORST.n >= 100][:20]
    pd.testing.assert_frame_equal(found[TABLE.columns], expected, check_dtype=False, check_names=False)
    assert list(found.confidence) == pytest.approx(list(abs(expected.y_true - expected.y_score)))
    assert "secret" not in evaluation.report().to_html()


def test_narrowed_to_a_class_and_added_to_a_report():
    evaluation = clfreport.evaluate(TABLE)
    assert list(evaluation.mistakes(5, truth=1).ticket) == list(WORST[WORST.y_true == 1].ticket[:5])
    assert len(evaluation.mistakes(10**6, predicted="1")) == (WRONG.y_pred == 1).sum()
    assert evaluation.mistakes(truth=1, predicted=1).empty
    assert "secret text" in clfreport.Report(items=[evaluation.mistakes(3)]).to_html()
    with pytest.raises(clfreport.InputError, match="classes are"):
        evaluation.mistakes(truth="cat")


def test_each_model_gives_the_rows_of_its_own_file_or_block():
    table = stacked()
    expected = table[(table.model == "net") & ((table.y_prob >= 0.5) != table.y_true)]
    table[table.model == "tree"].drop(columns="model").to_csv("tree.csv", index=False)
    table[table.model == "net"].drop(columns="model")[::-1].to_csv("net.csv", index=False)
    for source in (table.sample(frac=1, random_state=0), ["tree.csv", "net.csv"]):
        found = clfreport.evaluate(source, focus="net").mistakes(1000)
        assert sorted(zip(found.id, found.y_prob, strict=True)) == list(zip(expected.id, expected.y_prob, strict=True))


def test_with_a_truth_file():
    TABLE[["ticket", "y_score"]].to_csv("p.csv", index=False)
    TABLE[["ticket", "y_true", "words"]][::-1].to_csv("t.csv", index=False)
    found = clfreport.evaluate("p.csv", truth_path="t.csv", id="ticket").mistakes(4)
    assert list(found.ticket) == list(WORST.ticket[:4]) and list(found.y_true) == list(WORST.y_true[:4])


def test_many_classes_and_several_labels():
    truth, shares = multiclass(separation=1)
    found = clfreport.evaluate(truth=truth, score=shares).mistakes(1)
    assert found.index[0] == np.where(shares.argmax(axis=1) != truth, shares.max(axis=1), 0).argmax()
    truth, scores = tagged()
    evaluation = clfreport.evaluate(truth=truth, score=scores, classes=LABELS)
    assert evaluation.mistakes(1).index[0] == abs(truth - scores).max(axis=1).argmax()
    missed = evaluation.mistakes(1000, truth="bug")
    assert sorted(missed.index) == list(np.flatnonzero((truth[:, 1] == 1) & (scores[:, 1] < 0.5)))
    assert all("bug" in labels for labels in missed["true class"])


def test_a_changed_source_gives_no_wrong_rows():
    table = TABLE.copy()
    table.to_csv("p.csv", index=False)
    from_frame, from_file = clfreport.evaluate(table), clfreport.evaluate("p.csv")
    table.iloc[:] = table.sort_values("y_score").to_numpy()
    table.to_csv("p.csv")
    assert list(from_frame.mistakes(3).ticket) == list(WORST.ticket[:3])
    with pytest.raises(clfreport.InputError, match="has changed"):
        from_file.mistakes()
