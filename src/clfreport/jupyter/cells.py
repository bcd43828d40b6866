"""A notebook's cells, whether from a file or from the kernel."""

import base64
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from clfreport.data import wording

type Output = Mapping[str, Any]  # as nbformat has it
type Values = Mapping[str, str]  # parameters by name, as text that can be compared

IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
HIDDEN = "remove-cell"
MAY_FAIL = "raises-exception"
INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds


@dataclass(eq=False)
class Run:
    """A cell's latest run in this kernel."""

    key: object  # the same for each run of one cell
    number: int  # its place among all the kernel's runs
    count: int  # as the notebook shows it
    sources: list[str]  # all that the cell has run, the latest last
    id: str = ""  # from the front end, if it sends any
    began: float = field(default_factory=time.time)
    is_over: bool = False
    is_heard: bool = True  # False if it ran before this package was imported
    outputs: list[Output] = field(default_factory=list)  # its images, its additions and its error
    made: set[str] = field(default_factory=set)  # the fingerprints of its evaluations
    made_earlier: set[str] = field(default_factory=set)  # and of those that the cell's earlier runs made
    reads_parameters: bool = False  # whether it called `notebook_options`
    parameters_read: Values = frozendict()  # by the latest such call, in this run or before it
    parameters_left: Values = frozendict()  # the same variables when the run ended

    @property
    def source(self) -> str:
        return self.sources[-1]


@dataclass(frozen=True)
class Cell:
    source: str
    kind: str = "code"
    id: str = ""
    count: int = 0  # when it last ran; 0 if never
    outputs: list[Output] = field(default_factory=list)
    tags: tuple[str, ...] = ()
    attachments: Mapping[str, Mapping[str, str]] = frozendict()
    run: Run | None = None

    @property
    def has_code(self) -> bool:
        return self.kind == "code" and bool(self.source)

    @property
    def is_hidden(self) -> bool:
        return any(tag in (HIDDEN, "remove-output") or tag.startswith("papermill-error") for tag in self.tags)

    @property
    def error(self) -> str | None:
        """A missed requirement is a result, and no error."""
        errors = (output["ename"] for output in self.outputs if output["output_type"] == "error")
        return next((name for name in errors if name != "RequirementError"), None)

    @property
    def has_failed(self) -> bool:
        """Whether the page may lack something because of an error."""
        return bool(self.error) and not self.is_hidden and MAY_FAIL not in self.tags

    def __str__(self) -> str:
        """The count in its margin, and its first line that is more than an import."""
        lines = [line.strip() for line in self.source.splitlines() if line.strip()]
        telling = [line for line in lines if not line.startswith(("import ", "from ", "%"))]
        quoted = wording.named(wording.short([*telling, *lines, ""][0], 60))
        return f"[{self.count}] {quoted}" if self.count else quoted


def _joined(content: Any) -> Any:
    return "".join(content) if isinstance(content, list) else content


def _cell(written: Mapping[str, Any]) -> Cell:
    source = _joined(written["source"])
    if written["cell_type"] == "code":
        source = source.strip()
    return Cell(
        source=source,
        kind=written["cell_type"],
        id=written.get("id", ""),
        count=written.get("execution_count") or 0,
        outputs=list(written.get("outputs", ())) if source else [],  # an emptied cell may keep its outputs
        tags=tuple(written["metadata"].get("tags", ())),
        attachments=written.get("attachments", {}),
    )


def cells_of(notebook: Mapping[str, Any]) -> list[Cell]:
    """From nbformat, or from the file's JSON, where a text may be a list of lines."""
    return [_cell(written) for written in notebook["cells"]]


def content(bundle: Mapping[str, Any], media_type: str) -> Any:
    return _joined(bundle.get(media_type, ""))


def image_in(bundle: Mapping[str, Any]) -> str | None:
    """As a data address."""
    for kind in IMAGES:
        if image := content(bundle, kind):
            image = image.encode() if isinstance(image, str) and image.lstrip().startswith("<") else image
            encoded = base64.b64encode(image).decode() if isinstance(image, bytes) else "".join(image.split())
            return f"data:{kind};base64,{encoded}"
    return None
