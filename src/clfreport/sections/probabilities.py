"""Can the probabilities be trusted?"""

from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.data.options import ScoreKind
from clfreport.plots import probability
from clfreport.plots.curves import Curve
from clfreport.plots.style import Layout, legend_rows
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult
from clfreport.sections import common
from clfreport.sections.parts import Beside, Chart, Content, Fold, Part, Point, Row, Table
from clfreport.stats.estimate import Undefined
from clfreport.text import findings, numbers, voice_of
from clfreport.text.phrases import whose

BINS = 30
WHY = Point(
    "Why it matters",
    "A model can rank cases well and still be wrong about how likely they are. That misleads anyone who prices,"
    " budgets or sets a threshold from its numbers.",
)


def _has_probabilities(model: ModelResult) -> bool:
    try:
        return bool(model.evidence.two_class.probabilities)
    except Undefined:
        return False


def _models(analysis: Analysis) -> list[ModelResult]:
    models = common.drawn(analysis, _has_probabilities)
    _ = models or analysis.focus.evidence.two_class.probabilities
    return models


def distributions(model: ModelResult, whose: str = "") -> Beside:
    """The scores of each true class; for many classes, the confidence when right and when wrong."""
    tally, voice, axis = model.evidence.two_class.scores, voice_of(model.task), common.score_axis(model)
    low, high = (0, 1) if axis.is_probability else tally.quantiles(np.array([0.002, 0.998]))[[0, -1]]
    edges = np.linspace(low, high if high > low else low + 1, BINS + 1) ** (2 if axis.stretched else 1)
    names = voice.sides(model)
    sides = tally.positives, tally.negatives
    heights = np.array([-np.diff(s.at_least(edges[1:-1]), prepend=s.total, append=0) / (s.total or 1) for s in sides])
    chart = Chart(
        f"{whose}The {voice.spread} overlap by about {numbers.rate(min(1, heights.min(axis=0).sum()))}",
        f"Histograms of the scores: {names[0]}, and {names[1]}.",
        partial(probability.distributions, edges=edges, shares=heights, names=names, threshold=model.cut, axis=axis),
        Layout(height=2.4, legend_rows=1 if model.cut is None else 2),
    )
    scaled = "Each group is scaled to its own size, so that a small one shows."
    return Beside(
        chart, [Point("How to read it", f"{scaled} Where the two overlap, no threshold can tell them apart.")]
    )


def _bands(model: ModelResult) -> Table:
    calibration = model.evidence.two_class.calibration
    bands = calibration.bands
    row = calibration.tally.total / calibration.tally.size * model.sample.structure.repeats
    rows: list[Row] = [
        [
            f"{bands.low[at]:.0%} to {bands.high[at]:.0%}",
            wording.count(bands.mass[at]),
            numbers.rate(bands.said[at]),
            common.estimate_cell(model.evidence.two_class.observed(at)),
        ]
        for at in range(len(bands.mass))
        if bands.mass[at] >= 5 * row  # fewer would show single rows
    ]
    return Table("Ranges of probability with five or more cases", ["Range", "Cases", "It said", "It was"], rows)


def build(analysis: Analysis) -> Content:
    models = _models(analysis)
    model, task = models[0], models[0].evidence.two_class
    example = findings.calibration_example(model)
    if task.is_miscalibrated:
        title = "The probabilities cannot be taken at face value"
    elif task.is_calibrated:
        title = "The probabilities are close to what happens"
    else:
        title = "No clear fault in the probabilities, though the cases are too few to rule one out"
    bands = task.calibration.bands
    gap = abs(bands.positives - bands.expected).sum() / bands.mass.sum()
    shape = f"On average its probabilities are {100 * gap:.{2 if gap < 0.001 else 1}f} points from what happened"
    names = wording.short_names((m.name for m in models), common.LEGEND_NAME) if analysis.has_several else ["The model"]
    lines = [Curve(name, *m.evidence.two_class.calibration.curve()) for name, m in zip(names, models, strict=True)]
    band = task.calibration.consistency_band(task.calibration_confidence) if len(models) == 1 else None
    outcome = voice_of(model.task).how_often
    chart = Chart(
        whose(analysis, model) + shape,
        f"Reliability diagram: how often it happened, against the probability given. For example, {example}.",
        partial(probability.reliability, curves=lines, band=band, stretched=common.is_rare(model), outcome=outcome),
        Layout(legend_rows=legend_rows(len(lines) + (2 if band else 1))),
    )
    how = "An honest model follows the diagonal. Under it, the model’s probabilities are too high; above it, too low."
    if band:
        how += " Even an honest curve wanders within the grey band, and briefly outside it."
    points = [Point("How to read it", how), WHY]
    skill = model["brier_skill"].value if "brier_skill" in model.metrics else None
    if skill is not None:
        size = f"{numbers.rate(abs(skill))} {'less' if skill >= 0 else 'more'}"
        text = f"Its probabilities have {size} squared error than giving every case the same, overall rate."
        points.append(Point("Against the base rate", text))
    names = common.in_topic(model, "probability")
    if model.model.kind is ScoreKind.CONFIDENCE:
        names = [name for name in names if "calibration" in name]
    parts: list[Part] = [
        Beside(chart, [*points, *common.left_off(analysis, models)]),
        Fold("How the scores are spread", [distributions(model, whose(analysis, model))]),
        Fold("Measures of the probabilities", [common.metric_table("", model, names), _bands(model)]),
    ]
    observed = bands.positives / bands.mass
    frame = {"low": bands.low, "high": bands.high, "cases": bands.mass, "said": bands.said, "observed": observed}
    return Content(whose(analysis, model) + f"{title}: {example}.", parts, lambda: frame)


def _folded(analysis: Analysis) -> str:
    return "" if _models(analysis.scored)[0].evidence.two_class.is_miscalibrated else "The check in full"


TOPIC = common.Topic(
    "probabilities", "Can the probabilities be trusted?", build, _models, uses_scores=True, folded=_folded
)
