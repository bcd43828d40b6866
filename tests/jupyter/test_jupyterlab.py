"""An analyst's afternoon in real JupyterLab, driven through chromium."""

import importlib.util
import json
import os
import re
import secrets
import subprocess
import sys
import time
from pathlib import Path

import pytest
from samples import DATA, headings, need, soup

from clfreport.cli import main

pytestmark = pytest.mark.xdist_group("browser")
SETTINGS = {
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def server(tmp_path):
    need(importlib.util.find_spec("jupyterlab"), "jupyterlab")
    home, token = tmp_path / "jupyter", secrets.token_hex(16)
    for plugin, values in SETTINGS.items():
        path = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    folders = {
        "JUPYTER_CONFIG_DIR": home,
        "JUPYTER_RUNTIME_DIR": home / "run",
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
    }
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    flags += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly", f"--IdentityProvider.token={token}"]
    environment = os.environ | {name: str(path) for name, path in folders.items()}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *flags], env=environment, stderr=subprocess.DEVNULL
    ) as process:
        try:
            until(lambda: any((home / "run").glob("jpserver-*-open.html")))
            yield json.loads(next((home / "run").glob("jpserver-*.json")).read_text())["url"], token
        finally:
            process.terminate()


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)


class Lab:
    def __init__(self, page):
        self.page = page
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def do(self, command, **arguments):
        self.page.evaluate("async ([c, a]) => { await jupyterapp.commands.execute(c, a) }", [command, arguments])

    def select(self, code):
        self.page.evaluate(
            """code => { const notebook = jupyterapp.shell.currentWidget.content
            notebook.activeCellIndex = notebook.widgets.findIndex(
                cell => cell.model.type === 'code' && cell.model.sharedModel.getSource().includes(code)) }""",
            code,
        )

    def edit(self, old, new):
        self.page.evaluate(
            """([old, text]) => { const cell = jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel
            cell.setSource(cell.getSource().replace(old, text)) }""",
            [old, new],
        )

    def run(self, code, old="", new=""):
        self.select(code)
        self.edit(old, new)
        self.do("notebook:run-cell")

    def insert(self, after, code):
        self.select(after)
        self.do("notebook:insert-cell-below")
        self.edit("", code)
        self.do("notebook:run-cell")

    def rename(self, name):
        self.page.evaluate("async name => { await jupyterapp.shell.currentWidget.context.rename(name) }", name)

    def said(self):
        """What the cell that saves shows."""
        cell = self.page.locator(".jp-CodeCell", has_text="report.save(")
        texts = cell.locator(".jp-OutputArea-output")
        until(lambda: all(texts.all_inner_texts()))  # text is drawn a moment after it arrives
        return "\n".join(texts.all_inner_texts()).strip()

    def saves_cleanly(self):
        self.do("docmanager:save")
        self.run("report.save(")
        return re.fullmatch(r"Saved cancer.report.html, with the Markdown of \w+.ipynb as saved at [\d:]+", self.said())

    def shown(self):
        return self.page.locator(".jp-OutputArea .clf-cell > :not(.clf-quiet)").all_text_contents()


def squeeze(texts):
    return ["".join(text.split()) for text in texts]


def saved(path):
    return [part.get_text() for part in soup(Path(path).read_text(encoding="utf-8")).select("main > div")]


def luminance(page, selector):
    colour = page.locator(selector).first.evaluate("element => getComputedStyle(element).color")
    return sum(map(int, colour[4:-1].split(",")[:3])) / 765


