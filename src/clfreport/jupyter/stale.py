"""Refuse a page whose sections are from an evaluation that has been replaced. Running all cells cures each refusal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from clfreport.data import wording
from clfreport.data.errors import InputError, listed
from clfreport.jupyter.cells import Cell, Run
from clfreport.jupyter.page import about, page_outputs
from clfreport.jupyter.parameters import assigned


class Shown(NamedTuple):
    """One of our sections on the page."""

    position: int  # of its cell
    note: Mapping[str, Any]

    @property
    def fingerprint(self) -> str:
        return str(self.note.get("evaluation", ""))  # release 0.2 noted none


def _sections(cells: Sequence[Cell]) -> list[Shown]:
    return [Shown(at, about(output)) for at, output in page_outputs(cells) if about(output).get("key")]


def _refuse_mix(cells: Sequence[Cell], stale: Sequence[Shown], remedy: str) -> None:
    if stale:
        names = [f"{wording.named(one.note['title'])} in cell [{cells[one.position].count}]" for one in stale]
        raise InputError(
            "The page would mix old and new results. These are from an evaluation that has since been replaced: "
            f"{listed(names, 20, str)}. {remedy}"
        )


def check_saved(cells: Sequence[Cell]) -> None:
    """In a file, the section that was shown last knows which evaluations were then current."""
    sections = _sections(cells)
    stamped = [one.note for one in sections if "shown" in one.note]
    if stamped:
        current = max(stamped, key=lambda note: note["shown"])["current"]
        stale = [one for one in sections if one.fingerprint not in current]
        _refuse_mix(cells, stale, "Restart the kernel, run all cells and save the notebook.")


def _runs(cells: Sequence[Cell]) -> Iterator[tuple[Cell, Run]]:
    return ((cell, cell.run) for cell in cells if cell.run)


def _check_failures(cells: Sequence[Cell], lost: set[str]) -> None:
    for cell, run in _runs(cells):
        if cell.error and run.made_earlier & lost:
            raise InputError(
                f"The cell {cell} stopped with {cell.error}, so the sections are from an older evaluation. "
                "Correct it, and run all cells."
            )


def _check_parameters(cells: Sequence[Cell], fingerprints: set[str]) -> None:
    """Only a cell above the one that reads the parameters can set them. Below it, their names are the author's."""
    setters: dict[str, Run] = {}
    now: dict[str, str] = {}
    for cell, run in _runs(cells):
        if run.reads_parameters:
            now = dict(run.parameters_read)
            for name, setter in setters.items():
                if setter.number > run.number and name in now:
                    now[name] = setter.parameters_left.get(name, now[name])
        changed = [name for name, value in now.items() if run.parameters_read.get(name, value) != value]
        if changed and run.made & fingerprints:
            raise InputError(
                f"The page would not match the parameters: {listed(changed)} changed after the cell {cell} ran. "
                "Run all cells."
            )
        setters |= dict.fromkeys(assigned(run.source), run)


def _is_replaced(cells: Sequence[Cell], section: Shown) -> bool:
    """Whether a cell above it has evaluated since it ran, which never happens from top to bottom."""
    own = cells[section.position].run
    above = cells[: section.position]
    return own is not None and any(run.made and run.number > own.number for _, run in _runs(above))


def check_live(cells: Sequence[Cell]) -> None:
    """An evaluation is current while the latest run of some cell has made it."""
    sections = _sections(cells)
    fingerprints = {one.fingerprint for one in sections}
    lost = fingerprints.difference(*(run.made for _, run in _runs(cells)))
    _check_failures(cells, lost)
    _check_parameters(cells, fingerprints)
    stale = [one for one in sections if one.fingerprint in lost and _is_replaced(cells, one)]
    _refuse_mix(cells, stale, "Run all cells, or these and then this one.")
