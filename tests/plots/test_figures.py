"""What the figures really draw."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx
from samples import multiclass, text_of, values
from sklearn import metrics as sk

import clfreport


def drawn(section, name):
    return [line.get_xydata() for line in section.figure.axes[0].lines if line.get_gid() == name]


def ticks(ax):
    return [[label.get_text() for label in labels] for labels in (ax.get_xticklabels(), ax.get_yticklabels())]


def test_the_heatmap_has_truth_in_rows_and_shades_by_row():
    table = {
        "actual": ["fraud", "fraud", "ok", "ok"],
        "predicted": ["fraud", "ok", "fraud", "ok"],
        "n": [36, 164, 13, 19_787],
    }
    ax = clfreport.evaluate(table).confusion_matrix().figure.axes[0]
    cells = {}
    for text in ax.texts:
        x, y = text.get_position()
        cells.setdefault((int(y), int(x)), []).append(text.get_text())
    assert (ax.get_ylabel(), ax.yaxis_inverted(), ticks(ax)) == ("The truth", True, [["fraud", "ok"]] * 2)
    assert cells[0, 1] == ["164", "Missed", "FN, Type II error"]
    assert cells[1, 0] == ["13", "False alarm", "FP, Type I error"]
    assert cells[1, 1][0] == "19,787"
    assert (cells[0, 2], cells[2, 0]) == (["Recall", "18%"], ["Precision", "73%"])
    tp, fn, fp, tn = ax.collections[0].to_rgba(ax.collections[0].get_array().ravel())
    assert tp[1] > tp[0] and tn[1] > tn[0] and fn[0] > fn[1] and fp[0] > fp[1]
    assert fn[:3].sum() < fp[:3].sum()  # 82% of a row is darker than 0.07%


def test_the_roc_curve_has_the_area_and_the_point_that_it_claims(frame):
    section, found = clfreport.evaluate(frame).roc(), values(frame)
    assert sk.auc(*drawn(section, "curve")[0].T) == approx(found["roc_auc"])
    assert drawn(section, "in-use")[0][0] == approx([1 - found["specificity"], found["recall"]])
    assert f"{found['roc_auc']:.2f}" in section.figure.get_suptitle()
    for row in section.frame.itertuples():
        assert row.recall == approx((frame.y_score[frame.y_true == 1] >= row.threshold).mean())


def test_a_close_up_of_roc_curves_keeps_their_last_steps():
    truth, shares = multiclass(2_000, 3)
    for code, curve in enumerate(drawn(clfreport.evaluate(truth=truth, score=shares).roc(), "curve")):
        last_recalls = 1 - np.arange(6) / (truth == code).sum()
        assert np.unique(curve[:, 1])[::-1][:6] == approx(last_recalls)


def test_the_contours_are_harmonic_and_the_points_lie_on_the_right_one(frame):
    section = clfreport.evaluate(frame).f1_contour()

    def f1(points):
        return 2 * points.prod(axis=1) / points.sum(axis=1)

    for level in (0.1, 0.5, 0.9):
        assert f1(drawn(section, f"f1-{level}")[0]) == approx(level)
        assert str(level) in [text.get_text() for text in section.figure.axes[0].texts]
    assert drawn(section, "in-use")[0][0] == approx([values(frame)["recall"], values(frame)["precision"]])
    assert f1(drawn(section, "best")[0]) == approx(f1(drawn(section, "curve")[0]).max())


def test_among_many_classes_the_contour_names_none_that_is_perfect():
    truth = [f"c{code}" for code in range(40)] * 2

    def named(predicted):
        texts = clfreport.evaluate(truth=truth, predicted=predicted).f1_contour().figure.axes[0].texts
        return {text.get_text() for text in texts} & set(truth)

    assert named(truth) == set()
    assert named(["c7", *truth[1:]]) == {"c0", "c7"}


def test_labels_alone_give_a_point_and_say_why_there_is_no_curve(frame):
    evaluation = clfreport.evaluate(frame[["y_true", "y_pred"]])
    assert (len(drawn(evaluation.f1_contour(), "in-use")), drawn(evaluation.f1_contour(), "curve")) == (1, [])
    assert evaluation.roc().figure is None
    assert "labels but no scores" in evaluation.report().to_html()


def test_the_reliability_curve_is_the_isotonic_fit(frame):
    from sklearn.isotonic import IsotonicRegression

    x, y = drawn(clfreport.evaluate(frame).calibration(), "curve")[0].T
    assert y == approx(IsotonicRegression().fit(frame.y_score, frame.y_true).predict(x))


def test_the_cost_curve(frame):
    section = clfreport.evaluate(frame, cost_false_negative=5, cost_false_positive=2).thresholds()
    for threshold, cost in drawn(section, "With the model")[0]:
        flagged, positive = frame.y_score >= threshold, frame.y_true == 1
        assert cost == approx(1000 * (5 * (positive & ~flagged) + 2 * (flagged & ~positive)).mean())


@pytest.mark.parametrize(("classes", "rows"), [(3, 3), (20, 20), (200, 12)])
def test_every_row_of_a_large_heatmap_is_labelled_and_inside_the_figure(classes, rows):
    truth, shares = multiclass(40 * classes, classes)
    names = [f"{'Very Long Name ' * 8}{code}" for code in range(classes)]
    evaluation = clfreport.evaluate(truth=truth, score=shares, classes=names)
    section = evaluation.confusion_matrix()
    assert len(set(ticks(section.figure.axes[0])[1])) == rows
    assert ("The other 188" in text_of(section)) == (classes == 200)
    assert len(drawn(evaluation.f1_contour(), "classes")[0]) == classes
    for figure in (section.figure, evaluation.roc().figure, evaluation.f1_contour().figure):
        box = figure.get_tightbbox()
        assert min(box.x0, box.y0) >= 0 and box.x1 <= figure.get_figwidth() and box.y1 <= figure.get_figheight()


def test_multiclass_models_are_overlaid():
    truth, shares = multiclass()
    evaluation = clfreport.evaluate(truth=truth, score={"good": shares, "poor": (shares + 2 * shares[::-1]) / 3})
    areas = [sk.auc(*curve.T) for curve in drawn(evaluation.roc(), "curve")]
    assert areas == approx([evaluation.model(n).metric("roc_auc_macro").value for n in ("good", "poor")], abs=0.003)
    assert [len(points) for points in drawn(evaluation.f1_contour(), "classes")] == [4, 4]
    assert len(drawn(evaluation.calibration(), "curve")) == 2


def test_names_are_drawn_as_written(frame):
    evaluation = clfreport.evaluate(truth=frame.y_true, score={"_old": frame.y_score**2, "$5-$10": frame.y_score})
    texts = evaluation.roc().figure.legends[0].get_texts()
    assert sorted(text.get_text().split()[0] for text in texts[:2]) == ["$5-$10", "_old"]
    assert not any(text.get_parse_math() for text in texts)


def test_the_users_matplotlib_is_left_alone_and_has_no_effect(frame):
    plain, open_before = clfreport.evaluate(frame).report().to_html(), plt.get_fignums()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black", "figure.autolayout": True}):
        assert clfreport.evaluate(frame).report().to_html() == plain
        assert matplotlib.rcParams["font.size"] == 30
    assert plt.get_fignums() == open_before


def test_dates_are_drawn_as_a_trend(frame):
    days = np.datetime64("2026-01-01") + np.arange(300).astype("timedelta64[D]")
    section = clfreport.evaluate(frame.assign(day=days), by="day").segments()
    assert ticks(section.figure.axes[0])[0][0] == "2026-01"
    assert drawn(section, "values")[0][0, 1] == approx(values(frame[:31])["roc_auc"])
