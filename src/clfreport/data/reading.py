"""How some predictions were read: each choice as an option, with its reason."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from clfreport.data import wording

AS_GIVEN, NO_COLUMN = "as given", "none"
LONGEST_VALUE = 50  # characters shown beside a reason


class Choice(NamedTuple):
    value: Any  # as `evaluate` takes it, and as JSON can hold it
    reason: str


@dataclass(frozen=True)
class FileReading:
    name: str
    choices: Mapping[str, Choice]
    passed_over: Mapping[str, str]  # the columns that nearly qualified, and why they did not


def as_keywords(options: Mapping[str, object]) -> str:
    """For a call, or for a notebook's parameters."""
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_flag(name: str, value: object) -> str:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return f"--{flag}={shlex.quote(_as_text(value))}"


def as_flags(options: Mapping[str, object]) -> str:
    return " ".join(_as_flag(name, value) for name, value in options.items())


def as_papermill(options: Mapping[str, object]) -> str:
    """As YAML, of which JSON is a part, since -p would turn the class 01 into the number 1."""
    return f"-y {shlex.quote(json.dumps(options, ensure_ascii=False))}"


class Reading(Mapping[str, Any]):
    """The options that pin how the predictions were read: `evaluate(path, **reading)`. Print it for the reasons.

    Of several files, it holds the options on which all agree.
    """

    def __init__(self, files: list[FileReading]) -> None:
        self.files = files
        first, *others = ({name: choice.value for name, choice in file.choices.items()} for file in files)
        differing = {name for name, value in first.items() if any(other.get(name) != value for other in others)}
        if differing & {"predicted", "score"}:  # neither is whole without the other
            differing |= {"predicted", "score"}
        self._options = {name: value for name, value in first.items() if name not in differing}

    def __getitem__(self, option: str) -> Any:
        return self._options[option]

    def __iter__(self) -> Iterator[str]:
        return iter(self._options)

    def __len__(self) -> int:
        return len(self._options)

    def reason(self, option: str) -> str:
        """Why an option has its value, in the first file."""
        return self.files[0].choices[option].reason

    @property
    def flags(self) -> str:
        return as_flags(self._options)

    @property
    def papermill(self) -> str:
        return as_papermill(self._options)

    def __repr__(self) -> str:
        lines = [line for file in self.files for line in _explained(file)]
        lines += ["To pin this reading:", f"  flags      {self.flags}", f"  papermill  {self.papermill}"]
        return "\n".join(map(wording.one_line, lines))


def _explained(file: FileReading) -> Iterator[str]:
    yield f"How {file.name} is read:"
    values = {option: wording.short(_as_text(choice.value), LONGEST_VALUE) for option, choice in file.choices.items()}
    width = max(map(len, values.values()))
    for option, value in values.items():
        yield f"  {option:<12}{value:<{width}}  {file.choices[option].reason}"
    if file.passed_over:
        yield "Columns that nearly qualified:"
    for column, reason in file.passed_over.items():
        yield f"  {wording.short(column, LONGEST_VALUE):<{12 + width}}  {reason}"
    yield ""
