"""An ordered set of sections and notes, saved as one page."""

import gc
import json
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from clfreport.data import urls
from clfreport.data.errors import InputError
from clfreport.data.imports import import_quickly
from clfreport.jupyter.cells import Cell, Output, image_in
from clfreport.jupyter.kernel import Kernel, running_kernel
from clfreport.jupyter.saved import Saved, find_saved, read_notebooks
from clfreport.outputs import files
from clfreport.outputs.files import Location, PathLike
from clfreport.plots import painter

# Lazy, so that a notebook's `Report()` starts the painter before the numerical libraries load.
lazy from clfreport.jupyter import live, lost, page, stale
lazy from clfreport.outputs import foreign, html, markdown
lazy from clfreport.outputs.section import Results, Section
lazy from clfreport.outputs.summary import to_markdown


class _Draft(NamedTuple):
    """What a page would be made from now."""

    cells: list[Cell]
    file: Saved | None = None  # where its Markdown is from
    warnings: Sequence[str] = ()

    @property
    def folders(self) -> list[Path]:
        return self.file.folders if self.file else []


def _figure_of(item: Any) -> Any:
    """Given a figure, axes or one of seaborn's grids."""
    if isinstance(item, Section) or hasattr(item, "columns"):
        return None
    figure = item if hasattr(item, "get_suptitle") else getattr(item, "figure", None)
    return figure if hasattr(figure, "savefig") else None


def _is_blank(figure: Any) -> bool:
    return figure.get_children() == [figure.patch]


def _fragment(item: Any) -> html.Fragment:
    if isinstance(item, Section):
        return item.fragment()
    if isinstance(item, str):
        return markdown.from_text(item)
    if hasattr(item, "template_string"):
        return foreign.from_styler(item)
    if hasattr(item, "iloc") or hasattr(item, "to_pandas"):
        return foreign.from_frame(item)
    figure = _figure_of(item)
    if figure is None:
        raise InputError(
            f"A report takes a section, Markdown text, a figure or a DataFrame, not a {type(item).__name__}."
        )
    if _is_blank(figure):
        raise InputError("That figure is empty. After plt.show(), pyplot starts a new one: add the figure before that.")
    return foreign.from_figure(figure)


def _prepare(kernel: Kernel, is_notebook: bool) -> None:
    """Sections will follow, so start on what they need."""
    painter.start()
    if kernel.is_batch and is_notebook:
        import_quickly("clfreport.outputs.section")
        import_quickly("pandas")  # Arrow would, at the first read
        gc.freeze()  # or every collection, and the kernel's exit, would search all the libraries' objects


