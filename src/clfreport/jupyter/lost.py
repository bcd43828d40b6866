"""When the notebook's file cannot be found, a page may be written, but never over one that needed that file."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from clfreport.data import urls
from clfreport.data.errors import InputError
from clfreport.jupyter.kernel import Kernel
from clfreport.jupyter.page import NEEDS_FILE
from clfreport.outputs.files import Location

IN_BATCH = "Pass a local path of the notebook as the parameter PAPERMILL_OUTPUT_PATH."
BY_HAND = (
    "Save the notebook and run this cell again. If you have moved it, restart the kernel and run all cells. "
    'Or give its path where the report is made, as in Report(notebook="mine.ipynb").'
)


def _remedy(kernel: Kernel) -> str:
    return IN_BATCH if kernel.is_batch else BY_HAND


def _existing(page: Location) -> bytes:
    with suppress(OSError, ValueError):  # an InputError is a ValueError
        if isinstance(page, Path):
            return page.read_bytes() if page.is_file() else b""
        with urls.reaching(page, "read") as (files, path):
            return bytes(files.cat_file(path))
    return b""


def check_not_poorer(kernel: Kernel, pages: Iterable[Location]) -> None:
    for page in pages:
        if NEEDS_FILE.strip().encode() in _existing(page):
            raise InputError(
                f"The notebook's file was not found, so {urls.shown(page)} would lose its Markdown cells and figures. "
                f"It is unchanged. {_remedy(kernel)}"
            )


def warning(kernel: Kernel) -> str:
    return (
        "The notebook's file was not found, so its Markdown cells and figures are not on the page: "
        f"only what report.add was given. {_remedy(kernel)}"
    )
