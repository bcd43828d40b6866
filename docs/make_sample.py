"""Make the sample report and the README's picture of it. Needs the test extra and chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import clfreport

DOCS = Path(__file__).resolve().parent

evaluation = clfreport.evaluate(
    DOCS.parent / "notebooks" / "data" / "fraud.csv",
    title="A simulated fraud model",
    cost_false_negative=50,
    cost_false_positive=1,
    by="channel",
)
sample = evaluation.report().save(DOCS / "sample-report.html")
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1040, "height": 1120})
    page.goto(sample.as_uri())
    page.screenshot(path=DOCS / "report.png")
