"""The `where` option: conditions on columns."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass

from clfreport.arrays import Bools
from clfreport.errors import InputError, listed, quote
from clfreport.inputs.cells import Labels, is_number
from clfreport.inputs.spelling import fold
from clfreport.inputs.table import Table

ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    value: str

    def _accepts(self, label: str) -> bool:
        if self.relation in ORDERS:
            if is_number(self.value):
                return is_number(label) and ORDERS[self.relation](_number(label), _number(self.value))
            return bool(_ISO_DATE.match(label)) and ORDERS[self.relation](label[: len(self.value)], self.value)
        listed_values = {fold(value) for value in (self.value, *self.value.split(","))}
        return (fold(label) in listed_values) != (self.relation == "!=")

    def mask(self, labels: Labels) -> Bools:
        keep: Bools = labels.map([self._accepts(name) for name in labels.names], bool)
        if not keep.any():
            raise InputError(
                f"The where option {quote(self.column + self.relation + self.value)} leaves no rows. "
                f"That column holds {listed(labels.present())}."
            )
        return keep


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def parse_conditions(texts: Iterable[str], table: Table) -> tuple[Condition, ...]:
    conditions = []
    for text in texts:
        if not (parts := re.fullmatch(r"\s*(.+?)\s*(==|!=|>=|<=|=|>|<)\s*(.*?)\s*", text)):
            raise InputError(f"The where option takes a condition such as split=test, not {quote(text)}.")
        column, relation, value = parts[1], parts[2], parts[3].strip("'\"")
        if relation in ORDERS and not is_number(value) and not _ISO_DATE.fullmatch(value):
            raise InputError(f"The where option {quote(text)} needs a number, or a date such as 2026-03-31.")
        conditions.append(Condition(table.column(column, "where"), relation, value))
    return tuple(conditions)
