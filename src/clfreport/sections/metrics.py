"""The metric table: value, interval, baseline and meaning."""

from dataclasses import replace
from functools import partial

from clfreport.data import wording
from clfreport.data.options import ScoreKind
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult, Source
from clfreport.results.multiclass import MulticlassResult
from clfreport.sections.common import Topic, in_topic, metric_records, metric_table
from clfreport.sections.parts import Content, Fold, Part
from clfreport.text import phrases
from clfreport.text.phrases import whose

RARER = ("balanced_accuracy", "mcc", "kappa", "average_precision")
NO_SKILL = (
    "“No skill” is the best that a model can expect without looking at the cases. For recall and specificity, "
    "it is flagging the same number of cases at random."
)


SAME_LABELS = "“No skill” is giving every case the same labels or, for recall, the model’s labels shuffled."


def _averages(model: MulticlassResult) -> list[Part]:
    c = model.evidence.counts
    kinds = {
        "never predicted": int(((c.positives > 0) & (c.flagged == 0)).sum()),
        "predicted but never true": int(((c.positives == 0) & (c.fp > 0)).sum()),
    }
    said = wording.joined([f"{wording.counted(n, 'class is', 'classes are')} {kind}" for kind, n in kinds.items() if n])
    zeros = [f"{said}. The macro averages count their undefined precision or recall as 0."] if said else []
    more = filter(model.has, in_topic(model, "weighted", "top"))
    return [*zeros, Fold("Weighted averages and top guesses", [metric_table("", model, more)])]


def _beats_baseline(model: ModelResult, name: str) -> bool:
    better, (_, *limits) = model.metrics[name].better, model[name].parts
    return all(better * (limit - (model.baseline(name) or 0)) > 0 for limit in limits)


def _lead(model: ModelResult, names: list[str]) -> str:
    """Each measure is one more chance to be lucky, so none counts unless the model beats guessing overall."""
    if not model.beats_guessing and not model.ranks_well:
        return "It is not clearly better than no skill."
    if model.threshold.source is Source.CHOSEN_HERE:
        return "It ranks the cases clearly better than no skill. The other measures are flattered by the threshold."
    defined = [name for name in names if model[name].low is not None]
    rest = [name for name in defined if not _beats_baseline(model, name)]
    how_many = f"{len(defined) - len(rest)} of the" if rest else "all"
    lead = f"It is clearly better than no skill on {how_many} {len(defined)} measures"
    if 0 < len(rest) <= 3:
        lead += f", but not on {wording.joined([phrases.metric_name(model, name) for name in rest])}"
    return lead + "."


def build(analysis: Analysis, notes: list[Part], rarer: tuple[str, ...] = ()) -> Content:
    model = analysis.focus
    ranks = model.model.scores is not None and model.model.kind is not ScoreKind.CONFIDENCE
    names = in_topic(model, "main", "rare", *(("ranking", "rare_scores") if ranks else ()))
    required = {outcome.requirement.metric for outcome in analysis.outcomes}
    rare = in_topic(model, "rare", "rare_scores")
    folded = [name for name in names if name in (*rarer, *rare) and name not in required]
    names = [name for name in names if name not in folded]
    more = in_topic(model, "answers", "own") if model.unanswered else in_topic(model, "own")
    parts: list[Part] = [metric_table("", model, names + more)]
    parts += [Fold("More measures", [metric_table("", model, folded), *notes])] if folded else notes
    judged = [name for name in names + more if name not in rare and model.metrics[name].baseline]
    lead = whose(analysis) + _lead(model, judged)
    return Content(lead, parts, lambda: metric_records(analysis.models, model.metrics))


TOPIC = Topic("metrics", "Metrics", partial(build, notes=[NO_SKILL], rarer=RARER))
WITH_AVERAGES = replace(TOPIC, build=lambda analysis: build(analysis, _averages(analysis.focus)))


OF_LABELS = replace(TOPIC, build=partial(build, notes=[SAME_LABELS], rarer=("balanced_accuracy", "f1_samples")))
