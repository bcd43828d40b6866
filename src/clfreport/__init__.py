"""An honest, one-page report on a classifier's predictions."""

import gc
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from clfreport.data.errors import InputError, RequirementError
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
        import_module("clfreport.plots.painter").start()  # so that its imports run beside ours
    was_collecting = gc.isenabled()
    gc.disable()  # imports make many objects and free none, so collections would be a fifth of their time
    try:
        globals()[name] = getattr(import_module(f"clfreport.{_HOMES[name]}"), name)
    finally:
        if was_collecting:
            gc.enable()
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
