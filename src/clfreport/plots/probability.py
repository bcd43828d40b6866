"""The reliability diagram and the distributions of scores."""

from typing import NamedTuple

import numpy as np
lazy from matplotlib.axes import Axes

from clfreport.data.arrays import Floats
from clfreport.plots import style
from clfreport.plots.curves import Curve
from clfreport.plots.style import Entry


def noted(label: str, stretched: bool) -> str:
    return f"{label} (stretched near 0)" if stretched else label


def reliability(
    ax: Axes, curves: list[Curve], band: tuple[Floats, Floats, Floats] | None, stretched: bool, outcome: str
) -> None:
    (ideal,) = ax.plot([0, 1], [0, 1], **style.REFERENCE)
    entries: list[Entry] = []
    for position, curve in enumerate(curves):
        marker = "o" if curve.x.min() == curve.x.max() else ""
        (line,) = ax.plot(curve.x, curve.y, marker=marker, gid="curve", **style.series(position))
        entries.append((line, curve.label))
    entries.append((ideal, "Perfectly honest"))
    if band:
        entries.append((ax.fill_between(*band, color=style.FAINT, alpha=0.3, linewidth=0), "Range that chance allows"))
    style.share_axis(ax, "x", stretched)
    style.share_axis(ax, "y", stretched)
    style.label_axes(ax, noted("Probability that the model gave", stretched), outcome)
    style.legend(ax, entries)


class ScoreAxis(NamedTuple):
    is_probability: bool
    stretched: bool

    def across(self, values: Floats, drawn: Floats) -> Floats:
        """How far along the axis values fall, from 0 to 1, when the lines run over `drawn`."""
        margin = 0.05 * (drawn[-1] - drawn[0]) or 1  # matplotlib's
        limits = style.share_limits(self.stretched) if self.is_probability else (drawn[0] - margin, drawn[-1] + margin)
        places = style.root(np.append(values, limits)) if self.stretched else np.append(values, limits)
        return (places[:-2] - places[-2]) / (places[-1] - places[-2])

    def draw(self, ax: Axes, x_label: str, y_label: str) -> None:
        if self.is_probability:
            style.share_axis(ax, "x", self.stretched)
        else:
            style.number_axis(ax, "x")
        style.label_axes(ax, noted(x_label, self.stretched), y_label)


def mark_threshold(ax: Axes, threshold: float | None, label: str = "Threshold in use") -> list[Entry]:
    if threshold is None:
        return []
    return [(ax.axvline(threshold, color=style.INK, linewidth=1.2, linestyle=(0, (1, 1.5)), gid="in-use"), label)]


def distributions(
    ax: Axes, edges: Floats, shares: Floats, names: list[str], threshold: float | None, axis: ScoreAxis
) -> None:
    entries: list[Entry] = []
    for name, heights, colour in zip(names, shares, (style.BLUE, style.AMBER), strict=True):
        stairs = ax.stairs(heights, edges, fill=True, facecolor=colour + "55", edgecolor=colour, linewidth=1.4)
        entries.append((stairs, name))
    entries += mark_threshold(ax, threshold)
    style.share_axis(ax, "y", top=next((top for top in (0.1, 0.25, 0.5, 0.75) if shares.max() <= top), 1))
    axis.draw(ax, "Score", "Share of the class’s cases")
    style.legend(ax, entries)
