"""Editing by hand, with a real kernel and the messages that VS Code sends: its own cell ids, and no deletions."""

import itertools
import json
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from samples import ROOT, TEMPLATE, headings

import clfreport
from clfreport.jupyter.export import ReportExporter

SECTIONS = ("summary", "confusion", "metrics")


class Editor:
    def __init__(self, template):
        self.notebook, self.handles, self.numbers = nbformat.read(template, 4), {}, itertools.count()
        self.notebook.cells = [
            cell
            for cell in self.notebook.cells
            if not cell.source.startswith("report.add") or any(name in cell.source for name in SECTIONS)
        ]
        self.edit("predictions_path: Optional[str] = None", "predictions_path = 'preds.csv'")
        self.edit("json_path: Optional[str] = None", "json_path = 'r.json'")
        self.start()
        self.save()

    def start(self):
        self.manager, self.client = start_new_kernel()
        self.client.execute_interactive(f"__vsc_ipynb_file__ = {str(Path('mine.ipynb').absolute())!r}", silent=True)

    def stop(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def find(self, code):
        return next(cell for cell in self.notebook.cells if cell.cell_type == "code" and code in cell.source)

    def edit(self, old, new):
        cell = self.find(old)
        cell.source = cell.source.replace(old, new)

    def insert(self, source, make=nbformat.v4.new_code_cell):
        self.notebook.cells.insert(-1, make(source))

    def save(self):
        nbformat.write(self.notebook, "mine.ipynb")

    def execute(self, cell):
        handle = self.handles.setdefault(cell.id, f"vscode-notebook-cell:/mine.ipynb#W{next(self.numbers)}")
        content = {"code": cell.source, "silent": False, "allow_stdin": True, "stop_on_error": False}
        self.client.shell_channel.send(self.client.session.msg("execute_request", content, metadata={"cellId": handle}))
        cell.outputs, cell.execution_count = [], self.client.get_shell_msg(timeout=120)["content"]["execution_count"]
        began = False
        while (message := self.client.get_iopub_msg(timeout=60))["content"].get(
            "execution_state"
        ) != "idle" or not began:
            began |= message["msg_type"] == "execute_input"
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                cell.outputs.append(nbformat.v4.output_from_msg(message))
        return " ".join(output.get("text", output.get("evalue", "")) for output in cell.outputs)

    def run(self, *codes):
        """What the last of them printed or raised."""
        return [self.execute(self.find(code)) for code in codes][-1]

    def run_all(self):
        return [self.execute(cell) for cell in self.notebook.cells if cell.cell_type == "code"][-1]

    def export(self):
        return ReportExporter().from_notebook_node(self.notebook)[0]


@pytest.fixture
def editor(csv, request):
    editor = Editor(getattr(request, "param", TEMPLATE))
    editor.run_all()
    yield editor
    editor.stop()


both_templates = pytest.mark.parametrize(
    "editor", [TEMPLATE, ROOT / "tests" / "released" / "report-0.1.ipynb"], ids=["current", "0.1"], indirect=True
)


def page():
    return Path("preds.report.html").read_text(encoding="utf-8")


def threshold():
    return json.loads(Path("r.json").read_text(encoding="utf-8"))["models"][0]["threshold"]


@both_templates
def test_old_and_new_numbers_are_never_mixed(editor):
    before = page()
    editor.edit("threshold: Optional[float] = None", "threshold = 0.2")
    assert "mix old and new" in editor.run("threshold =", "report.save")
    said = editor.run("notebook_options", "evaluation.metrics", "report.save")
    assert "evaluation.summary()" in said and page() == before
    editor.find("report.save").outputs = []
    with pytest.raises(clfreport.InputError, match="mix old and new"):
        editor.export()
    assert "mix" not in editor.run_all()
    assert threshold() == 0.2


@both_templates
def test_a_failed_evaluation_does_not_leave_the_last_files_report(editor):
    Path("preds.report.html").unlink()
    editor.edit("'preds.csv'", "'gone.csv'")
    editor.run("gone.csv", "notebook_options")
    assert "stopped with InputError" in editor.run("report.save")
    assert "stopped with InputError" in editor.run(*(f"evaluation.{name}" for name in SECTIONS), "report.save")
    assert not Path("preds.report.html").exists()


@both_templates
def test_variables_of_ones_own_are_no_options(editor):
    editor.insert("count = 3\nfor threshold in (0.1, 0.9):\n    pass")
    editor.run("count = 3", "notebook_options", *(f"evaluation.{name}" for name in SECTIONS))
    Path("r.json").unlink()
    editor.run("report.save")
    assert threshold() == clfreport.evaluate("preds.csv").to_dict()["models"][0]["threshold"]


def test_the_page_follows_deletions_moves_and_edits(editor):
    cells, metrics = editor.notebook.cells, editor.find("evaluation.metrics")
    cells.remove(editor.find("evaluation.confusion"))
    cells.remove(metrics)
    editor.insert("## Next steps", nbformat.v4.new_markdown_cell)
    cells.insert(-1, metrics)
    editor.save()
    assert "as saved at" in editor.run("report.save")
    assert headings("preds.report.html")[1:] == ["Next steps", "Metrics"] and editor.export() == page()

    editor.edit("metrics()", "metrics(title='Numbers')")
    editor.insert("report.add('## Unsaved')")
    assert "It has changed since" in editor.run("Numbers", "Unsaved", "report.save")
    assert headings("preds.report.html")[1:] == ["Next steps", "Numbers", "Unsaved"]


def test_another_evaluation_under_the_same_name_is_noticed(editor):
    editor.insert("evaluation = clfreport.evaluate('preds.csv', threshold=0.9)")
    assert "mix old and new" in editor.run("threshold=0.9", "evaluation.metrics", "report.save")


def test_sections_from_an_earlier_kernel_are_out_of_date(editor):
    editor.save()
    editor.stop()
    editor.start()
    editor.run("import clfreport", "Report(", "predictions_path =", "notebook_options", "evaluation.summary")
    with pytest.raises(clfreport.InputError, match="mix old and new"):
        editor.export()
    assert "evaluation.metrics()" in editor.run("report.save")


def test_a_cell_edited_before_its_first_run_keeps_its_tag(editor):
    editor.insert("report.add('The secret is 1')")
    editor.find("secret").metadata["tags"] = ["remove-cell"]
    editor.save()
    editor.edit("is 1", "is 2")
    assert "It has changed since" in editor.run("secret", "report.save") and "secret" not in page()
