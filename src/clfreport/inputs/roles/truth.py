"""Choose the truth. Names propose readings, the values rule some out, and one must be left."""

from collections.abc import Mapping
from typing import NamedTuple

from clfreport.data.errors import InputError, listed, quote
from clfreport.data.numerals import MISSING_OR_CLASS
from clfreport.data.options import Options
from clfreport.data.schema import GIVEN, GUESSED, NAMED, ModelColumns, Role, SetColumns
from clfreport.inputs.cells.names import recognise, unrepeated, with_role, words
from clfreport.inputs.cells.spelling import folded, has_fractions, is_number
from clfreport.inputs.formats.table import Kind, Table
from clfreport.inputs.roles.models import Search, target_of, two_candidates
from clfreport.inputs.roles.values import (
    SCORE_ROLES,
    agreement,
    are_twins,
    are_words,
    has_fraction,
    is_derived,
    is_tied,
)


class Reading(NamedTuple):
    truth: str
    models: list[ModelColumns]
    reason: str
    sets: Mapping[str, SetColumns] = frozendict()


def refuse_regression(column: str) -> InputError:
    return InputError(
        f"Column {quote(column)} holds measurements, not classes: this looks like regression output. "
        "If another column holds the true classes, name it with the truth option."
    )


def _is_measured(table: Table, name: str) -> bool:
    return has_fractions(table.head_labels(name)) and len(table.head_labels(name)) > 20


def proposals(names: list[str], outputs: list[str]) -> list[list[str]]:
    """Columns whose names say that they are the truth, the surest kind first."""
    meanings = {name: recognise(unrepeated(name, names)) for name in names}
    sure = [name for name in names if meanings[name].role in (Role.TRUTH, Role.LABEL)]
    plain = [name for name in sure if not meanings[name].tag and "response" not in words(name)]
    tags = [f" {target_of(name)} " for name in with_role(outputs, Role.PREDICTED, *SCORE_ROLES) if target_of(name)]
    unclaimed = with_role(names, None, Role.MAYBE_TRUTH, Role.LABEL)
    mentioned = [name for name in unclaimed if any(f" {' '.join(words(name))} " in tag for tag in tags[:50])]
    tagged = [name for name in with_role(sure, Role.TRUTH) if name not in plain]
    maybe = [name for name in names if meanings[name].role in (Role.MAYBE_TRUTH, Role.LABEL) and not meanings[name].tag]
    return [plain, tagged, mentioned, [name for name in maybe if name not in plain]]


def _fits(table: Table, reading: Reading, labels: set[str], predicted: set[str]) -> bool:
    """Whether a column that no name proposes has the classes of the predictions, and something to do with them."""
    model = reading.models[0]
    widths = [max(2, len(table.head_scores(model.scores)))] if model.scores else []
    if len(predicted) > 2:
        has_classes = len(labels & predicted) > 0.6 * min(len(labels | predicted), 2 * len(labels))
    else:
        has_classes = predicted <= labels and len(labels) in ([2] if predicted else widths)
    named = predicted or folded(model.scores.tags if model.scores else ())
    by_name = bool(named & labels) and are_words(labels)
    return has_classes and (by_name or any(is_tied(table, reading.truth, m) for m in reading.models[:10]))


def _guesses(table: Table, options: Options, free: list[str], names: list[str], rivals: list[str]) -> list[Reading]:
    def is_flag(name: str) -> bool:
        values = None if recognise(name).role else table.head_numbers(name)
        return values is not None and bool(values.any()) and not has_fraction(values) and unrepeated(name, free) == name

    outputs = [name for name in free if not is_flag(name)]  # or a wide table would be searched once for each flag
    worded = [name for name in with_role(names, Role.OTHER) if are_words(table.head_labels(name))]  # OpenML's correct
    names = [
        name for name in (*with_role(names, None, Role.MAYBE_TRUTH, Role.LABEL), *worded) if name in table.named_columns
    ]
    names = [name for name in names if 0 < len(table.head_labels(name)) <= max(len(table.head) / 2, 10)]
    names = [name for name in names if not has_fractions(table.head_labels(name))]
    table.fetch(dict.fromkeys(names if table.fits() else [], Kind.LABEL))
    readings = [Reading(name, Search(table, options, outputs, name, rivals).models(False), GUESSED) for name in names]
    readings = [one for one in readings if one.models and not _is_a_prediction(table, one)]
    columns = {name for one in readings for name in (one.truth, one.models[0].predicted) if name}
    labels = {name: found - set(MISSING_OR_CLASS) for name, found in table.distinct(sorted(columns)).items()}
    return [
        one
        for one in readings
        if _fits(table, one, labels[one.truth], labels.get(one.models[0].predicted or "", set()))
    ]


