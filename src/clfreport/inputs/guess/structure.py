"""Guess what a row is, from all the rows: whose model, which case again, which fold, and from which cluster."""

from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.clusters import find_cluster, refuse_people
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.key_columns import Hints, KeyColumns, hinted, key_columns
from clfreport.inputs.guess.repeats import Repeats, choose_folds, find_repeats
from clfreport.inputs.guess.stacks import choose_models, find_cases
from clfreport.inputs.guess.vocabulary import ID_WORDS, Hint, unit_of, words
from clfreport.inputs.rows.keys import Key, Keys


def _finest_id(columns: KeyColumns) -> Key | None:
    """The one with the most values that repeats. A row number counts only where its rows are clearly one case."""
    if columns.draft.is_given("id"):
        return next((key for key in columns.ids if key.name in columns.chosen("id")), None)
    keys, hints = columns.keys, columns.hints
    numbers = keys.source.available([name for name in key_columns(hints) if hints[name] is Hint.INDEX])
    indexes = [key for key in map(keys.as_id, numbers) if key and keys.are_cases(key.codes)]
    ids = [key for key in columns.ids + indexes if key.count >= thresholds.FEWEST_CASES]
    return max(ids, key=lambda key: (key.count, columns.is_case_id(key)), default=None)


def _choose_id(columns: KeyColumns, in_use: Key | None) -> None:
    named = [name for name in hinted(columns.hints, Hint.CASE) if ID_WORDS.intersection(words(name))]
    if in_use and in_use.name:
        columns.draft.choose("id", in_use.name, "it lines up the rows of one case")
    elif len(named) == 1 and named[0] in columns.unique_ids and not in_use:
        columns.draft.choose("id", named[0], "its name is a usual one")
    else:
        columns.draft.choose("id", None, "none is needed")


def guess_structure(keys: Keys, hints: Hints, draft: Draft) -> str:
    """Returns the word for the clusters, such as patients."""
    columns = KeyColumns(keys, hints, draft)
    ids = _finest_id(columns)
    cases = find_cases(columns, ids)
    models = choose_models(columns, cases)
    if draft.is_given("repeat"):
        repeats = Repeats([], ids if columns.chosen("repeat") else None, "")
    else:
        repeats = find_repeats(columns, ids, models)
    draft.choose("repeat", [key.name for key in repeats.columns], repeats.reason)
    choose_folds(columns, models)
    _choose_id(columns, repeats.ids or (cases if models else None))
    draft.choose("cluster", *((None, "") if draft.is_given("cluster") else find_cluster(columns, models)))
    refuse_people(columns)
    return unit_of(str(draft.options.cluster))
