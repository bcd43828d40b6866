"""What goes wrong around a run: streams, signals, paths, extreme input and threads."""

import base64
import gzip
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from pytest import approx
from samples import binary, multiclass, result, values, write

import clfreport
from clfreport import cli
from clfreport.inputs.formats import table

DEEP = "[1," * 100_000 + "1" + "]" * 100_000
BAD_FILES = {
    "huge scores": ("y_true,score\n1,1e308\n0,-1e308\n1,3\n", [], "1e+308"),
    "huge weights": ("y_true,y_prob,w\n1,0.9,1e160\n0,0.2,1e160\n", ["--weight", "w"], "1e+160"),
    "tiny weights": ("y_true,y_prob,w\n1,0.9,1e-170\n0,0.2,1e-170\n", ["--weight", "w"], "Rescale"),
    "long lists": (json.dumps([{"y_true": k, "y_prob": [0.5] * 200_000} for k in (0, 1)]), [], "limit"),
    "deep JSON": (f'{{"data": {DEEP}}}', [], "nested too deeply"),
    "deep JSON Lines": (f'{{"y_true":1,"y_pred":1}}\n{{"y_true":0,"y_pred":0,"x":{DEEP}}}\n', [], "nested too deeply"),
    "data that is not rows": ('{"columns": ["y_true", "y_pred"], "data": [1, 2]}', [], "list of rows"),
    "data that is a number": ('{"columns": 1, "data": 2}', [], "list of rows"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_input_exits_2_with_its_cause(name, capsys):
    text, flags, words = BAD_FILES[name]
    assert cli.main([write(text), *flags]) == 2
    assert words in capsys.readouterr().err


def test_a_few_tiny_weights_count_for_nothing(frame):
    weight = np.where(frame.index < 50, 1e-200, 1)
    assert values(frame.assign(w=weight), weight="w") == approx(values(frame[50:]))


@pytest.mark.parametrize("output", ["loop", "x" * 300 + ".html", "loop/r.html", "nope/../preds.csv"])
@pytest.mark.parametrize("flag", ["-o", "--json"])
def test_a_bad_output_path_exits_2_and_spares_the_input(csv, output, flag):
    Path("loop").symlink_to("loop")
    before = csv.read_bytes()
    assert cli.main([str(csv), flag, output]) == 2 and csv.read_bytes() == before


@pytest.mark.parametrize("output", ["loop", "loop/r.html"])
def test_a_loop_of_links_is_named_and_left_alone(csv, output):
    Path("loop").symlink_to("loop")
    with pytest.raises(clfreport.InputError, match="symbolic links"):
        clfreport.evaluate(csv).report().save(output)
    assert Path("loop").is_symlink()


def test_odd_names_and_dates(csv, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "")
    assert cli.main([str(csv.rename("~$x.csv")), "-o", "~$x.html"]) == 0 and Path("~$x.html").exists()
    assert cli.main(["y" * 300]) == 2
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "soon")
    assert cli.main(["~$x.csv"]) == 2


def test_an_unforeseen_error_exits_3(csv, monkeypatch, capsys):
    monkeypatch.setattr(cli, "_report", lambda _: 1 / 0)
    assert cli.main([str(csv)]) == 3 and "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(("redirect", "code"), [(">&-", 0), ("| true", 0), ("> /dev/full", 2), ("2>&- >&-", 0)])
def test_a_closed_or_full_stdout(csv, redirect, code):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"clfreport {csv} {redirect}"], capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (code, False) and Path("preds.report.html").exists()


@pytest.mark.parametrize("handling", ["pass", "raise ImportError from None"])
def test_an_interrupt_that_a_library_swallows_still_ends_the_run(csv, handling):
    program = f"""
import signal, time
from clfreport import cli
def report(_):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        {handling}
    for _ in range(500):
        time.sleep(0.01)
cli._report = report
cli.run()
"""
    assert subprocess.run([sys.executable, "-c", program, csv], capture_output=True).returncode == 130


def test_threads_give_the_serial_pages_and_leave_rcparams_alone():
    def page(seed):
        return clfreport.evaluate(binary(seed=seed)).report().to_html()

    serial, before = list(map(page, range(8))), dict(matplotlib.rcParams)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(page, range(8))) == serial
    assert dict(matplotlib.rcParams) == before


def test_control_and_direction_characters_are_shown_as_escapes(capsys):
    names = np.array(["a\x1b[2Jb", "c\u202ed\ncritical: e", "f\uffffg", "h\x9bi"])
    truth, shares = multiclass(separation=1)
    columns = {"y_true": names[truth], "pred_\u202ex": names[shares.argmax(axis=1)], "pred_z": names[truth[::-1]]}
    evaluation = clfreport.evaluate(columns | {"g\x07": names[np.arange(400) % 4]}, by="g\x07", title="t\u202e")
    page, summary = evaluation.report().to_html(), evaluation.report().save("s.md").read_text(encoding="utf-8")
    figures = [base64.b64decode(data).decode() for data in re.findall(r"svg\+xml;base64,([^\"]+)", page)]
    assert len([ElementTree.fromstring(figure) for figure in figures]) > 3
    shown = "".join([page, summary, str(evaluation), *figures])
    assert not set(shown) & set("\x1b\u202e\uffff\x9b\x07") and "f\\uffffg" in page
    assert "\ncritical: e" not in str(evaluation) and set(evaluation.to_dict()["classes"]) == set(names)


def test_a_compressed_file_that_is_larger_than_it_looks_is_streamed(monkeypatch):
    first = binary(9000, decimals=12).assign(noise=[os.urandom(20).hex() for _ in range(9000)]).to_csv(index=False)
    Path("p.csv.gz").write_bytes(gzip.compress((first + "1,1,0.9,x\n" * 900_000).encode()))
    monkeypatch.setattr(table, "MEMORY_BUDGET", 20_000_000)
    evaluation = clfreport.evaluate("p.csv.gz")
    assert evaluation.to_dict()["n"] == 909_000
    with pytest.raises(clfreport.InputError, match="counted"):
        evaluation.mistakes()


@pytest.mark.parametrize("name", ["p.csv", "p.jsonl"])
def test_unused_text_is_never_held(name):
    frame = binary(8000).assign(answer=["word,\n" * 3000 + "é"] * 8000)  # 144 MB
    frame.to_csv(name, index=False) if name == "p.csv" else frame.to_json(name, orient="records", lines=True)
    program = (
        "import clfreport, pyarrow, sys, tracemalloc; tracemalloc.start(); clfreport.evaluate(sys.argv[1]);"
        "print(tracemalloc.get_traced_memory()[1] + pyarrow.default_memory_pool().max_memory())"
    )
    peak = int(subprocess.run([sys.executable, "-c", program, name], capture_output=True, check=True).stdout)
    assert peak < 144_000_000 and result(name)["n"] == 8000