def _is_a_prediction(table: Table, reading: Reading) -> bool:
    model = reading.models[0]
    may_be = recognise(reading.truth).role is not Role.TRUTH and len(reading.models) == 1 and not model.predicted
    return bool(may_be and model.scores and is_derived(table, reading.truth, model.scores))


def _shares_labels(table: Table, reading: Reading) -> bool:
    predicted = reading.models[0].predicted
    return bool(not predicted or table.head_labels(reading.truth) & table.head_labels(predicted))


def _only(table: Table, readings: list[Reading]) -> Reading:
    """Of one column twice, the predictions are in the codes that they agree with."""

    def merit(reading: Reading) -> tuple[bool, float]:
        model = reading.models[0]
        agrees = agreement(table, reading.truth, model.predicted) if model.predicted else 0
        return bool(
            model.scores
            and (model.scores.tags or model.scores.is_vector or all(map(is_number, table.head_labels(reading.truth))))
        ), agrees

    taken = {model.predicted for reading in readings for model in reading.models}
    readings = [reading for reading in readings if reading.truth not in taken] or readings
    readings = [reading for reading in readings if _shares_labels(table, reading)] or readings
    if not all(are_twins(table, readings[0].truth, other.truth) for other in readings[1:]):
        raise two_candidates([reading.truth for reading in readings], "the truth", "truth")
    return max(readings, key=merit) if readings[1:] else readings[0]


def find_reading(table: Table, options: Options, free: list[str], given: str | None, reserved: set[str]) -> Reading:
    outputs = table.columns([*options.predicted, *options.score], "predicted or score") or free
    names = [name for name in free if name not in reserved]
    tiers = proposals(names, outputs)
    rivals = [name for tier in tiers[1:3] for name in tier]

    def read(truth: str, may_guess: bool = False) -> Reading:
        return Reading(truth, Search(table, options, free, truth, rivals).models(may_guess), GIVEN if given else NAMED)

    proposed = [given] if given else [name for tier in tiers for name in tier]
    for may_guess in (False, True):
        for tier in [proposed] if given else tiers:
            readings = [read(name, may_guess) for name in tier if not _is_measured(table, name)]
            readings = [one for one in readings if one.models and (given or not _is_a_prediction(table, one))]
            twins = [
                read(name)
                for name in names
                if readings and not given and name not in tier and _is_again(table, readings[0].truth, name)
            ]
            if readings and (tier is not tiers[2] or _shares_labels(table, readings[0])):
                return _only(table, readings + [one for one in twins if one.models])
        if proposed and _is_measured(table, proposed[0]):
            raise refuse_regression(proposed[0])
        unnamed = [] if given or may_guess else [name for name in names if name not in proposed]
        if unnamed and (guesses := _guesses(table, options, free, unnamed, rivals)):
            return _only(table, guesses)
    if proposed and not read(proposed[0]).models:
        raise InputError(
            f"Found no predictions in {table.origin.name}, among {listed(table.names)}. "
            "Name a column of labels with the predicted option, or one of scores with the score option."
        )
    raise InputError(
        f"Found no column of true classes in {table.origin.name}, among {listed(table.names)}. "
        "Name it with the truth option, or give a file that holds it with truth_path."
    )


def _is_again(table: Table, truth: str, name: str) -> bool:
    return recognise(name).role in (Role.TRUTH, Role.LABEL, Role.MAYBE_TRUTH) and are_twins(table, truth, name)


def names_of_codes(table: Table, truth: str, free: list[str]) -> str | None:
    """A column that has the truth again in words, where the truth has numbers."""
    if not all(map(is_number, table.head_labels(truth))):
        return None
    twins = (name for name in free if _is_again(table, truth, name))
    return next((name for name in twins if not any(map(is_number, table.head_labels(name)))), None)
