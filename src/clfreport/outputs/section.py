"""A section as users hold it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from clfreport.data import wording
from clfreport.data.errors import InputError, quote
from clfreport.outputs import html
from clfreport.plots import style
from clfreport.results.analysis import Analysis
from clfreport.sections.catalogue import find_topic
from clfreport.sections.parts import Chart, Content, charts_in


class Results(Protocol):
    """What a report needs of the evaluation that a section came from."""

    @property
    def paths(self) -> list[Path]: ...

    @property
    def subject(self) -> str | None: ...

    @property
    def locations(self) -> list[Path | str]: ...

    @property
    def title(self) -> str | None: ...

    @property
    def stamp(self) -> dict[str, object]: ...

    def sections(self) -> Iterator[Section]: ...

    def to_dict(self) -> dict[str, Any]: ...


@dataclass(frozen=True, repr=False)
class Section:
    """One topic of a report. It shows itself in Jupyter."""

    key: str
    title: str
    content: Content
    skipped: str | None = None  # why it has nothing to show
    quiet: bool = False  # a skipped section that the page leaves to the methods to mention
    evaluation: Results | None = field(default=None, compare=False)

    @property
    def frame(self) -> pd.DataFrame:
        """The numbers behind the section."""
        return pd.DataFrame(self.content.data())

    @property
    def charts(self) -> list[Chart]:
        return list(charts_in(self.content.parts))

    @property
    def figures(self) -> list[Figure]:
        """Every figure. Edits to them show when the section is next shown or added."""
        return [chart.figure for chart in self.charts]

    @property
    def figure(self) -> Figure | None:
        """The leading figure, if the section has one."""
        return next((chart.figure for chart in self.charts), None)

    def begun(self) -> Section:
        """With its figures being drawn meanwhile, if the painter runs."""
        for chart in self.charts:
            _ = chart.drawing
        return self

    def reworded(self, title: str | None, lead: str | None) -> Section:
        if title is None and lead is None:
            return self
        return replace(
            self,
            title=title or self.title,
            content=self.content._replace(lead=self.content.lead if self.skipped else lead or self.content.lead),
        )

    def draw(self, ax: Axes, title: str | None = None) -> Axes:
        """The leading figure, on the caller's axes."""
        if not self.charts:
            raise InputError(
                f"The section {quote(self.title)} has no figure{f', because {self.skipped}' if self.skipped else ''}."
            )
        style.draw_on(ax, title or self.charts[0].title, self.charts[0].draw)
        return ax

    @property
    def stamp(self) -> dict[str, object]:
        return self.evaluation.stamp if self.evaluation else {}

    def fragment(self) -> html.Fragment:
        return html.Fragment(html.section(self), self.key, self.title, self.quiet)

    def _repr_html_(self) -> str:
        return self.fragment().standalone

    def _repr_mimebundle_(self, **_: object) -> html.Output:
        return self.fragment().output(repr(self), **self.stamp)

    def __repr__(self) -> str:
        return wording.one_line(f"{self.title}: {self.content.lead}")


def make_section(key: str, analysis: Analysis, evaluation: Results) -> Section:
    topic = find_topic(key, analysis.task)
    _ = analysis.hashes  # begun now, so that the last section need not wait
    if lacking := topic.lacks(analysis):
        content = Content(f"Skipped, because {lacking}.", [])
        return Section(key, topic.title, content, str(lacking), not topic.always_listed, evaluation)
    content = topic.content(analysis)
    return Section(key, content.title or topic.title, content, evaluation=evaluation)
