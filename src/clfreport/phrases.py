"""Estimates, thresholds and classes in words. No number gets more digits than its interval supports."""

from clfreport import wording
from clfreport.results.model import BinaryResult, ModelResult
from clfreport.stats.estimate import Estimate

UNDEFINED = "undefined"


def _format(value: float, like: Estimate, is_share: bool, signed: bool = False) -> str:
    places = wording.decimals(like.low, like.high)
    if like.low is None and not is_share and 0 < abs(like.value or 0) < 0.01:
        places = wording.MOST_DECIMALS
    if is_share and signed:
        return wording.number(value * 100, max(0, places - 2), signed)
    if is_share:
        return wording.percent(value, max(0, places - 2) if like.low is not None else 0)
    text = wording.number(value, places := max(1 if abs(value) > 1 else 2, places), signed)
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


def metric_in_full(model: ModelResult, name: str) -> str:
    return with_interval(model[name], model.metrics[name].is_share)


def metric_name(model: ModelResult, name: str) -> str:
    """For the middle of a sentence."""
    label = model.metrics[name].label
    return label.lower() if label[1:].islower() and not label.startswith("Brier") else label


def baseline(model: ModelResult, name: str) -> str:
    """As precise as the value that it stands beside."""
    if (level := model.baseline(name)) is None:
        return ""
    is_share = model.metrics[name].is_share
    if is_share and (model[name].value is None or level < 0.0095):
        return wording.rate(level)
    return _format(level, model[name], is_share)


def level(model: ModelResult) -> str:
    return f"{model.level * 100:g}%"


def class_name(name: str, most: int = 200) -> str:
    return wording.named(wording.short(name, most))


def positive(model: ModelResult, most: int = 200) -> str:
    """The positive class, to stand before a noun. A bare 1 or yes says nothing there."""
    name = model.classes[1]
    return "positive" if name.lower() in ("1", "true", "yes", "y", "positive", "pos") else class_name(name, most)


def threshold(model: BinaryResult) -> str:
    source, cut = model.decision[1], model.cut
    if source == "labels":
        return "the file’s own labels" + (f" (score ≥ {wording.exact(cut)})" if cut is not None else "")
    assert cut is not None
    how = {"given": "as given", "default": "the default", "youden": "chosen on these rows"}[source]
    return f"score ≥ {wording.exact(cut)} ({how})"
