"""The front door: `evaluate`, and the immutable, cached `Evaluation` that it returns."""

import inspect
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol, cast, overload

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from clfreport.data import wording
from clfreport.data.errors import InputError, RequirementError, listed, quote, suggestion
from clfreport.data.options import DECLARED, Options
from clfreport.data.reading import Reading
from clfreport.inputs.formats.arrays import table_from_arrays
from clfreport.inputs.load import load
from clfreport.jupyter.fingerprint import register, stamp_for
from clfreport.outputs import json_result
from clfreport.results.analysis import Analysis
from clfreport.results.mistakes import find_mistakes
from clfreport.results.requirements import parse_requirements
from clfreport.stats.estimate import Estimate
from clfreport.stats.metrics import COST, metric_id
from clfreport.stats.own_metrics import Given, name_metrics
from clfreport.tasks import task_for
from clfreport.text import advice, findings, structure, verdict
lazy from clfreport.outputs.section import Section, make_section
lazy from clfreport.report import Report
lazy from clfreport.sections.catalogue import topics_of


class _SectionMethod(Protocol):
    @overload
    def __call__(self, *, title: str | None = None, lead: str | None = None) -> Section: ...
    @overload
    def __call__(self, *, ax: Axes, title: str | None = None) -> Axes: ...


def _section_method(key: str, about: str) -> _SectionMethod:
    def section(
        self: Evaluation, *, ax: Axes | None = None, title: str | None = None, lead: str | None = None
    ) -> Section | Axes:
        found = self._section(key)
        return found.reworded(title, lead) if ax is None else found.draw(ax, title)

    section.__doc__ = (
        f"{about}\n\n`title` and `lead` replace its words. With `ax`, draws its main figure there instead."
    )
    return cast(_SectionMethod, section)


class Evaluation:
    """How good some predictions are. Each result is computed when it is first asked for."""

    def __init__(self, analysis: Analysis, fingerprint: str) -> None:
        self._analysis = analysis
        self._fingerprint = fingerprint
        self._sections: dict[str, Section] = {}

    def _section(self, key: str) -> Section:
        if key not in self._sections:
            self._sections[key] = make_section(key, self._analysis, self)
        return self._sections[key]

    summary = _section_method("summary", "The verdict, headline numbers, requirements and findings.")
    comparison = _section_method(
        "comparison", "A leaderboard and tests of the differences, when there are several models."
    )
    confusion_matrix = _section_method("confusion", "The heatmap, read given the truth and given the prediction.")
    metrics = _section_method("metrics", "Each metric with its interval, no-skill baseline and meaning.")
    per_class = _section_method("classes", "Each class against the rest, when there are more than two.")
    roc = _section_method("roc", "The ROC curve and its AUC.")
    f1_contour = _section_method("f1", "Lines of equal F1 over recall and precision, with the model on them.")
    calibration = _section_method("probabilities", "Whether the probabilities mean what they say.")
    thresholds = _section_method("thresholds", "Candidate thresholds, their costs, and a slider.")
    gains = _section_method("gains", "Gains, lift and the decision curve.")
    prevalence = _section_method("prevalence", "Precision and NPV where positives are rarer or commoner.")
    folds = _section_method("folds", "Each cross-validation fold's headline metric, and their mean.")
    segments = _section_method("segments", "Results for each group of the `by` columns.")
    methods = _section_method("methods", "Formulas, what was skipped, and where the numbers come from.")

    def sections(self) -> Iterator[Section]:
        """Those of the standard report, in order."""
        return map(self._section, topics_of(self._analysis.task))

    def report(self) -> Report:
        """The standard report."""
        return Report(self._analysis.options.title, self.sections())

    def model(self, name: str) -> Evaluation:
        """One of several models, alone."""
        names = [model.name for model in self._analysis.models]
        if name not in names:
            raise InputError(f"There is no model {quote(name)}. The models are {listed(names)}.")
        return Evaluation(self._analysis.alone(names.index(name)), self._fingerprint)

    def metric(self, name: str) -> Estimate:
        """One metric of the model, or of the one in focus among several, without computing the rest."""
        model, name = self._analysis.focus, metric_id(name)
        if name not in model.metrics:
            raise InputError(f"This task has no metric {quote(name)}.{suggestion(name, model.metrics)}")
        return model[name]

    def mistakes(self, n: int = 20, *, truth: object = None, predicted: object = None) -> pd.DataFrame:
        """The most confident errors, with the file's own columns, perhaps of one true or one predicted class.

        These are rows, so they reach a page only through `report.add`.
        """
        return find_mistakes(self._analysis.focus, n, truth, predicted)

    @property
    def reading(self) -> Reading:
        """How the input was read. It prints with its reasons, and `evaluate(path, **reading)` guesses nothing."""
        return self._analysis.predictions.reading

    def to_dict(self) -> dict[str, Any]:
        """Every result, as data that JSON can hold."""
        return json_result.to_dict(self._analysis)

    def check(self) -> None:
        """Raise RequirementError if a `require` condition is missed."""
        missed = [verdict.about_outcome(o, self._analysis) for o in self._analysis.outcomes if not o.passed]
        if missed:
            raise RequirementError(f"Missed {'; '.join(missed)}.")

    @property
    def paths(self) -> list[Path]:
        """The files that were read."""
        return list(self._analysis.paths)

    @property
    def subject(self) -> str | None:
        """The name of the predictions' file, if there is just one besides a baseline's."""
        predictions = self._analysis.predictions
        homes = {m.home.position for at, m in enumerate(predictions.models) if m.home and at != predictions.baseline}
        origin = predictions.origins[min(homes)]
        return origin.name if len(homes) == 1 and origin.path else None

    @property
    def locations(self) -> list[Path | str]:
        """The same as they were given: a URL in place of its local copy."""
        return [one.url or one.path for one in self._analysis.predictions.origins if one.path]

    @property
    def title(self) -> str | None:
        return self._analysis.options.title

    @property
    def stamp(self) -> dict[str, object]:
        """What a notebook's output notes of it."""
        return stamp_for(self._fingerprint)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        return self.summary().fragment().output(repr(self), **self.stamp)

    def _repr_html_(self) -> str:
        return self.summary().fragment().standalone

    def __repr__(self) -> str:
        found = (f"{finding.severity}: {finding.text}" for finding in findings.find(self._analysis))
        rows = [] if structure.is_plain(self._analysis) else [structure.about_rows(self._analysis)]
        answer, *more = verdict.paragraphs(self._analysis)
        columns = structure.about_columns(self._analysis)
        to_do = (f"to do: {one.text}" for one in advice.advise(self._analysis))
        return "\n".join(map(wording.one_line, [answer, *to_do, *more, columns, *rows, *found]))


