"""From labels and scores as they were written to class codes, and to scores that mean one thing."""

from collections.abc import Mapping
from dataclasses import replace

from clfreport.data.errors import InputError
from clfreport.data.options import Options
from clfreport.data.options import ScoreKind as ScoreKind
from clfreport.data.predictions import Model, Origin, Pairing, Predictions, Segments, left_out
from clfreport.data.predictions import Remarks as Remarks
from clfreport.data.predictions import Sample as Sample
from clfreport.data.predictions import Target as Target
from clfreport.data.predictions import notice as notice
from clfreport.data.rows import Rows
from clfreport.inputs.cells.spelling import Matcher as Matcher
from clfreport.inputs.cells.spelling import fold as fold
from clfreport.inputs.cells.spelling import folded as folded
from clfreport.inputs.labels import label_sets
from clfreport.inputs.labels.answers import find_non_answers as find_non_answers
from clfreport.inputs.labels.answers import keep_cases
from clfreport.inputs.labels.answers import rows_to_drop as rows_to_drop
from clfreport.inputs.labels.answers import without as without
from clfreport.inputs.labels.class_scores import name_scores as name_scores
from clfreport.inputs.labels.classes import classify
from clfreport.inputs.labels.models import Encoded
from clfreport.inputs.labels.models import make_model as make_model
from clfreport.inputs.labels.order import Scale as Scale
from clfreport.inputs.labels.order import find_scale as find_scale
from clfreport.inputs.labels.sample import settle
from clfreport.inputs.labels.scores import read_scores as read_scores
from clfreport.inputs.labels.target import all_classes as all_classes
from clfreport.inputs.labels.target import choose_target as choose_target
from clfreport.inputs.labels.vocabulary import Vocabulary as Vocabulary
from clfreport.inputs.labels.vocabulary import check_classes as check_classes
from clfreport.inputs.labels.vocabulary import name_codes as name_codes
from clfreport.inputs.labels.vocabulary import read_outlier_codes as read_outlier_codes
from clfreport.inputs.labels.vocabulary import shown_names as shown_names
from clfreport.inputs.rows.where import check_splits


def _segments(files: list[Rows]) -> list[dict[str, Segments]]:
    segments: list[dict[str, Segments]] = [{} for _ in files]
    if all(rows.schema.by for rows in files):
        from clfreport.inputs.labels.segments import cut_into_groups

        for position, name in enumerate(files[0].schema.by):
            for own, groups in zip(segments, cut_into_groups(files, position), strict=True):
                own[name] = groups
    return segments


def _on_sample(rows: Rows, models: list[Model], segments: Mapping[str, Segments], options: Options) -> list[Model]:
    sample = settle(rows, models[0], segments, options)
    return [replace(model, sample=sample) for model in models]


def _encode(files: list[Rows], options: Options) -> Encoded:
    if not any(rows.schema.sets for rows in files):
        return classify(files, options)
    single = label_sets.as_single_labels(files, options)
    return classify(*single) if single else label_sets.tag(files, options)


def interpret(files: list[Rows], options: Options, pairing: Pairing, origins: tuple[Origin, ...]) -> Predictions:
    files = [check_splits(keep_cases(rows)) for rows in files]
    target, files, models_by_file, dropped, remarks = _encode(files, options)
    if any(flags.all() for flags in dropped):
        raise InputError("No row has an answer from every model. Set the unanswered option to wrong.")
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
    return Predictions(target, tuple(models), tuple(with_blanks), n, pairing, origins, schemas, remarks)
