"""The tasks. Reading the input settles which one applies, and nothing else asks."""

from collections.abc import Mapping
from dataclasses import replace

from clfreport.data.options import Options
from clfreport.results.comparison import cost_test
from clfreport.results.model import costs_in
from clfreport.results.task import Task
from clfreport.stats.metrics import COST, cost_metric
from clfreport.stats.own_metrics import OfCounts, own_metrics
from clfreport.tasks import binary, multiclass, multilabel, ordered

TASKS = {"binary": binary.TASK, "multiclass": multiclass.TASK, "ordered": ordered.TASK, "multilabel": multilabel.TASK}


def task_for(name: str, options: Options, functions: Mapping[str, OfCounts]) -> Task:
    """With the user's own metrics. Given costs, models are compared on cost."""
    task = TASKS[name]
    task = replace(task, metrics={**task.metrics, **own_metrics(functions, task.own_statistic)})
    costs = costs_in(options)
    if not costs:
        return task
    metrics, tests = (
        {**task.metrics, COST: cost_metric(costs, by_row=any(isinstance(c, str) for c in options.costs or ()))},
        {**task.tests, COST: cost_test},
    )
    return replace(task, metrics=metrics, tests=tests, deciding=(COST,))
