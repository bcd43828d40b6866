"""Where does it fail?"""

from functools import partial

import numpy as np

from clfreport import phrases, wording
from clfreport.page.parts import Beside, Cell, Chart, Content, Fold, Part, Point, Table
from clfreport.plots import intervals
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult
from clfreport.results.segments import MIN_CASES, MIN_IN_CLASS, Breakdown, Group, cases_behind, rankable
from clfreport.sections import common
from clfreport.stats.estimate import Undefined
from clfreport.stats.intervals import combine

BINARY_COLUMNS = ("roc_auc", "recall", "precision", "false_positive_rate", "share_flagged")
MULTICLASS_COLUMNS = ("accuracy", "balanced_accuracy", "f1_macro")
GAPS = ("recall", "false_positive_rate", "share_flagged")
DRAWN, LISTED, NAMED_SMALL = 24, 60, 5


def _needs(analysis: Analysis) -> None:
    if not analysis.options.by:
        raise common.NotAsked("nothing is broken down unless the by option names a column")
    if not analysis.breakdowns:
        raise Undefined("there are too many groups to count in this many rows")


class _View:
    """One model's results by one column."""

    def __init__(self, analysis: Analysis, breakdown: Breakdown, model: ModelResult) -> None:
        self.breakdown, self.model, self.position = breakdown, model, analysis.models.index(model)
        offered = BINARY_COLUMNS if analysis.is_binary else MULTICLASS_COLUMNS
        self.columns = [name for name in offered if name != "roc_auc" or model[name].value is not None]
        self.weak = [w for w in analysis.weaknesses if (w.column, w.model.name) == (breakdown.column, model.name)]
        usable = (name for name in self.columns if len(self.ranked(name)) > 1)
        self.metric = self.weak[0].metric if self.weak else next(usable, self.columns[0])

    def ranked(self, metric: str) -> list[tuple[str, ModelResult]]:
        return sorted(rankable(self.breakdown, self.position, metric), key=lambda pair: pair[1][metric].value or 0)

    def summary(self) -> str:
        column = wording.named(wording.short(self.breakdown.column, 30))
        names = list(dict.fromkeys(phrases.class_name(weakness.group, 30) for weakness in self.weak))
        if names:
            shown = names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} more groups"]
            return f"By {column}, it is clearly weaker for {wording.joined(shown)}"
        if len(self.ranked(self.metric)) < 2:
            return f"By {column}, there are not two groups large enough to compare"
        return f"By {column}, no group is clearly weaker than the rest"

    def chart(self) -> Chart:
        metric, ranked = self.model.metrics[self.metric], dict(self.ranked(self.metric))
        weak = {weakness.group for weakness in self.weak if weakness.metric == self.metric}
        is_trend = self.breakdown.kind == "date"
        names = list(ranked)
        if self.breakdown.kind != "category":
            names = [group.name for group in self.breakdown.groups if is_trend or group.name in ranked]
        elif len(names) > DRAWN:
            kept = {*sorted(names, key=lambda name: name not in weak)[: DRAWN - 6], *names[-6:]}
            names = [name for name in names if name in kept]
        labels = names if is_trend else common.short_names(names, 22)
        draw = partial(
            intervals.trend if is_trend else intervals.forest,
            names=labels,
            estimates=np.array([ranked[name][self.metric].parts if name in ranked else [np.nan] * 3 for name in names]),
            label=f"{metric.label}, with its {phrases.level(self.model)} interval",
            is_share=metric.is_share,
            overall=self.model[self.metric].value,
            weak=[at for at, name in enumerate(names) if name in weak],
        )
        layout = Layout(0.5 + 0.23 * len(names), left=0.2 + 0.085 * max(map(len, labels)), legend_rows=1)
        description = f"{metric.label} and its interval for {len(names)} groups. The table gives the figures."
        return Chart(self.summary(), description, draw, Layout(2.7, bottom=0.8, legend_rows=1) if is_trend else layout)

    def gaps(self) -> list[Part]:
        rows: list[list[str | Cell]] = []
        for name in GAPS if "recall" in self.columns else self.columns[:1]:
            if len(ranked := self.ranked(name)) > 1:
                (_, low), (_, high) = ends = ranked[0], ranked[-1]
                gap = phrases.value(combine([(1, high[name]), (-1, low[name])]), signed=True).lstrip("+")
                cells = [Cell(phrases.metric(result, name), wording.short(group, 14)) for group, result in ends]
                rows.append([self.model.metrics[name].label, *cells, f"{gap} pts"])
        note = "Some gap is bound to arise by chance, and more so among many small groups."
        return [Table("Gaps between groups", ["Measure", "Lowest", "Highest", "Gap"], rows), note] if rows else []

    def _row(self, group: Group, result: ModelResult) -> list[str | Cell]:
        weak = {
            "false_positive_rate" if w.metric == "specificity" else w.metric for w in self.weak if w.group == group.name
        }
        cells = [
            (
                common.metric_cell(result, name, "bad" if name in weak else "")
                if cases_behind(result, name) >= MIN_IN_CLASS
                else Cell("too few", tone="faint")
            )
            for name in self.columns
        ]
        return [group.name, f"{result.model.sample.n:,}", *cells]

    def table(self) -> Table:
        shown = [(group, result) for group in self.breakdown.groups if (result := group.shown(self.position))]
        caption = ""
        if len(shown) > LISTED:
            order = [
                *(w.group for w in self.weak),
                *(name for name, _ in self.ranked(self.metric)),
                *(g.name for g, _ in shown),
            ]
            kept = list(dict.fromkeys(order))[:LISTED]
            caption = f"The {LISTED} weakest of {len(shown):,} groups. The JSON result has them all."
            shown = [pair for pair in shown if pair[0].name in kept]
        header = [self.breakdown.column, "Cases", *(self.model.metrics[name].label for name in self.columns)]
        return Table(caption, header, [self._row(*pair) for pair in shown])

    def too_small(self) -> list[Part]:
        small = [
            group for group in self.breakdown.groups if group.models[self.position] and not group.shown(self.position)
        ]
        if not small:
            return []
        which = (
            wording.joined([wording.named(group.name) for group in small])
            if len(small) <= NAMED_SMALL
            else f"{len(small):,} groups"
        )
        return [Point("Too small to judge", f"With fewer than {MIN_CASES} cases, and so not shown or ranked: {which}.")]

    def parts(self) -> list[Part]:
        notes = [*self.gaps(), *self.too_small()]
        ranked = len(self.ranked(self.metric))
        if ranked > DRAWN and self.breakdown.kind == "category":
            notes.append(Point("What is left out", f"The figure shows the lowest and highest of {ranked:,} groups."))
        table = self.table()
        parts: list[Part] = [Beside(self.chart(), notes)] if ranked else notes
        return parts + ([Fold(f"Each group of {wording.named(self.breakdown.column)}", [table])] if table.rows else [])


def build(analysis: Analysis) -> Content:
    views = [_View(analysis, breakdown, analysis.leader) for breakdown in analysis.breakdowns]
    parts = [part for view in views for part in view.parts()]
    for breakdown in analysis.breakdowns:
        for model in analysis.ranked[1 : common.MOST_CURVES]:
            if (table := _View(analysis, breakdown, model).table()).rows:
                parts.append(Fold(f"Each group of {wording.named(breakdown.column)}, for {model.name}", [table]))
    parts.append(
        "Every group is judged by the same rule as the whole. A group is called weaker only after allowing for the"
        " number of groups tried."
    )

    def records() -> list[dict[str, object]]:
        return [
            {"column": breakdown.column, "group": group.name, "n": group.n} | row
            for breakdown in analysis.breakdowns
            for group in breakdown.groups
            for row in common.metric_records(filter(None, group.models), views[0].columns)
        ]

    return Content(common.whose(analysis) + " ".join(f"{view.summary()}." for view in views), parts, records)


TOPIC = common.Topic("segments", "Where does it fail?", build, _needs)
