"""The notebook's three promises, over seeded sequences of edits against a real kernel."""

import copy
import os
import random
import re
import uuid

import nbformat
import pytest
from editor import TEMPLATES, Editor, page

SEQUENCES = int(os.environ.get("CLFREPORT_EXAMPLES", 40)) // 10
STEPS = 40
CUT = "f\"Cut at {evaluation.to_dict()['models'][0]['threshold']}.\""
PYPLOT = "import matplotlib.pyplot as plt\n"
# Each stands alone, as in any notebook that survives a restart. N becomes a number.
ANALYSIS = [
    f"report.add(evaluation.metrics(title='Table N', lead={CUT}))",
    f"report.add(evaluation.methods(title='Methods N', lead={CUT}))",
    "report.add(', '.join(map(lambda x: str(x), [N])))",
    "x = N",
    "report.add(str([x * N for x in range(3)]))",
    "tn, fp, fn, tp = 1, 2, 3, N",
    "def profit(tp, fp, fn, tn):\n    return N * tp - fp\nreport.add(f'Profit {profit(9, 1, 1, 1)}')",
    "import pandas as pd\ndf = pd.read_csv('preds.csv')\ndf.head(N)",
    "import pandas as pd\ndf = pd.read_csv('preds.csv').head(N % 5)\nreport.add(df)",
    "model = object()\nscore = [N]\ncount = N\nsplit = 0.2",
    "for threshold in (0.1, 0.9):\n    print(threshold, N)",
    PYPLOT + "plt.figure(figsize=(2, 1))\nplt.plot([0, N]);",
    PYPLOT + "fig, ax = plt.subplots(figsize=(2, 1))\nax.plot([N, 0])\nreport.add(fig)",
    "%%time\nreport.add('Timed N')",
    "other = clfreport.evaluate('preds.csv', threshold=0.N)\nreport.add(other.metrics(title='Other N'))",
    "evaluation.metrics(title='Only looking N')",
]


class Author:
    """Edits at random, under the first two sections."""

    def __init__(self, editor, seed):
        self.editor = editor
        self.cells = editor.cells
        self.random = random.Random(seed)
        self.numbers = iter(self.random.sample(range(100, 1000), 900))
        self.deleted = []
        self.done = []

    def source(self):
        return self.random.choice(ANALYSIS).replace("N", str(next(self.numbers)))

    @property
    def top(self):
        return self.cells.index(self.editor.find("'Second'")) + 1

    def place(self, cell):
        self.cells.insert(self.random.randint(self.top, len(self.cells)), cell)
        return cell

    def pick(self):
        own = [cell for cell in self.cells[self.top :] if cell.cell_type == "code" and "save" not in cell.source]
        return self.random.choice(own) if own else self.add()

    def add(self):
        cell = self.place(nbformat.v4.new_code_cell(self.source()))
        self.editor.execute(cell)
        return cell

    def write(self):
        self.place(nbformat.v4.new_markdown_cell(f"## Words {next(self.numbers)}"))

    def change(self):
        cell = self.pick()
        cell.source = self.source()
        if self.random.random() < 0.7:
            self.editor.execute(cell)

    def mistype(self):
        cell = self.pick()
        cell.source = "evalution.roc()"
        self.editor.execute(cell)
        cell.source = self.random.choice(["", self.source()])

    def hide(self):
        self.pick().metadata["tags"] = ["remove-cell"]

    def move(self):
        cell = self.pick()
        self.cells.remove(cell)
        self.place(cell)

    def cut_and_paste(self):
        cell = self.pick()
        self.cells.remove(cell)
        pasted = self.place(copy.deepcopy(cell))
        pasted.id = uuid.uuid4().hex

    def empty(self):
        self.pick().source = ""

    def delete(self):
        self.deleted.append(self.pick())
        self.cells.remove(self.deleted[-1])

    def undo(self):
        if self.deleted:
            self.place(self.deleted.pop())

    def save(self):
        self.editor.save()

    def rename(self):
        self.editor.rename(f"renamed {next(self.numbers)}.ipynb")

    def run_one(self):
        self.editor.execute(self.random.choice([cell for cell in self.cells if cell.cell_type == "code"]))

    def set_threshold(self):
        self.editor.set("threshold", next(self.numbers) / 1000)
        steps = [self.editor.find(code) for code in ("confidence_level:", "notebook_options", "simulated_fraud")]
        sections = [cell for cell in self.cells if "Cut at" in cell.source]
        steps += self.random.sample(sections, len(sections))
        for cell in steps[: self.random.randint(1, len(steps))]:
            self.editor.execute(cell)
        self.run_last()

    def restart(self):
        self.editor.restart()
        self.run_all()

    def run_last(self):
        """Our own sections never mix an evaluation with one that has replaced it."""
        if not self.editor.run("report.save").error:
            assert len(set(re.findall(r"Cut at [\w.]+", page()))) <= 1, self.done

    def run_all(self):
        """It saves whatever came before, though the notebook be unsaved, and gives the same page again."""
        assert not self.editor.run_all().error, self.done
        first = page()
        assert not self.editor.run_all().error, self.done
        assert page() == first, self.done

    def act(self):
        often = [self.add, self.save, self.run_last, self.set_threshold, self.run_one]
        others = [self.write, self.change, self.mistype, self.hide, self.move, self.cut_and_paste, self.empty]
        others += [self.delete, self.undo, self.rename, self.run_all]
        actions = [*often, *others, self.restart]
        (action,) = self.random.choices(actions, [6] * len(often) + [2] * len(others) + [0.5])
        self.done.append(action.__name__)
        action()


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_any_edits_keep_the_promises(csv, monkeypatch, request, seed):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    template = ["current", *TEMPLATES][seed % 4]
    editor = Editor(template, front_end="code" if seed % 3 == 1 else "lab")
    request.addfinalizer(editor.stop)
    editor.cells.remove(editor.find("evaluation.confusion"))
    editor.cells.remove(editor.find("evaluation.summary"))
    # Two sections stay above the cells that are edited, so that there is always something to mix.
    for title in ("Second", "First"):
        editor.insert(f"report.add(evaluation.metrics(title={title!r}, lead={CUT}))", under="simulated_fraud")
    editor.find("report.save").source = "report.save(html_path)"
    editor.set("html_path", "preds.report.html")
    editor.save()
    assert editor.run_all().is_clean

    author = Author(editor, seed)
    for _ in range(STEPS):
        author.act()
    author.run_last()
    author.run_all()

    editor.save()
    assert editor.run_all().is_clean, author.done
    assert page() == editor.papermills_page(), author.done
    if template != "0.1":  # whose Markdown and figures only the exporter takes
        assert editor.export() == page(), author.done
