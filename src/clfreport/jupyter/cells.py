"""A notebook's cells, whether from a file or from the kernel, and which of them are out of date."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from clfreport.data import wording
from clfreport.data.errors import InputError

type Output = Mapping[str, Any]  # as nbformat has it
HIDDEN, MAY_FAIL = "remove-cell", "raises-exception"
INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds


@dataclass(frozen=True)
class Cell:
    source: str
    kind: str = "code"
    id: str = ""
    count: int = 0  # when it last ran; 0 if never
    outputs: list[Output] = field(default_factory=list)
    tags: tuple[str, ...] = ()
    attachments: Mapping[str, Mapping[str, str]] = frozendict()

    @property
    def is_hidden(self) -> bool:
        return any(tag in (HIDDEN, "remove-output") or tag.startswith("papermill-error") for tag in self.tags)

    @property
    def error(self) -> str | None:
        """A missed requirement is a result."""
        errors = (output["ename"] for output in self.outputs if output["output_type"] == "error")
        return next((name for name in errors if name != "RequirementError"), None)

    def __str__(self) -> str:
        line = wording.short(self.source.strip().partition("\n")[0], 50)
        return f"[{self.count}] {line}" if self.count else line


def _joined(content: Any) -> Any:
    return "".join(content) if isinstance(content, list) else content


def cells_of(notebook: Mapping[str, Any]) -> list[Cell]:
    """From nbformat, or from the file's JSON, where a text may be a list of lines."""
    return [
        Cell(
            _joined(cell["source"]),
            cell["cell_type"],
            cell.get("id", ""),
            cell.get("execution_count") or 0,
            list(cell.get("outputs", ())),
            tuple(cell["metadata"].get("tags", ())),
            cell.get("attachments", {}),
        )
        for cell in notebook["cells"]
    ]


def content(bundle: Mapping[str, Any], media_type: str) -> Any:
    return _joined(bundle.get(media_type, ""))


class Names(NamedTuple):
    assigned: frozenset[str]
    needed: frozenset[str]  # from other cells


def statements(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(re.sub(r"(?m)^ *(%%?time\b *|[%!].*)", "", code)).body
    except SyntaxError:
        return []


@lru_cache(maxsize=1024)
def names_in(code: str) -> Names:
    assigned: set[str] = set()
    needed: set[str] = set()
    for statement in statements(code):
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        own = set() if isinstance(statement, ast.Assign) else stored  # df = df[...] needs an earlier df
        needed |= {name.id for name in names if isinstance(name.ctx, ast.Load)} - assigned - own
        assigned |= {statement.name} if isinstance(statement, ast.FunctionDef | ast.ClassDef) else stored
    return Names(frozenset(assigned), frozenset(needed))


def out_of_date(cells: Sequence[Cell], wanted: Sequence[int]) -> set[int]:
    """The cells to run again before the wanted ones are current: those whose variables have since been set anew."""
    setters: dict[str, list[int]] = {}
    for at, cell in enumerate(cells):
        for name in names_in(cell.source).assigned if cell.kind == "code" and cell.count else ():
            setters.setdefault(name, []).append(at)
    stale: set[int] = set()
    sources: dict[int, set[int]] = {}
    for at, cell in enumerate(cells):
        sources[at] = {at}
        for name in names_in(cell.source).needed & setters.keys() if cell.kind == "code" else ():
            others = [other for other in setters[name] if other != at]
            above = [other for other in others if other < at]
            source = above[-1] if above else max(others, key=lambda other: cells[other].count, default=at)
            sources[at] |= sources.get(source, {source})
            if any(cells[source].count < cells[other].count < cell.count for other in others):
                stale.add(source)  # another cell set the variable in between
            if source in stale or cells[source].count > cell.count:
                stale.add(at)
    involved = set().union(*(sources[at] for at in wanted))
    for at in sorted(involved - set(wanted)):
        refuse_failed(cells[at])
    return stale & involved


def refuse_failed(cell: Cell) -> None:
    if cell.error:
        raise InputError(f"The cell “{cell}” stopped with {cell.error}. Correct or delete it, and run all cells.")
