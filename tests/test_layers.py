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
        "inputs.labels",
        "inputs.rows",
        "inputs.roles",
        "inputs.formats",
    ],
    *["inputs.cells", "inputs", "data"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
SOURCES = {path.relative_to(PACKAGE): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}


def layer(parts):
    return ".".join(parts[:2]) if ".".join(parts[:2]) in DEPTH else parts[0]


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


def test_nothing_asks_which_task_it_is():
    question = re.compile(r"isinstance\(.*(Binary|Multiclass)|task(\.name)? (==|!=)|len\(\w*\.?classes\) [=!]= 2")
    later = {path: source for path, source in SOURCES.items() if path.parts[0] != "inputs"}
    assert [str(path) for path, source in later.items() if question.search(source)] == []
