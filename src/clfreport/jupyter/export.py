"""`jupyter nbconvert --to clfreport`: the page of a saved notebook."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode

from clfreport.data.errors import InputError
from clfreport.jupyter.cells import cells_of
from clfreport.jupyter.page import image_folders, to_page


class ReportExporter(Exporter):
    export_from_notebook = "clfreport page"
    output_mimetype = "text/html"

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **kw: Any) -> tuple[Any, Any]:
        nb, resources = super().from_notebook_node(nb, resources, **kw)
        cells = cells_of(nb)
        code = [cell for cell in cells if cell.kind == "code" and cell.source.strip()]
        if code and not any(cell.count or cell.outputs for cell in code):
            raise InputError("This notebook has no outputs. Run it and save it first, or add --execute.")
        return to_page(cells, image_folders(nb, Path(resources["metadata"].get("path") or "."))), resources
