"""Estimates with their intervals, side by side."""

import math
from collections.abc import Collection

import numpy as np
lazy from matplotlib.artist import Artist
lazy from matplotlib.axes import Axes

from clfreport.data.arrays import Floats
from clfreport.plots import style
from clfreport.plots.style import Entry


def _value_axis(ax: Axes, which: str, is_share: bool) -> None:
    style.number_axis(ax, which)
    if is_share:
        getattr(ax, f"{which}axis").set_major_formatter(lambda value, _: f"{value * 100:.4g}%")
    low, high = getattr(ax, f"get_{which}lim")()
    getattr(ax, f"set_{which}lim")(
        max(low, -0.01 * (high - low)), min(high, 1 + 0.01 * (high - low)) if high < 1.1 else high
    )


def _flag(ax: Axes, x: Floats, y: Floats, weak: Collection[int], overall: Artist | None) -> None:
    entries: list[Entry] = [(overall, "All cases")] if overall else []
    if weak:
        entries.append((style.dot(ax, x[list(weak)], y[list(weak)], style.RED, "D"), "Clearly weaker than the rest"))
    if entries:
        style.legend(ax, entries)


def forest(
    ax: Axes,
    names: list[str],
    estimates: Floats,
    label: str,
    is_share: bool,
    overall: float | None = None,
    weak: Collection[int] = (),
) -> None:
    """`estimates` has a row of (value, low, high) for each name."""
    rows, (value, low, high) = np.arange(len(names), dtype=float), estimates.T
    ax.hlines(rows, low, high, color=style.BLUE, linewidth=2)
    style.dot(ax, value, rows, style.BLUE).set_gid("values")
    _flag(ax, value, rows, weak, None if overall is None else ax.axvline(overall, **style.REFERENCE))
    ax.set_yticks(rows, names, color=style.INK)
    ax.set_ylim(len(names) - 0.4, -0.6)
    _value_axis(ax, "x", is_share)
    style.label_axes(ax, label, "")


def trend(
    ax: Axes,
    names: list[str],
    estimates: Floats,
    label: str,
    is_share: bool,
    overall: float | None,
    weak: Collection[int],
    joined: bool = True,
) -> None:
    """As `forest`, from left to right. A row of NaN leaves a gap."""
    steps, (value, low, high) = np.arange(len(names), dtype=float), estimates.T
    ax.vlines(steps, low, high, color=style.BLUE, alpha=0.35, linewidth=2)
    ax.plot(steps, value, "o-" if joined else "o", color=style.BLUE, ms=5, gid="values")
    _flag(ax, steps, value, weak, None if overall is None else ax.axhline(overall, **style.REFERENCE))
    every = math.ceil(len(names) / 8)
    ax.set_xticks(steps[::every], names[::every], rotation=35, ha="right")
    _value_axis(ax, "y", is_share)
    style.label_axes(ax, "", label)
