"""A notebook's front end, with a real kernel. It sends the file's ids (lab), its own (code) or none (classic)."""

import os
import subprocess
import uuid
from pathlib import Path
from typing import NamedTuple

import nbformat
from jupyter_client.manager import start_new_kernel
from samples import ROOT, TEMPLATE

from clfreport.jupyter.export import ReportExporter

TEMPLATES = {
    "current": TEMPLATE,
    "0.1": ROOT / "tests" / "released" / "report-0.1.ipynb",
    "0.2": ROOT / "tests" / "released" / "report-0.2.ipynb",
}
SECTIONS = ("summary", "confusion", "metrics")
PAGE = Path("preds.report.html")


class Said(NamedTuple):
    saved: str
    warning: str
    error: str

    @property
    def is_clean(self):
        return bool(self.saved) and not self.warning and not self.error


def page():
    return PAGE.read_text(encoding="utf-8")


class Editor:
    def __init__(self, template="current", front_end="lab"):
        self.path = Path("mine.ipynb")
        self.front_end = front_end
        self.handles = {}
        self.notebook = nbformat.read(TEMPLATES[template], 4)
        self.notebook.cells = [
            cell
            for cell in self.notebook.cells
            if not cell.source.startswith("report.add") or any(name in cell.source for name in SECTIONS)
        ]
        self.set("predictions_path", "preds.csv")
        self.set("json_path", "r.json")
        self.save()
        self.start()

    @property
    def cells(self):
        return self.notebook.cells

    def start(self):
        path = str(self.path.absolute())
        named = {"JPY_SESSION_NAME": path} if self.front_end != "code" else {}
        self.manager, self.client = start_new_kernel(env=os.environ | named)
        if not named:
            self.client.execute_interactive(f"__vsc_ipynb_file__ = {path!r}", silent=True)

    def stop(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def restart(self):
        self.stop()
        self.start()

    def find(self, code):
        return next(cell for cell in self.cells if cell.cell_type == "code" and code in cell.source)

    def edit(self, old, new):
        cell = self.find(old)
        cell.source = cell.source.replace(old, new)

    def set(self, parameter, value):
        cell = self.find("confidence_level:")
        lines = cell.source.splitlines()
        cell.source = "\n".join(
            f"{parameter}: object = {value!r}" if line.startswith(f"{parameter}:") else line for line in lines
        )

    def insert(self, source, under=None, make=nbformat.v4.new_code_cell):
        """By default, just above the cell that saves."""
        at = self.cells.index(self.find(under)) + 1 if under else self.cells.index(self.find("report.save"))
        self.cells.insert(at, make(source))
        return self.cells[at]

    def write(self, words):
        return self.insert(words, make=nbformat.v4.new_markdown_cell)

    def save(self):
        nbformat.write(self.notebook, self.path)

    def rename(self, name):
        """The kernel is not told."""
        self.path = self.path.rename(name)

    def execute(self, cell):
        cell.outputs = []
        cell.execution_count = None
        if not cell.source.strip():  # it is never sent
            return Said("", "", "")
        own_id = self.handles.setdefault(cell.id, uuid.uuid4().hex)
        metadata = {"lab": {"cellId": cell.id}, "code": {"cellId": own_id}, "classic": {}}[self.front_end]
        content = {"code": cell.source, "silent": False, "allow_stdin": True, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            if message["content"].get("execution_state") == "idle":
                break
            if message["msg_type"] == "execute_input":
                cell.execution_count = message["content"]["execution_count"]
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                cell.outputs.append(nbformat.v4.output_from_msg(message))
        return Said(
            "".join(output.get("data", {}).get("text/plain", "") for output in cell.outputs),
            "".join(output.text for output in cell.outputs if output.get("name") == "stderr"),
            "".join(output.get("evalue", "") for output in cell.outputs),
        )

    def run(self, *codes):
        """What the last of them said."""
        return [self.execute(self.find(code)) for code in codes][-1]

    def run_all(self):
        """What the cell that saves said, or else the error that stopped the run above it."""
        result = None
        for cell in self.cells:
            if cell.cell_type == "code":
                said = self.execute(cell)
                if "report.save" in cell.source:
                    result = said
                if said.error:
                    return result or said
        return result

    def export(self):
        return ReportExporter().from_notebook_node(self.notebook)[0]

    def papermills_page(self):
        command = ["papermill", self.path, "-", "-p", "html_path", "batch.html"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=240)
        assert "Saved batch.html" in done.stderr, done.stderr
        return Path("batch.html").read_text(encoding="utf-8")
