"""Can the probabilities be trusted?"""

from functools import partial

import numpy as np

from clfreport import findings, phrases, wording
from clfreport.page.parts import Beside, Cell, Chart, Content, Fold, Part, Point, Table
from clfreport.plots import probability
from clfreport.plots.curves import Curve
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.model import BinaryResult, ModelResult
from clfreport.sections import common
from clfreport.stats.estimate import Undefined

BINS = 30
FEW_CASES = 100


def _has_probabilities(model: ModelResult) -> bool:
    try:
        return bool(model.probability_task.probabilities)
    except Undefined:
        return False


def _models(analysis: Analysis) -> list[ModelResult]:
    models = common.drawn(analysis, _has_probabilities)
    _ = models or analysis.leader.probability_task.probabilities
    return models


def distributions(model: ModelResult) -> Beside:
    """The scores of each true class; for many classes, the confidence when right and when wrong."""
    tally, binary = model.probability_task.scores, isinstance(model, BinaryResult)
    shares = tally.kind == "probability"
    stretched = shares and common.is_rare(model)
    low, high = (0, 1) if shares else tally.quantiles(np.array([0.002, 0.998]))[[0, -1]]
    edges = np.linspace(low, high if high > low else low + 1, BINS + 1) ** (2 if stretched else 1)
    names = [f"Truly {phrases.class_name(name, 16)}" for name in model.classes[1::-1]] if binary else ["Right", "Wrong"]
    heights = {
        name + " " * position: -np.diff(side.at_least(edges[1:-1]), prepend=side.total, append=0) / (side.total or 1)
        for position, (name, side) in enumerate(zip(names, (tally.positives, tally.negatives), strict=True))
    }
    overlap = wording.rate(min(1, np.minimum(*heights.values()).sum()))
    cut = model.cut if isinstance(model, BinaryResult) else None
    chart = Chart(
        f"The {'scores of the two classes' if binary else 'confidence of right and wrong answers'} overlap by about"
        f" {overlap}",
        f"Histograms of the scores: {names[0]}, and {names[1]}.",
        partial(
            probability.distributions,
            edges=edges,
            shares=heights,
            threshold=cut,
            is_probability=shares,
            stretched=stretched,
        ),
        Layout(height=2.4, legend_rows=1 + (cut is not None)),
    )
    text = (
        "Each group is scaled to its own size, so that a small one shows. Where the two overlap, no threshold can tell"
        " them apart."
    )
    return Beside(chart, [Point("How to read it", text)])


def _bands(model: ModelResult) -> Table:
    calibration = model.probability_task.calibration
    bands = calibration.bands
    rows: list[list[str | Cell]] = [
        [
            f"{bands.low[at]:.0%} to {bands.high[at]:.0%}",
            wording.count(bands.mass[at]),
            wording.rate(bands.said[at]),
            common.estimate_cell(calibration.observed(at)),
        ]
        for at in range(len(bands.mass))
        if bands.mass[at] >= 5 * calibration.tally.total / calibration.tally.size  # fewer would show single rows
    ]
    return Table("Ranges of probability with five or more cases", ["Range", "Cases", "It said", "It was"], rows)


def build(analysis: Analysis) -> Content:
    models = _models(analysis)
    model, task = models[0], models[0].probability_task
    binary = isinstance(model, BinaryResult)
    example = findings.calibration_example(model)
    if task.is_miscalibrated:
        title = "The probabilities cannot be taken at face value"
    elif min(task.scores.positives.size, task.scores.negatives.size) < FEW_CASES:
        title = "No clear fault in the probabilities, though the cases are few"
    else:
        title = "The probabilities are close to what happens"
    bands = task.calibration.bands
    gap = abs(bands.positives - bands.expected).sum() / bands.mass.sum()
    shape = f"On average its probabilities are {100 * gap:.{1 + (gap < 0.001)}f} points from what happened"
    names = common.short_names((m.name for m in models), common.LEGEND_NAME) if analysis.has_several else ["The model"]
    lines = [Curve(name, *m.probability_task.calibration.curve()) for name, m in zip(names, models, strict=True)]
    band = task.calibration.consistency_band() if len(models) == 1 else None
    outcome = "How often it happened" if binary else "How often its top class was right"
    chart = Chart(
        common.whose(analysis, model) + shape,
        f"Reliability diagram: how often it happened, against the probability given. For example, {example}.",
        partial(probability.reliability, curves=lines, band=band, stretched=common.is_rare(model), outcome=outcome),
        Layout(legend_rows=common.legend_rows(len(lines) + 1 + bool(band))),
    )
    how = "An honest model follows the diagonal. Under it, the model’s probabilities are too high; above it, too low."
    points: list[Part] = [
        Point(
            "How to read it",
            how + " Even an honest curve wanders within the grey band, and briefly outside it." * bool(band),
        ),
        Point(
            "Why it matters",
            "A model can rank cases well and still be wrong about how likely they are. That misleads anyone who prices,"
            " budgets or sets a threshold from its numbers.",
        ),
    ]
    if binary and (skill := model["brier_skill"].value) is not None:
        size = f"{wording.rate(abs(skill))} {'less' if skill >= 0 else 'more'}"
        points.append(
            Point(
                "Against the base rate",
                f"Its probabilities have {size} squared error than giving every case the same, overall rate.",
            )
        )
    names = [
        name
        for name in common.in_topic(model, "probability")
        if binary or model.model.kind != "confidence" or "calibration" in name
    ]
    parts: list[Part] = [
        Beside(chart, [*points, *common.left_off(analysis, models)]),
        Fold("How the scores are spread", [distributions(model)]),
        Fold("Measures of the probabilities", [common.metric_table("", model, names), _bands(model)]),
    ]
    frame = {
        "low": bands.low,
        "high": bands.high,
        "cases": bands.mass,
        "said": bands.said,
        "observed": bands.positives / bands.mass,
    }
    return Content(common.whose(analysis, model) + f"{title}: {example}.", parts, lambda: frame)


TOPIC = common.Topic("probabilities", "Can the probabilities be trusted?", build, _models)
