"""An ordered set of sections and notes, saved as one page."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clfreport.data.errors import InputError
from clfreport.jupyter.cell_runs import Run, kernel_cells
from clfreport.outputs import html
from clfreport.outputs.files import PathLike, default_html_path, write_files
from clfreport.outputs.section import Results, Section
from clfreport.plots import painter
from clfreport.sections.parts import paint


@dataclass(frozen=True)
class _Entry:
    fragment: html.Fragment
    evaluation: Results | None
    run: Run | None

    @property
    def cell(self) -> str | None:
        return self.run.cell if self.run else None

    def same_as(self, other: "_Entry") -> bool:
        if self.run != other.run or self.evaluation is not other.evaluation:
            return False
        return self.fragment.key == other.fragment.key if self.evaluation else self.fragment == other.fragment


def _fragment(item: Any) -> html.Fragment:
    if isinstance(item, Section):
        return item.fragment()
    from clfreport.outputs import foreign

    if isinstance(item, str):
        return foreign.from_markdown(item)
    if hasattr(item, "to_html") and hasattr(item, "data"):  # a pandas Styler, whose own HTML is not escaped
        item = item.data
    if hasattr(item, "iloc") or hasattr(item, "to_pandas"):
        return foreign.from_frame(item)
    figure = item if hasattr(item, "get_suptitle") else getattr(item, "figure", item)
    if hasattr(figure, "savefig"):
        fragment = foreign.from_figure(figure)
        if kernel_cells() and "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close(figure)  # or the notebook would show it twice
        return fragment
    raise InputError(f"A report takes a section, Markdown text, a figure or a DataFrame, not a {type(item).__name__}.")


def _display(output: html.Output) -> None:
    if kernel_cells():
        from IPython.display import display

        display(output.data, metadata=output.metadata, raw=True)


class Report:
    """Keeps what is added to it, in order. In a notebook, running a cell again replaces what it added."""

    def __init__(self, title: str | None = None, items: Iterable[object] = ()) -> None:
        self._title = title
        items = list(items)
        if kernel_cells() and not items:  # that call also begins to follow which cells run
            painter.start()
        paint(chart for item in items if isinstance(item, Section) for chart in item.charts)
        self._entries = [_Entry(_fragment(item), getattr(item, "evaluation", None), None) for item in items]

    def add(self, item: object) -> None:
        """Show and keep a section, Markdown text, a matplotlib figure or a DataFrame."""
        cells = kernel_cells()
        run = cells.current if cells else None
        entry = _Entry(_fragment(item), item.evaluation if isinstance(item, Section) else None, run)
        self._keep(entry)
        plain = repr(item) if isinstance(item, Section) else "Added to the report."
        _display(entry.fragment.output(plain, report_title=self.title))

    def _keep(self, entry: _Entry) -> None:
        """In place of its twin, or else with what the same cell added, less what an earlier run of it did."""
        twins = [at for at, other in enumerate(self._entries) if other.same_as(entry)]
        own = [at for at, other in enumerate(self._entries) if other.cell == entry.cell]
        if twins:
            self._entries[twins[0]] = entry
        else:
            self._entries.insert(own[-1] + 1 if own and entry.run else len(self._entries), entry)
        self._entries = [other for other in self._entries if other.cell != entry.cell or other.run == entry.run]

    def _standing(self) -> list[_Entry]:
        cells = kernel_cells()
        if not cells:
            return self._entries
        entries = [entry for entry in self._entries if entry.run is None or cells.stands(entry.run)]
        order, places, place = {cell: at for at, cell in enumerate(cells.saved_order())}, [], -1
        for entry in entries:  # a cell that is not saved yet stays after the one added before it
            place = order.get(entry.cell or "", place)
            places.append(place)
        return [entries[at] for at in sorted(range(len(entries)), key=places.__getitem__)]

    @property
    def _evaluations(self) -> list[Results]:
        return [entry.evaluation for entry in self._entries if entry.evaluation]

    @property
    def title(self) -> str:
        """As given here or to `evaluate`, or else named after the input."""
        first = next(iter(self._evaluations), None)
        if given := self._title or (first and first.title):
            return str(given)
        return f"{html.DEFAULT_TITLE}: {first.paths[0].name}" if first and len(first.paths) == 1 else html.DEFAULT_TITLE

    @title.setter
    def title(self, title: str | None) -> None:
        self._title = title

    def to_html(self) -> str:
        return html.page(self.title, [entry.fragment for entry in self._standing()])

    def _repr_html_(self) -> str:
        return "".join(entry.fragment.standalone for entry in self._standing() if not entry.fragment.quiet)

    def save(self, html_path: PathLike | None = None, json_path: PathLike | None = None) -> Path:
        """Write the page; by default x.csv gives x.report.html in the current folder.

        `json_path` also gets the results of the first section's evaluation.
        """
        painter.stop()
        standing = self._standing()
        first = next((entry.evaluation for entry in standing if entry.evaluation), None)
        if not standing or (json_path and not first):
            raise InputError("The report has no sections yet. Run the cells that add them, then save again.")
        source = first.paths[0] if first and first.paths else None
        target = Path(str(html_path)).expanduser() if html_path else default_html_path(source)
        texts = [(target, self.to_html())]
        if json_path and first:
            data = json.dumps(first.to_dict(), ensure_ascii=False, allow_nan=False)
            texts.append((Path(str(json_path)).expanduser(), data + "\n"))
        write_files(texts, [path for evaluation in self._evaluations for path in evaluation.paths])
        saved = {"saved": [str(path) for path, _ in texts], "verdict": repr(first) if first else ""}
        _display(html.Output({"text/plain": f"Saved {' and '.join(saved['saved'])}"}, {html.METADATA_KEY: saved}))
        return target
