"""What the template notebook needs: its own file, and its parameters as options."""

import ast
import difflib
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from clfreport.data.errors import InputError, quote, suggestion
from clfreport.data.options import DECLARED
lazy from clfreport.jupyter.cells import INJECTED, Run
lazy from clfreport.jupyter.kernel import Kernel, running_kernel
lazy from clfreport.jupyter.saved import find_saved

PATH_PARAMETERS = ("predictions_path", "html_path", "json_path")
KNOWN = (*PATH_PARAMETERS, *DECLARED)
MAGICS = r"(?m)^ *(%%?time\b *|[%!].*)"
FROM_TOOLS = ("PAPERMILL_", "_", "product", "upstream")  # how the names that pipeline tools pass begin


def template_path() -> Path:
    """In the wheel, or at the top of a checkout that is installed in editable mode."""
    packaged = Path(__file__).parents[1] / "report.ipynb"
    return packaged if packaged.exists() else Path(__file__).parents[3] / "templates" / "report.ipynb"


@lru_cache(maxsize=1024)
def assigned(code: str) -> frozenset[str]:
    """The names that a cell of parameters declares."""
    try:
        nodes = ast.walk(ast.parse(re.sub(MAGICS, "", code)))
    except SyntaxError, ValueError:
        return frozenset()
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))


def _parameters_cell(runs: Sequence[Run]) -> Run:
    """A kernel is not told a cell's tags, so this is the one that declares the most of our parameters."""

    def likeness(run: Run) -> tuple[bool, int, int]:
        names = assigned(run.source)
        return "predictions_path" in names, len(names.intersection(KNOWN)), run.number

    widest = max(runs, key=likeness)
    if not widest.source.startswith(INJECTED):
        return widest
    # Papermill may have been given more than a short cell above it declares.
    above = [run for run in runs if run.number == widest.number - 1 and assigned(run.source).intersection(KNOWN)]
    return above[0] if above else widest


def _injected_cell(kernel: Kernel, parameters: Run) -> Run | None:
    """Papermill puts its own straight under the parameters."""
    following = (kernel.runs[after] for before, after in pairwise(kernel.log) if before == parameters.key)
    return next((run for run in following if run.source.startswith(INJECTED)), None)


def _check_injected(injected: Run, runs: Sequence[Run]) -> None:
    """Papermill only warns of a parameter that the notebook does not declare."""
    known = sorted(set(KNOWN).union(*(assigned(run.source) for run in runs if run.number < injected.number)))
    for name in sorted(assigned(injected.source)):
        if name not in known and not name.startswith(FROM_TOOLS):
            raise InputError(f"This notebook has no parameter {quote(name)}.{suggestion(name, known)}")


def _check_spelling(kernel: Kernel, parameters: Run) -> None:
    """A name that is nearly an option's, and that is only ever assigned, is a slip."""
    for name in sorted(assigned(parameters.source).difference(KNOWN)):
        if not difflib.get_close_matches(name, KNOWN, cutoff=0.8):
            continue
        saved = find_saved(kernel)
        texts = [run.source for run in kernel.runs.values()] + (saved.code if saved else [])
        uses = [line for text in texts for line in text.splitlines() if re.search(rf"\b{name}\b", line)]
        if not all(re.match(rf"{name} *[:=]", line) for line in uses):
            continue
        message = f"{quote(name)} is not an option, and no saved cell uses it.{suggestion(name, KNOWN)}"
        if saved:
            raise InputError(message)
        kernel.warn(message)  # a later cell may use it


def _declared_names(kernel: Kernel) -> frozenset[str]:
    """A notebook from before an option existed may have a variable of that name, such as its own `model`."""
    runs = list(kernel.runs.values())
    parameters = _parameters_cell(runs)
    injected = _injected_cell(kernel, parameters)
    names = assigned(parameters.source)
    if "predictions_path" not in names and len(names.intersection(KNOWN)) < 3:  # it has no such cell
        names = frozenset(KNOWN)
    _check_spelling(kernel, parameters)
    if injected and kernel.is_batch:
        _check_injected(injected, runs)
    return names | assigned(injected.source) if injected else names


def notebook_options(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The values that a notebook's parameters have now, for `evaluate`. Pass `globals()`. Stops on a mistyped one."""
    kernel = running_kernel()
    declared = _declared_names(kernel) if kernel else KNOWN
    options = {name: namespace[name] for name in DECLARED if name in declared and name in namespace}
    if kernel:
        kernel.current.reads_parameters = True
        kernel.current.parameters_read = kernel.values(["predictions_path", *options])
    return options
