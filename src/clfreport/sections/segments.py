"""Where does it fail?"""

from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.data.predictions import MISSING_GROUP
from clfreport.plots import intervals
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.model import ModelResult
from clfreport.results.segments import MIN_CASES, MIN_IN_CLASS, Breakdown, Group, rankable
from clfreport.sections import common
from clfreport.sections.parts import Beside, Cell, Chart, Content, Fold, Part, Point, Row, Table
from clfreport.stats.decisions import PREVALENCE
from clfreport.stats.estimate import Undefined
from clfreport.stats.intervals import combine
from clfreport.text import numbers, phrases
from clfreport.text.phrases import whose

DRAWN, LISTED, NAMED_SMALL = 24, 60, 5
UNEVEN = 1.5


def _needs(analysis: Analysis) -> None:
    if not analysis.options.by:
        raise common.NotAsked("nothing is broken down unless the by option names a column")
    if analysis.focus.sample.features:
        return
    if not analysis.breakdowns and analysis.focus.sample.structure.model_columns:
        raise common.NotAsked("the by option names the column of the models, which are compared instead")
    if not analysis.breakdowns:
        raise Undefined("there is no column to search, or too many groups to count in this many rows")


class _View:
    """One model's results by one column."""

    def __init__(self, analysis: Analysis, breakdown: Breakdown, model: ModelResult) -> None:
        self.breakdown, self.model, self.position = breakdown, model, analysis.models.index(model)
        self.columns = [name for name in model.task.group_columns if name != model.task.auc or model.has(name)]
        self.weak = [w for w in analysis.weaknesses if (w.column, w.model.name) == (breakdown.column, model.name)]
        usable = (name for name in self.columns if len(self.ranked(name)) > 1)
        self.metric = self.weak[0].metric if self.weak else next(usable, self.columns[0])

    def ranked(self, metric: str) -> dict[str, ModelResult]:
        groups = rankable(self.breakdown, self.position, metric)
        return {name: groups[name] for name in sorted(groups, key=lambda name: groups[name][metric].value or 0)}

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
        metric, ranked = self.model.metrics[self.metric], self.ranked(self.metric)
        weak = {weakness.group for weakness in self.weak if weakness.metric == self.metric}
        is_trend = self.breakdown.kind == "trend"
        names = list(ranked)
        if self.breakdown.kind != "category":
            names = [group.name for group in self.breakdown.groups if is_trend or group.name in ranked]
            names = [name for name in names if name != MISSING_GROUP or not is_trend] or names
        elif len(names) > DRAWN:
            kept = {*sorted(names, key=lambda name: name not in weak)[: DRAWN - 6], *names[-6:]}
            names = [name for name in names if name in kept]
        labels = wording.short_names((name.removeprefix("Week of ") for name in names), 22)
        draw = partial(
            intervals.trend if is_trend else intervals.forest,
            names=labels,
            estimates=np.array([ranked[name][self.metric].parts if name in ranked else [np.nan] * 3 for name in names]),
            label=f"{metric.label}, with its {phrases.level(self.model)} interval",
            is_share=metric.is_share,
            overall=self.model[self.metric].value,
            weak=[at for at, name in enumerate(names) if name in weak],
        )
        widest = max(map(wording.width, labels))
        layout = Layout(0.5 + 0.23 * len(names), left=0.2 + 0.085 * widest, legend_rows=1)
        description = f"{metric.label} and its interval for {len(names)} groups. The table gives the figures."
        return Chart(
            self.summary(),
            description,
            draw,
            Layout(2.7, left=max(0.8, 0.06 * widest), bottom=0.35 + 0.048 * widest, legend_rows=1)
            if is_trend
            else layout,
        )

    def gaps(self) -> list[Part]:
        rows: list[Row] = []
        for name in self.model.task.group_gaps:
            ranked = list(self.ranked(name).items())
            if len(ranked) > 1:
                (_, low), (_, high) = ends = ranked[0], ranked[-1]
                gap = phrases.value(combine([(1, high[name]), (-1, low[name])]), signed=True).lstrip("+")
                cells = [Cell(phrases.metric(result, name), wording.short(group, 14)) for group, result in ends]
                rows.append([self.model.metrics[name].label, *cells, f"{gap} pts"])
        note = "Some gap is bound to arise by chance, and more so among many small groups."
        return [Table("Gaps between groups", ["Measure", "Lowest", "Highest", "Gap"], rows), note] if rows else []

    def base_rates(self) -> list[Part]:
        groups = self.ranked("recall").values() if "recall" in self.columns else ()
        shares = [PREVALENCE.value(group.evidence.two_class) for group in groups]
        if not shares or max(shares) < UNEVEN * min(shares):
            return []
        text = (
            f"Positives are {numbers.rate(min(shares))} of one group and {numbers.rate(max(shares))} of another. Where "
            "they are rarer, even a sound model catches fewer at one threshold, so that alone is not called weak."
        )
        return [Point("Different base rates", text)]

    def _row(self, group: Group, result: ModelResult) -> Row:
        weak = {w.metric.replace("specificity", "false_positive_rate") for w in self.weak if w.group == group.name}
        cells = dict.fromkeys(self.columns, Cell("too few", tone="faint"))
        for name in self.columns:
            if result.cases_behind(name) >= MIN_IN_CLASS:
                cells[name] = common.metric_cell(result, name, "bad" if name in weak else "")
        return [group.name, f"{result.sample.n:,}", *cells.values()]

    def table(self) -> Table:
        shown = [(group, result) for group in self.breakdown.groups if (result := group.shown(self.position))]
        caption = ""
        if len(shown) > LISTED:
            order = [*(w.group for w in self.weak), *self.ranked(self.metric), *(g.name for g, _ in shown)]
            kept = list(dict.fromkeys(order))[:LISTED]
            caption = f"The {LISTED} weakest of {len(shown):,} groups. The JSON result has them all."
            shown = [(group, result) for group, result in shown if group.name in kept]
        header = [self.breakdown.column, "Cases", *(self.model.metrics[name].label for name in self.columns)]
        return Table(caption, header, [self._row(*pair) for pair in shown])

    def too_small(self) -> list[Part]:
        present = (group for group in self.breakdown.groups if group.models[self.position])
        small = [wording.named(group.name) for group in present if not group.shown(self.position)]
        if not small:
            return []
        which = wording.joined(small) if len(small) <= NAMED_SMALL else f"{len(small):,} groups"
        return [Point("Too small to judge", f"With fewer than {MIN_CASES} cases, and so not shown or ranked: {which}.")]

    def parts(self) -> list[Part]:
        notes = [*self.gaps(), *self.base_rates(), *self.too_small()]
        ranked = len(self.ranked(self.metric))
        if ranked > DRAWN and self.breakdown.kind == "category":
            notes.append(Point("What is left out", f"The figure shows the lowest and highest of {ranked:,} groups."))
        table = self.table()
        parts: list[Part] = [Beside(self.chart(), notes)] if ranked else notes
        return parts + ([Fold(f"Each group of {wording.named(self.breakdown.column)}", [table])] if table.rows else [])


