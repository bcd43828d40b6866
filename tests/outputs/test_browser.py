"""The page in chromium, with no network."""

import os
from pathlib import Path

import numpy as np
import pytest
from samples import DATA, binary, multiclass, need, scores_for

import clfreport

pytestmark = pytest.mark.xdist_group("browser")
OPEN_FOLDS = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
CLIPPED = """[...document.querySelectorAll('main :is(p, h1, h2, td, th, dd, li, img, table, strong)')]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1)
    .map(e => e.outerHTML.slice(0, 120))"""


def evaluations():
    frame, rng = binary(2_000), np.random.default_rng(0)
    truth, shares = multiclass(3_000, 30)
    models = {f"gradient_boosting_v{at}": scores_for(frame.y_true, rng, 1 + at / 8) for at in range(6)}
    return {
        "binary": clfreport.evaluate(DATA / "fraud.csv", cost_false_negative=50, by="channel", require="recall>=0.8"),
        "labels": clfreport.evaluate(frame[["y_true", "y_pred"]]),
        "multiclass": clfreport.evaluate(truth=truth, score=shares, classes=[f"{'long' * 29}{k}" for k in range(30)]),
        "comparison": clfreport.evaluate(truth=frame.y_true, score=models),
    }


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    return {name: one.report().save(folder / f"{name}.html").as_uri() for name, one in evaluations().items()}


@pytest.fixture(params=["binary", "labels", "multiclass", "comparison"])
def address(request, pages):
    return pages[request.param]


@pytest.mark.parametrize("width", [360, 700, 1280])
def test_it_is_complete_and_unclipped_with_scripts_off(browser, address, width):
    with browser.new_context(
        java_script_enabled=False, offline=True, viewport={"width": width, "height": 800}
    ) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert page.locator(".clf-lead").first.bounding_box()["y"] < 200
        if width > 1000:
            assert page.locator(".clf-summary").bounding_box()["height"] < 720
        assert not page.locator(".clf-slider").first.is_visible()
        page.evaluate(OPEN_FOLDS)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate(CLIPPED) == []
        assert page.evaluate(
            "[...document.querySelectorAll('nav a')].every(a => document.getElementById(a.hash.slice(1)))"
        )


def test_the_slider_opens_at_the_threshold_in_use_and_works_by_keyboard(browser, pages):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(pages["binary"])
        shown = page.locator(".clf-slider dd")
        assert shown.all_inner_texts()[:3] == ["0.5 (in use)", "36", "164"]
        page.get_by_role("slider").focus()
        for _ in range(60):
            page.keyboard.press("ArrowLeft")
        threshold, *counts, _, _, _, cost = (
            float(text.strip("%").replace(",", "")) for text in shown.all_inner_texts()
        )
    matrix = clfreport.evaluate(DATA / "fraud.csv", threshold=threshold).to_dict()["models"][0]["confusion"]
    assert threshold < 0.5
    assert counts == [*matrix["fraud"].values(), *matrix["genuine"].values()]
    assert cost == pytest.approx((50 * counts[1] + counts[2]) / 20, abs=0.5)


def test_the_marker_is_where_the_chart_draws_the_threshold(browser, pages):
    ax = evaluations()["binary"].thresholds().figure.axes[0]
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(pages["binary"])
        page.get_by_role("slider").fill("40")
        threshold = float(page.locator(".clf-slider dd").first.inner_text())
        place = page.locator(".clf-marked").evaluate("figure => parseFloat(figure.style.getPropertyValue('--at'))")
    assert place == pytest.approx(100 * ax.transData.transform((threshold, 0))[0] / ax.figure.bbox.width, abs=0.1)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(browser, address, theme):
    axe = Path(need(os.environ.get("CLFREPORT_AXE"), "CLFREPORT_AXE, the path of axe-core's axe.min.js"))
    with browser.new_context(offline=True, color_scheme=theme) as context:
        page = context.new_page()
        page.goto(address)
        page.evaluate(OPEN_FOLDS)
        page.evaluate(axe.read_text(encoding="utf-8"))
        faults = page.evaluate("axe.run()")["violations"]
    assert [(f["id"], f["nodes"][0]["html"]) for f in faults if f["impact"] in ("serious", "critical")] == []


def test_printing_opens_the_folds_and_keeps_figures_whole(browser, pages):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.goto(pages["binary"])
        page.emulate_media(media="print")
        assert page.evaluate("[...document.querySelectorAll('details table')].every(table => table.checkVisibility())")
        assert page.evaluate("getComputedStyle(document.querySelector('.clf-beside')).breakInside") == "avoid"
