"""Obey the `classes` option: each label as written is one of them, or is no answer."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from clfreport.data import wording
from clfreport.data.arrays import Bools, Labels
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.limits import MAX_CLASSES, MAX_GRADES, MAX_LABEL_CHARACTERS, check_limit
from clfreport.data.options import Options
from clfreport.data.predictions import Remarks, notice
from clfreport.data.rows import ModelRows, Rows
from clfreport.inputs.cells.spelling import Matcher, clear_pair, fold, folded, is_whole, spelling
from clfreport.inputs.labels.answers import rows_to_drop


class Classified(NamedTuple):
    files: list[Rows]  # every label and tag is the name of a class, or is empty
    classes: list[str]  # those of the option that are of use here, in its order
    true_classes: set[str]
    positive: str | None  # if it was given
    dropped: list[Bools]  # each file's rows that are left out for want of an answer
    remarks: Remarks


def check_limits(labels: Collection[str], column: str) -> None:
    remedy = "If it holds no classes, name the right column with the truth, predicted or score option."
    fewest = len(labels) // 2  # spellings may merge
    check_limit(fewest, MAX_CLASSES, f"classes or more in column {quote(column)}", remedy)
    longest = max(map(len, labels), default=0)
    check_limit(longest, MAX_LABEL_CHARACTERS, f"characters in a cell of column {quote(column)}", remedy)


class Classes:
    def __init__(self, names: Sequence[str]) -> None:
        check_limit(len(names), MAX_CLASSES, "classes", "Check the truth and predicted options.")
        self.names = names
        self._by_spelling = {spelling(name): name for name in names}
        self._by_fold: dict[str, str] = {}
        for name in names:
            self._by_fold[fold(name)] = "" if fold(name) in self._by_fold else name  # as with the classes a and A

    def named(self, label: str) -> str:
        """Empty if the label is no class."""
        return label and (self._by_spelling.get(spelling(label)) or self._by_fold.get(fold(label), ""))

    def namer(self, labels: Collection[str], together: Collection[str]) -> Callable[[str], str]:
        """For one column. If it holds no class by name, its whole numbers count the classes from 0, or from 1.

        `together` are the labels of all the columns, which show where the count starts.
        """
        if any(map(self.named, labels)):
            return self.named
        keys = folded(together)
        first = 1 if "0" not in keys and str(len(self.names)) in keys else 0
        by_code = {str(code): name for code, name in enumerate(self.names, first)}
        return lambda label: by_code.get(fold(label), "")


def _tags(model: ModelRows, classes: Classes) -> tuple[str, ...]:
    """A list of scores with no classes of its own follows the option's order."""
    width = 0 if model.scores is None else len(model.scores)
    if not model.tags and width > 1:
        if width != len(classes.names):
            raise InputError(f"The classes option names {len(classes.names)} classes, but there are {width} scores.")
        return tuple(classes.names)
    match, by_code = Matcher(classes.names), classes.namer(model.tags, model.tags)
    tags = tuple(classes.named(tag) or match(tag) or by_code(tag) for tag in model.tags)
    if unknown := [tag for tag, name in zip(model.tags, tags, strict=True) if not name]:
        raise InputError(f"There are scores for {listed(unknown, 6)}, which the classes option does not list.")
    return tags


def refuse_unshared(rows: Rows, column: str, predicted: Collection[str]) -> InputError:
    return InputError(
        f"The truth in column {quote(rows.schema.truth.first)} ({listed(rows.truth.present(), 6)}) and the predictions "
        f"in column {quote(column)} ({listed(predicted, 6)}) share no label. If one holds codes, give the class "
        "names in their order with the classes option; or name other columns with truth and predicted."
    )