class Report:
    """Keeps what is added to it, in order. In a notebook, running a cell again replaces what it added.

    With `notebook=True`, the page also has the running notebook's Markdown cells and figures. Where its file
    cannot be found, give the path instead.
    """

    def __init__(
        self, title: str | None = None, items: Iterable[object] = (), *, notebook: bool | PathLike = False
    ) -> None:
        self._title = title
        self._notebook = notebook
        self._kernel = running_kernel()
        self._begun = self._kernel.current if self._kernel else None
        self._loose: dict[object, Output] = {}  # what no cell holds. The same section or note again replaces it
        self._added: list[tuple[Output, Section | None]] = []
        items = [item.begun() if isinstance(item, Section) else item for item in items]
        if self._kernel and not items:
            _prepare(self._kernel, bool(notebook))
        for item in items:
            self._add_loose(item)

    def _output(self, item: object, fragment: html.Fragment, **more: object) -> Output:
        """An item as a cell would show it. It is remembered as this report's."""
        section = item if isinstance(item, Section) else None
        if section:
            data, metadata = fragment.output(repr(section), **section.stamp)
        else:
            data, metadata = fragment.output("Added to the report.", **more)
        output = {"output_type": "display_data", "data": data, "metadata": metadata}
        self._forget_replaced()
        self._added.append((output, section))
        metadata[html.METADATA_KEY] |= self._naming()
        return output

    def _forget_replaced(self) -> None:
        runs = self._kernel.runs.values() if self._kernel else ()
        held = {id(output) for run in runs for output in run.outputs} | set(map(id, self._loose.values()))
        self._added = [(output, section) for output, section in self._added if id(output) in held]

    def _add_loose(self, item: object) -> None:
        fragment = _fragment(item)
        evaluation = item.evaluation if isinstance(item, Section) else None
        identity = (evaluation, fragment.key) if evaluation else fragment
        self._loose[identity] = self._output(item, fragment)

    def add(self, item: object) -> None:
        """Show and keep a section, Markdown text, a matplotlib figure, a DataFrame or a Styler."""
        kernel = self._kernel
        if not kernel:
            self._add_loose(item)
            return
        if kernel.is_batch and not self._evaluations and isinstance(item, Section) and item.evaluation:
            # The cells below will want them, and nobody is waiting on this one.
            for section in item.evaluation.sections():
                section.begun()
        if figure := _figure_of(item):
            self._add_figure(figure, kernel)
        else:
            kernel.add(self._output(item, _fragment(item)))

    def _add_figure(self, figure: Any, kernel: Kernel) -> None:
        """Once, though the cell may show it too. After `plt.show()`, `plt.gcf()` is blank and stands for the last."""
        outputs = kernel.current.outputs
        shown = {image: at for at, output in enumerate(outputs) if (image := image_in(output.get("data", {})))}
        image = list(shown)[-1] if shown and _is_blank(figure) else kernel.image_of(figure)
        if image and image in shown:
            at = shown[image]
            outputs[at] = self._output(figure, page.figure_in(outputs[at]), figure=page.digest(image))
        else:
            kernel.add(self._output(figure, _fragment(figure), figure=image and page.digest(image)))
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close(figure)

    def _file(self, kernel: Kernel) -> Saved | None:
        if isinstance(self._notebook, bool):
            return find_saved(kernel)
        for file in read_notebooks([Path(self._notebook)]):
            return file
        raise InputError(f"Cannot read the notebook {self._notebook}. Correct the path that Report is given.")

    def _own_only(self, cells: Iterable[Cell]) -> list[Cell]:
        """Without Markdown, and with no output but errors and what this report was given."""
        own = {id(output) for output, _ in self._added}
        return [
            replace(cell, outputs=[one for one in cell.outputs if id(one) in own or one["output_type"] == "error"])
            for cell in cells
            if cell.kind == "code"
        ]

    def _draft(self) -> _Draft:
        """Refuses to mix an evaluation with one that has replaced it."""
        loose = Cell("", outputs=list(self._loose.values()))
        kernel = self._kernel
        if not kernel or not self._begun or not (self._notebook or len(self._added) > len(self._loose)):
            return _Draft([loose])
        kernel.show_open_figures()
        file = self._file(kernel)
        cells, warnings = live.live_notebook(kernel, file, self._begun, is_whole=bool(self._notebook))
        if not (file and self._notebook):
            cells = self._own_only(cells)
        stale.check_live(cells)
        if not self._notebook:
            return _Draft([loose, *cells], None, warnings)
        if not file:
            warnings.append(lost.warning(kernel))
        return _Draft([loose, *cells], file, warnings)

    @property
    def _evaluations(self) -> list[Results]:
        return [section.evaluation for _, section in self._added if section and section.evaluation]

    def _naming(self, first: Results | None = None) -> dict[str, object]:
        first = first or next(iter(self._evaluations), None)
        if given := self._title or (first and first.title):
            return {"report_title": str(given)}
        named = f": {first.subject}" if first and first.subject else ""
        return {"report_title": html.DEFAULT_TITLE + named, "is_untitled": True}

    def _sections_on(self, cells: list[Cell]) -> list[Section]:
        sections = {id(output): section for output, section in self._added}
        return [section for _, output in page.page_outputs(cells) if (section := sections.get(id(output)))]

    def _first_on(self, cells: list[Cell]) -> Results | None:
        return next((section.evaluation for section in self._sections_on(cells) if section.evaluation), None)

    @property
    def title(self) -> str:
        """As given here or to `evaluate`, or else named after the input."""
        return str(self._naming()["report_title"])

    @title.setter
    def title(self, title: str | None) -> None:
        self._title = title

    def _page(self, draft: _Draft) -> str:
        return page.to_page(draft.cells, draft.folders, self._naming(self._first_on(draft.cells)))

    def to_html(self) -> str:
        return self._page(self._draft())

    def _repr_html_(self) -> str:
        draft = self._draft()
        fragments = page.fragments_of(draft.cells, draft.folders)
        return "".join(fragment.standalone for fragment in fragments if not fragment.quiet)

    def _text_for(self, target: Location, draft: _Draft) -> str:
        if files.ending(target) not in files.SUMMARIES:
            return self._page(draft)
        title = self._naming(self._first_on(draft.cells))["report_title"]
        return to_markdown(str(title), self._sections_on(draft.cells))

    def _announce(self, kernel: Kernel, written: Sequence[Location], draft: _Draft) -> None:
        first = self._first_on(draft.cells)
        paths = [urls.shown(path) for path in written]
        said = f"Saved {' and '.join(paths)}"
        if draft.file and not kernel.is_batch:  # a change to Markdown alone cannot be seen from here
            when = time.strftime("%H:%M:%S", time.localtime(draft.file.time))
            said += f", with the Markdown of {draft.file.path.name} as saved at {when}"
        about = {"saved": paths, "verdict": repr(first) if first else "", **self._naming(first)}
        kernel.show({"data": {"text/plain": said}, "metadata": {html.METADATA_KEY: about}})
        if kernel.announces_saves:
            kernel.tell_terminal(f"\n{said}")  # off the line of papermill's progress bar
        for warning in draft.warnings:
            kernel.warn(warning)

    def save(self, html_path: PathLike | Sequence[PathLike] | None = None, json_path: PathLike | None = None) -> Any:
        """Write the page; by default x.csv gives x.report.html in the current folder.

        A name that ends in .md gets a Markdown summary, and a list gets each of its names. Any may be a URL.
        `json_path` also gets the results of the first section's evaluation. Gives the first path.
        """
        given = html_path if isinstance(html_path, list | tuple) else [html_path]
        pages = [files.to_location(one) for one in given if one]
        results = [files.to_location(json_path)] if json_path else []
        files.check_endings(pages, results)
        painter.stop()
        draft = self._draft()
        first = self._first_on(draft.cells)
        has_additions = any(page.is_added(output) for cell in draft.cells for output in cell.outputs)
        if not has_additions or (results and not first):
            raise InputError("The report has no sections yet. Run the cells that add them, then save again.")
        if not pages:
            pages = [files.default_html_path(first.paths[0] if first and first.paths else None)]
        if self._kernel and self._notebook and not draft.file:
            lost.check_not_poorer(self._kernel, pages)
        texts = [(one, self._text_for(one, draft)) for one in pages]
        if first:
            texts += [(one, json.dumps(first.to_dict(), ensure_ascii=False, allow_nan=False) + "\n") for one in results]
        files.write_files(texts, [one for evaluation in self._evaluations for one in evaluation.locations])
        if self._kernel:
            self._announce(self._kernel, [path for path, _ in texts], draft)
        return pages[0]
