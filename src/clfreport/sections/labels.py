"""What only a model with several labels a case has: their heatmap, their table and their thresholds."""

from collections.abc import Callable
from functools import partial

import numpy as np

from clfreport.data import wording
from clfreport.data.wording import count, counted
from clfreport.plots import heatmap
from clfreport.plots.style import Layout
from clfreport.results.analysis import Analysis
from clfreport.results.multilabel import FEWEST_TO_TUNE, MultilabelResult
from clfreport.sections import common, per_class
from clfreport.sections.confusion import SHADING
from clfreport.sections.parts import Beside, Chart, Content, Fold, Part, Point, Row, Table
from clfreport.stats.decisions import F1, PRECISION, RECALL
from clfreport.stats.estimate import Undefined
from clfreport.text import numbers, phrases, tagging
from clfreport.text.phrases import whose

DRAWN, SHOWN, SWAPS = 16, 12, 6


def _worst_first(codes: list[int], table: Callable[[str, list[int]], Table]) -> list[Part]:
    if len(codes) <= 2 * SHOWN:
        return [table("The lowest F1 comes first", codes)]
    which = "All" if len(codes) <= per_class.LISTED else f"The weakest {per_class.LISTED:,} of"
    return [
        table(f"The {SHOWN} labels with the lowest F1", codes[:SHOWN]),
        Fold(f"{which} {len(codes):,} labels", [table("", codes[: per_class.LISTED])]),
    ]


def _swaps(model: MultilabelResult) -> list[Part]:
    def name(code: int) -> str:
        return phrases.class_label(model, code, 30)

    rows = [
        [f"{name(one.predicted)} for {name(one.actual)}", count(one.cases), numbers.rate(model.share_of_misses(one))]
        for one in model.swaps[:SWAPS]
    ]
    caption = "Labels given in place of another" + (", where both are known" if model.has_unknown else "")
    return [Table(caption, ["It gave", "Cases", "Share of those missed"], rows)] if rows else []


def _heatmap(analysis: Analysis[MultilabelResult]) -> Content:
    model, c = analysis.focus, analysis.focus.by_class
    errors = c.fn + c.fp
    known = np.flatnonzero(c.total)  # a row of zeros would pass for a label with no errors
    shown = np.sort(known[np.argsort(-errors[known], kind="stable")[:DRAWN]])
    if len(known) > DRAWN:
        shown = shown[np.argsort(-errors[shown], kind="stable")]
    names = wording.short_names((model.classes[code] for code in shown), 22)
    worst = int(errors.argmax())
    title = (
        f"{phrases.class_label(model, worst, 30)} has the most errors: {count(errors[worst])} of {count(errors.sum())}"
    )
    chart = Chart(
        title if errors.any() else "No label is missed, and none is false",
        f"A heatmap of the cases found, missed and falsely given, for {len(shown)} labels.",
        partial(heatmap.label_heatmap, counts=np.column_stack([c.tp, c.fn, c.fp])[shown], labels=names),
        Layout(
            min(0.6 * len(shown), max(2.6, 0.27 * len(shown))),
            0.083 * max(map(wording.width, names)) + 0.25,
            0.08,
            0.1,
            0.3,
        ),
    )
    how = f"A row is one label. The cases that rightly lack it are left out, since they would swamp the rest. {SHADING}"
    parts: list[Part] = [Point("How to read it", how)]
    if len(known) > DRAWN:
        rest = counted(errors.sum() - errors[shown].sum(), "error")
        text = (
            f"These are the {DRAWN} labels with the most errors. The other {len(known) - DRAWN:,} account for {rest}."
        )
        parts.append(Point("What is left out", text))
    lead = (
        f"{whose(analysis)}It missed {counted(c.fn.sum(), 'true label')}, and gave {counted(c.fp.sum(), 'false one')}."
    )
    frame = {"label": model.classes, "tp": c.tp, "fp": c.fp, "fn": c.fn, "tn": c.tn}
    return Content(lead, [Beside(chart, [*parts, *_swaps(model)])], lambda: frame)


def _label_table(model: MultilabelResult, caption: str, codes: list[int]) -> Table:
    table = per_class.class_table(caption, model, codes)
    if not model.has_unknown:
        return table
    rows = [[*row, count(model.unknown_cases[code])] for row, code in zip(table.rows, codes, strict=True)]
    return table._replace(header=[*table.header, "Unknown"], rows=rows)


def _table(analysis: Analysis[MultilabelResult]) -> Content:
    model = analysis.focus
    lead = "No label is true or predicted."
    if model.weakest:
        least, most = (phrases.value(model.per_class[model.weakest[end]]["f1"], False) for end in (0, -1))
        lead = f"F1 runs from {least}, for {phrases.class_label(model, model.weakest[0], 40)}, to {most}."
    parts = _worst_first([*model.weakest, *model.never_known], partial(_label_table, model))
    note = f"The ranges are {phrases.level(model)} intervals. The positive option gives one label’s full report."
    return Content(whose(analysis) + lead, [*parts, note], partial(per_class.class_records, model))


def _needs_choices(analysis: Analysis[MultilabelResult]) -> None:
    common.needs_ranking(analysis)
    if not analysis.focus.label_choices:
        raise Undefined(f"no label has the {FEWEST_TO_TUNE} cases that choosing one takes")


def _thresholds(analysis: Analysis[MultilabelResult]) -> Content:
    model = analysis.focus
    choices = {
        code: model.label_choices[name] for code, name in enumerate(model.classes) if name in model.label_choices
    }

    def row(code: int) -> Row:
        new = choices[code].cross_fitted
        rates = [phrases.value(share.statistic(new)) for share in (RECALL, PRECISION)]
        now, then = phrases.value(model.per_class[code]["f1"], False), phrases.value(F1(new), False)
        return [model.classes[code], numbers.exact(choices[code].rounded), now, then, *rates]

    header = ["Label", "Threshold", "F1 now", "F1 then", "Recall then", "Precision then"]
    codes = [code for code in model.weakest if code in choices]
    parts = _worst_first(codes, lambda caption, codes: Table(caption, header, list(map(row, codes))))
    note = (
        "Each threshold gives its label’s best F1 here. “Then” is what to expect on new cases: each tenth of the cases "
        "is judged at the threshold that the other nine tenths choose."
    )
    if len(codes) < len(model.weakest):
        note += f" Labels with under {FEWEST_TO_TUNE} cases keep the threshold that they have."
    lead = "A threshold for each label would not clearly do better."
    if model.gains_from_tuning:
        lead = f"With a threshold for each label, {tagging.about_tuning(model)}."

    def records() -> list[dict[str, object]]:
        return [
            {"label": name, "threshold": choice.rounded, "f1_cross_fitted": F1.value(choice.cross_fitted)}
            for name, choice in model.label_choices.items()
        ]

    return Content(whose(analysis) + lead, [*parts, note], records)


HEATMAP = common.Topic("confusion", "Hits, misses and false alarms", _heatmap)
TABLE = common.Topic("classes", "Label by label", _table)
THRESHOLDS = common.Topic(
    "thresholds",
    "Which thresholds?",
    _thresholds,
    _needs_choices,
    uses_scores=True,
    folded=lambda analysis: "" if analysis.focus.gains_from_tuning else "A threshold for each label",
)
