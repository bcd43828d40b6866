"""A section and its parts. Their text is always escaped, so users' words stay words."""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from clfreport.page import render
from clfreport.plots import painter, style

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""  # smaller, under the text
    tone: str = ""  # good, bad or faint


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    prose: bool = False  # words rather than numbers, so aligned left
    wordy: bool = False  # its first column needs a whole line on a phone


@dataclass(frozen=True)
class Chart:
    title: str  # the finding
    description: str  # what is drawn, for readers who cannot see it
    draw: Callable[["Axes"], object]
    layout: style.Layout
    svg: list[str] = field(default_factory=list, init=False)  # filled once drawn

    @cached_property
    def figure(self) -> "Figure":
        return style.make_figure(self.title, self.layout, self.draw)

    @property
    def source(self) -> str:
        """As an image, so that its ids and styles cannot clash with the page's."""
        paint([self])
        edited = "figure" in vars(self)  # once handed out, a figure may have changed
        svg = style.to_svg(self.figure) if edited else self.svg[0]
        return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def paint(charts: Iterable[Chart]) -> None:
    """Draw the charts that are not yet drawn: the first half in the painter, if it runs, and the rest here."""
    waiting = [chart for chart in charts if not chart.svg and "figure" not in vars(chart)]
    theirs = waiting[: len(waiting) // 2 + 1]
    with painter.painting([(chart.title, chart.layout, chart.draw) for chart in theirs]) as drawn:
        _paint_here(waiting[len(theirs) :])
    for chart, svg in zip(theirs, drawn, strict=False):
        chart.svg.append(svg)
    _paint_here(theirs[len(drawn) :])


def _paint_here(charts: list[Chart]) -> None:
    for chart in charts:
        chart.svg.append(style.to_svg(style.make_figure(chart.title, chart.layout, chart.draw)))


@dataclass(frozen=True)
class Point:
    heading: str
    text: str


@dataclass(frozen=True)
class Beside:
    """A chart with its explanation, side by side where there is room."""

    chart: Chart
    parts: Sequence["Part"]


@dataclass(frozen=True)
class Fold:
    summary: str
    parts: Sequence["Part"]


@dataclass(frozen=True)
class Custom:
    """A macro of parts.html.j2, with its arguments."""

    macro: str
    arguments: dict[str, Any]


Part = str | Table | Point | Beside | Fold | Custom


def _charts(parts: Sequence[Part]) -> Iterator[Chart]:
    for part in parts:
        if isinstance(part, Beside):
            yield part.chart
        if isinstance(part, Beside | Fold):
            yield from _charts(part.parts)


@dataclass(frozen=True)
class Content:
    lead: str
    parts: Sequence[Part]
    data: Callable[[], Any] = dict  # what a DataFrame is made from


@dataclass(frozen=True, repr=False)
class Section:
    """One topic of a report. It shows itself in Jupyter."""

    key: str
    title: str
    content: Content
    skipped: str | None = None  # why it has nothing to show
    quiet: bool = False  # a skipped section that the page leaves to the methods to mention
    evaluation: Any = field(default=None, compare=False)

    @property
    def frame(self) -> "pd.DataFrame":
        """The numbers behind the section."""
        import pandas as pd

        return pd.DataFrame(self.content.data())

    @property
    def charts(self) -> list[Chart]:
        return list(_charts(self.content.parts))

    @property
    def figures(self) -> list["Figure"]:
        """Every figure. Edits to them show when the section is next shown or added."""
        return [chart.figure for chart in self.charts]

    @property
    def figure(self) -> "Figure | None":
        """The leading figure, if the section has one."""
        return next((chart.figure for chart in self.charts), None)

    def fragment(self) -> render.Fragment:
        return render.Fragment(render.section(self), self.key, self.title, self.quiet)

    def _repr_html_(self) -> str:
        return str(self.fragment().bundle()[0]["text/html"])

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = self.fragment().bundle()
        return data | {"text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return f"{self.title}: {self.content.lead}"
