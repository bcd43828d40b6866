"""What the template notebook needs: its own file, and its parameters as options."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from clfreport.data.errors import InputError, quote, suggestion
from clfreport.data.options import DECLARED

PATH_PARAMETERS = ("predictions_path", "html_path", "json_path")
INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds


def template_path() -> Path:
    """In the wheel, or at the top of a checkout that is installed in editable mode."""
    packaged = Path(__file__).parents[1] / "report.ipynb"
    return packaged if packaged.exists() else Path(__file__).parents[3] / "templates" / "report.ipynb"


def _assigned(code: str) -> list[str]:
    with suppress(SyntaxError):
        nodes = ast.walk(ast.parse(code))
        return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return []


def notebook_options(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The options among a notebook's `globals()`, for `evaluate`.

    Papermill only warns of a parameter that the notebook does not declare. This stops the run.
    """
    history = list(namespace.get("In", ()))
    injected = [at for at, code in enumerate(history) if code.startswith(INJECTED)]
    own = [name for code in history[: injected[-1]] for name in _assigned(code)] if injected else []
    if own:
        declared = [*PATH_PARAMETERS, *DECLARED, *own]
        for name in _assigned(history[injected[-1]]):
            if name not in declared:
                raise InputError(f"This notebook has no parameter {quote(name)}.{suggestion(name, declared)}")
    # A notebook from before an option existed may have a variable of that name, such as its own `model`.
    cells = [_assigned(code) for code in history if code.startswith(INJECTED) or "predictions_path" in _assigned(code)]
    names = {name for cell in cells for name in cell} if own or cells else DECLARED
    return {name: namespace[name] for name in DECLARED if name in namespace and name in names}
