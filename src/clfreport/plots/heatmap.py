"""Confusion matrices, as seaborn heatmaps."""

from typing import Any

import numpy as np
lazy import seaborn as sns
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import LinearSegmentedColormap

from clfreport.data import wording
from clfreport.data.arrays import Floats
from clfreport.plots import style
from clfreport.plots.style import GREEN, INK, MUTED, RED

SILENT_CELL = ("No answer", "counts as wrong")
CELL_NAMES = (
    (("Caught", "true positive (TP)"), ("Missed", "FN, Type II error"), SILENT_CELL),
    (("False alarm", "FP, Type I error"), ("Rightly cleared", "true negative (TN)"), SILENT_CELL),
)
LEAST_TINT = 0.06  # so that a cell with a few cases differs from an empty one
DARK = 0.8


def _by_share(counts: Floats, is_right: Floats) -> Floats:
    """Each cell's share of its row, with a minus for errors."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    return np.where(counts > 0, LEAST_TINT + (1 - LEAST_TINT) * shares, 0) * np.where(is_right, 1, -1)


def _shade(ax: Axes, tints: Floats, lines: float) -> None:
    """Green above 0 and red below."""
    colours = LinearSegmentedColormap.from_list("verdict", [RED, "#f7f8fa", GREEN], 255)
    sns.heatmap(
        tints, ax=ax, cmap=colours, vmin=-1, vmax=1, cbar=False, linewidths=lines, xticklabels=False, yticklabels=False
    )
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.tick_params(length=0, labelcolor=INK)


def _name_axes(ax: Axes) -> None:
    ax.set_xlabel("The model said", color=MUTED)
    ax.set_ylabel("The truth", color=MUTED)


def _write(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    ax.text(x, y, text, ha="center", va="center", **look)


def binary_heatmap(ax: Axes, counts: Floats, names: list[str], margins: dict[str, str]) -> None:
    """The positive class comes first. `margins` are recall, specificity, precision and NPV, by name."""
    tints, width = _by_share(counts, np.eye(*counts.shape)), counts.shape[1]
    _shade(ax, tints, lines=3)
    _name_axes(ax)
    small = 10 if width == 2 else 9
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if abs(tints[row, column]) > DARK else INK
        plain, technical = CELL_NAMES[row][column]
        size = 19 if count < 1e8 else 14
        _write(ax, column + 0.5, row + 0.32, wording.count(count), size=size, weight="bold", color=colour)
        _write(ax, column + 0.5, row + 0.58, plain, size=small + 0.5, weight="bold", color=colour)
        _write(ax, column + 0.5, row + 0.75, technical, size=small, color=colour)
    rotation = 90 if max(map(wording.width, names)) > 2 else 0
    ax.set_xticks([0.5, 1.5], [wording.short(name, 38 // width) for name in names])
    ax.set_yticks([0.5, 1.5], [wording.short(name, 15) for name in names], rotation=rotation, va="center")
    places = ((1.15 * width, 0.5), (1.15 * width, 1.5), (0.5, 2.22), (1.5, 2.22))
    for (x, y), (name, value) in zip(places, margins.items(), strict=True):
        _write(ax, x, y - 0.09, name, color=MUTED)
        _write(ax, x, y + 0.08, value, weight="bold", size=12 if len(value) < 8 else 10)


def _brief(count: float) -> str:
    scale, suffix = style.magnitude(count)
    return f"{count / scale:.{1 if count < 9.95 * scale else 0}f}{suffix}" if suffix else wording.count(count)


def _grid(ax: Axes, counts: Floats, tints: Floats, rows: list[str], columns: list[str], upright: bool) -> None:
    _shade(ax, tints, lines=1)
    room = 44 // len(columns)  # characters that a cell can hold
    size = 12 if len(columns) <= 5 else 10 if len(columns) <= 12 else 8.5
    for (row, column), count in np.ndenumerate(counts):
        if count or len(columns) <= 6:
            text = wording.count(count)
            text = text if len(text) <= max(3, room - 2) else _brief(count)
            colour = "white" if abs(tints[row, column]) > DARK else INK
            _write(ax, column + 0.5, row + 0.52, text, size=size if len(text) <= room else size - 1.5, color=colour)
    size = 10 if len(columns) <= 14 else 9
    ax.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90 if upright else 0, size=size)
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows, rotation=0, size=size)


def class_heatmap(
    ax: Axes, counts: Floats, rows: list[str], columns: list[str], upright: bool, distances: Floats | None = None
) -> None:
    """There may be more columns than rows: for the classes that are not shown, and for no answer.

    With `distances`, from 0 to 1, those shade the errors.
    """
    tints = _by_share(counts, np.eye(*counts.shape))
    if distances is not None:
        tints = np.where(tints < 0, -np.maximum(LEAST_TINT, distances**1.3), tints)
    _grid(ax, counts, tints, rows, columns, upright)
    _name_axes(ax)


def label_heatmap(ax: Axes, counts: Floats, labels: list[str]) -> None:
    """A row of hits, misses and false alarms for each label."""
    _grid(ax, counts, _by_share(counts, np.array([1.0, 0.0, 0.0])), labels, ["Found", "Missed", "False alarms"], False)
