"""Estimates, thresholds and classes in words. No number gets more digits than its interval supports."""

from clfreport.data import wording
from clfreport.data.errors import listed
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult, Source
from clfreport.results.slices import Slice
from clfreport.stats.estimate import Estimate
from clfreport.stats.thresholds import Aim
from clfreport.text import numbers

UNDEFINED, NO_ANSWER = "undefined", "(no answer)"


def _format(value: float, like: Estimate, is_share: bool, signed: bool = False) -> str:
    places = numbers.decimals(like.low, like.high)
    if like.low is None and not is_share and 0 < abs(like.value or 0) < 0.01:
        places = numbers.MOST_DECIMALS
    if is_share and signed:
        return numbers.number(value * 100, max(0, places - 2), signed)
    if is_share:
        return numbers.percent(value, max(0, places - 2) if like.low is not None else 0)
    places = max(1 if abs(value) > 1 else 2, places)
    while signed and like.value and not round(like.value, places) and places < numbers.MOST_DECIMALS:
        places += 1  # or a gap would read as none
    text = numbers.number(value, places, signed)
    looks_perfect = value < 1 and text == f"{1:.{places}f}" and (like.high or 0) <= 1
    return f">{1 - 10.0**-places:.{places}f}" if looks_perfect else text


def value(estimate: Estimate, is_share: bool = True, signed: bool = False) -> str:
    return UNDEFINED if estimate.value is None else _format(estimate.value, estimate, is_share, signed)


def interval(estimate: Estimate, is_share: bool = True, signed: bool = False) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return " to ".join(_format(end, estimate, is_share, signed) for end in (estimate.low, estimate.high))


def with_interval(estimate: Estimate, is_share: bool = True, signed: bool = False) -> str:
    limits = interval(estimate, is_share, signed)
    return value(estimate, is_share, signed) + (f" ({limits})" if limits else "")


def metric(model: ModelResult, name: str) -> str:
    return value(model[name], model.metrics[name].is_share)


def judged(model: ModelResult, name: str) -> str:
    return value(model.judged(name), model.metrics[name].is_share)


def metric_in_full(model: ModelResult, name: str) -> str:
    return with_interval(model[name], model.metrics[name].is_share)


def metric_name(model: ModelResult, name: str) -> str:
    """For the middle of a sentence."""
    label = model.metrics[name].label
    keeps_capital = label.startswith(("Brier", "Cohen", "Gini", "Hamming", "Hand")) or not label[1:2].islower()
    return label if keeps_capital else label[0].lower() + label[1:]


def baseline(model: ModelResult, name: str) -> str:
    """As precise as the value that it stands beside."""
    level = model.baseline(name)
    if level is None:
        return ""
    is_share = model.metrics[name].is_share
    if is_share and (not model.has(name) or level < 0.0095):
        return numbers.rate(level)
    return _format(level, model[name], is_share)


def level(model: ModelResult) -> str:
    return f"{model.confidence.level * 100:g}%"


def class_name(name: str, most: int = 200) -> str:
    return wording.named(wording.short(name, most))


def class_label(model: ModelResult, code: int, most: int) -> str:
    """Shortened, but still unlike every other class."""
    name = model.classes[code]
    return class_name(name if wording.width(name) <= most else wording.short_names(model.classes, most)[code])


def positive(model: ModelResult, most: int = 200) -> str:
    """The positive class, to stand before a noun. A bare 1 or yes says nothing there."""
    name = model.classes[1]
    return "positive" if name.lower() in ("1", "true", "yes", "y", "positive", "pos") else class_name(name, most)


def threshold(model: ModelResult) -> str:
    """Empty for a task that has none."""
    cut = "" if model.cut is None else f"score ≥ {numbers.exact(model.cut)}"
    if model.threshold.source is Source.LABELS:
        return f"the file’s own labels ({cut})" if cut else "the file’s own labels"
    if model.threshold.source is Source.TUNED:
        return (
            f"{cut or 'a threshold for each label'} (chosen on the rows with {wording.joined(model.options.tune_on)})"
        )
    how = {Source.GIVEN: "as given", Source.DEFAULT: "the default", Source.CHOSEN_HERE: "chosen on these rows"}
    return f"{cut} ({how[model.threshold.source]})" if model.threshold.source else ""


def aim(model: ModelResult, target: Aim) -> str:
    """What a threshold is asked to achieve."""
    goal = getattr(model.options, target.id)
    if target.metric != "share_flagged":
        return f"a {target.metric} of {goal * 100:g}%"
    return f"at most {goal:,.0f} alerts in as many cases" if goal > 1 else f"at most {goal * 100:g}% flagged"


def about_slice(found: Slice) -> str:
    failing = {"recall": "misses {} of the positive cases", "specificity": "flags {} of the negative cases"}
    there, elsewhere = (numbers.rate(1 - share) for share in (found.shortfall.value, found.shortfall.others))
    does = failing.get(found.metric, "gets {} of the cases wrong").format(there)
    return f"{found.condition}: it {does}, against {elsewhere} elsewhere"


def whose(analysis: Analysis, model: ModelResult | None = None) -> str:
    """With several models, says which one a sentence describes."""
    return f"{(model or analysis.focus).name}: " if analysis.has_several else ""


def truth_columns(analysis: Analysis) -> str:
    names = (name for schema in analysis.predictions.schemas for name in schema.truth.names)
    return listed(dict.fromkeys(names), 3, wording.named)


def model_columns(analysis: Analysis) -> str:
    models = (model for schema in analysis.predictions.schemas for model in schema.models)
    return listed(dict.fromkeys(name for model in models for name in model.columns), 4, wording.named)


def plainly(model: ModelResult, name: str) -> str:
    return "ranking the cases (AUC)" if name == "roc_auc" else metric_name(model, name)
