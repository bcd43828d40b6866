"""Precision and NPV where positives are rarer or commoner than in the file."""

from functools import partial

import numpy as np

from clfreport import phrases, wording
from clfreport.page.parts import Beside, Cell, Chart, Content, Point, Table
from clfreport.plots import decision
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.model import BinaryResult
from clfreport.sections import common
from clfreport.stats.decisions import NPV, PRECISION, PREVALENCE, at_prevalence

PREVALENCES = np.linspace(0.005, 0.9995, 100) ** 2


def _leader(analysis: Analysis) -> BinaryResult:
    model = common.binary_leader(analysis)
    _ = [model[name].parts for name in ("recall", "specificity", "precision", "npv")]
    return model


def build(analysis: Analysis) -> Content:
    model = _leader(analysis)
    here, given = float(PREVALENCE.of(model.counts)), analysis.options.prevalence
    other = given or here / 2
    there, shifted = model.at_prevalence(other), at_prevalence(model.counts, PREVALENCES)
    lines = {"Alerts (precision)": PRECISION.of(shifted), "All-clears (NPV)": NPV.of(shifted)}
    marks = {f"In this file: {wording.rate(here)}": here} | (
        {f"Where it will run: {given * 100:g}%": given} if given else {}
    )
    where = f"Where {other * 100:g}% of cases are positive" if given else "If positives were half as common"
    lead = (
        f"{where}, {phrases.value(there['precision'])} of its alerts would be right, against"
        f" {phrases.metric(model, 'precision')} here."
    )
    chart = Chart(
        f"At {wording.rate(other)} positives, precision would be {phrases.value(there['precision'])}",
        "Precision and NPV against the share of cases that are positive.",
        partial(
            decision.by_prevalence,
            prevalences=PREVALENCES,
            lines=lines,
            marks=marks,
            stretched=min(here, other) < common.RARE,
        ),
        Layout(height=2.7, legend_rows=2),
    )
    rows: list[list[str | Cell]] = [
        [Cell(wording.rate(here), "this file"), *(common.metric_cell(model, name) for name in there)],
        [
            Cell(wording.rate(other), "where it will run" if given else "half as common"),
            *map(common.estimate_cell, there.values()),
        ],
    ]
    why = (
        "The same model raises a larger share of false alarms where positives are rarer. This assumes that only the mix"
        " of classes changes, not what each class looks like."
    )
    parts = [Beside(chart, [Point("Why it changes", why), Table("", ["Positives", "Precision", "NPV"], rows)])]
    frame = {"prevalence": PREVALENCES, "precision": PRECISION.of(shifted), "npv": NPV.of(shifted)}
    return Content(common.whose(analysis) + lead, parts, lambda: frame)


TOPIC = common.Topic("prevalence", "If positives are rarer or commoner", build, _leader)