def _renamed(rows: Rows, classes: Classes) -> tuple[Rows, bool]:
    """With the text of every non-answer gone, so that it can be shown nowhere; and whether there were any."""
    truth = rows.truth.present()
    check_limits(truth, rows.schema.truth.first)
    predicted = [list(filter(None, model.predicted.present())) if model.predicted else [] for model in rows.models]
    together = [label for labels in (truth, *predicted) for label in labels if is_whole(fold(label))]
    name_truth = classes.namer(truth, together)
    if unknown := sorted(label for label in truth if not name_truth(label)):
        count = len(classes.names)
        raise InputError(f"The classes option names {count} classes, but the truth also has {listed(unknown)}.")
    models, declines = [], False
    for model, labels in zip(rows.models, predicted, strict=True):
        name = classes.namer(labels, together)
        if labels and not any(map(name, labels)):
            raise refuse_unshared(rows, model.columns.label_column, labels)
        declines |= not all(map(name, labels))
        models.append(replace(model.relabelled(name), tags=_tags(model, classes)))
    return replace(rows, truth=rows.truth.renamed(name_truth), models=tuple(models)), declines


def _similar_labels(files: list[Rows], classes: Classes) -> Remarks:
    spellings: dict[str, dict[str, str]] = {}
    for labels in (labels for rows in files for labels in (rows.truth, *rows.predicted.values())):
        for label in filter(classes.named, labels.present()):
            spellings.setdefault(fold(label), {}).setdefault(spelling(label), label)
    alike = next((sorted(forms.values()) for forms in spellings.values() if len(forms) > 1), None)
    if not alike or len(classes.names) <= 2:
        return Remarks()
    is_one = len(set(map(classes.named, alike))) == 1
    fate = "were read as one class" if is_one else "were kept apart; correct the file if they are one class"
    examples = wording.joined([wording.named(label) for label in alike[:3]])
    return notice("similar_labels", f"Labels that differ only in case or marks, such as {examples}, {fate}.")


def _never_true(strays: list[str]) -> Remarks:
    text = (
        f"{wording.counted(len(strays), 'predicted class', 'predicted classes')}, such as "
        f"{wording.named(wording.short(strays[0], 60))}, never occurred in the truth. Such a prediction counts "
        "as an error, so check that it is not a misspelling."
    )
    return notice("never_true", text)


def find_positive(given: str, classes: Sequence[str]) -> str:
    found = given if given in classes else Matcher(classes)(given)
    usual = conventional_positive(classes)
    if found is None and usual and given in ("True", "False"):  # YAML reads yes and no as these
        found = next(name for name in classes if (name == usual) == (given == "True"))
    if found is None:
        raise InputError(f"The positive option names {quote(given)}, but the classes are {listed(classes)}.")
    return found


def conventional_positive(classes: Sequence[str]) -> str | None:
    pair = clear_pair(folded(classes)) if len(classes) == 2 else None
    return next((name for name in classes if fold(name) == pair[1]), None) if pair else None


def _of_use(names: Sequence[str], seen: set[str], is_graded: bool) -> list[str]:
    """Those that occur. Grades that never do stay between the others, since distances count them."""
    places = [at for at, name in enumerate(names) if name in seen]
    if len(names) == 2:
        return list(names)
    if not is_graded or len(places) < 3:
        return [names[at] for at in places]
    check_limit(places[-1] - places[0] + 1, MAX_GRADES, "grades", "Set the ordered option to false.")
    return list(names[places[0] : places[-1] + 1])


def _present(columns: Collection[Labels]) -> set[str]:
    return {name for labels in columns for name in labels.present()} - {""}


def classify(written: list[Rows], options: Options) -> Classified:
    classes = Classes(options.class_order)
    files, declines = zip(*(_renamed(rows, classes) for rows in written), strict=True)
    dropped = [
        rows_to_drop([model.is_empty for model in rows.models], does, options.unanswered)
        for rows, does in zip(files, declines, strict=True)
    ]
    kept = [replace(rows, models=tuple(m for m in rows.models if not m.columns.is_bystander)) for rows in files]
    true = _present([rows.truth for rows in kept])
    predicted = _present([labels for rows in kept for labels in rows.predicted.values()])
    positive = None if options.positive is None else find_positive(options.positive, classes.names)
    seen = true | predicted | {tag for rows in kept for model in rows.models for tag in model.tags}
    found = _of_use(classes.names, seen | {positive or ""}, bool(options.ordered))
    remarks = _similar_labels(written, classes)
    if predicted - true and len(true | predicted) > 2:
        remarks += _never_true(sorted(predicted - true, key=wording.natural_order))
    return Classified(kept, found, true, positive, dropped, remarks)
