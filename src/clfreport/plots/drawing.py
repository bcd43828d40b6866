"""Share the drawing between the painter, which works from the first figure, and this process, from the last."""

import itertools
import sys
import weakref
from collections.abc import Callable
from typing import Any

from clfreport.plots import painter, style

_queued: weakref.WeakValueDictionary[int, Drawing] = weakref.WeakValueDictionary()
WORTH_IMPORTING = 16  # with fewer figures, the painter is done before this process has imported matplotlib
_numbers = itertools.count()


class Drawing:
    """Begun as soon as it is made, if the painter runs."""

    def __init__(self, title: str, layout: style.Layout, draw: Callable[[Any], object]) -> None:
        self._job, self._svg = (title, layout, draw), ""
        self._future = painter.submit(self._job)
        if self._future:
            _queued[next(_numbers)] = self

    def _draw_here(self) -> None:
        with style.styled():
            self._svg = style.to_svg(style.make_figure(*self._job))

    def _help(self) -> bool:
        """Draw a later figure while this one is waited for. False if there is none."""
        if "matplotlib.figure" not in sys.modules and len(_queued) < WORTH_IMPORTING:
            return False
        for number in sorted(_queued.keys(), reverse=True):
            other = _queued.pop(number, None)
            if other and other is not self and other._future and other._future.cancel():
                other._draw_here()
                return True
        return False

    def svg(self) -> str:
        future = self._future
        while future and not future.done() and self._help():
            pass
        if future and not future.cancelled():
            self._svg = future.result() or self._svg
        if not self._svg:
            self._draw_here()
        return self._svg
