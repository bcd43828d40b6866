"""`jupyter nbconvert --to clfreport`: any executed notebook, in the report's look."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode

from clfreport.data.errors import InputError
from clfreport.outputs import foreign, html
from clfreport.outputs.html import Fragment

HIDDEN_TAGS = {"remove-cell", "remove-output"}
OBJECT_OR_PATH = re.compile(r"\[?<|Text\(|\w*Path\(|['\"]?(/|\w:\\)")
IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")


def _encoded(media_type: str, content: str) -> str:
    return base64.b64encode(content.encode()).decode() if content.lstrip().startswith("<") else "".join(content.split())


def _markdown(cell: NotebookNode) -> Fragment:
    text = cell.source
    for name, content in cell.get("attachments", {}).items():
        for kind in set(IMAGES) & set(content):
            text = text.replace(f"(attachment:{name})", f"(data:{kind};base64,{_encoded(kind, content[kind])})")
    return foreign.from_markdown(text)


def _output(output: NotebookNode) -> Iterator[Fragment]:
    """Printed text is left out with the code: it is where local paths and logs end up."""
    if output.output_type == "error" and output.ename != "RequirementError":
        raise InputError(f"This notebook stopped with {output.ename}. Run it to the end, save it, and export again.")
    data, metadata = output.get("data", {}), output.get("metadata", {})
    if html.METADATA_KEY in metadata:
        yield Fragment.from_output(data, metadata)
    elif kind := next((kind for kind in IMAGES if kind in data), None):
        yield foreign.from_image(kind, _encoded(kind, data[kind]), metadata.get(kind, {}).get("alt") or "Figure")
    elif "text/html" in data:
        yield foreign.from_html(data["text/html"])
    elif "text/markdown" in data:
        yield foreign.from_markdown(data["text/markdown"])
    elif data.get("text/plain") and not OBJECT_OR_PATH.match(data["text/plain"]):
        yield foreign.from_text(data["text/plain"])


class ReportExporter(Exporter):
    export_from_notebook = "clfreport page"
    output_mimetype = "text/html"

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **kw: Any) -> tuple[Any, Any]:
        nb, resources = super().from_notebook_node(nb, resources, **kw)
        cells = [
            cell
            for cell in nb.cells
            if not any(tag in HIDDEN_TAGS or tag.startswith("papermill-error") for tag in cell.metadata.get("tags", ()))
        ]
        outputs = [output for cell in cells for output in cell.get("outputs", ())]
        abouts = [output.get("metadata", {}).get(html.METADATA_KEY, {}) for output in reversed(outputs)]
        title = next((about["report_title"] for about in abouts if about.get("report_title")), None)
        heading = cells and cells[0].cell_type == "markdown" and re.match(r"# +(.+)", cells[0].source)
        if heading and not title:
            title, cells[0].source = heading[1], cells[0].source[heading.end() :]
        fragments: list[Fragment] = []
        for cell in cells:
            fragments += [_markdown(cell)] if cell.cell_type == "markdown" else []
            fragments += [fragment for output in cell.get("outputs", ()) for fragment in _output(output)]
        if not outputs and any(cell.cell_type == "code" and not cell.execution_count for cell in cells):
            raise InputError("This notebook has no outputs. Run it and save it first, or add --execute.")
        return html.page(title or html.DEFAULT_TITLE, fragments), resources
