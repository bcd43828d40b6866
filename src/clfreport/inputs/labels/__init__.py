"""From labels and scores as they were written to class codes, and to scores that mean one thing."""

from collections.abc import Mapping
from dataclasses import replace

from clfreport.data.errors import InputError
from clfreport.data.options import Options, ScoreKind
from clfreport.data.predictions import (
    Model,
    Origin,
    Pairing,
    Predictions,
    Remarks,
    Sample,
    Segments,
    Target,
    left_out,
    notice,
)
from clfreport.data.rows import Rows
from clfreport.inputs.cells.spelling import Matcher, fold, folded
from clfreport.inputs.labels.answers import find_non_answers, keep_cases, rows_to_drop, without
from clfreport.inputs.labels.class_scores import name_scores
from clfreport.inputs.labels.models import make_model
from clfreport.inputs.labels.order import Scale, find_scale
from clfreport.inputs.labels.sample import settle
from clfreport.inputs.labels.scores import read_scores
from clfreport.inputs.labels.target import all_classes, choose_target
from clfreport.inputs.labels.vocabulary import Vocabulary, check_classes, name_codes, read_outlier_codes, shown_names
from clfreport.inputs.rows.where import check_splits


def _segments(files: list[Rows]) -> list[dict[str, Segments]]:
    segments: list[dict[str, Segments]] = [{} for _ in files]
    if all(rows.schema.by for rows in files):
        from clfreport.inputs.labels.segments import cut_into_groups

        for position, name in enumerate(files[0].schema.by):
            for own, groups in zip(segments, cut_into_groups(files, position), strict=True):
                own[name] = groups
    return segments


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
            if model.scores is None and options.threshold is not None:
                raise InputError(f"The threshold option needs scores, but {model.no_scores}. Name them with score.")
            if model.kind is ScoreKind.PROBABILITY and not 0 <= (options.threshold or 0) <= 1:
                raise InputError(
                    f"The scores are probabilities, so the threshold option takes 0 to 1, not {options.threshold:g}. "
                    "Write 30% as 0.3."
                )
            if model.scores is None and scores:
                remarks += notice("scores_not_used", f"The scores were not used, because {model.no_scores}.")
            own.append(model)
    return target, models, remarks


def _on_sample(rows: Rows, models: list[Model], segments: Mapping[str, Segments], options: Options) -> list[Model]:
    sample = settle(rows, models[0], segments, options)
    return [replace(model, sample=sample) for model in models]


def interpret(files: list[Rows], options: Options, pairing: Pairing, origins: tuple[Origin, ...]) -> Predictions:
    files = [check_splits(keep_cases(rows)) for rows in files]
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
    dropped = [rows_to_drop(rows, non_answers, options.unanswered) for rows in files]
    if any(flags.all() for flags in dropped):
        raise InputError("No row has an answer from every model. Set the unanswered option to wrong.")
    files = [without(rows, non_answers) for rows in files]
    target, models_by_file, remarks = _models(files, options, scale)
    kept = [rows.take(~flags) for rows, flags in zip(files, dropped, strict=True)]
    models: list[Model] = []
    with_blanks: list[Model] = []
    n = 0
    for rows, own, flags, counted, segments in zip(files, models_by_file, dropped, kept, _segments(kept), strict=True):
        if flags.any():
            everyone, sample = _on_sample(rows, own, {}, options), own[0].sample.take(~flags)
            own = _on_sample(counted, [model.take(~flags, sample) for model in own], segments, options)
            reason = "no answer" if options.unanswered else "no prediction"
            rows = rows.noting(left_out(0 if rows.is_recount else rows.cases(flags), reason))
        else:
            everyone = own = _on_sample(rows, own, segments, options)
        models += own
        with_blanks += own if options.unanswered else everyone
        remarks += rows.remarks
        n += 0 if rows.is_recount else own[0].sample.n
    schemas = tuple(rows.schema for rows in files)
    return Predictions(
        target.renamed(lambda name: shown.get(fold(name), name)),
        tuple(models),
        tuple(with_blanks),
        n,
        pairing,
        origins,
        schemas,
        remarks,
    )
