"""The `require` option: conditions on metrics."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from clfreport.data import wording
from clfreport.data.errors import InputError, listed, quote, suggestion
from clfreport.data.numerals import to_number
from clfreport.data.schema import ORDERS
from clfreport.inputs.cells.spelling import Matcher
from clfreport.results.change import Earlier
from clfreport.results.model import ModelResult
from clfreport.results.segments import break_down, judgeable
from clfreport.results.slices import find_slices
from clfreport.stats.estimate import Estimate
from clfreport.stats.metrics import BUILT_IN, PER_CLASS, metric_id

_CONDITION = re.compile(
    r"(?P<metric>\w+?)(\[(?P<of>.+)\])?(\.(?P<scope>change|worst))?([._](?P<part>low|high))?\s*"
    r"(?P<relation>>=|<=|>|<)\s*(?P<bound>[-+−]?[\d.,]*\d([eE]-?\d+)?\s*%?)"
)


@dataclass(frozen=True)
class Requirement:
    text: str
    metric: str
    of: str | None  # a class
    scope: str | None  # change or worst
    part: str  # value, low or high
    relation: str
    bound: float

    @classmethod
    def parse(cls, text: str, own: Iterable[str]) -> Requirement:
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
        if metric in built_in and built_in[metric].is_share and abs(bound) > 1:
            raise InputError(f"The require option {quote(text)} needs a share, such as 0.8 or 80%.")
        return cls(text, metric, found["of"], found["scope"], found["part"] or "value", found["relation"], bound)

    def _class(self, model: ModelResult) -> str | None:
        known = model.metrics if self.of is None else PER_CLASS
        if self.metric not in known:
            raise InputError(f"The require option {quote(self.text)} does not fit this task. Use {listed(known, 30)}.")
        name = None if self.of is None else Matcher(model.classes)(self.of)
        if self.of is not None and name is None:
            raise InputError(f"The require option {quote(self.text)} names none of {listed(model.classes)}.")
        return name

    def _worst(self, model: ModelResult, of: str | None) -> Outcome:
        """Among the groups that are large enough to judge, the one that is furthest from passing."""
        if not model.options.by:
            raise InputError(f"The require option {quote(self.text)} needs groups. Name a column with the by option.")
        groups = {
            f"{column} is {wording.named(name)}": group
            for column in model.sample.segments
            for name, group in judgeable(break_down([model], column, True), self.metric, of).items()
        }
        if model.sample.features:
            groups |= {"": model} | {found.condition: model.part(found.rows) for found in find_slices(model)}
        outcomes = [
            Outcome(self, model.name, group.estimate(self.metric, of), where) for where, group in groups.items()
        ]
        outcomes = [outcome for outcome in outcomes if outcome.value is not None]
        if not outcomes:
            return Outcome(self, model.name, Estimate(None, reason="no group is large enough to judge"))
        return min(outcomes, key=lambda outcome: (outcome.value or 0) * (1 if ">" in self.relation else -1))

    def judge(self, model: ModelResult, earlier: Earlier | None) -> Outcome:
        of = self._class(model)
        if self.scope == "worst":
            return self._worst(model, of)
        if self.scope is None:
            return Outcome(self, model.name, model.estimate(self.metric, of))
        if earlier is None:
            raise InputError(f"The require option {quote(self.text)} needs the baseline option.")
        return Outcome(self, model.name, earlier.difference(model, self.metric, of).estimate)


@dataclass(frozen=True)
class Outcome:
    requirement: Requirement
    model: str
    estimate: Estimate
    where: str = ""  # the worst group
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


def parse_requirements(texts: Iterable[str], own: Collection[str]) -> list[Requirement]:
    parts = (part.strip() for text in texts for part in re.split(r"[,;](?!\d|[^\[]*\])", text))
    return [Requirement.parse(part, own) for part in parts if part]
