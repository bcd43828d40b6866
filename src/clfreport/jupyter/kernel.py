"""Follow the running kernel: which cells ran when, and the figures and additions that each showed."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from clfreport.jupyter.cells import Output
from clfreport.jupyter.page import IMAGES, image_in


@dataclass(eq=False)
class Run:
    """A cell's latest run."""

    id: str  # from the front end, if it sends any
    sources: list[str]  # all that the cell has run, the latest last
    count: int
    outputs: list[Output] = field(default_factory=list)
    began: float = field(default_factory=time.time)
    deleted: float = 0  # when the front end said so


class Kernel:
    def __init__(self, shell: Any) -> None:
        self.shell, self.began = shell, time.time()
        self.runs: dict[object, Run] = {}
        self._begin(len(self.history) - 1)
        shell.events.register("pre_run_cell", lambda _: self._begin(len(self.history)))
        shell.events.register("post_run_cell", self._end)

    @property
    def history(self) -> list[str]:
        return list(self.shell.history_manager.input_hist_raw)

    def _begin(self, count: int) -> None:
        publisher = self.shell.display_pub
        if hasattr(publisher, "register_hook"):  # it has none under %%capture
            publisher.unregister_hook(self._hear)
            publisher.register_hook(self._hear)
        request = self.shell.kernel.get_parent() or {}
        metadata, code = request.get("metadata", {}), request.get("content", {}).get("code", "")
        for id in self.runs.keys() & set(metadata.get("deletedCells", ())):
            self.runs[id].deleted = time.time()
        # Papermill allows no input, and runs each cell once. Other front ends without ids repeat a cell's code.
        self.is_batch = not request.get("content", {}).get("allow_stdin") and not metadata.get("cellId")
        key = metadata.get("cellId") or (count if self.is_batch else code)
        earlier = self.runs[key].sources if key in self.runs else []
        self.current = self.runs[key] = Run(metadata.get("cellId", ""), [*earlier, code.strip()], count)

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
        if result is None:
            return
        if error := result.error_before_exec or result.error_in_exec:
            self.current.outputs.append({"output_type": "error", "ename": type(error).__name__})
        elif result.result is not None and image_in((shown := self.as_image(result.result))["data"]):
            self.current.outputs.append(shown)

    def as_image(self, value: object) -> Output:
        """The images that the notebook shows for a value, if any."""
        shows_itself = hasattr(value, "_ipython_display_")  # and would do so again
        data, metadata = ({}, {}) if shows_itself else self.shell.display_formatter.format(value, include=IMAGES)
        return {"output_type": "execute_result", "data": data, "metadata": metadata}

    def show(self, output: Output) -> None:
        self.shell.display_pub.publish(output["data"], output["metadata"])

    def add(self, output: Output) -> None:
        self.current.outputs.append(output)
        self.show(output)

    def show_open_figures(self) -> None:
        """Now, and not after the cell has ended."""
        if inline := sys.modules.get("matplotlib_inline.backend_inline"):
            inline.flush_figures()

    def tell(self, text: str) -> None:
        """In the notebook and, since nobody watches one under papermill, in the terminal."""
        print(text, file=sys.stderr)
        if self.is_batch:
            print(text, file=sys.__stderr__, flush=True)


_follow: Callable[[Any], Kernel] = cache(Kernel)


def running_kernel() -> Kernel | None:
    """None outside Jupyter. The first call begins to follow it."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _follow(shell) if hasattr(shell, "kernel") else None
