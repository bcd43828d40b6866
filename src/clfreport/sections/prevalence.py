"""Precision and NPV where positives are rarer or commoner than in the file."""

from functools import partial

import numpy as np

from clfreport.plots import decision
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.binary import BinaryResult
from clfreport.sections import common
from clfreport.sections.parts import Beside, Cell, Chart, Content, Point, Row, Table
from clfreport.stats.decisions import NPV, PRECISION, PREVALENCE, at_prevalence
from clfreport.text import numbers, phrases
from clfreport.text.phrases import whose

PREVALENCES = np.linspace(0.005, 0.9995, 100) ** 2


def _needs(analysis: Analysis) -> object:
    return [analysis.focus[name].parts for name in ("recall", "specificity", "precision", "npv")]


def build(analysis: Analysis[BinaryResult]) -> Content:
    model = analysis.focus
    here, given = float(PREVALENCE.of(model.counts)), analysis.options.prevalence
    other = given or here / 2
    there, shifted = model.at_prevalence(other), at_prevalence(model.counts, PREVALENCES)
    lines = {"Alerts (precision)": PRECISION.of(shifted), "All-clears (NPV)": NPV.of(shifted)}
    marks = {f"In this file: {numbers.rate(here)}": here}
    if given:
        marks[f"Where it will run: {given * 100:g}%"] = given
    stretched = min(here, other) < common.RARE
    where = f"Where {other * 100:g}% of cases are positive" if given else "If positives were half as common"
    lead = (
        f"{where}, {phrases.value(there['precision'])} of its alerts would be right, against"
        f" {phrases.metric(model, 'precision')} here."
    )
    chart = Chart(
        f"At {numbers.rate(other)} positives, precision would be {phrases.value(there['precision'])}",
        "Precision and NPV against the share of cases that are positive.",
        partial(decision.by_prevalence, prevalences=PREVALENCES, lines=lines, marks=marks, stretched=stretched),
        Layout(height=2.7, legend_rows=2),
    )
    place = "where it will run" if given else "half as common"
    rows: list[Row] = [
        [Cell(numbers.rate(here), "this file"), *(common.metric_cell(model, name) for name in there)],
        [Cell(numbers.rate(other), place), *map(common.estimate_cell, there.values())],
    ]
    why = (
        "The same model raises a larger share of false alarms where positives are rarer. This assumes that only the mix"
        " of classes changes, not what each class looks like."
    )
    parts = [Beside(chart, [Point("Why it changes", why), Table("", ["Positives", "Precision", "NPV"], rows)])]
    frame = {"prevalence": PREVALENCES, "precision": PRECISION.of(shifted), "npv": NPV.of(shifted)}
    return Content(whose(analysis) + lead, parts, lambda: frame)


TOPIC = common.Topic(
    "prevalence",
    "If positives are rarer or commoner",
    build,
    _needs,
    folded=lambda analysis: "" if analysis.options.prevalence else "At any share of positives",
)
