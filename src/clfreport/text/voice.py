"""What a kind of task has to say for itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult

SEVERITIES = CRITICAL, WARNING, NOTE = "critical", "warning", "note"
NEAR_PERFECT = 0.999


@dataclass(frozen=True)
class Finding:
    code: str
    severity: str
    text: str
    model: str | None = None  # if it is about one


class Advice(NamedTuple):
    code: str
    text: str
    threshold: float | None = None
    model: str | None = None


@dataclass(frozen=True)
class Voice[Result: ModelResult]:
    verdict: Callable[[Result], list[str]]  # sentences; the first is the answer
    facts: Callable[[Analysis[Result]], dict[str, str]]
    few_cases: Callable[[Result], Finding | None]
    is_too_good: Callable[[Result], bool]  # all but perfect, on enough cases for that to be odd
    sides: Callable[[Result], list[str]]  # names for the two outcomes that probabilities are checked against
    happens: str  # when a probability comes true
    how_often: str
    spread: str
    moves: Callable[[Result], list[Advice]] = lambda _: []  # thresholds to change, where there are several
    findings: Callable[[Analysis[Result]], list[Finding]] = lambda _: []  # those that only this task has
    caveats: Callable[[Analysis[Result]], dict[str, str]] = lambda _: {}  # to close some sections with, by their keys
