"""From labels and scores as they were written to class codes, and to scores that mean one thing."""

from dataclasses import replace

from clfreport.data.arrays import Bools
from clfreport.data.errors import InputError
from clfreport.data.options import Options
from clfreport.data.options import ScoreKind as ScoreKind
from clfreport.data.origins import Origin
from clfreport.data.predictions import Model, Pairing, Predictions, Segments, left_out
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
from clfreport.inputs.labels.segments import cut_into_groups
from clfreport.inputs.labels.tagging import Tagging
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
        for position, name in enumerate(files[0].schema.by):
            for own, groups in zip(segments, cut_into_groups(files, position), strict=True):
                own[name] = groups
    return segments


def _on(encoded: Encoded, chosen: list[Bools], options: Options, with_segments: bool = True) -> list[Model]:
    """Every model, on some of its file's rows."""
    if not all(flags.any() for flags in chosen):
        raise InputError("No row has an answer from every model. Set the unanswered option to wrong.")
    files = [rows.take(flags) for rows, flags in zip(encoded.files, chosen, strict=True)]
    segments = _segments(files) if with_segments else [{} for _ in files]
    found = []
    for rows, models, flags, groups in zip(files, encoded.models, chosen, segments, strict=True):
        if not flags.all():
            sample = models[0].sample.take(flags)
            models = [model.take(flags, sample) for model in models]
        sample = settle(rows, models[0], groups, options)
        found += [replace(model, sample=sample, home=own.home) for model, own in zip(models, rows.models, strict=True)]
    return found


def _encode(files: list[Rows], options: Options) -> Encoded:
    if not any(rows.schema.sets for rows in files):
        return classify(files, options)
    tagging = Tagging(files, options)
    single = label_sets.as_single_labels(files, tagging, options)
    return classify(*single) if single else label_sets.tag(files, tagging, options)


def interpret(files: list[Rows], options: Options, pairing: Pairing, origins: tuple[Origin, ...]) -> Predictions:
    encoded = _encode([check_splits(keep_cases(rows)) for rows in files], options)
    files, remarks = encoded.files, encoded.remarks
    parts = list(zip(files, encoded.dropped, strict=True))
    models = with_blanks = _on(encoded, [rows.reported & ~dropped for rows, dropped in parts], options)
    if any(dropped.any() for dropped in encoded.dropped) and not options.unanswered:
        everyone = _on(encoded, [rows.reported for rows in files], options, with_segments=bool(options.require))
        with_blanks = [new if new.sample.n > old.sample.n else old for old, new in zip(models, everyone, strict=True)]
    if options.tune_on:
        tuning = _on(encoded, [~rows.reported & ~dropped for rows, dropped in parts], options, with_segments=False)
        tuned = [replace(model, tuning=other) for model, other in zip(models, tuning, strict=True)]
        with_blanks = [new if own is old else own for old, new, own in zip(models, tuned, with_blanks, strict=True)]
        models = tuned
    n = first = 0
    for rows, dropped in parts:
        remarks += rows.remarks
        if not rows.is_recount:
            n += models[first].sample.n
            reason = "no answer" if options.unanswered else "no prediction"
            remarks += left_out(rows.cases(dropped & rows.reported), reason)
        first += len(rows.models)
    schemas = tuple(rows.schema for rows in files)
    return Predictions(encoded.target, tuple(models), tuple(with_blanks), n, pairing, origins, schemas, remarks)
