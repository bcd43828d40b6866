"""An honest, one-page report on a classifier's predictions."""

import sys
from typing import TYPE_CHECKING

from clfreport.data.errors import InputError, RequirementError
from clfreport.data.imports import import_quickly
from clfreport.data.version import __version__

if TYPE_CHECKING:
    from clfreport.evaluation import Evaluation, evaluate
    from clfreport.jupyter.example import simulated_fraud
    from clfreport.jupyter.parameters import notebook_options
    from clfreport.outputs.section import Section
    from clfreport.report import Report

__all__ = [
    "Evaluation",
    "InputError",
    "Report",
    "RequirementError",
    "Section",
    "__version__",
    "evaluate",
    "notebook_options",
    "simulated_fraud",
]

# Loaded on first use, so that `clfreport --help` imports no numerical library.
_HOMES = {
    "Evaluation": "evaluation",
    "evaluate": "evaluation",
    "simulated_fraud": "jupyter.example",
    "notebook_options": "jupyter.parameters",
    "Section": "outputs.section",
    "Report": "report",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'clfreport' has no attribute {name!r}")
    if name == "Report" and "ipykernel" in sys.modules and "clfreport.report" not in sys.modules:
        import_quickly("clfreport.plots.painter").start()  # so that its imports run beside ours
    return getattr(import_quickly(f"clfreport.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
