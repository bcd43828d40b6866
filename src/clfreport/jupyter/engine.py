"""`papermill --engine clfreport`: the usual engine, but its kernel opens no network port."""

import os
import tempfile
from pathlib import Path
from typing import Any

from papermill.engines import NBClientEngine
from traitlets.config import Config


def private_transport(folder: str) -> dict[str, str]:
    """Sockets in a folder. Windows lacks them, and their paths have a short limit."""
    is_possible = os.name == "posix" and len(os.fsencode(folder)) < 90
    return {"transport": "ipc", "ip": str(Path(folder, "k"))} if is_possible else {}


class PrivateEngine(NBClientEngine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **kwargs: Any) -> Any:
        with tempfile.TemporaryDirectory(prefix="clfreport-") as folder:
            config = Config({"KernelManager": private_transport(folder)})
            return super().execute_managed_notebook(nb_man, kernel_name, config=config, **kwargs)
