"""A reading in the making: the choices so far, and what could not be chosen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from clfreport.data.errors import InputError, Question, asking, listed
from clfreport.data.options import DECLARED, Options, as_written
from clfreport.data.predictions import GUESSED, Remarks, notice
from clfreport.data.reading import AS_GIVEN, NO_COLUMN, Choice, FileReading
from clfreport.data.schema import Columns

MOST_ANSWERS = 4  # that one question offers
SHARED = ("classes", "ordered", "score_kind", "positive")


class Draft:
    """`given` holds the user's options, and `options` those with every choice added."""

    def __init__(self, name: str, given: Options, questions: list[Question]) -> None:
        self.name, self.given, self.options = name, given, given
        self._questions = questions
        self.reasons: dict[str, str] = {}
        self.passed_over: dict[str, str] = {}
        self.remarks = Remarks()
        self.codes: Mapping[str, str] = {}  # the class of each code, if the file has the truth in both
        self.copies: list[str] = []  # the columns that hold those codes

    def is_given(self, option: str) -> bool:
        return bool(getattr(self.given, option) != DECLARED[option].default)

    def choose(self, option: str, value: object, reason: str) -> None:
        """A given option keeps its value."""
        if self.is_given(option):
            self.reasons.setdefault(option, AS_GIVEN)
        else:
            self.complete(option, value, reason)

    def settle(self, option: str, value: object, reason: str) -> None:
        """Choose, and have the later guesses take the choice as given."""
        self.choose(option, value, reason)
        self.given = replace(self.given, **{option: getattr(self.options, option)})

    def complete(self, option: str, value: object, reason: str) -> None:
        """Set an option to its full form, which adds to what was given and contradicts none of it."""
        value = NO_COLUMN if value is None or value == [] else as_written(value)
        self.options = replace(self.options, **{option: DECLARED[option].metadata["type"].convert(value)})
        self.reasons[option] = reason

    def notice(self, code: str, text: str) -> None:
        self.remarks += notice(code, text)

    def guessed(self, text: str) -> None:
        """A choice that rests on the values alone is stated on the first screen."""
        self.notice(GUESSED, f"{self.remarks.notices.get(GUESSED, '')} {text}".strip())

    def pass_over(self, column: str, reason: str) -> None:
        self.passed_over.setdefault(column, reason)

    def ask(self, text: str, *answers: Mapping[str, object]) -> None:
        """The caller goes on with the first answer, so that later questions come in the same message."""
        question = Question(text, answers[:MOST_ANSWERS])
        if question not in self._questions:
            self._questions.append(question)

    def only[Item](self, candidates: Sequence[Item], name: Callable[[Item], object], option: str, part: str) -> Item:
        """The one candidate for a part. Two are a question."""
        if len(candidates) > 1:
            names = list(map(name, candidates))
            firsts = [one[0] if isinstance(one, list) else one for one in names]
            self.ask(f"The columns {listed(firsts, 6)} could each be {part}.", *({option: one} for one in names))
        return candidates[0]

    def finished(self, shared: Draft) -> FileReading:
        """The options that are chosen once for all the files are in `shared`."""
        choices = {}
        for option in DECLARED:
            draft = shared if option in SHARED else self
            if option in draft.reasons:
                choices[option] = Choice(_brief(getattr(draft.options, option)), draft.reasons[option])
        for option, column in _plain_outputs(self.options, shared.options).items():
            choices[option] = choices[option]._replace(value=column)
        used = {*self.options.main_columns, *(str(choice.value) for choice in choices.values())}
        used.update(name for choice in choices.values() if isinstance(choice.value, list) for name in choice.value)
        return FileReading(
            self.name, choices, {name: why for name, why in self.passed_over.items() if name not in used}
        )


def _plain_outputs(options: Options, shared: Options) -> dict[str, str]:
    """The short form, for one model that is named after its column and whose columns need no classes of their own."""
    outputs = {"predicted": options.predicted, "score": options.score}
    by_model = {option: value for option, value in outputs.items() if isinstance(value, Mapping)}
    columns = {option: one for option, value in by_model.items() for one in value.values() if one}
    main = columns.get("score") or columns["predicted"]
    if {name for value in by_model.values() for name in value} != {main.first}:
        return {}
    is_implied = list(main.codes.values()) == shared.class_order or main.classes == (shared.positive,)
    if is_implied and "score" in columns and not options.multilabel:
        columns["score"] = Columns(main.names)
    are_plain = all(isinstance(one.written, str) and "," not in one.first for one in columns.values())
    return {option: one.first for option, one in columns.items()} if are_plain else {}


def _brief(value: object) -> object:
    written = as_written(value)
    if isinstance(written, list) and len(written) == 1 and not set(",[{").intersection(written[0]):
        return written[0]
    return written


@contextmanager
def asking_once() -> Iterator[list[Question]]:
    """Gathers questions, and raises them together. An error that follows a question may only be due to it."""
    questions: list[Question] = []
    try:
        yield questions
    except InputError as error:
        if not questions:
            raise
        questions += error.questions
    if questions:
        raise asking(questions) from None
