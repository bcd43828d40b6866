"""Find the column of true classes."""

from clfreport.data.errors import InputError, listed, quote
from clfreport.data.schema import Role
from clfreport.inputs.cells.names import recognise, with_role
from clfreport.inputs.cells.spelling import MISSING_OR_CLASS, has_fractions
from clfreport.inputs.roles.scores import are_shares, class_columns, holds_scores
from clfreport.inputs.roles.search import Search, mostly_shared, two_candidates


def refuse_regression(column: str) -> InputError:
    return InputError(
        f"Column {quote(column)} holds measurements, not classes: this looks like regression output. "
        "If another column holds the true classes, name it with the truth option."
    )


def _is_beside_its_confidence(search: Search, column: str) -> bool:
    """Hugging Face pipelines and PyCaret 2 call their prediction `label`, and give only its confidence."""
    classes = search.table.head_labels(column) - set(MISSING_OR_CLASS)
    found = search.score_columns(column, classes)
    if search.label_columns(classes) or len(found) != 1 or found[0].tags or found[0].is_vector:
        return False
    values = search.table.head_scores(found[0])
    alone = values.size >= 8 and len(classes) > 1 and (len(classes) > 2 or values.min() >= 0.5)
    return bool(alone and are_shares(values) and found[0].role in (Role.SCORE, Role.CONFIDENCE))


def _has_its_classes_scored(search: Search, column: str, classes: set[str]) -> bool:
    names = [name for name in search.scores or search.free if name != column]
    widths = [len(group.names) for group in class_columns(search.table, names, classes, column)]
    widths += [
        len(search.table.head_scores(found)) for found in search.score_columns(column, classes) if found.is_vector
    ]
    return any(max(2, width) == len(classes) for width in widths)


def _same_classes(labels: set[str], predicted: set[str]) -> bool:
    if len(predicted) <= 2:
        return len(labels) == 2 and predicted <= labels
    return len(labels & predicted) > 0.6 * len(labels | predicted)


def _fitting_columns(search: Search, reserved: set[str]) -> list[str]:
    """Columns whose values could be the classes that are predicted."""
    table = search.table
    names = [name for name in search.free if name not in reserved and name in table.named_columns]
    hinted = with_role(names, Role.MAYBE_TRUTH)
    named = search.predicted or with_role(names, Role.PREDICTED)
    predicted = [name for name in named if not holds_scores(table, name, set())]
    if hinted and not predicted:
        return hinted
    known = set().union(*table.distinct(predicted).values()) - set(MISSING_OR_CLASS)
    most = max(2 * len(known), len(table.names)) + 2
    names = [
        name
        for name in with_role(names, None, Role.MAYBE_TRUTH, Role.CLASS_STEM)
        if 0 < len(table.head_labels(name)) <= most and not has_fractions(table.head_labels(name))
        if not search.marks_splits(name) or mostly_shared(table.head_labels(name), known)
    ]
    classes = {name: labels - set(MISSING_OR_CLASS) for name, labels in table.distinct(names).items()}
    names = [name for name in names if len(classes[name]) > 1]
    if predicted:
        fitting = [name for name in names if _same_classes(classes[name], known)]
    else:
        fitting = [name for name in names if _has_its_classes_scored(search, name, classes[name])]
        fitting = fitting or [name for name in names if len(classes[name]) == 2]
    return with_role(fitting, Role.MAYBE_TRUTH) or fitting or hinted


def find_truth(search: Search, reserved: set[str]) -> str:
    """The column named as the truth, else the one that a prediction's name gives, else the only one that fits."""
    table = search.table
    named = with_role(search.free, Role.TRUTH, Role.LABEL)
    named += [name for name in search.free if name.endswith(".1") and name[:-2] in named]
    if len(named) == 1 and with_role(named, Role.LABEL) and _is_beside_its_confidence(search, named[0]):
        search.take_as_predicted(named.pop())
    tags = (recognise(name).tag for name in search.predicted or with_role(search.free, Role.PREDICTED))
    mentioned = [name for tag in tags if tag and (name := table.find(tag)) and name in search.free]
    found = named or list(dict.fromkeys(mentioned)) or _fitting_columns(search, reserved)
    if len(found) == 2 and (predicted := search.prediction_among(found)):
        search.take_as_predicted(predicted)
        found.remove(predicted)
    if len(found) > 1:
        raise two_candidates(found, "the truth", "truth")
    if not found:
        raise InputError(
            f"Found no column of true classes in {table.origin.name}, among {listed(table.names)}. "
            "Name it with the truth option, or give a file that holds it with truth_path."
        )
    return found[0]
