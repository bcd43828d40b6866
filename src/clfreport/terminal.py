"""The command's streams and signals."""

import _thread
import os
import signal
import sys
import time
from contextlib import suppress
from typing import TextIO

from clfreport.data import wording
from clfreport.data.errors import InputError

_interrupts: list[int] = []


def _write(stream: TextIO, text: str) -> None:
    try:
        print(wording.visible(text), file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python's last flush would fail too
        raise


def say(text: str) -> None:
    """A reader who has gone, as `head` does, is no failure."""
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise InputError(f"The files were saved, but standard output cannot be written: {error.strerror}.") from None


def tell(text: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, text)


def _insist() -> None:
    """Some libraries swallow an interrupt that comes while they import."""
    while True:
        time.sleep(0.05)
        _thread.interrupt_main()


def _on_interrupt(number: int, _: object) -> None:
    if not _interrupts:
        _interrupts.append(number)
        _thread.start_new_thread(_insist, ())
    if not isinstance(sys.exception(), KeyboardInterrupt):  # one that is being handled needs its cleaning up done
        raise KeyboardInterrupt


def was_interrupted() -> bool:
    return bool(_interrupts)


def end_interrupts() -> None:
    if signal.getsignal(signal.SIGINT) is _on_interrupt:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)


def take_over() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _on_interrupt)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: PTH123, SIM115 - it was closed
        stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)
