"""Words for a model that gives each case any number of labels."""

from dataclasses import replace

from clfreport.data.errors import listed
from clfreport.data.wording import count, counted
from clfreport.results.analysis import Analysis
from clfreport.results.multilabel import MultilabelResult
from clfreport.text import numbers, phrases, sorting
from clfreport.text.voice import NOTE, WARNING, Advice, Finding

FEW_CASES = 10
MANY_UNKNOWN = 0.01  # of all the labels of all the cases
FLATTERED = "Exact match checks only the labels that are known for a case, which flatters it."
EACH_LABEL = "Each label is judged on the cases where its truth is known."
CAVEATS = {
    "comparison": FLATTERED,
    "segments": f"{FLATTERED} Groups in which different labels are known may differ for that reason alone.",
    "confusion": EACH_LABEL,
    "classes": f"{EACH_LABEL} “Unknown” counts the others.",
    "roc": EACH_LABEL,
}


def _verdict(model: MultilabelResult) -> list[str]:
    c, whole = model.by_class, model.evidence.exact.counts
    found, false, given = c.tp.sum(), c.fp.sum(), c.flagged.sum()
    wrong = "none was" if not false else counted(false, "was", "were")
    where = " where the truth is known" if model.has_unknown else ""
    gave = f"of the {count(given)} that it gave{where}, {wrong} wrong" if given else f"it gave none{where}"
    matched = f"{count(whole.tp[0])} of {counted(whole.positives[0], 'case')} ({phrases.metric(model, 'accuracy')})"
    exact = f"It got the whole set right in {matched}."
    if model.has_unknown:
        exact = f"It got every known label right in {matched}, which is easier than getting the whole set right."
    sentences = [f"Of {counted(c.positives.sum(), 'true label')} it found {count(found)}; {gave}.", exact]
    if c.negatives.sum() > c.positives.sum():
        right = numbers.rate(1 - model["hamming_loss"].parts[0])
        lazy = numbers.rate(c.negatives.sum() / c.total.sum())
        sentences.append(f"Label by label it is right {right} of the time; giving no labels would be right {lazy}.")
    return sentences + sorting.about_weakest(model)


def _few_cases(model: MultilabelResult) -> Finding | None:
    cases = model.row_cases @ model.evidence.true
    small = int((cases[model.weakest] < FEW_CASES).sum())
    text = (
        f"{counted(small, 'label is', 'labels are')} true of fewer than {FEW_CASES} cases, too few to judge one by one."
    )
    return Finding("few_positives", WARNING, text) if small else None


def _about_unjudged(model: MultilabelResult) -> list[str]:
    """The labels that are too little known for their figures to mean what they say."""
    kinds = {
        "Known for no case, and so in no figure": model.never_known,
        "Known only where true, which hides false alarms and flatters precision": model.known_only_where_true,
    }
    names = {kind: [model.classes[code] for code in codes] for kind, codes in kinds.items()}
    return [f"{kind}: {listed(own, 3, phrases.class_name)}." for kind, own in names.items() if own]


def _unknown_labels(model: MultilabelResult, whose: str) -> Finding:
    unknown = model.unknown_cases.sum()
    total = model.sample.n * len(model.classes)
    text = (
        f"{whose}{count(unknown)} of the cases’ {counted(total, 'label')} ({numbers.rate(unknown / total)}) are"
        f" unknown, and were left out. {EACH_LABEL} That flatters exact match and samples F1, and can skew any"
        " figure if those cases are not typical."
    )
    unjudged = _about_unjudged(model)
    severity = WARNING if unjudged or unknown >= MANY_UNKNOWN * total else NOTE
    return Finding("unknown_labels", severity, " ".join([text, *unjudged]))


def _findings(analysis: Analysis[MultilabelResult]) -> list[Finding]:
    """Models that share their rows share one finding."""
    if all(model.sample is analysis.focus.sample for model in analysis.models):
        return [_unknown_labels(analysis.focus, "")] if analysis.focus.has_unknown else []
    models = [model for model in analysis.focus_first if model.has_unknown]
    return [_unknown_labels(model, phrases.whose(analysis, model)) for model in models]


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
    findings=_findings,
    caveats=lambda analysis: CAVEATS if any(model.has_unknown for model in analysis.models) else {},
)
