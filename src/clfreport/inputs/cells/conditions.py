"""The conditions of the `where` and `tune_on` options."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from clfreport.data.arrays import Bools
from clfreport.data.errors import InputError, quote
from clfreport.data.numerals import to_number
from clfreport.data.schema import ORDERS, Condition
from clfreport.inputs.cells.numbers import to_numbers
from clfreport.inputs.cells.spelling import ISO_DATE, fold

_CONDITION = re.compile(r"\s*(.+?)\s*(==|!=|>=|<=|=|>|<)\s*(.*?)\s*")
_TIME, _ZONE = r"[ T]\d\d?:\d\d", r"\s*(Z|UTC|[-+]\d\d(:?\d\d)?)$"


def parse_condition(text: str, option: str, find_column: Callable[[str, str], str]) -> Condition:
    parts = _CONDITION.fullmatch(text)
    if not parts:
        raise InputError(f"The {option} option takes a condition such as split=test, not {quote(text)}.")
    column, relation, value = parts[1], parts[2], parts[3].strip("'\"")
    if relation in ORDERS and not ISO_DATE.match(value):
        to_number(value, f"The {option} option {quote(text)}")
    return Condition(find_column(column, option), relation, value, option)


def _moments(texts: Sequence[str], rule: Condition) -> np.ndarray:
    """Seconds since 1970. A condition without a time zone goes by the clock, as the column shows it."""
    cells, zoned = pd.Series([*texts, rule.value], dtype=str).str.strip(), re.compile(f"{_TIME}.*?{_ZONE}")
    if not zoned.search(rule.value):
        cells = cells.str.replace(f"({_TIME}[\\d:.]*){_ZONE}", r"\1", regex=True)
    elif not any(map(zoned.search, texts)):
        raise InputError(f"Column {quote(rule.column)} has no time zone, so a condition on it cannot have one.")
    moments = pd.to_datetime(
        cells.str.replace(r"\s*UTC$", "Z", regex=True), format="ISO8601", utc=True, errors="coerce"
    )
    if pd.isna(moments.iloc[-1]):
        raise InputError(f"The {rule.option} option needs a time such as 2026-03-31 12:00, not {quote(rule.value)}.")
    return ((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy(float)


def meets(rule: Condition, texts: Sequence[str]) -> Bools:
    """Whether each of a column's distinct values meets a condition."""
    if rule.relation not in ORDERS:
        wanted = {fold(value) for value in (rule.value, *rule.value.split(","))}
        return np.array([(fold(text) in wanted) != (rule.relation == "!=") for text in texts])
    holds = ORDERS[rule.relation]
    if ISO_DATE.fullmatch(rule.value):  # a day or a month stands for all of it
        return np.array([bool(ISO_DATE.match(text)) and holds(text[: len(rule.value)], rule.value) for text in texts])
    if ISO_DATE.match(rule.value):
        moments = _moments(texts, rule)
        return holds(moments[:-1], moments[-1])
    return holds(
        to_numbers(pa.chunked_array([texts], pa.string()), rule.column),
        to_number(rule.value, f"The {rule.option} option"),
    )
