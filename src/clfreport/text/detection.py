"""Words for a model that flags one class."""

from clfreport.data import wording
from clfreport.data.wording import count, counted
from clfreport.results.analysis import Analysis
from clfreport.results.binary import BinaryResult
from clfreport.stats.decisions import PREVALENCE
from clfreport.text import numbers, phrases
from clfreport.text.voice import CRITICAL, NEAR_PERFECT, WARNING, Finding, Voice

FEW_CASES = 30


def _verdict(model: BinaryResult) -> list[str]:
    c, kind = model.counts, f"{phrases.positive(model)} case"
    fates = [f"caught {count(c.tp)}", f"missed {count(c.fn)}"]
    if c.silent_positives:
        fates.append(f"gave no answer on {count(c.silent_positives)}")
    caught = f"Of {counted(c.positives, kind)} it {wording.joined(fates)}"
    false = "none was" if not c.fp else counted(c.fp, "was", "were")
    alerts = f"of its {counted(c.flagged, 'alert')}, {false} false" if c.flagged else "it raised no alerts"
    accuracy, baseline = phrases.metric(model, "accuracy"), phrases.baseline(model, "accuracy")
    lazy = f"flagging {'nothing' if c.negatives >= c.positives else 'everything'}"
    contrast = f"It is {accuracy} accurate; {lazy} would be {baseline} accurate."
    if accuracy == baseline:
        contrast = f"{lazy.capitalize()} would also be {baseline} accurate."
    return [f"{caught if c.positives else f'There is no {kind} to catch'}; {alerts}.", contrast]


def _facts(analysis: Analysis[BinaryResult]) -> dict[str, str]:
    negative, positive = map(wording.named, analysis.classes)
    share = numbers.rate(PREVALENCE.value(analysis.focus.evidence))
    return {
        "Positive class": f"{positive} ({analysis.predictions.target.reason}), {share} of cases",
        "Negative class": negative,
        "Flagged by": phrases.threshold(analysis.focus),
    }


def _few_cases(model: BinaryResult) -> Finding | None:
    cases, side = min((model.cases(side), side) for side in ("positives", "negatives"))
    kind = f"{phrases.positive(model) if side == 'positives' else 'negative'} case"
    if not cases:
        return Finding("few_positives", CRITICAL, f"There is no {kind}, so much cannot be measured.")
    rest = "rest, in effect," if model.options.weight else "rest"
    text = f"The results {rest} on only {counted(round(cases), kind)}. Read the intervals, not the values."
    return Finding("few_positives", WARNING, text) if round(cases) < FEW_CASES else None


def _is_too_good(model: BinaryResult) -> bool:
    best = max(model[name].value or 0 for name in ("roc_auc", "balanced_accuracy"))
    return best >= NEAR_PERFECT and model.cases_behind("roc_auc") >= FEW_CASES / 2


VOICE = Voice(
    _verdict,
    _facts,
    _few_cases,
    _is_too_good,
    sides=lambda model: [f"Truly {phrases.class_name(name, 16)}" for name in reversed(model.classes)],
    happens="it happens",
    how_often="How often it happened",
    spread="scores of the two classes",
)
