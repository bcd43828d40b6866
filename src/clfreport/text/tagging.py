"""Words for a model that gives each case any number of labels."""

from dataclasses import replace

import numpy as np

from clfreport.data.wording import count, counted
from clfreport.results.multilabel import MultilabelResult
from clfreport.text import numbers, phrases, sorting
from clfreport.text.voice import WARNING, Advice, Finding

FEW_CASES = 10


def _verdict(model: MultilabelResult) -> list[str]:
    c, whole = model.by_class, model.evidence.exact.counts
    found, false, given = c.tp.sum(), c.fp.sum(), c.flagged.sum()
    wrong = "none was" if not false else counted(false, "was", "were")
    gave = f"of the {count(given)} that it gave, {wrong} wrong" if given else "it gave none"
    sentences = [
        f"Of {counted(c.positives.sum(), 'true label')} it found {count(found)}; {gave}.",
        f"It got the whole set right in {count(whole.tp[0])} of {counted(whole.positives[0], 'case')}"
        f" ({phrases.metric(model, 'accuracy')}).",
    ]
    right, lazy = (
        numbers.rate(share) for share in (1 - model["hamming_loss"].parts[0], c.negatives.sum() / c.total.sum())
    )
    if c.negatives.sum() > c.positives.sum():
        sentences.append(f"Label by label it is right {right} of the time; giving no labels would be right {lazy}.")
    return sentences + sorting.about_weakest(model)


def _few_cases(model: MultilabelResult) -> Finding | None:
    sample = model.sample
    cases = (sample.sizes.cases if sample.sizes else np.ones(len(sample.truth))) @ model.evidence.true
    small = int((cases[model.weakest] < FEW_CASES).sum())
    text = (
        f"{counted(small, 'label is', 'labels are')} true of fewer than {FEW_CASES} cases, too few to judge one by one."
    )
    return Finding("few_positives", WARNING, text) if small else None


def about_tuning(model: MultilabelResult) -> str:
    now = phrases.metric(model.scored, "f1_macro")
    return f"macro F1 would go from {now} to about {numbers.number(model.tuned_f1)} on new cases"


def _moves(model: MultilabelResult) -> list[Advice]:
    if not model.gains_from_tuning:
        return []
    return [Advice("change_threshold", f"Give each label the threshold that this report lists: {about_tuning(model)}.")]


VOICE = replace(
    sorting.VOICE,
    verdict=_verdict,
    facts=lambda analysis: {"Labels": f"{len(analysis.classes):,}", "Given by": phrases.threshold(analysis.focus)},
    few_cases=_few_cases,
    moves=_moves,
)