def evaluate(source: object = None, *, metrics: Given = (), **options: Any) -> Evaluation:
    """Read and check a classifier's predictions.

    `source` is a path or a table (pandas, Polars, Arrow or Spark), or a list of them to compare. Without
    one, give arrays: `evaluate(truth=y, score=p)`. Raises InputError on input that cannot be read safely.

    `metrics` are your own: functions of `tp`, `fp`, `fn` and `tn`, or a dict of them by name.

    Options:
    """
    if source is None:
        source, options = table_from_arrays(options)
    baseline = options.get("baseline")
    if baseline is not None and not isinstance(baseline, str | os.PathLike | int | float):  # a table or a result
        baseline, options["baseline"] = baseline.to_dict() if isinstance(baseline, Evaluation) else baseline, "baseline"
    parsed = Options.parse(options)
    baseline = parsed.baseline if isinstance(baseline, str | int | float) else baseline
    functions = name_metrics(metrics)
    parse_requirements(parsed.require, [*functions, COST])  # a mistyped one is refused before a long read
    sources: Mapping[str, object] = {"a table in memory": source}
    if isinstance(source, list | tuple):
        if not source:
            raise InputError("The list of predictions is empty. Give at least one path or table.")
        sources = {f"model {position}": item for position, item in enumerate(source, 1)}
    predictions = load(sources, parsed, baseline)
    analysis: Analysis = Analysis(task_for(predictions.target.task, parsed, functions), predictions, parsed)
    return Evaluation(analysis, register(analysis, functions))


def _signature() -> inspect.Signature:
    """With each option by name, for Tab and Shift+Tab."""
    *named, _ = (signature := inspect.signature(evaluate)).parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    options = [inspect.Parameter(name, keyword, default=option.default or None) for name, option in DECLARED.items()]
    return signature.replace(parameters=[named[0], *options, named[1].replace(annotation=signature.empty)])


evaluate.__signature__ = _signature()  # type: ignore[attr-defined]
evaluate.__doc__ = (evaluate.__doc__ or "").rstrip() + "".join(
    f"\n        {name}: {option.metadata['help']}" for name, option in DECLARED.items()
)
