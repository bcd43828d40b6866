"""The ROC curve and the F1 contour."""

from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib.axes import Axes

from clfreport.data.arrays import Floats
from clfreport.plots import style
from clfreport.plots.style import AMBER, BLUE, INK, MUTED, Entry

F1_LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
type Point = tuple[float, float]


class Curve(NamedTuple):
    label: str
    x: Floats  # empty for a model that has labels but no scores
    y: Floats
    point: Point | None = None  # at the threshold in use


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def is_clear_of(self, other: Box) -> bool:
        return self.left > other.right or self.right < other.left or self.bottom > other.top or self.top < other.bottom


def _draw_curves(ax: Axes, curves: list[Curve], point_label: str, **line: Any) -> list[Entry]:
    """A lone curve's point gets a legend entry of its own; among several, a point has its curve's colour."""
    entries: list[Entry] = []
    for position, curve in enumerate(curves):
        look: dict[str, Any] = style.series(position) | ({"linewidth": 1.6} if len(curves) > 2 else {})
        if curve.x.size:
            entries.append((ax.plot(curve.x, curve.y, zorder=3, gid="curve", **look, **line)[0], curve.label))
        if curve.point:
            marker = style.dot(ax, *curve.point, INK if len(curves) == 1 else look["color"])
            marker.set_gid("in-use")
            if len(curves) == 1 or not curve.x.size:
                entries.append((marker, point_label if len(curves) == 1 else curve.label))
    return entries


def _corner(curves: list[Curve]) -> float:
    """The side of the smallest top-left square in which every curve makes its turn."""

    def turns_within(curve: Curve, side: float) -> bool:
        return bool(np.interp(side / 2, curve.x, curve.y) >= 1 - side / 2)

    return next((side for side in (0.1, 0.25, 0.5) if all(turns_within(c, side) for c in curves)), 1)


def roc(ax: Axes, curves: list[Curve], point_label: str, zoom: bool = False) -> None:
    """With `zoom`, curves that would all lie on the frame are shown close up."""
    side = _corner(curves) if zoom else 1
    if len(curves) == 1:
        ax.fill_between(curves[0].x, curves[0].y, color=BLUE, alpha=0.07, linewidth=0)
    entries = _draw_curves(ax, curves, point_label)
    style.share_axis(ax, "x", top=side)
    style.share_axis(ax, "y", top=side, start=1 - side)
    if side == 1:
        entries.append((ax.plot([0, 1], [0, 1], **style.REFERENCE)[0], "Chance (AUC 0.5)"))
    close_up = ", close up" if side < 1 else ""
    style.label_axes(ax, f"Negatives flagged (false-positive rate){close_up}", f"Positives caught (recall){close_up}")
    style.legend(ax, entries)


def _partner[Number: (float, Floats)](f1: float, share: Number) -> Number:
    """The precision that gives this F1 at a recall, or the recall at a precision: F1 is symmetric."""
    return f1 * share / (2 * share - f1)


def _f1_levels(ax: Axes, low: float) -> None:
    """Lines of equal F1, each labelled where it leaves the plot."""
    levels = [1 - (1 - level) * (1 - low) for level in F1_LEVELS]
    for level in levels:
        recall = level / 2 + np.geomspace(level / (2 - level) - level / 2, 1 - level / 2, 40)
        precision = _partner(level, recall)
        ax.fill(np.append(recall, 1), np.append(precision, 1), color=BLUE, alpha=0.028, linewidth=0)
        ax.plot(recall, precision, color="#a9b7c9", linewidth=0.8, gid=f"f1-{level:.3g}")
        if precision[-1] >= low:
            ax.text(1 + 0.025 * (1 - low), precision[-1], f"{level:.3g}", va="center", size=10, color=MUTED)
        else:  # the line leaves by the bottom
            edge = low + 0.02 * (1 - low)
            ax.text(_partner(level, edge) + 0.02 * (1 - low), edge, f"{level:.3g}", size=10, color=MUTED)
    ax.text(1 + 0.025 * (1 - low), 1, "F1", va="center", size=10, weight="bold", color=MUTED)
    ticks = np.linspace(low, 1, 5 if low == 0 else 6)
    for set_ticks, set_limits in ((ax.set_xticks, ax.set_xlim), (ax.set_yticks, ax.set_ylim)):
        set_ticks(ticks, [f"{tick:.0%}" for tick in ticks])
        set_limits(low - 0.012 * (1 - low), 1 + 0.012 * (1 - low))
    style.label_axes(ax, "Recall: positives caught", "Precision: alerts that are right")


