"""An honest, one-page report on a classifier's predictions."""

import sys

from clfreport.data.errors import InputError, RequirementError
from clfreport.data.version import __version__

# Loaded on first use, so that `clfreport --help` imports no numerical library.
lazy from clfreport.evaluation import Evaluation, evaluate
lazy from clfreport.jupyter.example import simulated_fraud
lazy from clfreport.jupyter.kernel import running_kernel
lazy from clfreport.jupyter.parameters import notebook_options
lazy from clfreport.outputs.section import Section
lazy from clfreport.report import Report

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

if "ipykernel" in sys.modules:
    running_kernel()  # from now on, a notebook's figures can reach its page
