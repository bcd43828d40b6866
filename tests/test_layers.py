"""Imports run one way, down the layers of docs/architecture.md."""

import ast

from samples import ROOT

PACKAGE = ROOT / "src" / "clfreport"
LAYERS = [
    "__init__ __main__",
    "cli",
    "runner export",
    "evaluation",
    "report",
    "sections serialise",
    "page",
    "plots findings verdict",
    "phrases",
    "results",
    "stats",
    "tally",
    "inputs",
    "notebook",
    "options output cell_runs example",
    "errors wording arrays version parallel",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}


def test_imports_run_down_the_layers():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        home = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "clfreport":
                targets = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                upward += [(path.name, name) for name in targets if name != home and DEPTH[name] <= DEPTH[home]]
    assert upward == []
