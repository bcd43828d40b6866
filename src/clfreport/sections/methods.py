"""Methods and provenance."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache

from latex2mathml.converter import convert
from markupsafe import Markup

from clfreport.data import urls, wording
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.options import ScoreKind, as_written
from clfreport.data.reading import AS_GIVEN, NO_COLUMN
from clfreport.data.version import __version__
from clfreport.results.analysis import Analysis
from clfreport.sections.common import NotAsked, Topic
from clfreport.sections.parts import Content, Fold, Part, Table
from clfreport.text import phrases, structure

SYMBOLS = (
    "TP, FP, FN and TN are the cells of the confusion matrix; P and N the positives and negatives; n the cases; "
    "K the classes or labels; s a score; p a probability; y the truth; t the threshold. 0/0 is undefined, never 0."
)
PARTS = {"id": "Id", "count": "Count", "model": "Models", "fold": "Folds", "repeat": "Repeats", "cluster": "Clusters"}


@cache
def _mathml(latex: str) -> Markup:
    latex = re.sub(r"(?<![A-Za-z])[TF][PN](?![A-Za-z])", r"\\text{\g<0>}", latex)  # one symbol, not a product
    return Markup(convert(rf"\displaystyle {latex}").replace(' xmlns="http://www.w3.org/1998/Math/MathML"', ""))


def _today() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    try:
        return (datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)).date().isoformat()
    except ValueError, OverflowError, OSError:
        raise InputError(f"SOURCE_DATE_EPOCH takes seconds since 1970, not {quote(epoch)}.") from None


def _other_columns(analysis: Analysis) -> Iterator[tuple[str, str]]:
    for file in analysis.predictions.reading.files:
        for option, part in PARTS.items():
            value, reason = file.choices.get(option, (NO_COLUMN, ""))
            if value != NO_COLUMN:
                names = listed([value] if isinstance(value, str) else value, 6, wording.named)
                yield (
                    part,
                    f"{names}: {reason}" + ("" if reason == AS_GIVEN else f". The {option} option overrides this."),
                )


def _provenance(analysis: Analysis) -> Iterator[tuple[str, str]]:
    for origin in analysis.predictions.origins:
        digest = origin.path and analysis.hashes.result().get(origin.path)
        yield "Data", origin.name + (f", SHA-256 {digest}" if digest else "")
    yield "Truth", f"{phrases.truth_columns(analysis)}: {analysis.predictions.reading.reason('truth')}"
    yield from dict.fromkeys(_other_columns(analysis))
    if weight := analysis.predictions.schemas[0].weight:
        yield "Weight", wording.named(weight)
    is_alike = all(model.model.columns == analysis.focus.model.columns for model in analysis.models)
    for model in analysis.models[:1] if is_alike else analysis.tested:
        for part, column in model.model.columns.items():
            yield (part if is_alike else f"{part} of {model.name}"), column
    if any(model.unanswered for model in analysis.tested):
        yield (
            "No answer",
            "A prediction that is empty or is not a class. The unanswered and classes options override this.",
        )
    given = analysis.options.given()
    given |= {name: urls.name_of(given[name]) for name in ("truth_path", "baseline", "focus") if name in given}
    texts = {
        name: ", ".join(value) if isinstance(value, tuple) else str(as_written(value)) for name, value in given.items()
    }
    options = [f"{name} = {wording.short(text, 300)}" for name, text in texts.items()]
    yield "Options", "; ".join(options) or "the defaults"
    yield "Made", f"{_today()}, by clfreport {__version__}"


def _skipped(analysis: Analysis, topics: Sequence[Topic]) -> Iterator[tuple[str, str]]:
    for topic in topics:
        lacking = topic.lacks(analysis)
        if lacking and not isinstance(lacking, NotAsked):
            yield topic.title, wording.sentence(str(lacking))
    if analysis.focus.model.kind is ScoreKind.RANKING and any(topic.key == "gains" for topic in topics):
        yield "The decision curve", "It needs probabilities."
    for what, why in analysis.remarks.skipped.items():
        yield what, wording.sentence(why)


def build(analysis: Analysis, topics: Sequence[Topic]) -> Content:
    model, provenance = analysis.focus, list(_provenance(analysis))
    independent = (
        "independent" if structure.are_independent(model.sample) else "independent but for what the table below says"
    )
    lead = (
        f"Intervals are {phrases.level(model)} confidence intervals. They assume that the cases were not used in "
        f"training, are like those that the model will meet, and are {independent}."
    )
    notes = ["With weights, the intervals use the effective sample size."] if analysis.options.weight else []
    if any(m.model.binned is not None and m.model.binned.any() for m in analysis.models):
        bound = max(m.auc_error_bound or 0 for m in analysis.models)
        notes.append(
            "The rows were too many to hold, so their scores were binned. The counts at the threshold in use are exact"
            + (f", and the AUC is within {bound * 1.05:.1e} of its exact value." if bound else ".")
        )
    skipped = list(_skipped(analysis, topics))
    formulas = [
        [m.label, _mathml(m.formula), m.statistic.method] for name, m in model.metrics.items() if model.has(name)
    ]
    header = ["Metric", "Formula", "Interval"]
    parts: list[Part] = [
        *notes,
        Table("Where the numbers come from", ["Part", "Source"], provenance, prose=True),
        *([Table("What was skipped", ["Part", "Why"], skipped, prose=True)] if skipped else []),
        Fold("Formulas and interval methods", [Table("", header, formulas, prose=True), SYMBOLS]),
    ]
    return Content(lead, parts, lambda: [{"part": part, "source": source} for part, source in provenance])
