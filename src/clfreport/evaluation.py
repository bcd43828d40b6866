"""The front door: `evaluate`, and the immutable, cached `Evaluation` that it returns."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clfreport.data.errors import InputError, RequirementError, listed, quote, suggestion
from clfreport.data.options import DECLARED, Options
from clfreport.inputs.formats.arrays import table_from_arrays
from clfreport.inputs.load import load
from clfreport.outputs import json_result
from clfreport.results.analysis import Analysis
from clfreport.results.requirements import parse_requirements
from clfreport.stats.estimate import Estimate
from clfreport.tasks import TASKS
from clfreport.text import findings, structure, verdict

if TYPE_CHECKING:
    from clfreport.outputs.section import Section
    from clfreport.report import Report


class Evaluation:
    """How good some predictions are. Each result is computed when it is first asked for."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._sections: dict[str, Section] = {}

    def _section(self, key: str) -> "Section":
        from clfreport.outputs.section import make_section

        if key not in self._sections:
            self._sections[key] = make_section(key, self._analysis, self)
        return self._sections[key]

    def summary(self) -> "Section":
        """The verdict, headline numbers, requirements and findings."""
        return self._section("summary")

    def comparison(self) -> "Section":
        """A leaderboard and tests of the differences, when there are several models."""
        return self._section("comparison")

    def confusion_matrix(self) -> "Section":
        """The heatmap, read given the truth and given the prediction."""
        return self._section("confusion")

    def metrics(self) -> "Section":
        """Each metric with its interval, no-skill baseline and meaning."""
        return self._section("metrics")

    def per_class(self) -> "Section":
        """Each class against the rest, when there are more than two."""
        return self._section("classes")

    def roc(self) -> "Section":
        """The ROC curve and its AUC."""
        return self._section("roc")

    def f1_contour(self) -> "Section":
        """Lines of equal F1 over recall and precision, with the model on them."""
        return self._section("f1")

    def calibration(self) -> "Section":
        """Whether the probabilities mean what they say."""
        return self._section("probabilities")

    def thresholds(self) -> "Section":
        """Candidate thresholds, their costs, and a slider."""
        return self._section("thresholds")

    def gains(self) -> "Section":
        """Gains, lift and the decision curve."""
        return self._section("gains")

    def prevalence(self) -> "Section":
        """Precision and NPV where positives are rarer or commoner."""
        return self._section("prevalence")

    def folds(self) -> "Section":
        """Each cross-validation fold's headline metric, and their mean."""
        return self._section("folds")

    def segments(self) -> "Section":
        """Results for each group of the `by` columns."""
        return self._section("segments")

    def methods(self) -> "Section":
        """Formulas, what was skipped, and where the numbers come from."""
        return self._section("methods")

    def report(self) -> "Report":
        """The standard report: every section, in order."""
        from clfreport.report import Report
        from clfreport.sections.catalogue import topics_of

        return Report(self._analysis.options.title, map(self._section, topics_of(self._analysis.task)))

    def model(self, name: str) -> "Evaluation":
        """One of several models, alone."""
        names = [model.name for model in self._analysis.models]
        if name not in names:
            raise InputError(f"There is no model {quote(name)}. The models are {listed(names)}.")
        return Evaluation(self._analysis.alone(names.index(name)))

    def metric(self, name: str) -> Estimate:
        """One metric of the model, or of the leader among several, without computing the rest."""
        model = self._analysis.leader
        if name not in model.metrics:
            raise InputError(f"This task has no metric {quote(name)}.{suggestion(name, model.metrics)}")
        return model[name]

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
    def title(self) -> str | None:
        return self._analysis.options.title

    def __repr__(self) -> str:
        found = (f"{finding.severity}: {finding.text}" for finding in findings.find(self._analysis))
        rows = [] if structure.is_plain(self._analysis) else [structure.about_rows(self._analysis)]
        return "\n".join([*verdict.paragraphs(self._analysis), *rows, *found])


def evaluate(source: object = None, **options: Any) -> Evaluation:
    """Read and check a classifier's predictions.

    `source` is a path or a table (pandas, Polars, Arrow or Spark), or a list of them to compare. Without
    one, give arrays: `evaluate(truth=y, score=p)`. Raises InputError on input that cannot be read safely.

    Options:
    """
    if source is None:
        source, options = table_from_arrays(options)
    parsed = Options.parse(options)
    parse_requirements(parsed.require)  # a mistyped one is refused before a long read
    sources: Mapping[str, object] = {"a table in memory": source}
    if isinstance(source, list | tuple):
        if not source:
            raise InputError("The list of predictions is empty. Give at least one path or table.")
        sources = {f"model {position}": item for position, item in enumerate(source, 1)}
    predictions = load(sources, parsed)
    return Evaluation(Analysis(TASKS[predictions.target.task], predictions, parsed))


evaluate.__doc__ = (evaluate.__doc__ or "").rstrip() + "".join(
    f"\n        {name}: {option.metadata['help']}" for name, option in DECLARED.items()
)
