"""Rows that have one class each."""

from dataclasses import replace

from clfreport.data.options import Options
from clfreport.data.predictions import Model, Remarks, Sample, Target
from clfreport.data.rows import Rows
from clfreport.inputs.cells.spelling import Matcher, fold, folded
from clfreport.inputs.labels.answers import find_non_answers, is_empty, rows_to_drop, without
from clfreport.inputs.labels.class_scores import name_scores
from clfreport.inputs.labels.models import Encoded, check_threshold, make_model, unused_scores
from clfreport.inputs.labels.order import Scale, find_scale
from clfreport.inputs.labels.scores import read_scores
from clfreport.inputs.labels.target import all_classes, choose_target
from clfreport.inputs.labels.vocabulary import Vocabulary, check_classes, name_codes, read_outlier_codes, shown_names


def _models(files: list[Rows], options: Options, scale: Scale) -> tuple[Target, list[list[Model]], Remarks]:
    """Each file's models, on all its rows that have a truth."""
    vocabulary = Vocabulary(files)
    order = options.class_order
    files = [replace(rows, models=tuple(name_scores(m, vocabulary, order) for m in rows.models)) for rows in files]
    classes = all_classes(files, vocabulary, options.positive)
    scored = [read_scores(model, vocabulary, classes, options.score_kind) for rows in files for model in rows.models]
    target, remarks = choose_target(files, vocabulary, classes, scored, options), vocabulary.remarks
    target = replace(target, found=scale.arrange(target.found), kind="ordered" if scale.is_graded else "multiclass")
    models: list[list[Model]] = [[] for _ in files]
    for rows, own in zip(files, models, strict=True):
        sample = Sample(vocabulary.encode(rows.truth, target), rows.sizes)
        for written in rows.models:
            scores = scored.pop(0)
            model = make_model(written, scores, sample, target, vocabulary)
            check_threshold(model, options)
            remarks += unused_scores(model) if scores else Remarks()
            own.append(model)
    return target, models, remarks


def classify(files: list[Rows], options: Options) -> Encoded:
    if options.class_order:
        files = [name_codes(rows, options.class_order) for rows in files]
    elif not options.unanswered:
        files = [read_outlier_codes(rows) for rows in files]
    for rows in files:
        check_classes(rows)
    shown = {} if options.class_order else shown_names(files)
    if options.positive and (name := Matcher(shown.values())(options.positive)):
        options = replace(options, positive=next(code for code in shown if shown[code] == name))
    scale = find_scale(files, options)
    non_answers = find_non_answers(files, options.class_order) - folded(scale.steps if scale.is_graded else ())
    declines = [
        any(non_answers & folded(labels.present()) for labels in rows.predicted.values() if non_answers)
        for rows in files
    ]
    files = [without(rows, non_answers) for rows in files]
    dropped = [
        rows_to_drop(list(map(is_empty, rows.models)), does, options.unanswered)
        for rows, does in zip(files, declines, strict=True)
    ]
    files = [replace(rows, models=tuple(m for m in rows.models if not m.columns.is_bystander)) for rows in files]
    target, models, remarks = _models(files, options, scale)
    return Encoded(target.renamed(lambda name: shown.get(fold(name), name)), files, models, dropped, remarks)
