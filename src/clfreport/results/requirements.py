"""The `require` option: conditions on metrics."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from clfreport.data.errors import InputError, listed, quote, suggestion
from clfreport.data.numerals import to_number
from clfreport.data.schema import ORDERS
from clfreport.inputs.cells.spelling import Matcher
from clfreport.results.model import ModelResult
from clfreport.stats.estimate import Estimate
from clfreport.stats.metrics import BUILT_IN, PER_CLASS, metric_id

_CONDITION = re.compile(
    r"(?P<metric>\w+?)(\[(?P<of>.+)\])?([._](?P<part>low|high))?\s*"
    r"(?P<relation>>=|<=|>|<)\s*(?P<bound>[-+−]?[\d.,]*\d\s*%?)"
)


@dataclass(frozen=True)
class Requirement:
    text: str
    metric: str
    of: str | None  # a class
    part: str  # value, low or high
    relation: str
    bound: float

    @classmethod
    def parse(cls, text: str, own: Iterable[str]) -> "Requirement":
        found = _CONDITION.fullmatch(text)
        if not found:
            raise InputError(
                f"The require option takes conditions such as recall>=0.8 or recall.low>=0.8, not {quote(text)}."
            )
        metric, built_in = metric_id(found["metric"]), BUILT_IN
        known = [*built_in, *own]
        if metric not in known:
            raise InputError(f"The require option names no known metric: {quote(metric)}.{suggestion(metric, known)}")
        bound = to_number(found["bound"], f"The require option {quote(text)}")
        if metric in built_in and built_in[metric].is_share and bound > 1:
            raise InputError(f"The require option {quote(text)} needs a share, such as 0.8 or 80%.")
        return cls(text, metric, found["of"], found["part"] or "value", found["relation"], bound)

    def estimate(self, model: ModelResult) -> Estimate:
        known = model.metrics if self.of is None else PER_CLASS
        if self.metric not in known:
            raise InputError(f"The require option {quote(self.text)} does not fit this task. Use {listed(known, 30)}.")
        if self.of is None:
            return model.judged(self.metric)
        name = Matcher(model.classes)(self.of)
        if name is None:
            raise InputError(f"The require option {quote(self.text)} names none of {listed(model.classes)}.")
        return model.per_class[model.classes.index(name)][self.metric]


@dataclass(frozen=True)
class Outcome:
    requirement: Requirement
    model: str
    estimate: Estimate
    without_blanks: Estimate | None = None  # given if it is missed only where empty predictions count as wrong

    @property
    def value(self) -> float | None:
        return getattr(self.estimate, self.requirement.part)

    @property
    def passed(self) -> bool:
        """An undefined metric does not pass."""
        if self.value is None:
            return False
        return bool(ORDERS[self.requirement.relation](round(self.value, 12), round(self.requirement.bound, 12)))


def judge(rule: Requirement, model: ModelResult, with_blanks: ModelResult) -> Outcome:
    """A requirement must also hold if every empty prediction, and every missing score, is wrong."""
    outcome = Outcome(rule, model.name, rule.estimate(model))
    if not outcome.passed:
        return outcome
    strict = with_blanks.at_worst() if {**PER_CLASS, **model.metrics}[rule.metric].needs_scores else with_blanks
    if strict is model:
        return outcome
    harder = Outcome(rule, model.name, rule.estimate(strict), outcome.estimate)
    return outcome if harder.passed else harder


def parse_requirements(texts: Iterable[str], own: Collection[str]) -> list[Requirement]:
    parts = (part.strip() for text in texts for part in re.split(r"[,;](?!\d|[^\[]*\])", text))
    return [Requirement.parse(part, own) for part in parts if part]
