"""What a choice of threshold gives and costs."""

import numpy as np
lazy from matplotlib.axes import Axes

from clfreport.data.arrays import Floats
from clfreport.plots import style
from clfreport.plots.curves import Point
from clfreport.plots.probability import ScoreAxis, mark_threshold, noted
from clfreport.plots.style import Entry


def _lines(ax: Axes, x: Floats, lines: dict[str, Floats]) -> list[Entry]:
    return [(ax.plot(x, y, gid=name, **style.series(at))[0], name) for at, (name, y) in enumerate(lines.items())]


def trade_off(ax: Axes, thresholds: Floats, lines: dict[str, Floats], in_use: float | None, axis: ScoreAxis) -> None:
    entries = _lines(ax, thresholds, lines) + mark_threshold(ax, in_use, "In use")
    style.share_axis(ax, "y")
    axis.draw(ax, "Threshold", "Value at that threshold")
    style.legend(ax, entries, columns=3)


def cost(
    ax: Axes,
    thresholds: Floats,
    costs: Floats,
    plain: dict[str, float],
    in_use: float | None,
    lowest: Point | None,
    axis: ScoreAxis,
) -> None:
    entries = _lines(ax, thresholds, {"With the model": costs})
    for at, (name, level) in enumerate(plain.items(), 1):
        entries.append((ax.axhline(level, linewidth=1.4, **style.series(at)), name))
    entries += mark_threshold(ax, in_use, "In use")
    if lowest:
        entries.append((style.dot(ax, *lowest, style.AMBER, "*", 17), "Lowest cost"))
    now = 0 if in_use is None else float(np.interp(in_use, thresholds, costs))
    ax.set_ylim(0, 1.1 * max(now, min(max(plain.values()), 4 * min(plain.values()))) or 1)
    style.number_axis(ax, "y")
    axis.draw(ax, "Threshold", "Cost per 1,000 cases")
    style.legend(ax, entries)


def net_benefit(ax: Axes, risks: Floats, model: Floats, flag_all: Floats, top: float) -> None:
    entries = _lines(ax, risks, {"With the model": model, "Flag everything": flag_all})
    entries.append((ax.axhline(0, **style.REFERENCE), "Flag nothing"))
    ax.set_ylim(-0.15 * top, 1.1 * top)
    style.number_axis(ax, "y")
    style.share_axis(ax, "x")
    style.label_axes(ax, "Risk at which acting becomes worthwhile", "Net catches per 1,000 cases")
    style.legend(ax, entries)


def gains(ax: Axes, reviewed: Floats, caught: Floats, prevalence: float, point: Point) -> None:
    entries = _lines(ax, reviewed, {"By the model’s score": caught})
    entries.append((ax.plot([0, 1], [0, 1], **style.REFERENCE)[0], "At random"))
    entries.append((ax.plot([0, prevalence, 1], [0, 1, 1], color=style.FAINT, linewidth=1)[0], "A perfect model"))
    style.dot(ax, *point)
    style.share_axis(ax, "x")
    style.share_axis(ax, "y")
    style.label_axes(ax, "Share of cases reviewed, highest scores first", "Positives found")
    style.legend(ax, entries)


def by_prevalence(
    ax: Axes, prevalences: Floats, lines: dict[str, Floats], marks: dict[str, float], stretched: bool
) -> None:
    entries = _lines(ax, prevalences, lines)
    for (name, prevalence), look in zip(marks.items(), ((0, (1, 1.5)), "-"), strict=False):
        entries.append((ax.axvline(prevalence, color=style.INK, linewidth=1.2, linestyle=look), name))
    style.share_axis(ax, "x", stretched)
    style.share_axis(ax, "y")
    style.label_axes(ax, noted("Share of cases that are positive", stretched), "Predictions that are right")
    style.legend(ax, entries)