def test_the_page_matches_what_the_analyst_sees(browser, server):
    main(["template", "mine.ipynb"])
    Path("cancer.csv").write_bytes((DATA / "breast_cancer.csv").read_bytes())
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.goto(f"{server[0]}lab/tree/mine.ipynb?token={server[1]}")
        lab = Lab(page)
        lab.select("predictions_path: ")
        lab.edit("= None", '= "cancer.csv"')
        lab.do("notebook:run-all-cells")
        assert "What does it gain?" in headings("cancer.report.html")

        lab.select("evaluation.gains()")
        lab.do("notebook:delete-cell")
        lab.insert("evaluation.summary()", 'report.add("A first *draft*")')
        lab.insert(
            "evaluation.roc()", "import matplotlib.pyplot as plt\nreport.add(plt.figure().add_subplot(title='Mine'))"
        )
        lab.run("*draft*", "first *draft*", "final *note*")
        lab.run("threshold: ", "threshold: Optional[float] = None", "threshold = 0.3")
        for code in ("notebook_options", "simulated_fraud", "evaluation.thresholds()", "report.save("):
            lab.run(code)
        assert "mix old and new" in lab.said()
        lab.insert("evaluation.methods()", "model = [str(x) for x in map(lambda x: x, [1])]\nx = threshold = 1")
        lab.insert("report.save(", "plt.plot([1, 2]);")
        for _ in range(2):
            lab.do("notebook:run-all-cells")
            assert lab.said().startswith("Saved")
        lab.run("threshold = 0.3")
        assert lab.saves_cleanly(), lab.said()

        lab.insert("evaluation.methods()", "evalution.roc()")
        lab.run("evalution", "evalution.roc()", "")
        lab.run("evaluation.confusion_matrix()", "report.add(evaluation.confusion_matrix())", "")
        lab.insert("evaluation.methods()", "My own words")
        lab.select("My own words")
        lab.do("notebook:change-cell-to-markdown")
        lab.rename("churn.ipynb")

        for code, commands in {
            "evaluation.metrics()": ["move-cell-up"],
            "evaluation.calibration()": ["cut-cell", "paste-cell-below"],
            "evaluation.f1_contour()": ["delete-cell", "undo-cell-action"],
        }.items():
            lab.select(code)
            for command in commands:
                lab.do(f"notebook:{command}")
                page.wait_for_timeout(700)  # or one undo would take several actions back
        lab.run("evaluation.prevalence()", "report.add", "# report.add")
        assert lab.saves_cleanly(), lab.said()
        lab.do("docmanager:save")
        subprocess.run(["jupyter", "nbconvert", "--to", "clfreport", "churn.ipynb"], check=True)

        seen = squeeze(lab.shown())
        assert seen[1] == "Afinalnote" and not any("Whatdoesitgain" in text or "draft" in text for text in seen)
        assert squeeze(saved("cancer.report.html")) == [*seen, "Myownwords"]
        assert Path("churn.html").read_bytes() == Path("cancer.report.html").read_bytes()
        from_menu = page.request.get(f"{server[0]}nbconvert/clfreport/churn.ipynb?token={server[1]}")
        assert from_menu.body() == Path("churn.html").read_bytes()
        titles = headings("churn.html")
        assert titles[1] == "Metrics" and any("F1" in title for title in titles)

        slider = page.locator(".clf-slider")
        assert slider.locator("dd").first.inner_text() == "0.3 (in use)"
        slider.get_by_role("slider").focus()
        page.keyboard.press("ArrowRight")
        assert float(slider.locator("dd").first.inner_text()) > 0.3

        assert luminance(page, ".clf-lead") < 0.2
        lab.do("apputils:change-theme", theme="JupyterLab Dark")
        until(lambda: min(luminance(page, selector) for selector in (".clf-lead", ".clf td")) > 0.8)


def test_papermills_untrusted_output_is_readable(browser, server):
    main(["template", "mine.ipynb"])
    subprocess.run(["papermill", "mine.ipynb", "run.ipynb"], check=True, capture_output=True)
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:
        page = context.new_page()
        page.goto(f"{server[0]}lab/tree/run.ipynb?token={server[1]}")
        tile = page.locator(".clf-tiles > div").first
        tile.wait_for(timeout=90_000)
        assert not page.locator(".jp-OutputArea style").count()
        assert tile.inner_text().splitlines()[:2] == ["Recall positives caught", "18%"]
