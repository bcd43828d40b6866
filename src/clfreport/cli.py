"""The `clfreport` command."""

import argparse
import gc
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from clfreport import terminal
from clfreport.data import urls, wording
from clfreport.data.errors import InputError, RequirementError, RunError, suggestion, word_questions
from clfreport.data.options import DECLARED, FLAG, Options
from clfreport.data.reading import as_flags
from clfreport.data.version import __version__
from clfreport.jupyter.parameters import template_path
from clfreport.outputs.files import Location, check_endings, check_targets, to_location, write_files
from clfreport.plots import painter
lazy from clfreport.evaluation import evaluate
lazy from clfreport.jupyter.runner import run_notebook

EXIT_CODES = {RequirementError: 1, InputError: 2, RunError: 3, MemoryError: 3, KeyboardInterrupt: 130}
USAGE = """clfreport PREDICTIONS [PREDICTIONS ...] [options]
       clfreport explain PREDICTIONS [PREDICTIONS ...] [options]
       clfreport template NOTEBOOK"""
LARGE_FILE = 10_000_000


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clfreport",
        usage=USAGE,
        description="Turn a classifier's predictions into one HTML report. `explain` only says how they are read. "
        "`template` writes a notebook to edit.",
        epilog="Exit codes: 0 done, 1 a --require was missed, 2 bad input or output path, 3 the run failed.",
        allow_abbrev=False,
    )
    parser.add_argument("predictions", nargs="+", help="A file, a folder of parts or a URL; several are compared")
    parser.add_argument(
        "-o", "--output", metavar="HTML", action="append", help="Where to write the page, or a .md summary (repeatable)"
    )
    parser.add_argument("--json", metavar="JSON", help="Also write the results as data")
    parser.add_argument("--notebook", type=Path, help="Run this edited template through papermill")
    parser.add_argument("--version", action="version", version=f"clfreport {__version__}")
    for name, option in DECLARED.items():
        text, action = option.metadata["help"], "store"
        if option.metadata["type"] is FLAG:
            parser.add_argument(_flag(name), help=text, action=argparse.BooleanOptionalAction)
            continue
        if option.metadata["type"].is_list:
            text, action = f"{text} (repeatable)", "append"
        metavar = "NUMBER" if option.metadata["type"].annotation == "float" else "TEXT"
        parser.add_argument(_flag(name), metavar=metavar, help=text, action=action)
    return parser


def _copy_template(paths: list[str]) -> None:
    if len(paths) != 1:
        raise InputError("Give one name for the copy, as in: clfreport template mine.ipynb")
    target = Path(paths[0])
    if os.path.lexists(target):
        raise InputError(f"{target} exists, and may hold your edits. Choose another name, or delete it first.")
    write_files([(target, template_path().read_text(encoding="utf-8"))])
    terminal.say(f"Saved {target}")


def _through_notebook(arguments: argparse.Namespace, options: dict[str, object]) -> None:
    files = arguments.predictions
    paths = {
        "predictions_path": files[0] if len(files) == 1 else files,
        "html_path": arguments.output and (arguments.output if arguments.output[1:] else arguments.output[0]),
        "json_path": arguments.json,
    }
    parameters = {name: value for name, value in (paths | options).items() if value is not None}
    saves, missed = run_notebook(arguments.notebook, parameters)
    for said in saves:
        terminal.say(f"{said['verdict']}\nSaved {' and '.join(said['saved'])}")
    if missed:
        raise missed


def _is_large(file: Location) -> bool:
    with suppress(OSError, ValueError):
        return isinstance(file, str) or file.is_dir() or file.stat().st_size > LARGE_FILE
    return False


def _directly(arguments: argparse.Namespace, options: dict[str, object]) -> None:
    painter.start()
    files = [to_location(name) for name in arguments.predictions]
    slow = any(map(_is_large, files))

    def progress(step: str) -> None:
        if slow:
            terminal.tell(f"{step} ...")

    progress("Reading the predictions")
    evaluation = evaluate(files, metrics=(), **options)
    progress("Computing and drawing")
    saved = evaluation.report().save(arguments.output, arguments.json)
    written = [*(arguments.output or [saved]), *filter(None, [arguments.json])]
    terminal.say(f"{evaluation}\nSaved {' and '.join(map(urls.shown, written))}")
    evaluation.check()


def _options(arguments: argparse.Namespace) -> dict[str, object]:
    """A mistyped one is refused before any library loads."""
    options = {name: value for name, value in vars(arguments).items() if name in DECLARED and value is not None}
    for name, value in options.items():
        if isinstance(value, list) and len(value) == 1:  # a flag that is given once may hold a list or a dict
            options[name] = value[0]
    Options.parse(options)
    return options


def _explain(paths: list[str], options: dict[str, object]) -> None:
    if not paths:
        raise InputError("Give the predictions to explain, as in: clfreport explain fraud.csv")
    terminal.say(repr(evaluate(list(map(to_location, paths)), metrics=(), **options).reading))


def _report(arguments: argparse.Namespace) -> None:
    options = _options(arguments)
    given = (*arguments.predictions, arguments.truth_path, arguments.baseline, arguments.notebook)
    inputs, pages, results = (
        [to_location(n) for n in names if n] for names in (given, arguments.output or (), [arguments.json])
    )
    check_targets([*pages, *results], inputs)
    check_endings(pages, results)
    (_through_notebook if arguments.notebook else _directly)(arguments, options)


def _dispatch(argv: Sequence[str] | None) -> None:
    arguments, unknown = _parser().parse_known_args(argv)
    arguments.predictions += [word for word in unknown if not word.startswith("-")]
    if flags := [word.partition("=")[0] for word in unknown if word.startswith("-")]:
        known = [*map(_flag, DECLARED), "--output", "--json", "--notebook"]
        raise InputError(f"There is no flag {flags[0]}.{suggestion(flags[0], known)}")
    if arguments.predictions[0] == "template":
        _copy_template(arguments.predictions[1:])
    elif arguments.predictions[0] == "explain":
        _explain(arguments.predictions[1:], _options(arguments))
    else:
        _report(arguments)


def _describe(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt | MemoryError):
        return "Out of memory." if isinstance(error, MemoryError) else "Interrupted."
    if isinstance(error, InputError) and error.questions:
        return wording.one_line(word_questions(error.questions, as_flags))
    if isinstance(error, tuple(EXIT_CODES)):
        return wording.one_line(str(error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return f"This is a fault in clfreport, not in your model: {what}. The same call from Python gives the details."


def main(argv: Sequence[str] | None = None) -> int:
    """Exit code 1 is only ever a missed requirement."""
    try:
        try:
            _dispatch(argv)
        finally:
            painter.stop()
    except (Exception, KeyboardInterrupt) as caught:
        error = KeyboardInterrupt() if terminal.was_interrupted() else caught  # an import may have disguised it
        terminal.end_interrupts()
        terminal.tell(f"clfreport: {_describe(error)}")
        return next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), 3)
    return 0


def run() -> NoReturn:
    """The process's entry point."""
    terminal.take_over()
    gc.disable()  # a short run frees little, and collections would take a tenth of it
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and no product here is large
    code = main()
    terminal.end_interrupts()
    gc.freeze()
    sys.exit(code)
