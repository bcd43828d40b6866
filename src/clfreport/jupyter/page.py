"""Cells to a page: their Markdown, their figures and what `Report.add` was given, in order, and nothing else."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from clfreport.data.errors import InputError, listed
from clfreport.jupyter.cells import MAY_FAIL, Cell, Output, content, out_of_date, refuse_failed
from clfreport.outputs import html
from clfreport.outputs.html import METADATA_KEY, Fragment
lazy from clfreport.outputs import markdown

IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")


def about(output: Output) -> Mapping[str, Any]:
    """What this package noted on an output of its own."""
    return output.get("metadata", {}).get(METADATA_KEY, {})


def is_added(output: Output) -> bool:
    return "report_title" in about(output) and "key" in about(output)


def image_in(bundle: Mapping[str, Any]) -> str | None:
    """As a data address."""
    for kind in IMAGES:
        if image := content(bundle, kind):
            image = image.encode() if isinstance(image, str) and image.lstrip().startswith("<") else image
            encoded = base64.b64encode(image).decode() if isinstance(image, bytes) else "".join(image.split())
            return f"data:{kind};base64,{encoded}"
    return None


def figure_in(output: Output) -> Fragment:
    said: Mapping[str, Any] = next((found for kind, found in output["metadata"].items() if kind in IMAGES), {})
    return html.image(str(image_in(output["data"])), said.get("alt") or "Figure", said.get("width"))


def digest(image: str) -> str:
    return hashlib.sha256(image.encode()).hexdigest()


def _markdown(cell: Cell, folders: Sequence[Path]) -> Fragment:
    attached = {f"attachment:{name}": image_in(bundle) for name, bundle in cell.attachments.items()}
    return markdown.from_cell(cell.source, lambda name: attached.get(name) or markdown.read_image(name, folders))


def _fragments(cells: Sequence[Cell], folders: Sequence[Path]) -> Iterator[tuple[int, Fragment]]:
    """Each with its cell's position. A figure that was shown twice, or also added, comes once."""
    shown = {at: cell for at, cell in enumerate(cells) if not cell.is_hidden}
    seen = {about(output).get("figure") for cell in shown.values() for output in cell.outputs}
    has_report = any(is_added(output) for cell in cells for output in cell.outputs)
    for at, cell in shown.items():
        if MAY_FAIL not in cell.tags:
            refuse_failed(cell)
        if cell.kind == "markdown" and cell.source.strip():
            yield at, _markdown(cell, folders)
        for output in cell.outputs:
            data = output.get("data", {})
            if is_added(output) or ("key" in about(output) and not has_report):
                yield at, Fragment.from_output(content(data, "text/html"), about(output))
            elif (image := image_in(data)) and digest(image) not in seen:
                seen.add(digest(image))
                yield at, figure_in(output)


def fragments_of(cells: Sequence[Cell], folders: Sequence[Path] = ()) -> list[Fragment]:
    """Refuses to mix results from before and after a change."""
    found = list(_fragments(cells, folders))
    wanted = [at for at, _ in found]
    # Execution counts start again with each kernel.
    kernels = {at: about(output).get("kernel", 0) for at in wanted for output in cells[at].outputs if is_added(output)}
    stale = {at for at in kernels if kernels[at] < max(kernels.values())} or out_of_date(cells, wanted)
    if stale:
        names = listed([str(cells[at]) for at in sorted(stale)], 20, "“{}”".format)
        raise InputError(f"The page would mix old and new results. Run all cells, or these and then the last: {names}.")
    return [fragment for _, fragment in found]


def _opens_the_page(cell: Cell) -> bool:
    return not cell.is_hidden and bool(
        cell.source.strip() if cell.kind == "markdown" else any(map(is_added, cell.outputs))
    )


def to_page(cells: Sequence[Cell], folders: Sequence[Path] = (), naming: Mapping[str, Any] | None = None) -> str:
    """Every route ends here. The title is the report's if one was given, or else a heading that opens the page."""
    notes = (about(output) for cell in sorted(cells, key=lambda cell: cell.count) for output in cell.outputs)
    naming = naming or [{}, *(note for note in notes if "report_title" in note)][-1]
    title, cells = naming.get("report_title"), list(cells)
    first = next((at for at, cell in enumerate(cells) if _opens_the_page(cell)), None)
    heading = None if first is None or cells[first].kind != "markdown" else re.match(r"\s*# +(.+)", cells[first].source)
    if first is not None and heading and (not title or naming.get("is_untitled") or title == heading[1]):
        title, cells[first] = heading[1], replace(cells[first], source=cells[first].source[heading.end() :])
    return html.page(title or html.DEFAULT_TITLE, fragments_of(cells, folders))


def image_folders(notebook: Mapping[str, Any], folder: Path) -> list[Path]:
    """Where Markdown's images may be. Papermill's output may lie elsewhere than the notebook that it came from."""
    source = notebook["metadata"].get("papermill", {}).get("input_path")
    return [*([Path(source).parent] if isinstance(source, str) else []), folder]
