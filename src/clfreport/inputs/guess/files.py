"""Guesses that involve more than one table: the id that they share, and the truth in a file of its own."""

from clfreport.data.errors import InputError, Question, asking, listed
from clfreport.data.options import Options
from clfreport.data.wording import squash
from clfreport.inputs.cells.columns import to_ids
from clfreport.inputs.formats.table import Kind, Table
from clfreport.inputs.guess.association import twin_labels
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.label_sets import is_yes_no
from clfreport.inputs.guess.profile import Profile
from clfreport.inputs.guess.vocabulary import (
    ID_WORDS,
    OUTPUT_ROLES,
    TRUTH_ROLES,
    VAGUE_ROLES,
    Hint,
    frames_of,
    hint_of,
    meaning_of,
    with_role,
    words,
)
from clfreport.inputs.rows.ids import count_repeats
from clfreport.inputs.rows.join import Join
from clfreport.inputs.schema import truth_columns


def shared_id(tables: list[Table], options: Options) -> str | None:
    """The id column that all the tables have."""
    if options.id:
        return tables[0].optional(options.id, "id")
    first = tables[0]
    names = [name for name in with_role(first.names, None) if all(table.find(name) for table in tables)]
    for hints in ((Hint.CASE,), (Hint.ID, Hint.PERSON)):
        shared = [name for name in names if hint_of(name) in hints or squash(name) == "instance"]
        if len(shared) > 1 and first.fits():
            shared = [
                name for name in shared if not count_repeats(to_ids(first.take(name, Kind.KEY, keep=True)))
            ] or shared
            shared = [name for name in shared if ID_WORDS.intersection(words(name))] or shared[:1]
        if len(shared) > 1:
            raise asking([Question(f"The columns {listed(shared)} could each be the id.", [{"id": n} for n in shared])])
        if shared:
            return shared[0]
    return None


def _truth_in(truths: Table, id_name: str, outputs: list[str], draft: Draft) -> list[str]:
    """One column, or a yes/no column for each label."""
    names = [name for name in truths.names if name != id_name and name in truths.named_columns]
    names = [name for name in names if squash(name) != "usage"] or names  # Kaggle's public or private
    if not names:
        raise InputError(f"{truths.origin.name} holds ids but no truth. Check the truth_path option.")
    profile, hinted = Profile(truths, ()), with_role(names, *TRUTH_ROLES)
    whole = [name for name in hinted if meaning_of(name).is_whole]
    framed = {squash(label) for output in outputs for _, label, _ in frames_of(output)}
    mentioned = [name for name in names if framed & {squash(name), squash(meaning_of(name).tag)} - {""}]
    labels = [name for name in mentioned if is_yes_no(profile.first_rows(name))]
    if len(labels) > 1 and not whole and draft.given.multilabel is not False:
        return labels
    found = whole or mentioned or hinted or names
    profile.include(found[:2])
    if len(found) == 2 and twin_labels(*(profile[name].cells for name in found)):
        return found[:1]
    return [draft.only(found, str, "truth", "the truth")]


def guess_join(predictions: Table, truths: Table, draft: Draft) -> Join:
    if not predictions.fits() or not truths.fits():
        raise InputError("truth_path needs both tables in memory. Join the truth to the predictions first.")
    id_name = shared_id([predictions, truths], draft.options)
    if id_name is None:
        both = f"{predictions.origin.name} and {truths.origin.name}"
        raise InputError(f"{both} share no id column. Name the one to join them on with the id option.")
    given = truth_columns(truths, draft.given)
    true = list(given.names) if given else _truth_in(truths, truths.column(id_name, "id"), predictions.names, draft)
    draft.settle("id", id_name, "both files have it")
    if len(true) == 1:
        draft.settle("truth", true[0], "it is the truth file’s")
    return Join(id_name, true, _renamed(predictions, true, draft))


def _renamed(predictions: Table, true: list[str], draft: Draft) -> dict[str, str]:
    """A submission file names its prediction after the truth. Beside other predictions, that is a copy of the truth."""
    renamed = {}
    for name in true:
        if twin := predictions.find(name):
            renamed[twin] = f"prediction {meaning_of(name).tag}" if true[1:] else "prediction"
    is_named = not set(renamed.values()).isdisjoint(draft.given.main_columns)
    meanings = map(meaning_of, with_role(predictions.names, *OUTPUT_ROLES))
    has_others = any(one.is_whole or one.role not in VAGUE_ROLES for one in meanings)
    are_free = not any(map(predictions.find, renamed.values()))
    return renamed if are_free and (is_named or not has_others) else {}
