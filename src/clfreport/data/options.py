"""Every option, declared once for the notebook, `evaluate` and the command line."""

import ast
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

from clfreport.data.errors import InputError, listed, quote, suggestion
from clfreport.data.limits import LARGEST_NUMBER
from clfreport.data.schema import Columns
lazy from clfreport.data.numerals import to_number


class ScoreKind(StrEnum):
    PROBABILITY = "probability"
    LOGIT = "logit"
    RANKING = "ranking"
    CONFIDENCE = "confidence"  # the probability of whichever class was predicted


type ByModel = Mapping[str, Columns | None]

DEFAULT_THRESHOLDS: dict[ScoreKind | None, float] = {ScoreKind.PROBABILITY: 0.5, ScoreKind.LOGIT: 0.0}


@dataclass(frozen=True)
class Type:
    annotation: str
    expects: str
    convert: Callable[[Any], Any]
    accepts: Callable[[Any], bool] = lambda _: True
    is_list: bool = False


def _text(value: object) -> str:
    if isinstance(value, list | tuple | dict | set):
        raise TypeError
    return str(value)


def _unpacked(value: Any) -> Any:
    """A flag, and papermill's -p, pass a list or a dict as text."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return parse(value)
    return value


def _texts(value: Any) -> tuple[str, ...]:
    value = _unpacked(value)
    many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return tuple(map(_text, value if many else [value]))


def _truth(value: Any) -> str | Columns:
    value = _unpacked(value)
    return Columns.parse(value) if isinstance(value, Mapping) else ",".join(_texts(value))


def _outputs(value: Any) -> tuple[str, ...] | ByModel:
    value = _unpacked(value)
    if not isinstance(value, Mapping):
        return _texts(value)
    return {str(model): None if columns is None else Columns.parse(columns) for model, columns in value.items()}


def _kinds(value: Any) -> ScoreKind | Mapping[str, ScoreKind]:
    value = _unpacked(value)
    if not isinstance(value, Mapping):
        return ScoreKind(value)
    return {str(model): ScoreKind(kind) for model, kind in value.items()}


def as_written(value: object) -> object:
    """An option's value as `evaluate` takes it, and as JSON can hold it."""
    match value:
        case Columns():
            return value.written
        case Mapping():
            return {key: as_written(one) for key, one in value.items()}
        case tuple() | list():
            return list(value)
        case ScoreKind():
            return value.value
    return value


def _float(value: Any) -> float:
    if not isinstance(value, str):
        return float(value)
    return to_number(value, "The option")


def _flag(value: object) -> bool:
    return {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}[str(value).lower()]


def _number(expects: str, accepts: Callable[[float], bool]) -> Type:
    return Type("float", expects, _float, lambda value: math.isfinite(value) and accepts(value))


TEXT = Type("str", "one name", _text)
TRUTH = Type("str", "one or more columns", _truth)
TEXTS = Type("str", "text or a list of texts", _texts, is_list=True)
OUTPUTS = Type("str", "one or more columns, or a dict of them by model", _outputs, is_list=True)
FLAG = Type("bool", "true or false", _flag)
KIND = Type("str", f"one of {listed(ScoreKind)}", _kinds)
POLICY = Type("str", "wrong or drop", lambda value: _text(value).lower(), ("wrong", "drop").__contains__)
ENCODING = Type("str", "an encoding such as shift_jis", _text, lambda name: "".encode(name) is not None)
NUMBER = _number("a number", lambda value: abs(value) <= LARGEST_NUMBER)
PRICE = Type(
    "float",
    "a number, 0 or more, or a column",
    lambda value: value if isinstance(value, str) and re.search(r"[^\W\deE]", value) else _float(value),
    lambda value: isinstance(value, str) or 0 <= value <= LARGEST_NUMBER,
)
ROOM = _number("a share such as 0.05, or a number of cases above 1", lambda value: value > 0)
TARGET = _number("a share above 0 and up to 1, such as 0.9", lambda value: 0 < value <= 1)
SHARE = _number("a share between 0 and 1, such as 0.02", lambda value: 0 < value < 1)
LEVEL = _number("a share from 0.5 to below 1, such as 0.95", lambda value: 0.5 <= value < 1)


def _option(kind: Type, text: str, default: Any = None) -> Any:
    return field(default=() if kind.is_list else default, metadata={"type": kind, "help": text})


