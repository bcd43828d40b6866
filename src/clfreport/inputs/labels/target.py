"""Settle the task: the classes and, if there are to be two, which is the positive one."""

from collections.abc import Collection

from clfreport.data import wording
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.options import Options
from clfreport.data.predictions import RARER, Target
from clfreport.data.rows import ModelRows, Rows
from clfreport.inputs.cells.spelling import Matcher, clear_pair, fold, folded
from clfreport.inputs.labels.scores import Scores
from clfreport.inputs.labels.vocabulary import Vocabulary

BINARY_OPTIONS = """threshold tune_on prevalence min_recall min_precision min_specificity max_flagged
    cost_false_positive cost_false_negative"""


def conventional_positive(classes: list[str]) -> str | None:
    pair = clear_pair(folded(classes)) if len(classes) == 2 else None
    return next(name for name in classes if fold(name) == pair[1]) if pair else None


def all_classes(files: list[Rows], vocabulary: Vocabulary, positive: str | None) -> list[str]:
    """A batch may lack one of its two classes. It is supplied by convention or by the positive option."""
    found = {*vocabulary.classes, *(tag for rows in files for model in rows.models for tag in model.tags)}
    if len(found) == 1:
        (only,) = found
        if pair := clear_pair(folded(found)):
            other = next(side for side in pair if side != fold(only))
            if only.isalpha() and other.isdigit():
                other = "true" if other == "1" else "false"
            found.add(other.upper() if only.isupper() else other.title() if only.istitle() else other)
        elif positive and not Matcher(found)(positive):
            found.add(positive)
    return sorted(found, key=wording.natural_order)


def as_given(given: str, classes: list[str]) -> str:
    found = given if given in classes else Matcher(classes)(given)
    usual = conventional_positive(classes)
    if found is None and usual and given in ("True", "False"):  # YAML reads yes and no as these
        found = next(name for name in classes if (name == usual) == (given == "True"))
    if found is None:
        raise InputError(f"The positive option names {quote(given)}, but the classes are {listed(classes)}.")
    return found


def refuse_binary_options(classes: list[str], options: Options, but: Collection[str] = ()) -> None:
    for name in BINARY_OPTIONS.split():
        if name in options.given() and name not in but:
            raise InputError(
                f"The {name} option needs two classes, but there are {len(classes)}: {listed(classes, 6)}. "
                "Name the class to detect with the positive option."
            )


def _among_many(classes: list[str], lone: list[tuple[ModelRows, Scores]], options: Options, truth: str) -> Target:
    for model, scores in lone:
        if scores.tags and (model.predicted is None or options.score):
            return Target(classes, scores.tags[0], "the score’s class")
        if model.predicted is None:
            raise InputError(
                f"Column {quote(truth)} has {len(classes):,} classes ({listed(classes, 6)}), but there is one score, "
                f"{scores.source}, and no predicted class. Name the score's class with the positive option, or the "
                "labels with the predicted option. Regression output is not supported."
            )
    refuse_binary_options(classes, options)
    return Target(classes)


def choose_target(
    files: list[Rows], vocabulary: Vocabulary, classes: list[str], scored: list[Scores | None], options: Options
) -> Target:
    """`scored` has an entry for each model of each file."""
    if options.positive is not None:
        return Target(classes, as_given(options.positive, classes), "as given")
    models = [model for rows in files for model in rows.models]
    lone = [(model, scores) for model, scores in zip(models, scored, strict=True) if scores and scores.is_lone]
    if len(classes) > 2:
        return _among_many(classes, lone, options, files[0].schema.truth)
    if usual := conventional_positive(classes):
        return Target(classes, usual, "by convention")
    for _, scores in lone:
        if scores.subject is not None:
            return Target(classes, scores.subject, "the score’s class")
    for _, scores in lone:
        if not scores.is_confidence:
            raise InputError(
                f"Cannot tell which class a high score in {scores.source} stands for: {listed(classes)}. "
                "Name it with the positive option."
            )
    cases = {name: sum(rows.cases(vocabulary.is_class(rows.truth, name)) for rows in files) for name in classes}
    return Target(classes, min(classes, key=cases.__getitem__), RARER)
