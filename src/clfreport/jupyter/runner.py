"""Run an edited template through papermill."""

import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from papermill.exceptions import PapermillExecutionError

from clfreport.data.errors import InputError, RequirementError, RunError
from clfreport.jupyter.engine import private_transport
from clfreport.outputs.html import METADATA_KEY

FOLLOW_QUIETLY = "__import__('clfreport.jupyter.kernel').jupyter.kernel.running_kernel().announces_saves = False"


class OwnKernel(AsyncKernelManager):
    """This Python, whatever the user's `python3` kernelspec would start."""

    @property
    def kernel_spec(self) -> KernelSpec:
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--HistoryManager.enabled=False"]
        argv.append(f"--IPKernelApp.exec_lines={FOLLOW_QUIETLY}")
        return KernelSpec(
            argv=argv, language="python", display_name="clfreport", env={"PYDEVD_DISABLE_FILE_VALIDATION": "1"}
        )


def _read(path: Path) -> nbformat.NotebookNode:
    try:
        notebook = nbformat.read(path, as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(
            f"Cannot read the notebook {path}: {getattr(error, 'strerror', 'it is not a notebook')}."
        ) from None
    if not any("parameters" in cell.metadata.get("tags", ()) for cell in notebook.cells):
        raise InputError(f"{path} has no cell tagged 'parameters'. Start from a copy: clfreport template mine.ipynb")
    return notebook


def run_notebook(path: Path, parameters: dict[str, object]) -> tuple[list[dict[str, Any]], RequirementError | None]:
    """What each `Report.save` in the notebook said, and the missed requirement if there is one."""
    notebook, missed = _read(path), None
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # we say it ourselves, once
    with tempfile.TemporaryDirectory(prefix="clfreport-") as folder:
        executed = Path(folder, "run.ipynb")
        manager = OwnKernel(connection_file=str(Path(folder, "kernel.json")), **private_transport(folder))
        try:
            papermill.execute_notebook(
                notebook,
                str(executed),
                parameters | {"PAPERMILL_OUTPUT_PATH": str(path.resolve())},  # for its Markdown, the same file
                kernel_name="python3",
                language="python",
                km=manager,
                request_save_on_cell_execute=False,
                progress_bar=sys.stderr.isatty(),
            )
        except DeadKernelError:
            raise RunError("The notebook's kernel died. It may have run out of memory.") from None
        except PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            if error.ename != RequirementError.__name__:
                raise RunError(
                    f"Cell {error.exec_count} of {path.name} failed: {error.ename}: {error.evalue}"
                ) from None
            missed = RequirementError(error.evalue)
        finally:
            if manager.has_kernel:
                run_sync(manager.shutdown_kernel)(now=True)
        outputs = [output for cell in nbformat.read(executed, as_version=4).cells for output in cell.get("outputs", ())]
    abouts = (output.get("metadata", {}).get(METADATA_KEY, {}) for output in outputs)
    said = [about for about in abouts if "saved" in about]
    if not said:
        raise missed or InputError(
            f"{path.name} ran but saved no report. End it with report.save(html_path, json_path)."
        )
    return said, missed
