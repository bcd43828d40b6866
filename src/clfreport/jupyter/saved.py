"""Find the running notebook's file, which a kernel is not reliably told."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

lazy import psutil

from clfreport.jupyter.cells import INJECTED, Cell, cells_of
from clfreport.jupyter.kernel import Kernel


class Saved(NamedTuple):
    path: Path
    cells: list[Cell]
    folders: list[Path]
    status: os.stat_result

    @property
    def time(self) -> float:
        return self.status.st_mtime

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.has_code]


def image_folders(notebook: Mapping[str, Any], folder: Path) -> list[Path]:
    """Where Markdown's images may be. Papermill's output may lie elsewhere than the notebook that it came from."""
    source = notebook["metadata"].get("papermill", {}).get("input_path")
    return [Path(source).parent, folder] if isinstance(source, str) else [folder]


def read_notebooks(paths: Iterable[Path]) -> Iterator[Saved]:
    """Those that can be read."""
    for path in paths:
        with suppress(OSError, ValueError, KeyError, TypeError):
            notebook = json.loads(path.read_bytes())
            yield Saved(path, cells_of(notebook), image_folders(notebook, path.parent), path.stat())


def _named_paths(kernel: Kernel) -> list[Path]:
    """What the front end, or papermill's command line, calls it."""
    names = [kernel.shell.user_ns.get(name) for name in ("PAPERMILL_OUTPUT_PATH", "__vsc_ipynb_file__")]
    folders = [Path(), Path(os.environ.get("PWD", "."))]  # papermill's --cwd moves both processes
    if kernel.is_batch:
        with suppress(psutil.Error):
            for parent in psutil.Process().parents()[:2]:  # on Windows, a launcher comes between
                names += [word for word in reversed(parent.cmdline()) if word.endswith(".ipynb")]
                folders.append(Path(parent.cwd()))
    else:  # papermill inherits this from a notebook that starts it
        names.append(os.environ.get("JPY_SESSION_NAME"))
    return [folder / str(name) for name in names if name for folder in folders]


def _neighbours(named: Iterable[Path]) -> dict[Path, os.stat_result]:
    """The notebooks beside those paths, and in the current folder."""
    found = {}
    for folder in {path.absolute().parent for path in named} | {Path.cwd()}:
        for path in folder.glob("*.ipynb"):
            with suppress(OSError):
                found[path] = path.stat()
    return found


def _may_be_running(kernel: Kernel, saved: Saved) -> bool:
    """A notebook that is run from the top must match all that ran. One that is being edited need only overlap."""
    runs = kernel.runs.values()
    if kernel.is_batch:
        ran = [run.source for run in runs if run.source and not run.source.startswith(INJECTED)]
        written = [source for source in saved.code if not source.startswith(INJECTED)]
        return ran == written[: len(ran)]
    ids = {cell.id for cell in saved.cells if cell.id}
    return any(run.id in ids or run.source in saved.code for run in runs)


def _has_all_run(kernel: Kernel, saved: Saved) -> bool:
    """Whether this kernel has run all of a file's code, down to the cell that is running."""
    if kernel.current.source not in saved.code:
        return False
    ran = {source for run in kernel.runs.values() for source in run.sources}
    above = saved.code[: saved.code.index(kernel.current.source)]
    return bool(above) and ran.issuperset(above)


def _recognised(kernel: Kernel, neighbours: dict[Path, os.stat_result]) -> Saved | None:
    """By its code alone, unless two that have it would give different pages."""
    # Papermill writes its output notebook after each cell.
    paths = [path for path, status in neighbours.items() if not kernel.is_batch or status.st_mtime > kernel.began]
    alike = [saved for saved in read_notebooks(paths) if _has_all_run(kernel, saved) and _may_be_running(kernel, saved)]
    contents = {tuple((cell.kind, cell.source, cell.tags) for cell in saved.cells) for saved in alike}
    return alike[0] if len(contents) == 1 else None


def find_saved(kernel: Kernel) -> Saved | None:
    named = _named_paths(kernel)
    neighbours = _neighbours(named)
    # A renamed file is still the file that was found before, even if another has taken its name.
    renamed = [path for path, status in neighbours.items() if kernel.file and os.path.samestat(status, kernel.file)]
    possible = (saved for saved in read_notebooks([*renamed, *named]) if _may_be_running(kernel, saved))
    saved = next(possible, None) or _recognised(kernel, neighbours)
    if saved:
        kernel.file = saved.status
    return saved
