"""Cells to a page: their Markdown, their figures and what `Report.add` was given, in order, and nothing else."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from clfreport.jupyter.cells import IMAGES, Cell, Output, content, image_in
from clfreport.outputs import html
from clfreport.outputs.html import METADATA_KEY, Fragment
lazy from clfreport.outputs import markdown

NEEDS_FILE = "\n<!-- With a notebook's own Markdown or figures. -->"  # so that a page without them cannot replace it


def about(output: Output) -> Mapping[str, Any]:
    """What this package noted on an output of its own."""
    return output.get("metadata", {}).get(METADATA_KEY, {})


def is_added(output: Output) -> bool:
    return "report_title" in about(output) and "key" in about(output)


def is_for_page(output: Output) -> bool:
    return is_added(output) or bool(image_in(output.get("data", {})))


def figure_in(output: Output) -> Fragment:
    said: Mapping[str, Any] = next((found for kind, found in output["metadata"].items() if kind in IMAGES), {})
    return html.image(str(image_in(output["data"])), said.get("alt") or "Figure", said.get("width"))


def digest(image: str) -> str:
    return hashlib.sha256(image.encode()).hexdigest()


def _markdown(cell: Cell, folders: Sequence[Path]) -> Fragment:
    attached = {f"attachment:{name}": image_in(bundle) for name, bundle in cell.attachments.items()}
    return markdown.from_cell(cell.source, lambda name: attached.get(name) or markdown.read_image(name, folders))


def page_outputs(cells: Sequence[Cell]) -> Iterator[tuple[int, Output]]:
    """Each with its cell's position. A figure that was shown twice, or also added, comes once."""
    outputs = [(at, output) for at, cell in enumerate(cells) if not cell.is_hidden for output in cell.outputs]
    seen = {about(output).get("figure") for _, output in outputs}
    has_report = any(is_added(output) for cell in cells for output in cell.outputs)
    for at, output in outputs:
        image = image_in(output.get("data", {}))
        if is_added(output) or ("key" in about(output) and not has_report):
            yield at, output
        elif image and digest(image) not in seen:
            seen.add(digest(image))
            yield at, output


def _has_words(cell: Cell) -> bool:
    return cell.kind == "markdown" and bool(cell.source.strip()) and not cell.is_hidden


def _needs_file(cells: Sequence[Cell]) -> bool:
    return any(map(_has_words, cells)) or any("key" not in about(output) for _, output in page_outputs(cells))


def fragments_of(cells: Sequence[Cell], folders: Sequence[Path] = ()) -> list[Fragment]:
    placed = []
    for at, cell in enumerate(cells):
        if _has_words(cell):
            placed.append((at, _markdown(cell, folders)))
    for at, output in page_outputs(cells):
        if "key" in about(output):
            placed.append((at, Fragment.from_output(content(output["data"], "text/html"), about(output))))
        else:
            placed.append((at, figure_in(output)))
    return [fragment for _, fragment in sorted(placed, key=lambda pair: pair[0])]


def _opens_the_page(cell: Cell) -> bool:
    return _has_words(cell) or (not cell.is_hidden and any(map(is_added, cell.outputs)))


def _opening_heading(cells: Sequence[Cell]) -> tuple[int, re.Match[str]] | None:
    """The `#` heading that opens the page, if one does, with its cell's position."""
    first = next((at for at, cell in enumerate(cells) if _opens_the_page(cell)), None)
    if first is None or cells[first].kind != "markdown":
        return None
    heading = re.match(r"\s*# +(.+)", cells[first].source)
    return (first, heading) if heading else None


def _latest_naming(cells: Sequence[Cell]) -> Mapping[str, Any]:
    notes = [about(output) for cell in sorted(cells, key=lambda cell: cell.count) for output in cell.outputs]
    return next((note for note in reversed(notes) if "report_title" in note), {})


def to_page(cells: Sequence[Cell], folders: Sequence[Path] = (), naming: Mapping[str, Any] | None = None) -> str:
    """Every route ends here. The title is the report's if one was given, or else a heading that opens the page."""
    naming = naming or _latest_naming(cells)
    title = naming.get("report_title")
    cells = list(cells)
    mark = NEEDS_FILE if _needs_file(cells) else ""
    if opening := _opening_heading(cells):
        at, heading = opening
        if not title or naming.get("is_untitled") or title == heading[1]:
            title = heading[1]
            cells[at] = replace(cells[at], source=cells[at].source[heading.end() :])
    return html.page(title or html.DEFAULT_TITLE, fragments_of(cells, folders)) + mark
