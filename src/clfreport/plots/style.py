"""The look of every figure, applied only while it is drawn or saved."""

import io
import math
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy import matplotlib.style
lazy from matplotlib.artist import Artist
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.lines import Line2D

from clfreport.data import wording
from clfreport.data.arrays import Floats

type Entry = tuple[Artist, str]  # of a legend
INK, MUTED, FAINT, GRID = "#1c2430", "#566070", "#98a1ae", "#e8ebef"
BLUE, GREEN, RED, AMBER = "#1f5fa8", "#0d8071", "#c63d1f", "#b87400"
# Okabe and Ito's colours, told apart by dashes too.
COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#c99700", "#3a3f47", "#56b4e9", "#7b4ea3")
DASHES: tuple[object, ...] = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (6, 1.5, 1.2, 1.5)))
REFERENCE: dict[str, Any] = {"color": FAINT, "linewidth": 1.1, "linestyle": (0, (4, 3))}
WIDTH, TITLE_CHARACTERS, LEGEND_ROW = 5.2, 51, 0.21

_ONE_AT_A_TIME = threading.RLock()  # rcParams and warning filters are shared by every thread
OWN_FIGURE = "clfreport"

STYLE = {
    "font.family": "DejaVu Sans",
    "font.size": 10.5,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 5,
    "ytick.major.pad": 5,
    "lines.linewidth": 2,
    "lines.solid_joinstyle": "round",
    "svg.fonttype": "none",
    "svg.hashsalt": "clfreport",
}


class Layout(NamedTuple):
    """Inches. Fixed margins spare matplotlib's layout pass, which draws each figure twice."""

    height: float = 3.3
    left: float = 0.8
    right: float = 0.3
    bottom: float = 0.6
    top: float = 0.1
    legend_rows: int = 0


@contextmanager
def styled() -> Iterator[None]:
    """Inside another such block it costs nothing."""
    with _ONE_AT_A_TIME, ExitStack() as stack:
        if matplotlib.rcParams["svg.hashsalt"] != STYLE["svg.hashsalt"]:
            stack.enter_context(matplotlib.style.context(["default", STYLE]))
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # browsers draw them
        yield


def make_figure(title: str, layout: Layout, draw: Callable[[Axes], object]) -> Figure:
    lines = textwrap.wrap(wording.short(title, 200), TITLE_CHARACTERS * len(title) // wording.width(title))
    bottom = layout.bottom + LEGEND_ROW * layout.legend_rows + (0.08 if layout.legend_rows else 0)
    above = layout.top + 0.2 * len(lines) + 0.14
    height = bottom + layout.height + above
    with styled():
        figure = Figure((WIDTH, height))
        figure.set_label(OWN_FIGURE)
        box = (layout.left / WIDTH, bottom / height, 1 - (layout.left + layout.right) / WIDTH, layout.height / height)
        ax = figure.add_axes(box)
        figure.suptitle("\n".join(lines), x=0.015, y=1 - 0.06 / height, ha="left", size=11, weight="bold")
        ax.set_title("", y=1)  # a fixed place, which matplotlib then need not search for
        draw(ax)
    return figure


def draw_on(ax: Axes, title: str, draw: Callable[[Axes], object]) -> None:
    """On a panel of the caller's figure, which keeps its own layout."""
    with styled():
        ax.spines[["top", "right"]].set_visible(False)
        draw(ax)
        ax.set_title(textwrap.fill(wording.short(title, 200), TITLE_CHARACTERS - 8), loc="left", size=11)


def to_svg(figure: Figure) -> str:
    out = io.StringIO()
    with styled():
        figure.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    # Text is measured in DejaVu Sans, which is wider than these, so it cannot overflow.
    svg = wording.visible(out.getvalue()).replace("'DejaVu Sans'", "Helvetica,Arial,sans-serif")
    svg = re.sub(r' d="[^"]*"', lambda path: re.sub(r"(\.\d)\d+|\s*\n\s*", r"\1", path[0]), svg[svg.index("<svg") :])
    return re.sub(r">\s*\n\s*<", "><", svg)


def legend_rows(entries: int, columns: int = 2) -> int:
    return math.ceil(entries / columns)


def series(position: int) -> dict[str, Any]:
    return {"color": COLOURS[position % len(COLOURS)], "linestyle": DASHES[position % len(DASHES)]}


def legend(ax: Axes, entries: list[Entry], columns: int = 2, **more: Any) -> None:
    """Under the plot. Labels are passed outright, or matplotlib would drop those that start with _."""
    figure: Any = ax.figure
    options = {"frameon": False, "fontsize": 10, "borderaxespad": 0.2, "labelspacing": 0.42, "columnspacing": 1.2}
    artists, blanks = [artist for artist, _ in entries], ["-"] * len(entries)
    if figure.get_label() == OWN_FIGURE:
        found = figure.legend(artists, blanks, loc="lower left", ncols=columns, **options, **more)
    else:
        found = ax.legend(artists, blanks, loc="upper left", bbox_to_anchor=(0, -0.2), **options, **more)
    for text, (_, label) in zip(found.get_texts(), entries, strict=True):
        text.set_text(label)


def label_axes(ax: Axes, x: str, y: str) -> None:
    ax.set_xlabel(x)
    ax.set_ylabel(y)
    if ax.figure.get_label() != OWN_FIGURE:
        return
    box, (width, height) = ax.get_position(), ax.figure.get_size_inches()  # type: ignore[union-attr]
    ax.xaxis.set_label_coords(0.5, -0.32 / (box.height * height))
    ax.yaxis.set_label_coords(-0.56 / (box.width * width), 0.5)


def root(values: Floats) -> Floats:
    return np.sign(values) * np.sqrt(np.abs(values))


def share_limits(stretched: bool, top: float = 1, start: float = 0) -> tuple[float, float]:
    return (-0.0003, 1.03) if stretched else (start - 0.015 * top, start + 1.015 * top)


def share_axis(ax: Axes, which: str, stretched: bool = False, top: float = 1, start: float = 0) -> None:
    """Percentages from `start` to `start + top`. A stretched axis has a square-root scale, for small shares."""
    ticks = start + np.linspace(0, top, 5 if top == 1 else 6)
    if stretched:
        getattr(ax, f"set_{which}scale")("function", functions=(root, lambda value: value * np.abs(value)))
        ticks = np.array([0, 0.01, 0.05, 0.1, 0.25, 0.5, 1])
    getattr(ax, f"set_{which}ticks")(ticks, [f"{tick:.0%}" for tick in ticks])
    getattr(ax, f"set_{which}lim")(share_limits(stretched, top, start))
    ax.grid(True, axis=which)  # type: ignore[arg-type]


def number_axis(ax: Axes, which: str) -> None:
    axis = getattr(ax, f"{which}axis")
    ax.locator_params(which, nbins=5)  # type: ignore[arg-type]
    axis.set_major_formatter(lambda value, _: _compact(value))
    ax.grid(True, axis=which)  # type: ignore[arg-type]


def magnitude(value: float) -> tuple[float, str]:
    return next(((scale, mark) for scale, mark in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if value >= scale), (1, ""))


def _compact(value: float) -> str:
    scale, suffix = magnitude(abs(value) / 2)
    return f"{value / scale:z.6g}{suffix}".replace("-", "−")


def dot(ax: Axes, x: ArrayLike, y: ArrayLike, colour: str = INK, marker: str = "o", size: float = 8.5) -> Line2D:
    return ax.plot(x, y, marker, color=colour, ms=size, mec="white", mew=1.2, zorder=5, clip_on=False)[0]
