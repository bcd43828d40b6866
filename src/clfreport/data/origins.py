"""Where predictions and their baseline came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clfreport.data.arrays import Ints


@dataclass(frozen=True)
class Origin:
    name: str
    path: Path | None = None
    url: str = field(default="", repr=False)  # if `path` is a copy of it; it may hold credentials

    def stamp(self) -> tuple[int, int] | None:
        """Changes when the file does."""
        return (self.path.stat().st_size, self.path.stat().st_mtime_ns) if self.path and self.path.is_file() else None


@dataclass(frozen=True)
class Home:
    """The table that a model came from, so that its rows can be read again."""

    position: int  # among the sources
    read: Callable[[Ints], Any] | None  # gives a DataFrame of some rows
    columns: Sequence[str]
    own: Ints | None = None  # once lined up with other models: its rows,
    shared: Ints | None = None  # and the positions that its sample has for them

    def rows_for(self, positions: Ints) -> Ints:
        if self.shared is not None:
            order = self.shared.argsort()
            positions = order[self.shared.searchsorted(positions, sorter=order)]
        return positions if self.own is None else self.own[positions]


@dataclass(frozen=True)
class Stored:
    """A JSON result, as some release wrote it."""

    name: str
    result: Mapping[str, Any]
