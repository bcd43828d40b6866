"""The page as a file."""

import errno
import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from samples import DATA, ROOT, binary, flat, headings, multiclass, soup

import clfreport
from clfreport.stats.estimate import Estimate
from clfreport.text import phrases

HOSTILE = "<img src=x onerror=alert(1)> {{7*7}} </script>"


def test_the_standard_report(csv, tmp_path):
    saved = clfreport.evaluate(csv.absolute()).report().save()
    html = saved.read_text(encoding="utf-8")
    assert saved == Path("preds.report.html")
    assert headings(saved)[:5] == ["Verdict", "Confusion matrix", "Metrics", "ROC curve", "F1 contour"]
    assert hashlib.sha256(csv.read_bytes()).hexdigest() in html
    assert tmp_path.name not in html
    assert soup(html).select("math mfrac")
    assert all(len(image["alt"]) > 30 and image["src"].startswith("data:") for image in soup(html).select("img"))


def test_the_same_input_gives_the_same_bytes(csv, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    first, second = (clfreport.evaluate(csv).report().to_html() for _ in range(2))
    assert first == second and "1970-01-02" in first


def test_page_sizes():
    every = {"cost_false_negative": 9, "min_recall": 0.9, "min_precision": 0.5, "prevalence": 0.01}
    assert len(clfreport.evaluate(binary(500_000, decimals=12), **every).report().to_html().encode()) < 400_000
    truth, shares = multiclass(8_000, 1_000)
    names = [f"{'n' * 115}{code}" for code in range(1_000)]
    assert len(clfreport.evaluate(truth=truth, score=shares, classes=names).report().to_html().encode()) < 1_500_000


def test_users_text_stays_text(frame):
    labels = np.where(frame.y_true, HOSTILE, "b")
    table = {
        "y_true": labels,
        HOSTILE: frame.y_score,
        "b2": frame.y_score**2,
        "by " + HOSTILE: labels[::-1],
        "id": [f"secret{at}" for at in range(300)],
    }
    report = clfreport.evaluate(
        table, score=[HOSTILE, "b2"], positive=HOSTILE, by="by " + HOSTILE, title=HOSTILE
    ).report()
    report.add(f"{HOSTILE} [link](javascript:alert(1)) ![far](https://example.org/x.png)")
    report.add(pd.DataFrame({HOSTILE: [HOSTILE]}).style)
    page = soup(report.to_html())
    assert page.h1.text == HOSTILE and "secret" not in str(page)
    assert len(page.select("script")) == 1 and not page.select("[onerror], [href^=javascript], [src^=http], [src=x]")


def test_notes_figures_and_tables_keep_their_order_and_repeats_replace(frame):
    evaluation, figure = clfreport.evaluate(frame), Figure()
    figure.add_subplot(title="Mine").plot([1, 2])
    report = clfreport.Report("Q3")
    for item in (evaluation.roc(), "A *note*", figure, pd.DataFrame({"k": [41]}), evaluation.roc(), "A *note*"):
        report.add(item)
    report.add(clfreport.evaluate(frame[:100]).roc())
    parts = soup(report.to_html()).select("main > div")
    assert [part["id"] for part in parts] == ["roc", "note", "note.1", "note.2", "roc.1"]
    assert (parts[1].em.text, parts[2].img["alt"], parts[3].td.text) == ("note", "Mine", "41")
    with pytest.raises(clfreport.InputError, match="not a int"):
        report.add(3)


def test_an_edit_to_a_figure_reaches_the_page(frame):
    section = clfreport.evaluate(frame).roc()
    before = section.fragment().html
    section.figure.axes[0].set_xlabel("Mine")
    assert section.fragment().html != before


def test_every_section_has_a_frame(frame):
    evaluation = clfreport.evaluate(
        frame.assign(b=frame.y_score**2, g=np.resize(["x", "y"], 300)), score="y_score,b", by="g"
    )
    names = ["summary", "comparison", "confusion_matrix", "metrics", "roc", "f1_contour", "calibration"]
    for name in [*names, "thresholds", "gains", "prevalence", "segments", "methods"]:
        assert len(getattr(evaluation, name)().frame), name
    assert evaluation.per_class().skipped and evaluation.per_class().frame.empty


def test_the_painter_draws_what_this_process_would_and_is_not_missed_if_it_dies(csv):
    script = """
import clfreport, sys
from clfreport.plots import painter
def page(): return clfreport.evaluate("preds.csv").report().to_html()
painter.start()
first, imported = page(), "seaborn" in sys.modules
painter._running and painter._running[0]._process.kill()
print(first == page(), imported)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["True", str(os.cpu_count() == 1)], done.stderr


def test_naming_the_report_starts_no_painter_and_loads_nothing_that_would_delay_it():
    script = """
import clfreport, sys
from clfreport.plots import painter
clfreport.Report
print(painter._running, sorted({"numpy", "pandas", "pyarrow", "jinja2"} & sys.modules.keys()))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["[]", "[]"], done.stderr


def test_an_input_is_never_written_over(csv):
    before, report = csv.read_bytes(), clfreport.evaluate(csv).report()
    Path("link.html").hardlink_to(csv)
    for paths in (
        ["preds.csv"],
        ["link.html"],
        ["r.html", "./preds.csv"],
        ["r.html", "r.html"],
        ["nope/../preds.csv"],
        ["r.html", "nope/../preds.csv"],
        ["."],
    ):
        with pytest.raises(clfreport.InputError):
            report.save(*paths)
    assert csv.read_bytes() == before and not Path("r.html").exists()


@pytest.mark.parametrize(
    "fault",
    [
        OSError(errno.ENOSPC, "No space left on device"),
        OSError(errno.EROFS, "Read-only file system"),
        KeyboardInterrupt(),
    ],
)
def test_a_failed_write_leaves_the_earlier_report_and_no_litter(frame, monkeypatch, fault):
    report, opened, real_open = clfreport.evaluate(frame).report(), [], Path.open
    Path("r.html").write_text("earlier")

    def second_fails(path, mode="r", *args, **kwargs):
        opened.extend([path] * (mode == "x"))
        if len(opened) == 2 and mode == "x":
            raise fault
        return real_open(path, mode, *args, **kwargs)

    monkeypatch.setattr(Path, "open", second_fails)
    with pytest.raises(clfreport.InputError if isinstance(fault, OSError) else KeyboardInterrupt):
        report.save("r.html", "r.json")
    assert [path.name for path in Path().iterdir()] == ["r.html"] and Path("r.html").read_text() == "earlier"


@pytest.mark.parametrize(
    ("parts", "is_share", "text"),
    [
        ((0.18, 0.133, 0.239), True, "18% (13% to 24%)"),
        ((0.99134, 0.9899, 0.9925), True, "99.1% (99.0% to 99.2%)"),
        ((0.998, 0.96, 0.9999), True, ">99% (96% to >99%)"),
        ((0.87345, 0.8712, 0.8757), False, "0.873 (0.871 to 0.876)"),
        ((0.998, 0.91, 1.08), False, "1.00 (0.91 to 1.08)"),
    ],
)
def test_digits_follow_the_interval(parts, is_share, text):
    assert phrases.with_interval(Estimate(*parts), is_share) == text


def test_no_page_shows_nan():
    for truth, score in (([1, 1], [0.2, 0.7]), ([0, 0], [0.0, 0.0]), ([0, 1], [0.5, 0.5]), ([1], [3.0])):
        text = soup(clfreport.evaluate(truth=truth, score=score).report().to_html()).main.get_text(" ")
        assert not re.search(r"\b(nan|inf)\b", text)


def test_results_of_schema_version_1_keep_their_shape():
    stored = json.loads((ROOT / "tests" / "released" / "result-1.json").read_text(encoding="utf-8"))
    frame = binary().assign(b=binary(seed=1).y_score, g=np.resize(["x", "y"], 300))
    options = {"score": "y_score,b", "by": "g", "prevalence": 0.1, "cost_false_negative": 3, "require": "f1>0"}
    assert flat(stored).keys() <= flat(clfreport.evaluate(frame, **options).to_dict()).keys()
    assert stored["schema_version"] == clfreport.evaluate(frame).to_dict()["schema_version"]


def test_the_result_of_release_0_2_keeps_its_shape_and_serves_as_a_baseline():
    path = ROOT / "tests" / "released" / "result-0.2.json"
    options = {"by": "auto,channel", "cost_false_negative": 50, "min_recall": 0.8, "require": "auc.change>=0"}
    found = clfreport.evaluate(DATA / "fraud.csv", baseline=path, **options).to_dict()
    assert flat(json.loads(path.read_text(encoding="utf-8"))).keys() <= flat(found).keys()
    assert found["requirements"][0]["passed"] and found["change"]["metrics"]["cost_per_case"]["value"] == 0
