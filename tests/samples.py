"""Simulated predictions, and short ways to read a result."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import clfreport

ROOT = Path(__file__).resolve().parents[1]
TEMPLATE = ROOT / "templates" / "report.ipynb"
DATA = ROOT / "notebooks" / "data"


def scores_for(truth, rng, separation=1.5, prevalence=0.3):
    signal = rng.normal(separation * np.asarray(truth))
    return 1 / (1 + (1 - prevalence) / prevalence * np.exp(-separation * (signal - separation / 2)))


def binary(rows=300, seed=0, decimals=4, prevalence=0.3):
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < prevalence).astype(int)
    score = scores_for(truth, rng, prevalence=prevalence).round(decimals).clip(10.0**-decimals, 1 - 10.0**-decimals)
    return pd.DataFrame({"y_true": truth, "y_pred": (score >= 0.5).astype(int), "y_score": score})


def multiclass(rows=400, classes=4, seed=0, separation=2.0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, rows, p=rng.dirichlet(np.full(classes, 20)))
    logits = separation * (rng.normal(size=(rows, classes)) + separation * np.eye(classes)[truth])
    return truth, np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


def result(source=None, **options):
    return clfreport.evaluate(source, **options).to_dict()


def values(source=None, **options):
    return {name: found["value"] for name, found in result(source, **options)["models"][0]["metrics"].items()}


def codes(source=None, **options):
    return {finding["code"] for finding in result(source, **options)["findings"]}


def flat(data, path=""):
    """Nested results as {path: leaf}, for pytest.approx."""
    if not isinstance(data, dict | list):
        return {path: data}
    items = data.items() if isinstance(data, dict) else enumerate(data)
    return {key: leaf for name, part in items for key, leaf in flat(part, f"{path}/{name}").items()}


def assert_refused(words, source=None, **options):
    with pytest.raises(clfreport.InputError) as refusal:
        clfreport.evaluate(source, **options)
    assert [word for word in words if word not in str(refusal.value)] == [], refusal.value


def answers(source=None, **options):
    """The options that the one question offers. Each of them must give a result."""
    with pytest.raises(clfreport.InputError) as asked:
        clfreport.evaluate(source, **options)
    (question,) = asked.value.questions
    for answer in question.answers:
        assert all(f"{name}={value!r}" in str(asked.value) for name, value in answer.items())
        clfreport.evaluate(source, **options | answer)
    return list(question.answers)


def reading(source=None, **options):
    return dict(clfreport.evaluate(source, **options).reading)


def write(text, name="p.csv", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def soup(html):
    return BeautifulSoup(html, "html.parser")


def text_of(section):
    return " ".join(soup(section.fragment().html).get_text(" ").split())


def headings(path):
    return [heading.text for heading in soup(Path(path).read_text(encoding="utf-8")).select("h2")]


def need(found, what):
    """Skip where a tool is absent, except in CI, where that would hide a gap."""
    if not found:
        (pytest.fail if os.environ.get("CLFREPORT_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
    return found


def limits(estimate):
    return estimate["low"], estimate["high"]


def estimates(source=None, **options):
    return result(source, **options)["models"][0]["metrics"]


def counted(tp, fn, fp, tn):
    return {"actual": [1, 1, 0, 0], "predicted": [1, 0, 1, 0], "count": [tp, fn, fp, tn]}


def finding(code, source=None, **options):
    """The text of the one finding with this code."""
    (text,) = (found["text"] for found in result(source, **options)["findings"] if found["code"] == code)
    return text


def patients(people=60, seed=0, models=("y_prob",), shared=0.8):
    """Several rows for each patient, who has one truth. `shared` is the weight of the noise that the rows share."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(people), rng.integers(5, 20, people))
    truth = (rng.random(people) < 0.4)[who] * 1
    table = pd.DataFrame({"patient_id": [f"P{code:04}Z" for code in who], "y_true": truth})
    for name in models:
        noise = shared * rng.normal(size=people)[who] + (1 - shared**2) ** 0.5 * rng.normal(size=len(who))
        table[name] = 1 / (1 + 1.5 * np.exp(-1.3 * (noise + 1.3 * truth - 0.65)))
    return table


def stacked(column="model", names=("tree", "net"), rows=200, id="id"):
    """The same cases once for each name, each time with scores of its own."""
    truth, rng = binary(rows).y_true, np.random.default_rng(5)
    blocks = [
        pd.DataFrame(
            {column: name, "y_true": truth, "y_prob": scores_for(truth, rng).round(4)}
            | ({id: np.arange(rows) + 1000} if id else {})
        )
        for name in names
    ]
    return pd.concat(blocks, ignore_index=True)


LABELS = ["billing", "bug", "severe bug", "urgent"]


def tagged(rows=300, labels=4, seed=0, separation=1.8, shares=None):
    """A row of yes or no and a row of honest scores for each case. A case that is hard is hard for every label."""
    rng = np.random.default_rng(seed)
    shares = np.linspace(0.4, 0.1, labels) if shares is None else shares
    truth = (rng.random((rows, labels)) < shares) * 1
    noise = 0.6 * rng.normal(size=(rows, 1)) * (2 * truth - 1) + 0.8 * rng.normal(size=truth.shape)
    odds = shares / (1 - shares) * np.exp(separation * (noise + separation * (truth - 0.5)))
    return truth, (odds / (1 + odds)).round(6)


def graded(rows=300, grades=5, seed=0, lean=0.0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(grades, size=rows)
    return truth, (truth + rng.normal(lean, 0.9, rows)).round().clip(0, grades - 1).astype(int)
