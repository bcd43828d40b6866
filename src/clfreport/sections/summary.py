"""The first screen: the verdict, headline numbers, findings and what was evaluated."""

from collections import Counter
from collections.abc import Iterator

from clfreport.data import wording
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult
from clfreport.results.requirements import Outcome
from clfreport.sections.common import Topic, metric_records
from clfreport.sections.parts import Content, Facts, Flag, Flags, Fold, Part, Tile, Tiles
from clfreport.text import advice, findings, phrases, structure, verdict, voice_of
from clfreport.text.voice import CRITICAL, NOTE, WARNING

LABELS = {CRITICAL: "Serious", WARNING: "Caution", NOTE: "Note"}
SHOWN_FINDINGS = 4


def _tile(model: ModelResult, name: str) -> Tile:
    metric, estimate = model.metrics[name], model.judged(name)
    gloss, baseline = model.task.headline[name], phrases.baseline(model, name)
    if estimate is not model[name]:
        gloss = "mean of the folds"
    elif model.behind(name) is not model:
        gloss = "on the cases that it scored"
    if estimate.value is None:
        return Tile(metric.label, gloss, "–", f"Undefined: {estimate.reason}", baseline, {})
    marks = zip(("value", "low", "high", "baseline"), (*estimate.parts, model.baseline(name) or 0), strict=True)
    bar = {mark: round(100 * min(max(place, 0), 1), 1) for mark, place in marks}
    likely = f"Likely {phrases.interval(estimate, metric.is_share)}"
    return Tile(metric.label, gloss, phrases.judged(model, name), likely, baseline, bar)


def _facts(analysis: Analysis) -> dict[str, str]:
    return {
        **voice_of(analysis.task).facts(analysis),
        "Truth column": phrases.truth_columns(analysis),
        "Prediction columns": phrases.model_columns(analysis),
        "Rows left out": f"{analysis.rows_left_out:,}" if analysis.rows_left_out else "none",
    }


def _outcome(outcome: Outcome, analysis: Analysis) -> Flag:
    text = verdict.about_outcome(outcome, analysis)
    return Flag("pass", "Pass", text) if outcome.passed else Flag(CRITICAL, "Fail", text)


def _flags(analysis: Analysis) -> Iterator[Part]:
    if analysis.outcomes:
        yield Flags([_outcome(outcome, analysis) for outcome in analysis.outcomes])
    seen: Counter[str] = Counter()
    shown: list[Flag] = []
    rest: list[Flag] = []
    for finding in findings.find(analysis):
        if finding.model not in (None, analysis.focus.name):
            rest.append(Flag(finding.severity, LABELS[finding.severity], finding.text))
            continue
        seen[finding.code] += 1  # each kind of finding shows; repeats of a kind may fold away
        first = seen[finding.code] == 1 or (seen[finding.code] == 2 and seen.total() <= SHOWN_FINDINGS)
        (shown if first else rest).append(Flag(finding.severity, LABELS[finding.severity], finding.text))
    if shown:
        yield Flags(shown)
    if rest:
        yield Fold(wording.counted(len(rest), "more finding"), [Flags(rest)])


def build(analysis: Analysis) -> Content:
    model = analysis.focus
    headlines = [name for name in model.task.headline if name != model.task.auc or model.has(name)][:4]
    lead, *more = verdict.paragraphs(analysis)
    legend = (
        f"“Likely” is the {phrases.level(model)} interval: how far the number could move on other cases like these. "
        "“No skill”, the upright tick, is what guessing would get."
    )
    tiles = Tiles([_tile(model, name) for name in headlines], legend)
    to_do = Flags([Flag("advice", "What to do", " ".join(one.text for one in advice.advise(analysis)))])
    details = " ".join([*more, structure.about_rows(analysis)])
    parts: list[Part] = [to_do, tiles, details, *_flags(analysis), Facts(_facts(analysis))]
    return Content(lead, parts, lambda: metric_records([model], headlines))


TOPIC = Topic("summary", "Verdict", build)
