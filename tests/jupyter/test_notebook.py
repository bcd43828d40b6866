"""The template through papermill, our runner and nbconvert."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import papermill
import psutil
import pytest
from matplotlib.figure import Figure
from samples import DATA, ROOT, TEMPLATE, headings, result, soup, stacked

import clfreport
from clfreport.data.options import DECLARED
from clfreport.jupyter.export import ReportExporter
from clfreport.jupyter.parameters import PATH_PARAMETERS

posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", errors="replace", timeout=240)


def page(path):
    return Path(path).read_text(encoding="utf-8")


def edited(*cells):
    notebook = nbformat.read(TEMPLATE, 4)
    notebook.cells[-1:-1] = [nbformat.v4.new_code_cell(code) for code in cells]
    nbformat.write(notebook, "mine {x}.ipynb")
    return "mine {x}.ipynb"


def test_the_template_declares_every_option_and_has_no_outputs():
    found = papermill.inspect_notebook(TEMPLATE)
    assert sorted(found) == sorted([*PATH_PARAMETERS, *DECLARED])
    for name, option in DECLARED.items():
        assert found[name]["help"] == option.metadata["help"]
        assert found[name]["default"] == str(option.default or None)
    assert list(found)[:6] == ["predictions_path", "html_path", "title", "positive", "threshold", "by"]
    assert not any(cell.get("outputs") for cell in nbformat.read(TEMPLATE, 4).cells)


def test_every_route_gives_the_same_page(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    data = Path("mes données", "breast cancer 癌.csv")
    data.parent.mkdir()
    data.write_bytes((DATA / "breast_cancer.csv").read_bytes())
    assert (
        run("papermill", TEMPLATE, "run.ipynb", "-p", "predictions_path", data, "-p", "json_path", "m.json").returncode
        == 0
    )
    assert json.loads(page("m.json")) == result(data)
    assert run("jupyter", "nbconvert", "--to", "clfreport", "run.ipynb").returncode == 0
    assert run("clfreport", data, "-o", "command.html").returncode == 0
    through = run("clfreport", data, "-o", "runner.html", "--notebook", edited())
    assert (through.returncode, through.stderr) == (0, "") and "cases it caught" in through.stdout
    expected = clfreport.evaluate(data).report().to_html()
    for name in ("breast cancer 癌.report.html", "run.html", "command.html", "runner.html"):
        assert page(name) == expected, name


@pytest.mark.parametrize(
    "notebook", [TEMPLATE, *sorted((ROOT / "tests" / "released").glob("*.ipynb"))], ids=lambda path: path.stem
)
def test_the_template_runs_unchanged_on_its_example(notebook):
    done = run("papermill", notebook, "run.ipynb")
    assert done.returncode == 0 and "\nSaved predictions.report.html\n" in done.stderr
    assert not [output for output in nbformat.read("run.ipynb", 4).cells[-1].outputs if "text" in output]
    assert "simulated" in soup(page("predictions.report.html")).h1.text


def test_a_table_of_ones_own_is_not_titled_as_the_example():
    notebook = nbformat.read(TEMPLATE, 4)
    (cell,) = (cell for cell in notebook.cells if "if predictions_path is None:" in cell.source)
    own = "evaluation = clfreport.evaluate({'y_true': [0, 1, 1], 'y_pred': [0, 1, 0]}, **options)"
    cell.source = cell.source.partition("if predictions_path")[0] + own
    nbformat.write(notebook, "mine.ipynb")
    assert run("papermill", "mine.ipynb", "run.ipynb").returncode == 0
    assert "simulated" not in soup(page("predictions.report.html")).h1.text


@pytest.mark.parametrize(
    ("parameter", "message", "writes"),
    [
        (("treshold", "0.3"), "Did you mean 'threshold'", False),
        (("truth", "nope"), "no such column", False),
        (("require", "recall>0.99"), "Missed recall>0.99", True),
    ],
)
def test_a_failed_papermill_run_shows_why(csv, parameter, message, writes):
    done = run("papermill", TEMPLATE, "run.ipynb", "-p", "predictions_path", csv, "-p", *parameter)
    assert done.returncode != 0 and message in done.stderr[-400:]
    assert Path("preds.report.html").exists() == writes


@pytest.mark.parametrize(
    ("cell", "flags", "code", "message"),
    [
        ("", ["--truth", "nope"], 2, "no such column"),
        ("", ["--require", "recall>0.99"], 1, "Missed"),
        ("1 / 0", [], 3, "ZeroDivisionError"),
        ("import os; os._exit(9)", [], 3, "kernel died"),
    ],
)
def test_the_runner_ends_with_a_short_message(csv, cell, flags, code, message):
    done = run("clfreport", csv, "--notebook", edited(cell), *flags)
    assert (done.returncode, len(done.stderr.splitlines())) == (code, 1), done.stderr
    assert message in done.stderr
    assert Path("preds.report.html").exists() == (code == 1)


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_kernel_and_no_file(csv, number):
    notebook = edited("import pathlib, time; pathlib.Path('waiting').touch(); time.sleep(200)")
    process = subprocess.Popen(["clfreport", csv, "--notebook", notebook], stderr=subprocess.PIPE, text=True)
    while not Path("waiting").exists() and process.poll() is None:
        time.sleep(0.05)
    kernels = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("clfreport: Interrupted.\n", 130)
    assert kernels and not psutil.wait_procs(kernels, timeout=10)[1]
    assert {path.name for path in Path().iterdir()} == {"preds.csv", "waiting", notebook}


def test_two_cells_with_the_same_code_both_reach_the_page(csv):
    notebook = edited("note = 'First'", "report.add(note)", "note = 'Second'", "report.add(note)")
    assert run("clfreport", csv, "--notebook", notebook).returncode == 0
    assert [note.text.strip() for note in soup(page("preds.report.html")).select(".clf-note")] == ["First", "Second"]


def test_eight_runs_at_once_leave_one_whole_page(csv):
    routes = [[], ["--notebook", edited()]] * 4
    runs = [
        subprocess.Popen(["clfreport", csv, "-o", "out/r.html", *flags], stdout=subprocess.DEVNULL) for flags in routes
    ]
    assert [process.wait(240) for process in runs] == [0] * 8
    assert [path.name for path in Path("out").iterdir()] == ["r.html"]
    assert headings("out/r.html")[-1] == "Methods and provenance"


def test_the_exporter_takes_any_notebook_and_lets_nothing_run_load_or_leak():
    v4 = nbformat.v4
    outputs = [
        v4.new_output("stream", name="stderr", text="/home/someone/lib.py: warning"),
        v4.new_output(
            "display_data", {"text/html": "<b onclick=alert(1)>bold</b><script src=//cdn></script><img src=//far>"}
        ),
        v4.new_output("display_data", {"image/png": "AAAA", "text/plain": "<Figure>"}),
        v4.new_output("execute_result", {"text/plain": "PosixPath('/home/someone')"}),
        v4.new_output("execute_result", {"text/plain": "0.93"}),
    ]
    notebook = v4.new_notebook(
        cells=[v4.new_markdown_cell("# Mine\nSome *words* <script>"), v4.new_code_cell("secret = 1", outputs=outputs)]
    )
    html = ReportExporter().from_notebook_node(notebook)[0]
    found = soup(html)
    assert (found.h1.text, found.em.text, len(found.select("main img"))) == ("Mine", "words", 1)
    assert not found.select("script, [onclick]") and not any(
        word in html for word in ("someone", "secret", "//far", "bold<", "0.93")
    )
    outputs.append(v4.new_output("error", ename="KeyError", evalue="", traceback=[]))
    notebook.cells[1].outputs = outputs
    with pytest.raises(clfreport.InputError, match="KeyError"):
        ReportExporter().from_notebook_node(notebook)


def test_the_tour_runs():
    done = run("papermill", ROOT / "notebooks" / "tour.ipynb", "run.ipynb", "--cwd", ROOT / "notebooks")
    assert done.returncode == 0, done.stderr
    assert "Flagging nothing would also be 99" in page("run.ipynb")


def test_an_old_notebooks_own_model_variable_is_no_option(csv):
    notebook = nbformat.read(ROOT / "tests" / "released" / "report-0.1.ipynb", 4)
    notebook.cells.insert(3, nbformat.v4.new_code_cell("model = split = repeat = object()\nfold = 3"))
    nbformat.write(notebook, "mine.ipynb")
    stacked("arm", id="patient_id").to_csv("stacked.csv", index=False)
    assert run("papermill", "mine.ipynb", "run.ipynb", "-p", "predictions_path", csv).returncode == 0
    assert run("clfreport", "stacked.csv", "--notebook", TEMPLATE, "--model", "arm").returncode == 0
    assert "2 models, by “arm”, on 200 cases" in page("stacked.report.html")


WORDS = """<!-- ask legal -->
## Why it matters
It costs $5 to $10, and $F_1 = \\frac{2PR}{P+R}$.

