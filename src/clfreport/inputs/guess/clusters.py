"""Find the column that rows share when they are not independent."""

import re

from clfreport.data import wording
from clfreport.data.arrays import renumber
from clfreport.data.errors import InputError, quote
from clfreport.inputs.guess import blocks, thresholds
from clfreport.inputs.guess.key_columns import KeyColumns
from clfreport.inputs.guess.vocabulary import Hint, hint_of, unit_of
from clfreport.inputs.rows.keys import Key, joint
from clfreport.inputs.rows.structure import clusters_in, with_repeats


def _gives_clusters(columns: KeyColumns, key: Key, cases: int) -> bool:
    """People are many, and are not yes and no. A few are clusters only if their rows are clearly alike."""
    if not 2 < key.count < cases:
        return False
    if key.count >= thresholds.MANY_CLUSTERS:
        return True
    keys = columns.keys
    return columns.hints[key.name] is not Hint.ID and blocks.are_alike_within(keys, clusters_in(keys, key))


def find_cluster(columns: KeyColumns, models: list[Key]) -> tuple[str | None, str]:
    """The column and the reason. A repeated case is a cluster already, so a column must give wider intervals."""
    keys, draft = columns.keys, columns.draft
    repeated = with_repeats(keys, draft.options, models).case_codes if columns.ids else None
    if repeated is not None:
        cases = int(renumber(repeated).max()) + 1
    else:
        cases = int(keys.counts(joint(models)).max()) if models else keys.length
    found = {key.name: clusters_in(keys, key) for key in columns.ids if _gives_clusters(columns, key, cases)}
    for key in columns.ids:
        draft.pass_over(key.name, "it has too few values to give clusters, or another column gives wider intervals")
    if not found:
        return None, "no id or person comes again"
    reason = "its name is that of a person or an id, and its values repeat"
    groupings = found if repeated is None else found | {"": repeated}
    if len(groupings) > 1:
        name = max(groupings, key=lambda name: blocks.design_effect(keys, groupings[name]))
        return name or None, f"{reason}; of several, it widens the intervals most" if name else "each case is one"
    ((name, codes),) = found.items()
    if columns.hints[name] is Hint.CASE and not models:
        again = wording.counted(keys.length - int(codes.max()) - 1, "row repeats", "rows repeat")
        draft.notice("repeated_ids", f"{again} an id. Rows that share one are not taken as independent.")
    return name, reason


def refuse_people(columns: KeyColumns) -> None:
    """In the by option. People's codes hold digits, and the names of sites or teams seldom do."""
    for key in columns.keys.blocks([name for name in columns.chosen("cluster") if name in columns.keys.rows.schema.by]):
        if hint_of(key.name) is Hint.PERSON and any(re.search(r"\d", value) for value in key.values):
            raise InputError(
                f"Column {quote(key.name)} identifies {unit_of(key.name)}, who are never named on a report. "
                "Give the by option another column."
            )
