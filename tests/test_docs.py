"""The manual's examples run, and its tables are complete."""

import re
import shlex
import shutil
import subprocess

import pytest
from samples import DATA, ROOT

from clfreport.data import limits
from clfreport.data.options import DECLARED
from clfreport.inputs.guess.vocabulary import WORDS
from clfreport.stats.metrics import BUILT_IN
from clfreport.text import findings

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def read(name):
    return PAGES[name].read_text(encoding="utf-8")


def examples():
    for name in PAGES:
        for at, (language, code) in enumerate(re.findall(r"```(python|sh)\n(.*?)```", read(name), re.DOTALL)):
            if not code.startswith("python -m venv"):  # .ci/run runs the set-up commands
                marks = [pytest.mark.xdist_group("spark")] if "spark" in code else []
                yield pytest.param(language, code, id=f"{name}-{at}", marks=marks)


@pytest.mark.parametrize(("language", "code"), list(examples()))
def test_example_runs(language, code, request, frame, tmp_path):
    shutil.copytree(DATA, ".", dirs_exist_ok=True)
    if language == "sh":
        for line in code.splitlines():
            done = subprocess.run(shlex.split(line), capture_output=True, encoding="utf-8", errors="replace")
            assert done.returncode == 0, done.stderr
    elif "spark" in code:
        spark = request.getfixturevalue("spark")
        spark.createDataFrame(frame).createOrReplaceTempView("scored")
        exec(code, names := {"spark": spark, "options": {}})
        assert names["evaluation"].to_dict()["n"] == len(frame)
    else:
        exec(code, {})
        assert all((tmp_path / name).exists() for name in re.findall(r'"(\w+\.html)"', code))


def test_the_tables_are_complete():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    expected = {
        "options.md": [f"| `{name}` | {option.metadata['help']}" for name, option in DECLARED.items()],
        "json.md": [f"`{name}`" for name in BUILT_IN],
        "inputs.md": list(WORDS.values())
        + [f"| {value:,} |" for name, value in vars(limits).items() if name.startswith("MAX_")],
        "reading.md": [*findings.MODEL_CHECKS, *re.findall(r'(?:notice|Finding)\("(\w+)"', source)],
    }
    assert [text for page, texts in expected.items() for text in texts if text not in read(page)] == []


def test_links_lead_somewhere():
    links = [(path, link) for name, path in PAGES.items() for link in re.findall(r"\]\(([^)#:]+)[#)]", read(name))]
    assert links and [link for path, link in links if not (path.parent / link).exists()] == []
