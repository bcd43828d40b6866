"""The typed parts that a section is made of. They hold plain text, and know nothing of the page."""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from clfreport.plots import style
from clfreport.plots.drawing import Drawing


class Cell(NamedTuple):
    text: str
    note: str = ""  # smaller, under the text
    tone: str = ""  # good, bad or faint


type Draw = Callable[[Axes], object]  # an alias, or the dataclass below would import matplotlib at once
type Row = Sequence[str | Cell]


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Row]
    prose: bool = False  # words rather than numbers, so aligned left
    wordy: bool = False  # its first column needs a whole line on a phone


@dataclass(frozen=True, eq=False)
class Chart:
    title: str  # the finding
    description: str  # what is drawn, for readers who cannot see it
    draw: Draw
    layout: style.Layout

    @cached_property
    def figure(self) -> Figure:
        return style.make_figure(self.title, self.layout, self.draw)

    @cached_property
    def drawing(self) -> Drawing:
        return Drawing(self.title, self.layout, self.draw)

    @property
    def source(self) -> str:
        """As an image, so that its ids and styles cannot clash with the page's."""
        edited = "figure" in vars(self)  # once handed out, a figure may have changed
        svg = style.to_svg(self.figure) if edited else self.drawing.svg()
        return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


class Point(NamedTuple):
    heading: str
    text: str


class Beside(NamedTuple):
    """A chart with its explanation, side by side where there is room."""

    chart: Chart
    parts: Sequence[Part]


class Fold(NamedTuple):
    summary: str
    parts: Sequence[Part]


class Tile(NamedTuple):
    label: str
    gloss: str
    value: str
    interval: str
    baseline: str
    bar: Mapping[str, float]  # where the value, its limits and the baseline fall, from 0 to 100


class Tiles(NamedTuple):
    tiles: Sequence[Tile]
    legend: str


class Flag(NamedTuple):
    tone: str
    label: str
    text: str


class Flags(NamedTuple):
    flags: Sequence[Flag]


class Facts(NamedTuple):
    facts: Mapping[str, str]


class Slider(NamedTuple):
    names: Sequence[str]
    rows: Sequence[Sequence[str]]  # one for each stop
    start: int
    places: Sequence[float]  # of each stop on the chart before it, in percent of its width


type Part = str | Table | Point | Beside | Fold | Tiles | Flags | Facts | Slider


def charts_in(parts: Sequence[Part]) -> Iterator[Chart]:
    for part in parts:
        if isinstance(part, Beside):
            yield part.chart
        if isinstance(part, Beside | Fold):
            yield from charts_in(part.parts)


class Content(NamedTuple):
    lead: str
    parts: Sequence[Part]
    data: Callable[[], Mapping[str, object] | Sequence[Mapping[str, object]]] = dict  # what a DataFrame is made from
    title: str = ""  # in place of its topic's
