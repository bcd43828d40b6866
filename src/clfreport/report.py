"""An ordered set of sections and notes, saved as one page."""

import gc
import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clfreport.data import urls
from clfreport.data.errors import InputError
from clfreport.data.imports import import_quickly
from clfreport.jupyter import page, saved
from clfreport.jupyter.cells import MAY_FAIL, Cell, Output
from clfreport.jupyter.kernel import Kernel, Run, running_kernel
from clfreport.outputs import foreign, html
from clfreport.outputs.files import (
    SUMMARIES,
    PathLike,
    check_endings,
    default_html_path,
    ending,
    to_location,
    write_files,
)
from clfreport.outputs.section import Results, Section
from clfreport.outputs.summary import to_markdown
from clfreport.plots import painter
lazy from clfreport.outputs import markdown


@dataclass(frozen=True)
class _Entry:
    output: Output
    section: Section | None
    identity: object  # what is added again under the same identity replaces it
    run: Run | None  # None if its place does not follow a cell's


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


class Report:
    """Keeps what is added to it, in order. In a notebook, running a cell again replaces what it added.

    With `notebook=True`, the page also has the running notebook's Markdown cells and figures.
    """

    def __init__(self, title: str | None = None, items: Iterable[object] = (), *, notebook: bool = False) -> None:
        self._title, self._is_notebook = title, notebook
        items = [item.begun() if isinstance(item, Section) else item for item in items]
        if (kernel := running_kernel()) and not items:
            painter.start()
            if kernel.is_batch and notebook:
                import_quickly("pandas")  # Arrow would, at the first read
                gc.freeze()  # or every collection, and the kernel's exit, would search all the libraries' objects
        self._entries = [self._entry(item, _fragment(item), None) for item in items]

    def _entry(self, item: object, fragment: html.Fragment, run: Run | None, **more: object) -> _Entry:
        section = item if isinstance(item, Section) else None
        evaluation, kernel = section.evaluation if section else None, running_kernel()
        plain = repr(section) if section else "Added to the report."
        data, metadata = fragment.output(plain, report_title=None, kernel=kernel.began if kernel else 0, **more)
        output = {"output_type": "display_data", "data": data, "metadata": metadata}
        return _Entry(output, section, (id(evaluation), fragment.key) if evaluation else fragment, run)

    def add(self, item: object) -> None:
        """Show and keep a section, Markdown text, a matplotlib figure, a DataFrame or a Styler."""
        kernel = running_kernel()
        if kernel and kernel.is_batch and not self._evaluations and isinstance(item, Section) and item.evaluation:
            for (
                section
            ) in item.evaluation.sections():  # the cells below will want them, and nobody is waiting on this one
                section.begun()
        if not kernel:
            self._keep(item, _fragment(item), None)
        elif figure := _figure_of(item):
            self._add_figure(figure, kernel)
        else:
            kernel.add(self._keep(item, _fragment(item), kernel))

    def _add_figure(self, figure: Any, kernel: Kernel) -> None:
        """Once, though the cell may show it too. After `plt.show()`, `plt.gcf()` is blank and stands for the last."""
        outputs = kernel.current.outputs
        shown = {image: at for at, output in enumerate(outputs) if (image := page.image_in(output.get("data", {})))}
        image = list(shown)[-1] if shown and _is_blank(figure) else page.image_in(kernel.as_image(figure)["data"])
        if image and image in shown:
            at = shown[image]
            outputs[at] = self._keep(figure, page.figure_in(outputs[at]), kernel, figure=page.digest(image))
        else:
            kernel.add(self._keep(figure, _fragment(figure), kernel, figure=image and page.digest(image)))
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close(figure)

    def _keep(self, item: object, fragment: html.Fragment, kernel: Kernel | None, **more: object) -> Output:
        follows = kernel and (self._is_notebook or not kernel.is_batch)
        entry = self._entry(item, fragment, kernel.current if kernel and follows else None, **more)
        live = [None, *kernel.runs.values()] if kernel else [None]
        entries = {(other.identity, other.run): other for other in self._entries if other.run in live}
        self._entries = list((entries | {(entry.identity, entry.run): entry}).values())
        entry.output["metadata"][html.METADATA_KEY] |= self._naming()
        return entry.output

    def _cells(self) -> tuple[list[Cell], list[Path], str]:
        """The cells that make the page, where their images are, and what the author should know of them."""
        cells = [Cell("", outputs=[entry.output for entry in self._entries if not entry.run])]
        kernel = running_kernel()
        if not kernel or not (self._is_notebook or any(entry.run for entry in self._entries)):
            return cells, [], ""
        kernel.show_open_figures()
        file = saved.find_saved(kernel)
        current, is_behind = saved.current_cells(kernel, file)
        if file and self._is_notebook:
            return cells + current, file.folders, "" if kernel.is_batch else saved.freshness(file, is_behind)
        own = {id(entry.output) for entry in self._entries}
        for cell in current:
            outputs = [output for output in cell.outputs if id(output) in own or output["output_type"] == "error"]
            if cell.kind == "code":
                cells.append(replace(cell, outputs=outputs, tags=(*cell.tags, MAY_FAIL)))
        return cells, [], saved.NO_FILE if self._is_notebook else ""

    @property
    def _evaluations(self) -> list[Results]:
        return [entry.section.evaluation for entry in self._entries if entry.section and entry.section.evaluation]

    def _naming(self, first: Results | None = None) -> dict[str, object]:
        first = first or next(iter(self._evaluations), None)
        if given := self._title or (first and first.title):
            return {"report_title": str(given)}
        named = f": {first.subject}" if first and first.subject else ""
        return {"report_title": html.DEFAULT_TITLE + named, "is_untitled": True}

    def _sections_on(self, cells: list[Cell]) -> list[Section]:
        sections = {id(entry.output): entry.section for entry in self._entries}
        outputs = (output for cell in cells if not cell.is_hidden for output in cell.outputs)
        return [section for output in outputs if (section := sections.get(id(output)))]

    def _first_on(self, cells: list[Cell]) -> Results | None:
        return next((section.evaluation for section in self._sections_on(cells) if section.evaluation), None)

    @property
    def title(self) -> str:
        """As given here or to `evaluate`, or else named after the input."""
        return str(self._naming()["report_title"])

    @title.setter
    def title(self, title: str | None) -> None:
        self._title = title

    def to_html(self) -> str:
        cells, folders, _ = self._cells()
        return page.to_page(cells, folders, self._naming(self._first_on(cells)))

    def _repr_html_(self) -> str:
        cells, folders, _ = self._cells()
        return "".join(fragment.standalone for fragment in page.fragments_of(cells, folders) if not fragment.quiet)

    def save(self, html_path: PathLike | Sequence[PathLike] | None = None, json_path: PathLike | None = None) -> Any:
        """Write the page; by default x.csv gives x.report.html in the current folder.

        A name that ends in .md gets a Markdown summary, and a list gets each of its names. Any may be a URL.
        `json_path` also gets the results of the first section's evaluation. Gives the first path.
        """
        given = html_path if isinstance(html_path, list | tuple) else [html_path]
        pages, results = ([to_location(one) for one in group if one] for group in (given, [json_path]))
        check_endings(pages, results)
        painter.stop()
        cells, folders, remark = self._cells()
        first = self._first_on(cells)
        text = page.to_page(cells, folders, self._naming(first))
        if not any(page.is_added(output) for cell in cells for output in cell.outputs) or (json_path and not first):
            raise InputError("The report has no sections yet. Run the cells that add them, then save again.")
        if not pages:
            pages = [default_html_path(first.paths[0] if first and first.paths else None)]
        title = str(self._naming(first)["report_title"])
        texts = [
            (one, to_markdown(title, self._sections_on(cells)) if ending(one) in SUMMARIES else text) for one in pages
        ]
        if first:
            texts += [(one, json.dumps(first.to_dict(), ensure_ascii=False, allow_nan=False) + "\n") for one in results]
        write_files(texts, [one for evaluation in self._evaluations for one in evaluation.locations])
        if kernel := running_kernel():
            paths = [urls.shown(path) for path, _ in texts]
            about = {"saved": paths, "verdict": repr(first) if first else "", **self._naming(first)}
            kernel.show(
                {"data": {"text/plain": f"Saved {' and '.join(paths)}"}, "metadata": {html.METADATA_KEY: about}}
            )
            if remark:
                kernel.tell(remark)
        return pages[0]
