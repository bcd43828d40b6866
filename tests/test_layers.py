"""Imports run one way, down the layers of docs/architecture.md."""

import ast
import re

from samples import ROOT

PACKAGE = ROOT / "src" / "clfreport"
LAYERS = [
    *[
        "__init__ __main__",
        "cli",
        "terminal",
        "evaluation",
        "report",
        "jupyter",
        "outputs",
        "sections",
        "plots text",
        "tasks",
    ],
    *[
        "results",
        "stats",
        "inputs.load",
        "inputs.sources",
        "inputs.guess",
        "inputs.labels",
        "inputs.rows",
        "inputs.schema",
        "inputs.formats",
        "inputs.guess.vocabulary",
    ],
    *["inputs.cells", "inputs", "data"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
SOURCES = {path.relative_to(PACKAGE): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}


def layer(parts):
    return next(name for name in (".".join(parts[:depth]) for depth in (3, 2, 1)) if name in DEPTH)


def test_imports_run_down_the_layers():
    upward = []
    for path, source in SOURCES.items():
        home = layer(path.with_suffix("").parts)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("clfreport."):
                target = layer(node.module.split(".")[1:])
                if target != home and DEPTH[target] <= DEPTH[home]:
                    upward.append((str(path), target))
    assert upward == []


def test_only_the_guesser_reads_a_meaning_into_a_columns_name():
    """But for finding the header's line, and for the order and the ranges of `by` groups."""
    readers = {path.as_posix() for path, source in SOURCES.items() if "guess.vocabulary" in source}
    others = {name.removeprefix("inputs/") for name in readers if not name.startswith("inputs/guess/")}
    assert others == {"formats/header.py", "labels/order.py", "labels/segments.py"}


def test_nothing_asks_which_task_it_is():
    question = re.compile(r"isinstance\(.*(Binary|Multiclass)|task(\.name)? (==|!=)|len\(\w*\.?classes\) [=!]= 2")
    later = {path: source for path, source in SOURCES.items() if path.parts[0] != "inputs"}
    assert [str(path) for path, source in later.items() if question.search(source)] == []
