"""The running notebook's cells: Markdown, tags and order from its file, and outputs from the kernel."""

import difflib
import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

lazy import psutil

from clfreport.jupyter.cells import HIDDEN, INJECTED, Cell, cells_of
from clfreport.jupyter.kernel import Kernel, Run
from clfreport.jupyter.page import image_folders

NO_FILE = (
    "The notebook's file was not found, so its Markdown cells and figures are not on the page: only what report.add "
    "was given. Pass the file's path as the parameter PAPERMILL_OUTPUT_PATH, or export it with "
    "`jupyter nbconvert --to clfreport`."
)


class Saved(NamedTuple):
    path: Path
    cells: list[Cell]
    folders: list[Path]
    time: float


def _paths(kernel: Kernel) -> Iterator[Path]:
    named = [kernel.shell.user_ns.get(name) for name in ("PAPERMILL_OUTPUT_PATH", "__vsc_ipynb_file__")]
    folders = [Path(), Path(os.environ.get("PWD", "."))]  # papermill's --cwd moves both processes
    if kernel.is_batch:
        with suppress(psutil.Error):
            for parent in psutil.Process().parents()[:2]:  # on Windows, a launcher comes between
                named += [word for word in reversed(parent.cmdline()) if word.endswith(".ipynb")]
                folders.append(Path(parent.cwd()))
    named.append(os.environ.get("JPY_SESSION_NAME"))
    return (folder / str(name) for name in named if name for folder in folders)


def _is_running(kernel: Kernel, cells: Sequence[Cell]) -> bool:
    """Whether a file is this kernel's notebook. One that is run from the top must match all that ran."""
    code = [cell.source.strip() for cell in cells if cell.kind == "code"]
    if not kernel.is_batch:
        return any(
            run.sources[-1] in code or run.id in {cell.id for cell in cells} - {""} for run in kernel.runs.values()
        )
    ran, written = (
        [t.strip() for t in texts if t.strip() and not t.startswith(INJECTED)] for texts in (kernel.history, code)
    )
    return ran == written[: len(ran)]


def find_saved(kernel: Kernel) -> Saved | None:
    for path in _paths(kernel):
        with suppress(OSError, ValueError, KeyError, TypeError):
            notebook = json.loads(path.read_bytes())
            if _is_running(kernel, cells := cells_of(notebook)):
                return Saved(path, cells, image_folders(notebook, path.parent), path.stat().st_mtime)
    return None


def _match(cells: Sequence[Cell], runs: Sequence[Run], since: float) -> dict[int, Run]:
    """Each code cell's run: by id or, where the front end has other ids, by its code."""
    free = {at: cell.source.strip() for at, cell in enumerate(cells) if cell.kind == "code"}
    found = {at: run for at in free for run in runs if run.id and run.id == cells[at].id}
    has_other_ids = not found
    for remembered in (slice(-1, None), slice(None)):  # a cell may have been edited since it was saved
        for source in dict.fromkeys(free.values()):
            places = [at for at in free if at not in found and free[at] == source]
            alike = [run for run in runs if source in run.sources[remembered] and run not in found.values()]
            latest = sorted(alike, key=lambda run: run.count)[-len(places) :]
            found |= dict(zip(places, sorted(latest, key=runs.index), strict=False))
    for run in runs:
        if has_other_ids and run.id and run.began > since and run not in found.values():  # edited before its first run
            left = {source: at for at, source in free.items() if at not in found}
            found |= {left[source]: run for source in difflib.get_close_matches(run.sources[-1], left, n=1)}
    return found


def _as_run(cell: Cell, run: Run) -> Cell:
    return replace(cell, source=run.sources[-1], count=run.count, outputs=run.outputs)


def current_cells(kernel: Kernel, saved: Saved | None) -> tuple[list[Cell], bool]:
    """As near as can be known to what is on the screen, and whether the file is known to be behind that."""
    written, since = (saved.cells, saved.time) if saved else ([], 0.0)
    runs, history = list(kernel.runs.values()), {code.strip(): at for at, code in enumerate(kernel.history)}
    matched = _match(written, runs, since)
    cells: list[tuple[Cell, Run | None]] = []
    for at, cell in enumerate(written):
        run = matched.get(at)
        if run:
            cell = _as_run(cell, run)
        elif not kernel.is_batch:
            cell = replace(cell, count=history.get(cell.source.strip(), 0))
        elif since < kernel.began:  # this run's input, whose outputs are from some other run
            cell = replace(cell, count=0, outputs=[])
        cells.append((cell, run))
    is_behind = any(run.sources[-1] != written[at].source.strip() and run.began > since for at, run in matched.items())
    after = -1
    for run in runs:
        if run in matched.values():
            after = next(at for at, (_, own) in enumerate(cells) if own is run)
        elif run.deleted or (saved and not kernel.is_batch and (run.began < since or not run.id)):
            cells.append((_as_run(Cell("", tags=(HIDDEN,)), run), None))  # it may still have set a variable
        else:  # not saved yet, so it goes after the cell that first ran before it
            is_behind, after = True, after + 1
            cells.insert(after, (_as_run(Cell(""), run), run))
    standing = [cell for cell, run in cells if not (run and run.deleted > since)]
    return standing, is_behind or len(standing) < len(cells)


def freshness(saved: Saved, is_behind: bool) -> str:
    when = time.strftime("%H:%M:%S", time.localtime(saved.time))
    said = f"Markdown, tags and the order of cells are from {saved.path.name} as saved at {when}."
    then = "It has changed since:" if is_behind else "If you have changed them since,"
    return f"{said} {then} save the notebook and run this cell again."
