"""The columns that `by=auto` may search. Nothing that could name a person is among them."""

import re
from collections.abc import Mapping

import pyarrow as pa

from clfreport.data.limits import MAX_SEARCHED, check_limit
from clfreport.inputs.formats.table import Table
from clfreport.inputs.guess.vocabulary import ID_HINTS, Hint, Role, hint_of, meaning_of, words

PERSONAL = {"email", "mail", "phone", "address", "ssn", "ip", "url", "username", "surname", "birth", "dob"}
NAME_WORDS = {"name", "first", "last", "full", "given", "family", "middle"}
LONGEST_LEVEL, MOST_WORDS = 40, 4


def _is_free_text(table: Table, name: str) -> bool:
    cells = table.head_labels(name)
    if table.head_numbers(name) is not None or all(re.match(r"\d{1,4}[-/.]\d", cell) for cell in cells):
        return False
    is_long = any(len(cell) > LONGEST_LEVEL or len(cell.split()) > MOST_WORDS or "@" in cell for cell in cells)
    return is_long or len(cells) > max(10, len(table.head) / 4)


def searchable(table: Table, names: list[str], hints: Mapping[str, Hint | None]) -> list[str]:
    def is_feature(name: str) -> bool:
        own = set(words(name))
        if hints.get(name, hint_of(name)) in (*ID_HINTS, Hint.INDEX, Hint.FOLD, Hint.SEED):
            return False
        if own & PERSONAL or ("name" in own and own <= NAME_WORDS) or pa.types.is_nested(table.head[name].type):
            return False
        return meaning_of(name).role is not Role.PREDICTED and not _is_free_text(table, name)

    found = [name for name in names if name in table.named_columns and is_feature(name)]
    check_limit(len(found), MAX_SEARCHED, "columns for by=auto to search", "Drop some, or name the by columns.")
    return found
