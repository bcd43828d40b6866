"""The first guesses, from a sample of the rows: the truth, the models' columns, the counts and the splits."""

from collections.abc import Mapping

import pyarrow as pa

from clfreport.data import wording
from clfreport.data.errors import InputError, quote
from clfreport.data.reading import AS_GIVEN
from clfreport.data.schema import Columns
from clfreport.inputs.cells.spelling import split_of
from clfreport.inputs.formats.table import Table
from clfreport.inputs.guess.candidates import Given, Search
from clfreport.inputs.guess.counts import find_count
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.model_columns import choose_models
from clfreport.inputs.guess.outputs import Truth
from clfreport.inputs.guess.profile import Profile
from clfreport.inputs.guess.truth import TruthSearch, without_numbers
from clfreport.inputs.guess.vocabulary import SPLIT_FLAGS
from clfreport.inputs.schema import by_columns, conditions, model_columns, named_by, truth_columns

ONE_PART_OPTIONS = ("id", "count", "weight", "cluster", "model", "fold", "repeat", "split")


def _is_by_model(draft: Draft) -> bool:
    return isinstance(draft.given.predicted, Mapping) or isinstance(draft.given.score, Mapping)


def _keep_models(table: Table, draft: Draft) -> None:
    """A dict by model is complete. Columns listed beside it are those models', in its order."""
    outputs = {option: getattr(draft.given, option) for option in ("predicted", "score")}
    models = next(list(value) for value in outputs.values() if isinstance(value, Mapping))
    for option, value in outputs.items():
        if not isinstance(value, Mapping) and (names := table.columns(value, option)):
            if len(names) != len(models):
                raise InputError(f"The {option} option needs a column for each of the {len(models)} models.")
            value = dict(zip(models, names, strict=True))
        draft.complete(option, value if isinstance(value, Mapping) else None, AS_GIVEN)


def _given_outputs(table: Table, draft: Draft) -> Given:
    options = draft.given
    if not _is_by_model(draft):
        labels = table.columns(options.predicted, "predicted") if options.predicted else None
        return Given(labels, table.columns(options.score, "score") if options.score else None)
    _keep_models(table, draft)
    models = model_columns(table, draft.options)
    labels = [name for model in models if model.predicted for name in model.predicted.names]
    return Given(labels, [name for model in models if model.scores for name in model.scores.names])


def _choose_truth(search: Search, given: Columns | None, names: list[str], draft: Draft) -> Truth:
    truths = TruthSearch(search, names, draft)
    truth = truths.given(given) if given else truths.find()
    truths.ask_if_joined(truth)
    if not draft.is_given("classes") and not truth.columns.codes:
        truth = without_numbers(truth)
    draft.complete("truth", truth.columns, draft.reasons.get("truth", AS_GIVEN))
    reason = "a row has several labels" if truth.is_multilabel else "a row has one class"
    draft.choose("multilabel", truth.is_multilabel, reason)
    draft.codes = truth.codes
    return truth


def _marks_splits(profile: Profile, name: str) -> bool:
    """The first rows are enough to name the column. Which splits it holds is then read from all of them."""
    if wording.squash(name) in SPLIT_FLAGS:
        return True
    if profile.table.head_numbers(name) is not None or not profile.may_hold_classes(name):
        return False
    labels = profile.first_rows(name).labels
    return 2 * sum(split_of(label) is not None for label in labels) > len(labels)


def guess_columns(table: Table, draft: Draft) -> pa.Table:
    """Returns the sample that it went by."""
    if not len(table.head):
        raise InputError(f"{table.origin.name} has no rows, only column names.")
    options = draft.given
    where, tune_on = conditions(table, options.where, "where"), conditions(table, options.tune_on, "tune_on")
    groups = [*by_columns(table, options)[0], *(rule.column for rule in where + tune_on)]
    given_truth, given = truth_columns(table, options), _given_outputs(table, draft)
    true = given_truth.names if given_truth else ()
    if both := [name for name in true if name in given.names]:
        raise InputError(f"Column {quote(both[0])} cannot be both the truth and the prediction.")
    taken = {*true, *given.names, *(name for one in ONE_PART_OPTIONS for name in named_by(table, options, one))}
    free = [name for name in table.names if name not in taken]
    spare = [name for name in free if name not in (*groups, *(options.costs or ()))]

    profile = Profile(table, where)
    is_pinned = given_truth is not None and given.labels is not None and given.scores is not None
    search = Search(profile, [] if is_pinned else free, given, options.class_order, also=true)
    truth = _choose_truth(search, given_truth, spare, draft)
    if not _is_by_model(draft):
        choose_models(search, truth, draft)
    used = [*truth.columns.names, *(name for model in model_columns(table, draft.options) for name in model.columns)]
    for name in search.named:
        draft.pass_over(name, "its name is not a usual one as a whole, or its values cannot play the part")

    unused = [] if draft.is_given("count") else [name for name in spare if name not in used]
    count = find_count(profile, [*used, *groups], unused, draft)
    draft.choose("count", count, "each row is a cell of a table of counts" if count else "no column counts cases")
    splits = (
        [] if draft.is_given("split") else [name for name in free if name not in used and _marks_splits(profile, name)]
    )
    draft.choose("split", splits, "it marks training and test rows" if splits else "no column marks training rows")
    return profile.sample
