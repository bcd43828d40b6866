"""The errors that users see, and the phrases that their messages share."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from clfreport.data import wording
from clfreport.data.reading import as_keywords


class Question(NamedTuple):
    text: str
    answers: Sequence[Mapping[str, object]]  # for each way to read the file, the options that settle it


class _PlainError(Exception):
    def __init__(self, message: str) -> None:
        super().__init__(wording.one_line(message))

    def _render_traceback_(self) -> list[str]:
        """Have Jupyter and papermill show the message alone: the fault is not in the code."""
        return [f"{type(self).__name__}: {self}"]


class InputError(_PlainError, ValueError):
    """The data, an option or an output path cannot be used. The message says what to change."""

    questions: Sequence[Question] = ()  # if the input can be read in more than one way


class RequirementError(_PlainError):
    """The model missed a `require` condition."""


class RunError(Exception):
    """A notebook's own code failed, or its kernel died."""


def word_questions(questions: Sequence[Question], write: Callable[[Mapping[str, object]], str] = as_keywords) -> str:
    """With no full stop after the options, which are there to be copied."""
    texts = [f"{text} Settle it with {' or '.join(map(write, answers))}" for text, answers in questions]
    if len(texts) == 1:
        return texts[0]
    return "  ".join(f"({number}) {text}" for number, text in enumerate(texts, 1))


def asking(questions: Sequence[Question]) -> InputError:
    error = InputError(word_questions(questions))
    error.questions = questions
    return error


def quote(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def listed(values: Iterable[object], most: int = 12, mark: Callable[[str], str] = quote) -> str:
    items = list(map(str, values))
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(mark, items[:most])) + more


def suggestion(name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f" Did you mean {quote(nearest[0])}?" if nearest else ""