@dataclass(frozen=True)
class Options:
    truth: str | Columns | None = _option(
        TRUTH, "Column of true classes, or a yes/no column for each label; found when not given"
    )
    predicted: tuple[str, ...] | ByModel = _option(OUTPUTS, "Column of predicted classes; several are several models")
    score: tuple[str, ...] | ByModel = _option(OUTPUTS, "Column of scores; several are several models")
    score_kind: ScoreKind | Mapping[str, ScoreKind] | None = _option(
        KIND, "probability, logit, ranking or confidence; found when not given"
    )
    positive: str | None = _option(TEXT, "The class that the model should detect")
    threshold: float | None = _option(NUMBER, "Flag a case when its score is at least this")
    classes: tuple[str, ...] = _option(TEXTS, "The valid classes, in the order of their codes, as in cat,dog,fox")
    ordered: bool | None = _option(
        FLAG, "The classes are grades: in the order of classes, of their numbers or of a scale"
    )
    multilabel: bool | None = _option(FLAG, "A cell or a row holds several labels; found when not given")
    sheet: str | None = _option(TEXT, "Sheet of an Excel workbook; found when not given")
    encoding: str | None = _option(ENCODING, "Encoding of a text file that is not UTF-8, UTF-16 or Windows-1252")
    truth_path: str | None = _option(TEXT, "A second file that holds the truth, joined by id")
    id: str | None = _option(TEXT, "Column that identifies a row")
    where: tuple[str, ...] = _option(TEXTS, "Keep only the rows that meet a condition on a column")
    split: tuple[str, ...] = _option(TEXTS, "Columns that mark training and test rows; found when not given")
    count: str | None = _option(TEXT, "Column that says how many cases a row stands for")
    weight: str | None = _option(TEXT, "Column of sampling weights")
    model: tuple[str, ...] = _option(TEXTS, "Columns that say which model made a row; found when not given")
    fold: tuple[str, ...] = _option(TEXTS, "Columns that give a row's fold, repeat or seed; found when not given")
    repeat: tuple[str, ...] = _option(TEXTS, "Columns whose blocks, or the id whose rows, are the same cases again")
    cluster: str | None = _option(TEXT, "Column shared by rows that are not independent; found when not given")
    unanswered: str | None = _option(POLICY, "wrong or drop: what a case with no usable prediction counts as")
    cost_false_positive: float | str | None = _option(PRICE, "Cost of one false alarm, or a column of them")
    cost_false_negative: float | str | None = _option(PRICE, "Cost of one missed case, or a column of them")
    min_recall: float | None = _option(TARGET, "Find a threshold that reaches this recall")
    min_precision: float | None = _option(TARGET, "Find a threshold that reaches this precision")
    min_specificity: float | None = _option(TARGET, "Find a threshold that reaches this specificity")
    max_flagged: float | None = _option(ROOM, "Find a threshold that flags at most this share, or this many cases")
    tune_on: tuple[str, ...] = _option(TEXTS, "Rows that choose the threshold and are not scored, written like where")
    prevalence: float | None = _option(SHARE, "Share of positives where the model will run")
    by: tuple[str, ...] = _option(TEXTS, "Columns to break the results down by; auto searches for weak slices")
    focus: str | None = _option(TEXT, "The model that the report is about, among several")
    baseline: str | None = _option(TEXT, "What to hold it against: a model's name, a file or a stored JSON result")
    require: tuple[str, ...] = _option(TEXTS, "Conditions on metrics; a miss fails the run")
    title: str | None = _option(TEXT, "Title of the report")
    confidence_level: float = _option(LEVEL, "Level of every interval", 0.95)

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Options:
        checked = {}
        for name, value in given.items():
            if name not in DECLARED:
                raise InputError(f"There is no option {quote(name)}.{suggestion(name, DECLARED)}")
            if value is None or (isinstance(value, str) and not value):
                continue
            kind = DECLARED[name].metadata["type"]
            with suppress(TypeError, ValueError, LookupError):
                converted = kind.convert(value)
                if kind.accepts(converted):
                    checked[name] = converted
            if name not in checked:
                raise InputError(f"The {name} option takes {kind.expects}, not {quote(value)}.")
        if "threshold" in checked and checked.get("tune_on"):
            raise InputError("The tune_on option chooses the threshold, so the threshold option cannot also be given.")
        return cls(**checked)

    @property
    def costs(self) -> tuple[float | str, float | str] | None:
        """Of a false alarm and of a miss. One that is not given beside one that is counts as 1."""
        alarm, miss = self.cost_false_positive, self.cost_false_negative
        if alarm is None and miss is None:
            return None
        return 1.0 if alarm is None else alarm, 1.0 if miss is None else miss

    @property
    def class_order(self) -> list[str]:
        """The `classes` option, where one text lists the names with commas."""
        return [name.strip() for name in self.classes[0].split(",")] if len(self.classes) == 1 else [*self.classes]

    @property
    def main_columns(self) -> list[str]:
        """The names that the truth, predicted and score options hold, as they were written."""
        parts = [self.truth]
        for outputs in (self.predicted, self.score):
            parts += outputs.values() if isinstance(outputs, Mapping) else outputs
        return [name for part in parts if part for name in (part.names if isinstance(part, Columns) else [part])]

    def kind_of(self, model: str) -> ScoreKind | None:
        return self.score_kind.get(model) if isinstance(self.score_kind, Mapping) else self.score_kind

    def given(self) -> dict[str, object]:
        """The options that differ from their defaults."""
        return {name: value for name, value in vars(self).items() if value != DECLARED[name].default}


DECLARED = {option.name: option for option in fields(Options)}
