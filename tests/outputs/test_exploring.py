"""Panels, one's own words, tables and metrics."""

import inspect

import numpy as np
import pandas as pd
import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from pytest import approx
from samples import assert_refused, binary, counted, estimates, limits, multiclass, patients, result, soup, text_of
from sklearn import metrics as sk

import clfreport


def f2(tp, fp, fn, tn):
    """F1, but a miss counts for more."""
    return 5 * tp / (5 * tp + 4 * fn + fp)


def test_sections_draw_on_the_callers_axes(frame):
    evaluation, figure = clfreport.evaluate(frame), Figure(layout="constrained")
    names = ["confusion_matrix", "roc", "f1_contour", "calibration", "thresholds", "gains", "prevalence"]
    for name, ax in zip(names, figure.subplots(len(names)), strict=True):
        assert getattr(evaluation, name)(ax=ax) is ax and ax.has_data() and ax.get_title("left")
    assert len(figure.axes) == len(names) and not figure.legends and figure.axes[1].get_legend()
    with pytest.raises(clfreport.InputError, match="no figure"):
        evaluation.metrics(ax=figure.axes[0])


def test_a_section_takes_its_own_title_and_lead(frame):
    evaluation = clfreport.evaluate(frame)
    assert text_of(evaluation.roc(title="<Ranking>", lead="Good enough.")).startswith("<Ranking> Good enough.")
    assert "Good enough" not in text_of(evaluation.roc())


def test_an_evaluation_shows_its_summary(frame):
    evaluation = clfreport.evaluate(frame)
    assert evaluation._repr_html_() == evaluation.summary()._repr_html_()


def test_tab_lists_the_options():
    assert inspect.signature(clfreport.evaluate).parameters["confidence_level"].default == 0.95
    shell, typed = InteractiveShell(user_ns={"clfreport": clfreport}), "clfreport.evaluate('p.csv', cost_false_n"
    with provisionalcompleter():
        assert "cost_false_negative=" in [found.text for found in shell.Completer.completions(typed, len(typed))]


def table_of(item):
    page = soup(clfreport.Report(items=[item]).to_html())
    return [[cell.text for cell in row.select("th, td") if cell.text] for row in page.select("tr")]


def test_a_styler_publishes_only_what_it_shows():
    people = pd.DataFrame({"email": ["a@x", "b@x"], "card": [4111, 4222], "share": [0.5, 0.25]}, index=["<i>", "two"])
    styler = people.style.hide(["email"], axis=1).hide(["two"]).format({"card": "****", "share": "{:.0%}"})
    assert table_of(styler) == [["card", "share"], ["<i>", "****", "50%"]]
    assert table_of(styler.hide(axis=0))[1] == ["****", "50%"]


def test_a_named_index_is_kept():
    assert table_of(pd.DataFrame({"n": [7]}).rename_axis("week")) == [["n"], ["week"], ["0", "7"]]
    assert table_of(pd.DataFrame({"n": [7]})) == [["n"], ["7"]]


def test_a_metric_of_ones_own_is_in_the_table_the_json_and_require(frame):
    evaluation = clfreport.evaluate(frame, metrics=[f2], require="f2.low>0.99")
    found = evaluation.to_dict()["models"][0]["metrics"]["f2"]
    assert found["low"] < found["value"] == approx(sk.fbeta_score(frame.y_true, frame.y_pred, beta=2))
    assert "F2 F1, but a miss counts for more." in text_of(evaluation.metrics())
    assert "Missed" in evaluation.report().to_html()
    with pytest.raises(clfreport.RequirementError, match="f2"):
        evaluation.check()


def test_with_many_classes_it_is_their_mean():
    truth, shares = multiclass()
    found = estimates(truth=truth, score=shares, metrics=f2)["f2"]
    assert found["low"] < found["value"] == approx(sk.fbeta_score(truth, shares.argmax(1), beta=2, average="macro"))


def test_its_interval_holds_a_total_about_as_often_as_it_says():
    rng, shares = np.random.default_rng(0), np.array([0.1, 0.05, 0.1, 0.75])
    metrics = {"profit": lambda tp, fp, fn, tn: 10 * tp - 3 * fp + tn}
    draws = (counted(*rng.multinomial(300, shares)) for _ in range(200))
    intervals = [clfreport.evaluate(counts, metrics=metrics).metric("profit") for counts in draws]
    assert 0.91 <= np.mean([found.low <= 300 * (1 - 0.3 + 0.75) <= found.high for found in intervals]) <= 0.985


def test_clusters_widen_its_interval():
    wide, narrow = (np.ptp(limits(estimates(patients(), metrics=f2, cluster=c)["f2"])) for c in (None, "none"))
    assert wide > 1.5 * narrow


def test_a_metric_that_cannot_be_used():
    assert (
        result(counted(0, 5, 0, 5), metrics={"ratio": lambda tp, fp, fn, tn: tp / fp})["models"][0]["metrics"]["ratio"][
            "value"
        ]
        is None
    )
    assert_refused(["new name", "<lambda>"], binary(), metrics=[lambda tp, fp, fn, tn: 1])
    assert_refused(["new name", "f1"], binary(), metrics={"f1": f2})
    with pytest.raises(clfreport.InputError, match="tp, fp, fn and tn"):
        result(binary(), metrics={"mine": lambda counts: 1})
