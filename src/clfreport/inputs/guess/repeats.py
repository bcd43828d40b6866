"""Find the folds, and whether a model has the same cases more than once."""

from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Floats, Ints, combined
from clfreport.data.errors import quote
from clfreport.data.reading import NO_COLUMN
from clfreport.inputs.cells.spelling import has_fractions
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.key_columns import KeyColumns
from clfreport.inputs.guess.vocabulary import RESAMPLING_HINTS, Hint
from clfreport.inputs.rows.keys import Key
from clfreport.inputs.rows.structure import can_show, lined_up


class Repeats(NamedTuple):
    columns: list[Key]
    ids: Key | None  # if an id lines them up
    reason: str


def _times(columns: KeyColumns, cases: Ints, models: list[Key]) -> Floats:
    """How often each model has each case."""
    return columns.keys.counts(combined(cases, *(key.codes for key in models)))


def _by_id(columns: KeyColumns, ids: Key, models: list[Key]) -> bool:
    """An id that the cluster option names has its part, unless a column of seeds or folds says more."""
    is_free = bool(columns.blocks(*RESAMPLING_HINTS)) or not columns.draft.is_given("cluster")
    if not is_free or not columns.is_case_id(ids):
        return False
    return columns.keys.truths_agree(ids.codes) and float(np.median(_times(columns, ids.codes, models))) >= 2


def _by_position(columns: KeyColumns, ids: Key | None, repeats: list[Key], models: list[Key]) -> bool:
    """A person's rows may be spread over folds, so folds repeat them only if they have one row in each."""
    cases = lined_up(columns.keys, ids, [*repeats, *models])
    if cases is None:
        return False
    times = _times(columns, cases, models)
    is_even = np.median(times) >= 2 and np.mean(times == np.median(times)) >= thresholds.NEARLY_ALL
    has_seeds = any(columns.hints[key.name] is not Hint.FOLD for key in repeats)
    return bool(is_even and (has_seeds or ids is None or _times(columns, ids.codes, repeats + models).max() == 1))


def _by_class_counts(columns: KeyColumns, models: list[Key]) -> list[Key]:
    """Seeds with as many cases of every class are the same cases again, even if nothing says which row is which."""
    keys, found = columns.keys, []
    for key in [] if columns.unique_ids else columns.blocks(Hint.SEED):
        if keys.same_class_counts(key.codes):
            found.append(key)
        elif not np.ptp(keys.counts(key.codes)) and can_show(keys, [key], models):
            text = f"Each value of column {quote(key.name)} has as many rows, so they could be the same cases again."
            columns.draft.ask(text, {"repeat": key.name}, {"repeat": NO_COLUMN})
    return found


def find_repeats(columns: KeyColumns, ids: Key | None, models: list[Key]) -> Repeats:
    if ids and _by_id(columns, ids, models):
        return Repeats([ids], ids, "the rows of one id have one truth")
    every, seeds = columns.blocks(*RESAMPLING_HINTS), columns.blocks(Hint.SEED, Hint.RUN)
    for repeats in filter(None, dict.fromkeys([tuple(every), tuple(seeds)])):
        for within in dict.fromkeys([ids, None]):
            if _by_position(columns, within, list(repeats), models):
                return Repeats(list(repeats), within, "each block holds the same truths in the same order")
    seeds = [] if ids and columns.is_case_id(ids) else _by_class_counts(columns, models)
    return Repeats(seeds, None, "each block has as many cases of every class" if seeds else "no case comes again")


def choose_folds(columns: KeyColumns, models: list[Key]) -> None:
    """Seeds and runs are shown as folds only if they repeat the cases."""
    named = columns.blocks(*RESAMPLING_HINTS) if columns.chosen("repeat") else columns.blocks(Hint.FOLD)
    folds = [key for key in named if can_show(columns.keys, [key], models) and not has_fractions(key.values)]
    if folds and can_show(columns.keys, folds, models):
        columns.draft.choose("fold", [key.name for key in folds], "its name is a usual one")
    else:
        columns.draft.choose("fold", None, "no column gives folds")