def f1_contour(ax: Axes, curves: list[Curve], point_label: str, best: tuple[Point, str] | None) -> None:
    _f1_levels(ax, 0)
    entries = _draw_curves(ax, curves, point_label, drawstyle="steps-pre")
    if best:
        marker = style.dot(ax, *best[0], AMBER, "*", 17)
        marker.set(gid="best", zorder=4)
        entries.append((marker, best[1]))
    if entries:
        style.legend(ax, entries, columns=1 if len(curves) == 1 else 2)


def _class_axes(ax: Axes, lowest: float) -> float:
    """Close up on the top corner if every class is in it. Gives the axes' lower end."""
    low = next(edge for edge in (0.9, 0.8, 0.5, 0.0) if lowest >= edge + 0.01 or not edge)
    _f1_levels(ax, low)
    ax.set(xlabel="Recall: its cases that are found", ylabel="Precision: its predictions that are right")
    return low


def f1_classes(ax: Axes, recall: Floats, precision: Floats, labels: list[str], key: list[str]) -> None:
    """One point a class. `labels` are for the first few, and `key` says what any letters among them stand for."""
    low = _class_axes(ax, min(recall.min(), precision.min()))
    crowded = len(recall) > 30
    points = style.dot(ax, recall, precision, BLUE, size=4.5 if crowded else 8)
    points.set(gid="classes", mew=0 if crowded else 1, alpha=0.55 if crowded else 1)
    spots = (np.column_stack([recall, precision]) - low) / (1 - low)
    taken = [Box(x - 0.012, y - 0.012, x + 0.012, y + 0.012) for x, y in ([] if crowded else spots)]
    for position, label in enumerate(labels):
        x, y = _free_place(spots[position], 0.021 * len(label) + 0.018, taken)
        far = np.hypot(x - spots[position, 0], y - spots[position, 1]) > 0.04 + 0.011 * len(label)
        ax.annotate(
            label,
            (recall[position], precision[position]),
            (low + x * (1 - low), low + y * (1 - low)),
            ha="center",
            va="center",
            size=10,
            arrowprops={"arrowstyle": "-", "color": MUTED, "linewidth": 0.6, "shrinkA": 0} if far else None,
        )
    if key:
        style.legend(ax, [(ax.plot([], [], " ")[0], entry) for entry in key], handlelength=0)


def f1_models(ax: Axes, models: dict[str, Floats]) -> None:
    """Each model's classes, as its rows of recall and precision."""
    _class_axes(ax, min(points.min() for points in models.values()))
    entries: list[Entry] = []
    for (name, (recall, precision)), colour, marker in zip(models.items(), style.COLOURS, "osD^v<>p", strict=False):
        points = style.dot(ax, recall, precision, colour, marker, 4 if len(recall) > 30 else 7)
        points.set(gid="classes", mew=0.5, alpha=0.8)
        entries.append((points, name))
    style.legend(ax, entries)


def _free_place(spot: Floats, width: float, taken: list[Box]) -> Point:
    """The nearest centre, in shares of the plot, where a label covers no point and no other label."""
    half_x, half_y = width / 2, 0.027
    for reach in np.arange(0.02, 0.9, 0.03):
        for angle in np.radians([180, 0, 90, 270, 135, 225, 45, 315, 200, 250]):
            x = spot[0] + np.cos(angle) * (reach + half_x)
            y = spot[1] + np.sin(angle) * (reach + half_y)
            box = Box(x - half_x, y - half_y, x + half_x, y + half_y)
            is_inside = min(box) >= 0 and box.right <= 1.01 and box.top <= 1.06
            if is_inside and all(map(box.is_clear_of, taken)):
                taken.append(box)
                return x, y
    return spot[0], spot[1]