<div class="alert alert-warning" onclick="alert(1)">Only <b>March</b>.</div>

![Flow](img/flow%201.png) ![Far](https://example.org/x.png)"""


def authored(template=TEMPLATE):
    v4, notebook = nbformat.v4, nbformat.read(template, 4)
    Path("img").mkdir()
    Figure((1, 1)).savefig("img/flow 1.png")
    notebook.cells.insert(1, v4.new_markdown_cell("# Churn in March"))
    notebook.cells[-2:-2] = [
        v4.new_markdown_cell(WORDS),
        v4.new_markdown_cell("A private aside", metadata={"tags": ["remove-cell"]}),
        v4.new_code_cell("import pandas as pd\npd.DataFrame({'email': ['someone@' + 'example.org']})"),
        v4.new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2]);"),
        v4.new_code_cell("plt.plot([9, 2]);", metadata={"tags": ["remove-output"]}),
        v4.new_code_cell("fig, ax = plt.subplots()\nax.plot([3, 1])\nplt.show()\nreport.add(fig)"),
        v4.new_code_cell("plt.plot([4, 1])\nplt.show()\nreport.add(plt.gcf())"),
        v4.new_code_cell("fig, ax = plt.subplots()\nax.plot([5, 1])\nfig"),
        v4.new_code_cell("report.add(fig)"),
        v4.new_code_cell(
            "from IPython.display import Image\nImage(PNG, retina=True)".replace(
                "PNG", repr(str(Path("img/flow 1.png").absolute()))
            )
        ),
        v4.new_code_cell("evaluation.roc(title='Only looking')"),
    ]
    nbformat.write(notebook, "mine.ipynb")
    return "mine.ipynb"


