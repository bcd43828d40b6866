"""The first screen: the verdict, headline numbers, findings and what was evaluated."""

from collections import Counter
from collections.abc import Iterator

from clfreport import findings, phrases, verdict, wording
from clfreport.page.parts import Content, Custom, Fold, Part
from clfreport.results.analysis import Analysis
from clfreport.results.model import BinaryResult, ModelResult
from clfreport.sections.common import Topic, metric_records

BINARY_HEADLINES = {
    "recall": "positives caught",
    "precision": "alerts that are right",
    "f1": "both in one number",
    "roc_auc": "how well it ranks",
    "balanced_accuracy": "both classes alike",
}
MULTICLASS_HEADLINES = {
    "accuracy": "cases it gets right",
    "balanced_accuracy": "every class alike",
    "f1_macro": "average over classes",
    "roc_auc_macro": "how well it ranks",
    "kappa": "agreement past luck",
}
LABELS = {findings.CRITICAL: "Serious", findings.WARNING: "Caution", findings.NOTE: "Note"}
SHOWN_FINDINGS = 4


def _headlines(model: ModelResult) -> dict[str, str]:
    offered = BINARY_HEADLINES if isinstance(model, BinaryResult) else MULTICLASS_HEADLINES
    usable = [name for name in offered if "auc" not in name or model[name].value is not None]
    return {name: offered[name] for name in usable[:4]}


def _tile(model: ModelResult, name: str, gloss: str) -> dict[str, object]:
    metric, estimate = model.metrics[name], model[name]
    bar = None
    if estimate.value is not None:
        marks = zip(("value", "low", "high", "baseline"), (*estimate.parts, model.baseline(name) or 0), strict=True)
        bar = {mark: round(100 * min(max(place, 0), 1), 1) for mark, place in marks}
    return {
        "label": metric.label,
        "gloss": gloss,
        "value": phrases.metric(model, name) if bar else "–",
        "interval": f"Likely {phrases.interval(estimate, metric.is_share)}" if bar else f"Undefined: {estimate.reason}",
        "baseline": phrases.baseline(model, name),
        "bar": bar,
    }


def _facts(analysis: Analysis) -> dict[str, str]:
    model = analysis.leader
    facts = {"Cases": f"{analysis.n:,}"}
    if isinstance(model, BinaryResult):
        share = wording.rate(model.counts.positives / model.counts.total)
        facts["Positive class"] = (
            f"{wording.named(model.classes[1])} ({analysis.log.positive_reason}), {share} of cases"
        )
        facts["Negative class"] = wording.named(model.classes[0])
        facts["Flagged by"] = phrases.threshold(model)
    else:
        facts["Classes"] = f"{len(model.classes):,}"
    facts["Truth column"] = analysis.log.columns["Truth"]
    return facts | {"Rows left out": f"{analysis.rows_left_out:,}" if analysis.rows_left_out else "none"}


def _flags(analysis: Analysis) -> Iterator[Part]:
    if outcomes := analysis.outcomes:
        flags = [("pass", "Pass") if outcome.passed else ("critical", "Fail") for outcome in outcomes]
        texts = [verdict.about_outcome(outcome, analysis) for outcome in outcomes]
        yield Custom("flags", {"flags": [(*flag, text) for flag, text in zip(flags, texts, strict=True)]})
    seen: Counter[str] = Counter()
    shown: list[tuple[str, str, str]] = []
    rest: list[tuple[str, str, str]] = []
    for finding in findings.find(analysis):
        seen[finding.code] += 1  # each kind of finding shows; repeats of a kind may fold away
        first = seen[finding.code] == 1 or (seen[finding.code] == 2 and seen.total() <= SHOWN_FINDINGS)
        (shown if first else rest).append((finding.severity, LABELS[finding.severity], finding.text))
    if shown:
        yield Custom("flags", {"flags": shown})
    if rest:
        yield Fold(f"{wording.counted(len(rest), 'more finding')} like these", [Custom("flags", {"flags": rest})])


def build(analysis: Analysis) -> Content:
    model, headlines = analysis.leader, _headlines(analysis.leader)
    lead, *more = verdict.paragraphs(analysis)
    legend = (
        f"“Likely” is the {phrases.level(model)} interval: how far the number could move on other cases like these. "
        "“No skill”, the upright tick, is what guessing would get."
    )
    tiles = Custom("tiles", {"tiles": [_tile(model, *pair) for pair in headlines.items()], "legend": legend})
    parts = [*more, tiles, *_flags(analysis), Custom("facts", {"facts": _facts(analysis)})]
    return Content(lead, parts, lambda: metric_records([model], headlines))


TOPIC = Topic("summary", "Verdict", build)
