"""A second process that draws figures. It imports seaborn, the slowest step of a small report, while we read."""

import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module

lazy from clfreport.plots import style

# seaborn and pandas import these if they can, which would double the wait. No figure needs them.
UNUSED = ("scipy", "statsmodels", "pyarrow", "ipywidgets", "numexpr", "bottleneck")


class Painter:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ
            | {"MPLBACKEND": "svg", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._queue = ThreadPoolExecutor(1)

    def _draw(self, job: object) -> str | None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError, EOFError, pickle.PickleError):
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()
            return str(pickle.load(self._process.stdout))
        return None

    def submit(self, job: object) -> Future[str | None]:
        return self._queue.submit(self._draw, job)

    def stop(self) -> None:
        self._process.kill()
        self._queue.shutdown()
        with suppress(OSError):
            self._process.communicate()


_running: list[Painter] = []  # one or none


def start() -> None:
    """Call when figures will be wanted soon. Without it, or if it fails, they are drawn in this process."""
    if not _running and "seaborn" not in sys.modules and (os.cpu_count() or 1) > 1:
        with suppress(OSError):
            _running.append(Painter())


def stop() -> None:
    with suppress(IndexError):
        _running.pop().stop()


def submit(job: object) -> Future[str | None] | None:
    """Queue `make_figure`'s arguments. The result is an SVG, or None if the painter failed."""
    with suppress(IndexError, RuntimeError):  # there is none, or another thread has just stopped it
        return _running[0].submit(job)
    return None


def _serve() -> None:
    gc.disable()
    sys.modules.update(dict.fromkeys(UNUSED))  # type: ignore[arg-type]
    import_module("seaborn")
    gc.freeze()
    gc.enable()
    with suppress(EOFError), style.styled():  # ends when the other process does
        while True:
            svg = style.to_svg(style.make_figure(*pickle.load(sys.stdin.buffer)))
            sys.stdout.buffer.write(pickle.dumps(svg))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
