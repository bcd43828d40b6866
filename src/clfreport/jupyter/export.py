"""`jupyter nbconvert --to clfreport`: the page of a saved notebook."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode

from clfreport.data.errors import InputError
from clfreport.jupyter.cells import Cell, cells_of
from clfreport.jupyter.page import about, to_page
from clfreport.jupyter.saved import image_folders
from clfreport.jupyter.stale import check_saved


def _down_to_last_save(cells: list[Cell]) -> list[Cell]:
    saves = [at for at, cell in enumerate(cells) if any("saved" in about(output) for output in cell.outputs)]
    return cells[: saves[-1] + 1] if saves else cells


def _check_complete(cells: list[Cell]) -> None:
    code = [cell for cell in cells if cell.has_code]
    if code and not any(cell.count or cell.outputs for cell in code):
        raise InputError("This notebook has no outputs. Run it and save it first, or add --execute.")
    for cell in code:
        if cell.has_failed:
            raise InputError(
                f"The cell {cell} stopped with {cell.error}. Correct or delete it, run all cells and save the notebook."
            )


class ReportExporter(Exporter):
    export_from_notebook = "clfreport page"
    output_mimetype = "text/html"

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **kw: Any) -> tuple[Any, Any]:
        nb, resources = super().from_notebook_node(nb, resources, **kw)
        cells = _down_to_last_save(cells_of(nb))
        _check_complete(cells)
        check_saved(cells)
        return to_page(cells, image_folders(nb, Path(resources["metadata"].get("path") or "."))), resources
