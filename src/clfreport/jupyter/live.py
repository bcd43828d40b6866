"""The running notebook: its file says which cells exist and in what order, and the kernel what each showed."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from clfreport.data.errors import listed
from clfreport.jupyter.cells import HIDDEN, Cell, Run
from clfreport.jupyter.kernel import Kernel
from clfreport.jupyter.page import is_added, is_for_page
from clfreport.jupyter.saved import Saved

UNSAVED = (
    "The notebook has changed since it was saved, and Markdown, tags and the order of cells come from its file. "
    "Save it, and run this cell again."
)


class Live(NamedTuple):
    cells: list[Cell]  # down to the one that is running
    warnings: list[str]  # of what the page may lack


def _match(cells: Sequence[Cell], runs: Sequence[Run], since: float) -> dict[int, Run]:
    """Each code cell's run: by id or, where the front end has other ids, by its code."""
    code = {at: cell.source for at, cell in enumerate(cells) if cell.kind == "code"}
    by_id = {run.id: run for run in runs if run.id}
    found = {at: by_id[cells[at].id] for at in code if cells[at].id in by_id}
    has_other_ids = not found
    for remembered in (slice(-1, None), slice(None)):  # a cell may have been edited since it was saved
        for source in dict.fromkeys(code.values()):
            places = [at for at in code if at not in found and code[at] == source]
            alike = [run for run in runs if source in run.sources[remembered] and run not in found.values()]
            latest = sorted(alike, key=lambda run: run.number)[-len(places) :]
            found |= dict(zip(places, sorted(latest, key=runs.index), strict=False))
    for run in runs:
        if has_other_ids and run.id and run.began > since and run not in found.values():  # edited before its first run
            left = {source: at for at, source in code.items() if at not in found}
            found |= {left[source]: run for source in difflib.get_close_matches(run.source, left, n=1)}
    return found


def _as_run(cell: Cell, run: Run) -> Cell:
    return replace(cell, source=run.source, count=run.count, outputs=run.outputs, run=run)


def _as_it_stands(cell: Cell, run: Run | None, kernel: Kernel, since: float) -> Cell:
    if run is None or (not cell.source and run.began < since):  # Jupyter never runs a cell that was emptied
        return cell
    if run.is_heard:
        return _as_run(cell, run)
    return replace(cell, run=run, outputs=cell.outputs if since > kernel.began else [])


def _position(cells: Sequence[Cell], key: object) -> int | None:
    return next((at for at, cell in enumerate(cells) if cell.run and cell.run.key == key), None)


def _insert_new(cells: list[Cell], new: Sequence[Run], kernel: Kernel, begun: Run) -> None:
    """Each goes under the cell that ran before it, the first time that it ran for this report."""
    first = {key: number for number, key in reversed(list(enumerate(kernel.log))) if number >= begun.number}
    numbered = {first.get(run.key, run.number): run for run in new}
    for number, run in sorted(numbered.items()):
        before = (_position(cells, key) for key in reversed(kernel.log[:number]))
        at = next((found + 1 for found in before if found is not None), 0)
        last = _position(cells, kernel.current.key)
        if last is not None and number >= begun.number and not kernel.current.is_over:
            at = min(at, last)  # the cell before it is often the one that saves
        cells.insert(at, _as_run(Cell(""), run))


def _down_to_running(cells: list[Cell], kernel: Kernel) -> list[Cell]:
    last = _position(cells, kernel.current.key)
    if last is None or kernel.current.is_over:  # a button may save while no cell runs
        return cells
    return cells[: last + 1]


def _warnings(cells: Sequence[Cell], left_out: Sequence[Cell]) -> list[str]:
    warnings = [
        f"The cell {cell} stopped with {cell.error}, so the page may lack what it shows."
        for cell in cells
        if cell.has_failed
    ]
    if left_out:
        names = listed(left_out, 20, str)
        warnings.append(
            f"These cells have not run since the report was begun, so the page lacks them: {names}. "
            "Run all cells or, if you have deleted these, save the notebook."
        )
    return warnings


def live_notebook(kernel: Kernel, saved: Saved | None, begun: Run, is_whole: bool) -> Live:
    """As near as can be known to what is on the screen, for a report that was made in the run `begun`.

    `is_whole` says that the report takes Markdown and figures, as well as what it was given.

    A new report starts empty: under its cell, only what has run since then counts. So running all cells sheds
    those that were deleted or emptied, though the file may not show it yet.
    """
    written = saved.cells if saved else []
    since = saved.time if saved else 0.0
    is_being_edited = saved is not None and not kernel.is_batch
    is_wanted = is_for_page if is_whole else is_added
    runs = list(kernel.runs.values())
    matched = _match(written, runs, since)
    cells = [_as_it_stands(cell, matched.get(at), kernel, since) for at, cell in enumerate(written)]
    edited = [run for at, run in matched.items() if run.began > since and run.source != written[at].source]

    # A cell that is not in the file is new if it ran after the save, and else deleted.
    new = [run for run in runs if run.began > since and run not in matched.values()]
    # With no id, it may as well be a hidden cell's edit, or from a console.
    doubtful = [run for run in new if is_being_edited and not run.id]
    _insert_new(cells, new, kernel, begun)
    cells = _down_to_running(cells, kernel)

    top = _position(cells, begun.key) or 0
    standing = []
    left_out = []
    is_unsaved = False
    for at, cell in enumerate(cells):
        shows_something = not cell.is_hidden and any(map(is_wanted, cell.outputs))
        counts = cell.run is not None and (at < top or cell.run.number >= begun.number)
        if cell.kind != "code":
            standing.append(cell)
        elif counts and cell.run in doubtful:
            standing.append(replace(cell, tags=(HIDDEN,)))
            is_unsaved |= shows_something
        elif counts:
            standing.append(cell)
            is_unsaved |= is_whole and cell.run in (*edited, *new)
        elif shows_something and at > top and cell.run not in new:
            left_out.append(cell)
    warnings = _warnings(standing, left_out)
    if is_unsaved and is_being_edited:
        warnings.append(UNSAVED)
    return Live(standing, warnings)