def _slices(analysis: Analysis) -> tuple[str, list[Part]]:
    model, found = analysis.focus, analysis.slices
    searched = f"{wording.counted(len(model.sample.features), 'column')}, singly and in pairs,"
    if not found:
        return f"A search of {searched} found no slice where it is clearly weaker.", []
    rows: list[Row] = [
        [
            one.condition,
            f"{one.n:,}",
            model.metrics[one.metric].label,
            common.metric_cell(model.part(one.rows), one.metric, "bad"),
            numbers.rate(one.shortfall.others),
        ]
        for one in found
    ]
    note = (
        f"These come from a search of {searched} and the clearest is first. A slice that was found by searching "
        "tends to look a little worse than it is. A base rate that differs is allowed for."
    )
    lead = f"It is clearly weaker where {phrases.about_slice(found[0])}."
    return lead, [Table("", ["Where", "Cases", "Measure", "There", "Elsewhere"], rows), note]


def build(analysis: Analysis) -> Content:
    views = [_View(analysis, breakdown, analysis.focus) for breakdown in analysis.breakdowns]
    searched, parts = _slices(analysis) if analysis.focus.sample.features else ("", [])
    parts += [part for view in views for part in view.parts()]
    for breakdown in analysis.breakdowns:
        for model in analysis.focus_first[1 : common.MOST_CURVES]:
            table = _View(analysis, breakdown, model).table()
            if table.rows:
                parts.append(Fold(f"Each group of {wording.named(breakdown.column)}, for {model.name}", [table]))
    if views:
        parts.append(
            "Every group is judged by the same rule as the whole. A group is called weaker only after allowing for the"
            " number of groups tried."
        )

    def records() -> list[dict[str, object]]:
        return [
            {"column": ", ".join(one.columns), "group": one.condition, "n": one.n} | row
            for one in analysis.slices
            for row in common.metric_records([analysis.focus.part(one.rows)], [one.metric])
        ] + [
            {"column": breakdown.column, "group": group.name, "n": group.n} | row
            for breakdown in analysis.breakdowns
            for group in breakdown.groups
            for row in common.metric_records(filter(None, group.models), views[0].columns)
        ]

    return Content(
        whose(analysis) + " ".join([searched, *(f"{view.summary()}." for view in views)]).strip(), parts, records
    )


TOPIC = common.Topic("segments", "Where does it fail?", build, _needs)
