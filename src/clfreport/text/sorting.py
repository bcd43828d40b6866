"""Words for a model that puts each case in one of many classes."""

from clfreport.data import wording
from clfreport.data.arrays import add_by
from clfreport.data.wording import count, counted
from clfreport.results.multiclass import ByClassResult, MulticlassResult
from clfreport.text import phrases
from clfreport.text.voice import NEAR_PERFECT, WARNING, Finding, Voice


def about_weakest(model: ByClassResult) -> list[str]:
    c = model.by_class
    codes = [code for code in model.weakest if c.tp[code] < c.positives[code]][:2]
    said = [f"{phrases.class_label(model, k, 40)} ({count(c.tp[k])} of {count(c.positives[k])} found)" for k in codes]
    return [f"It is weakest on {wording.joined(said)}."] if said else []


def _verdict(model: MulticlassResult) -> list[str]:
    c = model.evidence.counts

    def name(code: int) -> str:
        return phrases.class_label(model, code, 40)

    sentences = [
        f"It got {count(c.tp.sum())} of {counted(c.positives.sum(), 'case')} right"
        f" ({phrases.metric(model, 'accuracy')}); always answering {name(int(c.positives.argmax()))} would get"
        f" {phrases.baseline(model, 'accuracy')}."
    ]
    sentences += about_weakest(model)
    if model.confusions:
        mixed = [f"{name(a)} for {name(p)} ({counted(n, 'time')})" for a, p, n in model.confusions[:2]]
        sentences.append(f"Most often it takes {wording.joined(mixed)}.")
    return sentences


def _few_cases(model: MulticlassResult) -> Finding | None:
    sample = model.model.sample
    sizes = add_by(sample.truth, sample.sizes.cases if sample.sizes else None)
    small = int(((sizes > 0) & (sizes < 10)).sum())
    text = f"{counted(small, 'class has', 'classes have')} fewer than 10 cases, too few to judge one by one."
    return Finding("few_positives", WARNING, text) if small else None


VOICE: Voice = Voice(
    _verdict,
    lambda analysis: {"Classes": f"{len(analysis.classes):,}"},
    _few_cases,
    lambda model: model.confusion.size >= 100 and (model["balanced_accuracy"].value or 0) >= NEAR_PERFECT,
    sides=lambda _: ["Right", "Wrong"],
    happens="it is right",
    how_often="How often its top class was right",
    spread="confidence of right and wrong answers",
)
