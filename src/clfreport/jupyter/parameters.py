"""What the template notebook needs: its own file, and its parameters as options."""

import ast
import difflib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clfreport.data.errors import InputError, quote, suggestion
from clfreport.data.options import DECLARED
from clfreport.jupyter.cells import INJECTED, names_in, statements
lazy from clfreport.jupyter.kernel import running_kernel
lazy from clfreport.jupyter.saved import find_saved

PATH_PARAMETERS = ("predictions_path", "html_path", "json_path")
KNOWN = (*PATH_PARAMETERS, *DECLARED)
FROM_TOOLS = ("PAPERMILL_", "_", "product", "upstream")  # how the names that pipeline tools pass begin


def template_path() -> Path:
    """In the wheel, or at the top of a checkout that is installed in editable mode."""
    packaged = Path(__file__).parents[1] / "report.ipynb"
    return packaged if packaged.exists() else Path(__file__).parents[3] / "templates" / "report.ipynb"


def _assignments(code: str) -> dict[str, ast.expr]:
    """The plain ones, at the top level."""
    found: dict[str, ast.expr] = {}
    for node in statements(code):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            found |= {target.id: node.value for target in targets if isinstance(target, ast.Name)}
    return found


def _is_parameters(code: str) -> bool:
    names = _assignments(code)
    return code.startswith(INJECTED) or sum(name in KNOWN for name in names) > 2 or "predictions_path" in names


def _check_injected(history: Sequence[str]) -> None:
    """Papermill only warns of a parameter that the notebook does not declare."""
    at = max((at for at, code in enumerate(history) if code.startswith(INJECTED)), default=0)
    own = [name for code in history[:at] for name in sorted(names_in(code).assigned)]
    for name in _assignments(history[at]) if own else ():
        if name not in (*KNOWN, *own) and not name.startswith(FROM_TOOLS):
            raise InputError(f"This notebook has no parameter {quote(name)}.{suggestion(name, [*KNOWN, *own])}")


def _check_spelling(parameters: str, history: Sequence[str]) -> None:
    """A name that is nearly an option's, and that no cell uses, is a slip."""
    for name in _assignments(parameters):
        if name not in KNOWN and difflib.get_close_matches(name, KNOWN, cutoff=0.8) and (kernel := running_kernel()):
            saved = find_saved(kernel)
            code = [*history, *(cell.source for cell in (saved.cells if saved else ()))]
            if not any(name in names_in(text).needed for text in code) and parameters.count(name) < 2:
                message = f"{quote(name)} is not an option, and no cell uses it.{suggestion(name, KNOWN)}"
                if saved:
                    raise InputError(message)
                kernel.tell(message)  # a later cell may


@dataclass
class _Memory:
    first_call: int = 0  # how many cells had run
    values: dict[str, object] = field(default_factory=dict)


_memory = _Memory()


def _value(name: str, namespace: Mapping[str, Any], history: Sequence[str]) -> object:
    """As the parameters gave it, whatever a later cell has since used the variable for."""
    setting = [at for at, code in enumerate(history) if name in names_in(code).assigned]
    counts = [
        at
        for at in setting
        if _is_parameters(history[at]) or (at < _memory.first_call and name in _assignments(history[at]))
    ]
    if counts[-1] == setting[-1]:
        return namespace[name]
    with suppress(KeyError, ValueError):
        return ast.literal_eval(_assignments(history[counts[-1]])[name])
    return _memory.values.get(name, namespace[name])


def notebook_options(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The options that a notebook's parameters give, for `evaluate`. Pass `globals()`. Stops on a mistyped one."""
    history = list(namespace.get("In", ()))
    parameters = list(filter(_is_parameters, history))
    if not parameters:
        return {name: namespace[name] for name in DECLARED if name in namespace}
    _check_injected(history)
    for code in [code for code in parameters if not code.startswith(INJECTED)][-1:]:
        _check_spelling(code, history)
    # A notebook from before an option existed may have a variable of that name, such as its own `model`.
    declared = {name for code in parameters for name in names_in(code).assigned}
    _memory.first_call = _memory.first_call or len(history)
    _memory.values = {
        name: _value(name, namespace, history) for name in DECLARED if name in declared & namespace.keys()
    }
    return dict(_memory.values)
