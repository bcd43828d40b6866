"""What was given to be read: the predictions, the truth and the baseline."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa

from clfreport.data import urls
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.options import Options
from clfreport.data.predictions import Model, find_model
from clfreport.inputs.formats import locate, open_table
from clfreport.inputs.formats.table import Table


@contextmanager
def reading(name: object) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InputError(f"Cannot read {name}: it is nested too deeply. Save one flat record a row.") from None
    except MemoryError:
        raise
    except (OSError, UnicodeError, pa.ArrowException) as error:
        cause = str(getattr(error, "strerror", None) or error).splitlines()[0][:200]
        raise InputError(f"Cannot read {name}: {cause}. Check that the file is complete and readable.") from error


class Input:
    """A path, a URL or a table, which can be opened again."""

    def __init__(self, source: object, name: str, options: Options) -> None:
        self.name = urls.shown(source) if isinstance(source, str | os.PathLike) else name
        with reading(self.name):
            self.origin = locate(source, name)
            self._stamp = self.origin.stamp()
        # A shallow copy keeps its rows if the caller later sorts the frame in place.
        self.source = source.copy(deep=False) if hasattr(source, "iloc") else source  # type: ignore[attr-defined]
        self._options = options

    def open(self) -> Table:
        with reading(self.name):
            if self.origin.stamp() != self._stamp:
                raise InputError(f"{self.origin.name} has changed since it was read. Evaluate it again.")
            return open_table(self.origin, self.source, self._options)


def baseline_source(baseline: object, inputs: list[Input], options: Options) -> Input | None:
    """None if it is not given, or is a model's name."""
    if isinstance(baseline, str) and not urls.is_url(baseline):
        path = urls.to_path(baseline)
        looks_like_path = path.suffix or "/" in baseline or os.sep in baseline  # a folder may be named like a model
        baseline = baseline if looks_like_path and os.path.lexists(path) else None
    if baseline is None:
        return None
    found = Input(baseline, "baseline", options)
    paths = {one.origin.url or (one.origin.path and one.origin.path.resolve()): one for one in inputs}
    place = found.origin.url or (found.origin.path and found.origin.path.resolve())
    return paths[place] if place and place in paths and len(inputs) > 1 else found


def baseline_model(models: Sequence[Model], position: int | None, options: Options) -> int:
    """The model that was named, or that came from the source at a position."""
    names = [model.name for model in models]
    if len(models) < 2 and position is None:
        raise InputError(f"The baseline {quote(options.baseline)} is no file, and there is no other model to be it.")
    if position is None:
        return find_model(models, str(options.baseline), "baseline")
    own = [at for at, model in enumerate(models) if model.home and model.home.position == position]
    twins = [at for at in own if options.focus and options.focus.rpartition(": ")[2] == names[at].partition(": ")[2]]
    if len(own) > 1 and len(twins) != 1:
        raise InputError(
            f"The baseline's file has several models: {listed(names[at] for at in own)}. "
            "Give both files as the predictions, and one of these as the baseline."
        )
    return (twins or own)[0]
