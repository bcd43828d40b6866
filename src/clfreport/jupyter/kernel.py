"""Follow the running kernel: which cells ran when, and the figures and additions that each showed."""

import os
import reprlib
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from numbers import Number
from typing import Any

from clfreport.jupyter.cells import IMAGES, Output, Run, Values, image_in

_PLAIN = (str, Number, os.PathLike, list, tuple, dict)
_BOUNDED = reprlib.Repr(maxlevel=3, maxlist=200, maxtuple=200, maxdict=200, maxstring=2000, maxother=2000)


class Kernel:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.began = time.time()
        self.runs: dict[object, Run] = {}  # each cell's latest, in the order of their first
        self.log: list[object] = []  # the cell of every run
        self.file: os.stat_result | None = None  # the notebook's, when it was last found
        self.announces_saves = True  # our own runner does that itself
        self.is_batch = False
        self.current = Run(key=None, number=-1, count=0, sources=[""], is_over=True)
        self._request: object = None
        for count, source in list(enumerate(self._history))[1:-1]:
            self._keep(Run(count, len(self.log), count, [source.strip()], began=0, is_heard=False))
        self._begin(len(self._history) - 1)
        shell.events.register("pre_run_cell", lambda _: self._begin(len(self._history)))
        shell.events.register("post_run_cell", self._end)

    @property
    def _history(self) -> list[str]:
        return self.shell.history_manager.input_hist_raw

    def _keep(self, run: Run) -> None:
        self.runs[run.key] = run
        self.log.append(run.key)

    def _begin(self, count: int) -> None:
        for publisher in (self.shell.display_pub, self.shell.displayhook):
            if hasattr(publisher, "register_hook"):  # it has none under %%capture
                publisher.unregister_hook(self._hear)
                publisher.register_hook(self._hear)
        request = self.shell.kernel.get_parent() or {}
        if request.get("header") == self._request:  # a magic runs the rest of its cell as another
            self.current.is_over = False
            return
        self._request = request.get("header")
        content = request.get("content", {})
        source = content.get("code", "").strip()
        cell_id = request.get("metadata", {}).get("cellId", "")
        # Papermill allows no input, and runs each cell once. Other front ends without ids repeat a cell's code.
        self.is_batch = not content.get("allow_stdin") and not cell_id
        key = cell_id or (request.get("msg_id") if self.is_batch else source)
        run = Run(key, len(self.log), count, [source], cell_id, parameters_read=self.current.parameters_read)
        if earlier := self.runs.get(key):
            run.sources = [*earlier.sources, source]
            run.made_earlier = earlier.made_earlier | earlier.made
        self._keep(run)
        self.current = run

    def _hear(self, message: dict[str, Any]) -> dict[str, Any]:
        content = message["content"]
        if message["msg_type"] == "clear_output":
            self.current.outputs.clear()
        elif image_in(content.get("data", {})):
            shown = {"output_type": "display_data", **content}
            if message["msg_type"] != "update_display_data":
                self.current.outputs.append(shown)
            for run in self.runs.values() if content.get("transient") else ():
                run.outputs[:] = [shown if old.get("transient") == shown["transient"] else old for old in run.outputs]
        return message

    def _end(self, result: Any) -> None:
        self.current.is_over = True
        self.current.parameters_left = self.values(self.current.parameters_read)
        if error := result and (result.error_before_exec or result.error_in_exec):
            self.current.outputs.append({"output_type": "error", "ename": type(error).__name__})

    def values(self, names: Iterable[str]) -> Values:
        """Text keeps no object alive, and does not change when a list does."""
        found = {name: self.shell.user_ns.get(name) for name in names}
        return {name: _BOUNDED.repr(one if isinstance(one, _PLAIN) else type(one)) for name, one in found.items()}

    def image_of(self, value: object) -> str | None:
        """The image that the notebook shows for a value, if any."""
        if hasattr(value, "_ipython_display_"):  # it would show itself
            return None
        data, _ = self.shell.display_formatter.format(value, include=IMAGES)
        return image_in(data)

    def show(self, output: Output) -> None:
        self.shell.display_pub.publish(output["data"], output["metadata"])

    def add(self, output: Output) -> None:
        self.current.outputs.append(output)
        self.show(output)

    def show_open_figures(self) -> None:
        """Now, and not after the cell has ended."""
        if inline := sys.modules.get("matplotlib_inline.backend_inline"):
            inline.flush_figures()

    def tell_terminal(self, text: str) -> None:
        """Nobody watches the notebook under papermill."""
        if self.is_batch:
            print(text, file=sys.__stderr__, flush=True)

    def warn(self, text: str) -> None:
        print(text, file=sys.stderr)
        self.tell_terminal(text)


_follow: Callable[[Any], Kernel] = cache(Kernel)


def running_kernel() -> Kernel | None:
    """None outside Jupyter. The first call begins to follow it."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _follow(shell) if hasattr(shell, "kernel") else None