def test_the_page_has_markdown_figures_and_additions_on_every_route(csv, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    Path("runs").mkdir()
    assert run("papermill", authored(), "runs/run.ipynb", "-p", "predictions_path", csv).returncode == 0
    assert run("jupyter", "nbconvert", "--to", "clfreport", "runs/run.ipynb").returncode == 0
    assert run("clfreport", csv, "-o", "runner.html", "--notebook", "mine.ipynb").returncode == 0
    text = page("preds.report.html")
    assert page("runs/run.html") == text and page("runner.html") == text
    found = soup(text)
    assert found.h1.text == "Churn in March" and "It costs $5 to $10, and" in text
    assert found.select_one("nav a[href='#Why-it-matters']") and found.select_one("h2#Why-it-matters")
    assert text.count("An image is missing") == 1
    assert found.select_one(".clf-note mfrac") and found.select_one(".alert-warning b").text == "March"
    assert len(found.select(".clf-note img[src^='data:image/png']")) == 6  # the flow chart twice, and four plots
    assert not [word for word in ("legal", "aside", "someone", "example.org", "onclick", "Only look") if word in text]


def test_a_notebook_from_the_first_template_keeps_its_markdown_private(csv):
    notebook = authored(ROOT / "tests" / "released" / "report-0.1.ipynb")
    assert run("papermill", notebook, "run.ipynb", "-p", "predictions_path", csv).returncode == 0
    text = page("preds.report.html")
    assert "March" not in text and len(soup(text).select(".clf-note img")) == 3


def test_papermills_python_call_finds_its_notebook_or_says_how(csv):
    def call(output, **more):
        parameters = {"predictions_path": "preds.csv", **more}
        return run(
            sys.executable, "-c", f"import papermill as p; p.execute_notebook('mine.ipynb', {output!r}, {parameters})"
        )

    authored()
    done = call(None)
    assert "not on the page" in done.stderr and "March" not in page("preds.report.html")
    assert len(soup(page("preds.report.html")).select(".clf-note img")) == 3  # no tag is known, so only those added
    done = call("run.ipynb")
    assert "not on the page" not in done.stderr and "March" in page("preds.report.html")
    done = call(None)
    assert done.returncode and "PAPERMILL_OUTPUT_PATH" in done.stderr[-400:] and "March" in page("preds.report.html")
    assert call(None, PAPERMILL_OUTPUT_PATH="mine.ipynb").returncode == 0 and "March" in page("preds.report.html")


def test_parameters_of_ones_own_are_no_slips(csv):
    notebook = nbformat.read(edited("# Parameters\ndepth = 3", "report.add(f'{region} {thresholds}')"), 4)
    cell = next(cell for cell in notebook.cells if cell.id == "parameters")
    cell.source = f"# Parameters\n{cell.source}\nregion = 'north'\nthresholds = [0.1]"
    nbformat.write(notebook, "mine.ipynb")
    done = run("papermill", "mine.ipynb", "run.ipynb", "-p", "region", "south", "-p", "min_recall", "0.8")
    assert done.returncode == 0 and "unknown" not in done.stderr
    assert "south [0.1]" in page("predictions.report.html") and "min_recall = 0.8" in page("predictions.report.html")


def test_pipeline_tools_parameters_and_an_output_that_cannot_be_read(csv):
    Path("work").mkdir()
    tools = ["--inject-paths", "-y", "{product: {nb: x}, upstream: null}", "--cwd", "work"]
    done = run("papermill", authored(), "-", "-p", "predictions_path", csv.absolute(), *tools)
    assert done.returncode == 0 and "Why it matters" in headings("work/preds.report.html")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("treshold = 0.3", "Did you mean 'threshold'"),
        ("threshold = 30", "0 to 1"),
        ("html_path = 'mine.ipynb'", "Cannot write mine.ipynb"),
    ],
)
def test_a_slip_in_the_parameters_cell_stops_the_run(line, message):
    notebook = nbformat.read(TEMPLATE, 4)
    next(cell for cell in notebook.cells if cell.id == "parameters").source += f"\n{line}"
    nbformat.write(notebook, "mine.ipynb")
    done = run("papermill", "mine.ipynb", "run.ipynb")
    assert done.returncode and message in done.stderr[-400:]
    assert nbformat.read("mine.ipynb", 4) == notebook


def test_outputs_saved_in_the_input_notebook_are_not_published(csv):
    notebook, old = nbformat.read(TEMPLATE, 4), nbformat.v4.new_output("display_data", {"image/png": "T0xE"})
    notebook.cells.append(nbformat.v4.new_code_cell("pass", outputs=[old], execution_count=3))
    nbformat.write(notebook, "mine.ipynb")
    assert run("clfreport", csv, "--notebook", "mine.ipynb").returncode == 0
    assert "base64,T0xE" not in page("preds.report.html")
