"""A second process that draws figures. It imports seaborn, the slowest step of a small report, while we read."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

_process: "subprocess.Popen[bytes] | None" = None


def start() -> None:
    """Call when figures will be wanted soon. Without it, or if it fails, they are drawn in this process."""
    global _process
    if _process is None and "seaborn" not in sys.modules and (os.cpu_count() or 1) > 1:
        with suppress(OSError):
            _process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ
                | {"MPLBACKEND": "svg", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
            )


def stop() -> None:
    global _process
    process, _process = _process, None
    if process:
        process.kill()
        with suppress(OSError):
            process.communicate()


@contextmanager
def painting(jobs: Sequence[object]) -> Iterator[list[str]]:
    """Have `make_figure` run on each job's arguments meanwhile. The list then holds the SVGs, or stays empty."""
    drawn: list[str] = []
    process = _process if jobs else None
    if not process or not process.stdin or not process.stdout:
        yield drawn
        return
    try:
        with suppress(OSError):
            process.stdin.write(pickle.dumps(jobs))
            process.stdin.flush()
        yield drawn
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            drawn += pickle.load(process.stdout)
    finally:
        if not drawn:  # or a late answer would be taken for the next one
            stop()


def _serve() -> None:
    gc.disable()
    import seaborn  # noqa: F401

    from clfreport.plots import style

    gc.freeze()
    gc.enable()
    with suppress(EOFError):  # ends when the other process does
        while True:
            svgs = [style.to_svg(style.make_figure(*job)) for job in pickle.load(sys.stdin.buffer)]
            sys.stdout.buffer.write(pickle.dumps(svgs))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
