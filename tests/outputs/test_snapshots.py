"""The words and the JSON of a few reports. After a deliberate change, run pytest --snapshot-update."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from samples import DATA, binary, multiclass, patients, scores_for, soup

import clfreport


class FrozenDraws(np.random.RandomState):
    """NumPy may change a Generator's seeded draws in any release, but promises to keep RandomState's."""

    def multinomial(self, n, pvals, size=None):
        draw = super().multinomial
        return np.array([draw(one, pvals) for one in n]) if np.ndim(n) else draw(n, pvals, size)

    def integers(self, *arguments, **named):
        return self.randint(*arguments, **named)


@pytest.fixture(autouse=True)
def draws_that_hold_on_any_numpy(monkeypatch):
    import_module("seaborn")  # SciPy seeds a real Generator as it loads
    monkeypatch.setattr(np.random, "default_rng", FrozenDraws)


def three_models():
    truth, rng = binary(900).y_true, np.random.default_rng(1)
    scores = {name: scores_for(truth, rng, gap).round(4) for name, gap in (("tree", 1.0), ("net", 1.9), ("boost", 1.8))}
    scores["net"][:200] = scores["net"][:200][::-1]
    return clfreport.evaluate(truth=truth, score=scores, by=np.repeat(["north", "south"], [200, 700]))


def three_classes():
    truth, shares = multiclass(300, 3)
    weight = np.random.default_rng(1).gamma(5, size=300)
    return clfreport.evaluate(truth=truth, score=shares, weight=weight, classes="cat,dog,fox")


def patients_seeds_and_no_answers():
    table = patients(30).round(3)
    table = table.assign(y_pred=np.where((table.y_prob - 0.5).abs() < 0.05, -1, table.y_prob >= 0.5))
    return clfreport.evaluate(pd.concat([table.assign(seed=1), table.assign(seed=2, y_prob=table.y_prob * 0.99)]))


REPORTS = {
    "fraud": lambda: clfreport.evaluate(
        DATA / "fraud.csv", cost_false_negative=50, min_recall=0.8, prevalence=0.002, require="recall>=0.5"
    ),
    "three models": three_models,
    "three classes": three_classes,
    "patients, seeds and no answers": patients_seeds_and_no_answers,
}


def lines(data, path=""):
    """One line for each record of plain values, with numbers to five digits."""
    items = list(data.items() if isinstance(data, dict) else enumerate(data))
    plain = {key: value for key, value in items if not isinstance(value, dict | list)}
    if plain or not items:
        shown = (
            f"{key}={round(value, 9):z.5g}" if isinstance(value, float) else f"{key}={value}"
            for key, value in plain.items()
        )
        yield f"{path}: {', '.join(shown)}"
    for key, value in items:
        if key not in plain:
            yield from lines(value, f"{path}/{key}")


@pytest.mark.parametrize("name", REPORTS)
def test_the_json(name, snapshot):
    assert "\n".join(lines(REPORTS[name]().to_dict())) == snapshot


@pytest.mark.parametrize("name", REPORTS)
def test_the_words(name, snapshot, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    blocks = soup(REPORTS[name]().report().to_html()).select(
        "h1, h2, h3, p, li, tr, caption, summary, dl, img, .clf-tiles > div"
    )
    words = "\n".join(" ".join(block.get("alt", block.get_text(" ")).split()) for block in blocks)
    assert words.replace(clfreport.__version__, "VERSION") == snapshot
