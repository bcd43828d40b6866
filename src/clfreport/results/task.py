"""What a task tells the rest of the program."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from clfreport.stats.decisions import Formula
from clfreport.stats.estimate import Statistic
from clfreport.stats.metrics import Metric
lazy from clfreport.results.comparison import Test
lazy from clfreport.results.model import ModelResult

# Aliases, or the dataclass below would import these at once, and they import it.
type ResultType = type[ModelResult]
type Tests = Mapping[str, Test]


@dataclass(frozen=True)
class Task:
    """Everything that differs between tasks. Each file of `tasks/` makes one."""

    name: str  # in the JSON
    result: ResultType
    metrics: Mapping[str, Metric]
    own_statistic: Callable[[Formula], Statistic]  # of a user's function of the counts
    auc: str
    headline: Mapping[str, str]  # metrics with a gloss; the first four that apply are shown
    deciding: tuple[str, ...]  # the first that every model has ranks them
    leaderboard: tuple[str, ...]
    tests: Tests  # of a difference between two models on the same rows
    group_columns: tuple[str, ...]
    group_gaps: tuple[str, ...]
    group_tests: tuple[str, ...]
    slice_tests: Mapping[str, int | None]  # shares of right answers, each with its true class or None for all
    voice: str  # how its results are put in words: a name in text/__init__.py
    sections: str  # names in sections/catalogue.py, in order
    other_sections: str  # why the rest do not apply
    noun: str = "class"
    nouns: str = "classes"
