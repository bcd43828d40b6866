"""The `clfreport` command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from samples import TEMPLATE, headings, result

from clfreport.cli import main


def test_it_writes_the_page_and_json_and_prints_the_verdict(csv, capsys):
    assert main([str(csv), "--threshold", "0.3", "-o", "out/r.html", "--json", "m.json"]) == 0
    stored = json.loads(Path("m.json").read_text(encoding="utf-8"))
    assert stored == result(csv, threshold=0.3)
    printed = capsys.readouterr().out
    assert all(text in printed for text in [*stored["verdict"].split(". "), stored["advice"][0]["text"]])
    assert "ROC curve" in headings("out/r.html")


@pytest.mark.parametrize(
    ("flags", "word"),
    [
        (["--truth", "y_ture"], "y_true"),
        (["--treshold", "1"], "--threshold"),
        (["--threshold", "x"], "a number"),
        (["--json", "preds.csv"], "input"),
    ],
)
def test_bad_input_exits_2_and_leaves_the_earlier_report(csv, capsys, flags, word):
    Path("preds.report.html").write_text("earlier")
    assert main([str(csv), *flags]) == 2
    assert word in capsys.readouterr().err
    assert Path("preds.report.html").read_text() == "earlier"


def test_a_missed_requirement_writes_the_page_and_exits_1(csv, capsys):
    assert main([str(csv), "--require", "recall>=0.99", "--require", "roc_auc>0.5"]) == 1
    assert "recall>=0.99" in capsys.readouterr().err
    assert Path("preds.report.html").exists()


def test_the_template_is_copied_but_never_over_edits():
    assert main(["template", "mine.ipynb"]) == 0
    assert Path("mine.ipynb").read_text(encoding="utf-8") == TEMPLATE.read_text(encoding="utf-8")
    assert main(["template", "mine.ipynb"]) == 2


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from clfreport.cli import main\ntry: main(['--help'])\nexcept SystemExit: pass", "numpy"),
        ("from clfreport.cli import main\nmain(['preds.csv', '--truth', 'x'])", "matplotlib"),
        ("import clfreport\nclfreport.evaluate('preds.csv').to_dict()", "matplotlib"),
    ],
)
def test_slow_libraries_load_only_to_draw(csv, code, unwanted):
    check = f"{code}\nimport sys\nprint({unwanted!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.endswith("False\n")


def test_the_pages_own_minus_sign_is_a_threshold(csv):
    assert main([str(csv), "--score-kind", "ranking", "--threshold", "−0.5", "--json", "m.json"]) == 0
    assert json.loads(Path("m.json").read_text(encoding="utf-8"))["models"][0]["threshold"] == -0.5
