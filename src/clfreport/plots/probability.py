"""The reliability diagram and the distributions of scores."""

from typing import TYPE_CHECKING

from clfreport.arrays import Floats
from clfreport.plots import style
from clfreport.plots.curves import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STRETCHED = " (stretched near 0)"


def reliability(
    ax: "Axes", curves: list[Curve], band: tuple[Floats, Floats, Floats] | None, stretched: bool, outcome: str
) -> None:
    (ideal,) = ax.plot([0, 1], [0, 1], **style.REFERENCE)
    entries: list[tuple[object, str]] = []
    for position, curve in enumerate(curves):
        assert curve.x is not None and curve.y is not None
        marker = "o" if curve.x.min() == curve.x.max() else ""
        entries.append(
            (ax.plot(curve.x, curve.y, marker=marker, gid="curve", **style.series(position))[0], curve.label)
        )
    entries.append((ideal, "Perfectly honest"))
    if band:
        entries.append((ax.fill_between(*band, color=style.FAINT, alpha=0.3, linewidth=0), "Range that chance allows"))
    style.share_axis(ax, "x", stretched)
    style.share_axis(ax, "y", stretched)
    style.label_axes(ax, "Probability that the model gave" + STRETCHED * stretched, outcome)
    style.legend(ax, entries)


def score_axis(ax: "Axes", is_probability: bool, stretched: bool) -> None:
    if is_probability:
        style.share_axis(ax, "x", stretched)
    else:
        style.number_axis(ax, "x")


def mark_threshold(ax: "Axes", threshold: float | None, label: str = "Threshold in use") -> list[tuple[object, str]]:
    if threshold is None:
        return []
    return [(ax.axvline(threshold, color=style.INK, linewidth=1.2, linestyle=(0, (1, 1.5)), gid="in-use"), label)]


def distributions(
    ax: "Axes", edges: Floats, shares: dict[str, Floats], threshold: float | None, is_probability: bool, stretched: bool
) -> None:
    entries: list[tuple[object, str]] = []
    for (name, heights), colour in zip(shares.items(), (style.BLUE, style.AMBER), strict=True):
        entries.append(
            (ax.stairs(heights, edges, fill=True, facecolor=colour + "55", edgecolor=colour, linewidth=1.4), name)
        )
    entries += mark_threshold(ax, threshold)
    score_axis(ax, is_probability, stretched)
    tallest = max(heights.max() for heights in shares.values())
    style.share_axis(ax, "y", top=next((top for top in (0.1, 0.25, 0.5, 0.75) if tallest <= top), 1))
    style.label_axes(ax, "Score" + STRETCHED * stretched, "Share of the class’s cases")
    style.legend(ax, entries)
