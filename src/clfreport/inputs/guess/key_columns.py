"""The columns whose names suggest how rows belong together."""

from collections.abc import Mapping

import pyarrow as pa

from clfreport.inputs.cells.columns import plain
from clfreport.inputs.formats.table import Table
from clfreport.inputs.guess import blocks
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.vocabulary import FOLD_VALUE, ID_HINTS, RESAMPLING_HINTS, Hint, hint_of
from clfreport.inputs.rows.keys import Key, Keys
from clfreport.inputs.schema import named_by

type Hints = Mapping[str, Hint | None]
HINT_BY_OPTION = {"model": Hint.MODEL, "fold": Hint.FOLD, "repeat": Hint.SEED, "cluster": Hint.PERSON, "id": Hint.CASE}


def _hint(table: Table, name: str) -> Hint | None:
    if name in table.added_columns:
        return None
    may_be_folds = FOLD_VALUE.match(str(table.head[name][0]).lower())
    return Hint.FOLD if may_be_folds and all(map(FOLD_VALUE.match, table.head_labels(name))) else hint_of(name)


def find_hints(table: Table, free: list[str], draft: Draft) -> Hints:
    """What each column's name suggests, or an option says outright."""
    names = [] if all(map(draft.is_given, HINT_BY_OPTION)) else free
    hints = {name: _hint(table, name) for name in names if not pa.types.is_nested(table.head[name].type)}
    usable = table.named_columns.union(table.added_columns)
    hints = {name: hint for name, hint in hints.items() if hint or name in usable}
    for option, hint in HINT_BY_OPTION.items():
        for name in named_by(table, draft.given, option):
            hints[name] = Hint.PERSON if option == "id" and hint_of(name) is Hint.PERSON else hint
    return hints


def hinted(hints: Hints, *wanted: Hint | None) -> list[str]:
    return [name for name, hint in hints.items() if hint in wanted]


def key_columns(hints: Hints) -> list[str]:
    """The columns whose names alone make them worth reading."""
    named = hinted(hints, Hint.MODEL, Hint.METHOD, *RESAMPLING_HINTS)
    return [*named, *hinted(hints, *ID_HINTS), *(hinted(hints, Hint.INDEX) if named else ())]


def with_few_values(table: Table, names: list[str], most: float) -> list[str]:
    """Without those that the first rows already rule out."""
    return [name for name in names if len(plain(table.head[name]).unique()) <= most]


class KeyColumns:
    """A table's rows, with the columns that may group them. `ids` are those that repeat."""

    def __init__(self, keys: Keys, hints: Hints, draft: Draft) -> None:
        self.keys, self.hints, self.draft, self.table = keys, hints, draft, keys.source.table
        names = keys.source.available(hinted(hints, *ID_HINTS))
        self.unique_ids = [name for name in names if keys.as_id(name) is None]
        repeating = (key for key in map(keys.as_id, names) if key and key.count > 1)
        self.ids = [key for key in repeating if not blocks.is_a_label_again(keys, key)]

    def blocks(self, *hints: Hint) -> list[Key]:
        return self.keys.blocks(hinted(self.hints, *hints))

    def chosen(self, option: str) -> list[str]:
        return named_by(self.table, self.draft.options, option)

    def is_case_id(self, key: Key) -> bool:
        """Rather than the id of something that has many rows. A position is one too."""
        return self.hints.get(key.name, Hint.CASE) in (Hint.CASE, Hint.INDEX)
