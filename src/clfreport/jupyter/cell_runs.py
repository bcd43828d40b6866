"""Which notebook cell is running, so that a report holds what the notebook now shows."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Run(NamedTuple):
    cell: str
    number: int


class CellRuns:
    """Follows a kernel's cells as they run, run again and are deleted."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._latest: dict[str, int] = {}
        self._running = ""
        self._count = 0
        self._start(None)
        shell.events.register("pre_run_cell", self._start)

    def _start(self, info: object) -> None:
        request = self._shell.kernel.get_parent()
        metadata = request.get("metadata", {})
        for cell in metadata.get("deletedCells", ()):
            self._latest.pop(cell, None)
        # A front end that sends no cell ids still sends the same code when a cell runs again. Papermill, which
        # allows no input, runs each cell once: there, two cells with the same code are two cells.
        content = request.get("content", {})
        self._running = metadata.get("cellId") or (content.get("code", "") if content.get("allow_stdin") else "")
        self._count += 1
        self._latest[self._running] = self._count

    @property
    def current(self) -> Run | None:
        return Run(self._running, self._latest[self._running]) if self._running else None

    def stands(self, run: Run) -> bool:
        return self._latest.get(run.cell) == run.number

    def saved_order(self) -> list[str]:
        """The ids of the cells as JupyterLab last saved them. Only their order is used: outputs may be stale."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            notebook = json.loads(Path(os.environ["JPY_SESSION_NAME"]).read_text(encoding="utf-8"))
            return [cell["id"] for cell in notebook["cells"]]
        return []


_follow: Callable[[Any], CellRuns] = cache(CellRuns)


def kernel_cells() -> CellRuns | None:
    """None outside a Jupyter kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _follow(shell) if hasattr(shell, "kernel") else None
