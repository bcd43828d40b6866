"""Find the columns that stack several models, or several tasks, on the same cases."""

from itertools import chain

from clfreport.data import wording
from clfreport.data.arrays import occurrence
from clfreport.data.errors import listed, quote
from clfreport.data.reading import NO_COLUMN
from clfreport.inputs.cells.spelling import ISO_DATE, is_number
from clfreport.inputs.guess import blocks, thresholds
from clfreport.inputs.guess.key_columns import KeyColumns, hinted, with_few_values
from clfreport.inputs.guess.vocabulary import CARET_COLUMNS, RESAMPLING_HINTS, Hint, names_a_model
from clfreport.inputs.rows.keys import Key, joint
from clfreport.inputs.rows.where import also_where


def find_cases(columns: KeyColumns, ids: Key | None) -> Key | None:
    """What says that two rows are about the same thing: an id, or else their position if that is finer."""
    if (ids and columns.is_case_id(ids)) or not columns.hints:
        return ids
    keys, seeds = columns.keys, RESAMPLING_HINTS[1:]
    named = (columns.blocks(Hint.MODEL, Hint.METHOD, *more) for more in (RESAMPLING_HINTS, seeds, ()))
    within_blocks = (occurrence(joint(own)) for own in named if own)
    for positions in chain(within_blocks, blocks.repeating_positions(keys)):
        if (not ids or positions.max() >= ids.count) and keys.are_cases(positions):
            return Key("", positions)
    return ids


def _have_the_same_truths(columns: KeyColumns, cases: Key, key: Key) -> bool:
    return columns.keys.truths_agree(columns.keys.across(cases, key.codes))


def _ask_if_tasks(columns: KeyColumns, cases: Key, key: Key) -> None:
    sharing = blocks.sharing(columns.keys, cases, key)
    if columns.hints[key.name] is Hint.TASK:
        is_stacked = sharing.by_design or sharing.nested
    else:
        is_stacked = sharing.by_design and key.count <= thresholds.MOST_BLOCKS and not all(map(is_number, key.values))
    if not is_stacked or _have_the_same_truths(columns, cases, key):
        return
    text = (
        f"Column {quote(key.name)} splits the same cases ({quote(cases.name)}) into blocks with different "
        f"truths ({listed(key.values, 6)}), so the file stacks several tasks. Choose one, or pool them."
    )
    where = also_where(columns.draft.given.where, f"{key.name}={key.values[0]}")
    columns.draft.ask(text, where, {"cluster": cases.name})


def _stacks_the_cases(columns: KeyColumns, cases: Key, key: Key) -> bool:
    sharing = blocks.sharing(columns.keys, cases, key)
    if columns.hints[key.name] is Hint.MODEL:  # one model's run may have stopped early, or be in another order
        are_the_same = columns.keys.same_class_counts(key.codes) or _have_the_same_truths(columns, cases, key)
        return sharing.nested and are_the_same
    return sharing.same_cases and cases.count >= thresholds.FEWEST_CASES and _have_the_same_truths(columns, cases, key)


def _names_models(columns: KeyColumns, key: Key) -> bool:
    """Blocks of the same cases under any other name may be translations, readers or visits."""
    is_named = columns.hints[key.name] in (Hint.MODEL, Hint.METHOD) or key.name in columns.table.added_columns
    return is_named or any(map(names_a_model, key.values)) or set(columns.table.names) >= CARET_COLUMNS


def _tells_rows_apart(columns: KeyColumns, cases: Key, key: Key) -> bool:
    """Of something that has many rows, such as a person or a video."""
    is_a_counter = any(set(key.values) == {str(at + first) for at in range(key.count)} for first in (0, 1))
    each_row_is_a_case = any(columns.hints[name] is not Hint.PERSON for name in columns.unique_ids)
    return not columns.is_case_id(cases) and (is_a_counter or each_row_is_a_case or columns.draft.is_given("cluster"))


def _other_blocks(columns: KeyColumns, cases: Key) -> list[Key]:
    most = max(columns.keys.counts(cases.codes).max(), thresholds.MOST_BLOCKS)
    names = with_few_values(columns.table, hinted(columns.hints, Hint.METHOD, Hint.TASK, None), most)
    return [key for key in columns.keys.blocks(names) if key.count <= most and not all(map(ISO_DATE.match, key.values))]


def _stacked_on(columns: KeyColumns, cases: Key) -> list[Key]:
    draft, others = columns.draft, _other_blocks(columns, cases)
    for key in others if cases.name and not draft.is_given("cluster") else ():
        _ask_if_tasks(columns, cases, key)
    candidates = [] if draft.is_given("model") else columns.blocks(Hint.MODEL) + others
    sure = [key for key in candidates if _names_models(columns, key)]
    unclear = [key for key in candidates if key not in sure and not _tells_rows_apart(columns, cases, key)]
    found: list[Key] = []
    for key in sure + unclear:
        adds_blocks = not found or joint([*found, key]).max() > joint(found).max()
        if adds_blocks and _stacks_the_cases(columns, cases, key):
            found.append(key)
    if unclear := [key for key in found if key in unclear]:
        text = (
            f"Each value of {listed(key.name for key in unclear)} has the same cases. "
            f"Those values ({listed(unclear[0].values, 6)}) could be models, or parts of one model’s work."
        )
        answers = (",".join(key.name for key in own) for own in (found, [key for key in found if key in sure]))
        draft.ask(text, *({"model": answer or NO_COLUMN} for answer in answers))
    return found


def _stacked_loosely(columns: KeyColumns, has_cases: bool) -> list[Key]:
    """Nothing lines the rows up, so only the name, the values and the classes' counts are left to go by."""
    for key in [] if columns.draft.is_given("model") else columns.blocks(Hint.MODEL):
        are_alike = not has_cases and columns.keys.same_class_counts(key.codes)
        if are_alike and not columns.unique_ids:
            return [key]
        if are_alike or any(map(names_a_model, key.values)):
            text = f"Column {quote(key.name)} may name models to compare, though they do not share their cases."
            columns.draft.ask(text, {"model": key.name}, {"model": NO_COLUMN})
        columns.draft.pass_over(key.name, "its blocks do not hold the same cases, so they are no models")
    return []


def choose_models(columns: KeyColumns, cases: Key | None) -> list[Key]:
    found, reason = [], "no column stacks models"
    if cases and (found := _stacked_on(columns, cases)):
        sameness = f"values of {wording.named(cases.name)}" if cases.name else "truths in the same order"
        reason = f"each block holds the same {sameness}"
    elif found := _stacked_loosely(columns, cases is not None):
        reason = "each block has as many cases of every class"
    columns.draft.choose("model", [key.name for key in found], reason)
    return columns.keys.blocks(columns.chosen("model"))
