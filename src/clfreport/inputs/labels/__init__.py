"""From labels and scores as they were written to class codes, and to scores that mean one thing."""

from collections.abc import Iterator
from dataclasses import replace

from clfreport.data.errors import InputError
from clfreport.data.options import Options
from clfreport.data.predictions import Model, Origin, Pairing, Predictions, Remarks, Sample, Segments, Target, notice
from clfreport.data.rows import Rows
from clfreport.inputs.labels.class_scores import name_scores
from clfreport.inputs.labels.models import make_model
from clfreport.inputs.labels.scores import read_scores
from clfreport.inputs.labels.target import all_classes, choose_target
from clfreport.inputs.labels.vocabulary import Vocabulary, name_codes
from clfreport.inputs.rows.ids import note_repeated_ids


def _samples(files: list[Rows], vocabulary: Vocabulary, target: Target) -> Iterator[Sample]:
    segments: list[dict[str, Segments]] = [{} for _ in files]
    if all(rows.schema.by for rows in files):
        from clfreport.inputs.labels.segments import cut_into_groups

        for position, name in enumerate(files[0].schema.by):
            for own, groups in zip(segments, cut_into_groups(files, position), strict=True):
                own[name] = groups
    for rows, own in zip(files, segments, strict=True):
        yield Sample(vocabulary.encode(rows.truth, target.codes), rows.sizes, rows.positions, own)


def interpret(files: list[Rows], options: Options, pairing: Pairing, origins: tuple[Origin, ...]) -> Predictions:
    order = options.class_order
    if order:
        files = [name_codes(rows, order) for rows in files]
    vocabulary = Vocabulary(files)
    files = [replace(rows, models=tuple(name_scores(m, vocabulary, order) for m in rows.models)) for rows in files]
    classes = all_classes(files, vocabulary, options.positive)
    scored = [read_scores(model, vocabulary, classes, options.score_kind) for rows in files for model in rows.models]
    target = choose_target(files, vocabulary, classes, scored, options)
    remarks = sum((rows.remarks for rows in files), Remarks()) + note_repeated_ids(files) + vocabulary.remarks
    models: list[Model] = []
    n = 0
    for rows, sample in zip(files, _samples(files, vocabulary, target), strict=True):
        n += 0 if rows.is_recount else sample.n
        for written in rows.models:
            scores = scored[len(models)]
            model = make_model(written, scores, sample, target, vocabulary)
            if model.scores is None and options.threshold is not None:
                raise InputError(f"The threshold option needs scores, but {model.no_scores}. Name them with score.")
            if model.scores is None and scores:
                remarks += notice("scores_not_used", f"The scores were not used, because {model.no_scores}.")
            models.append(model)
    schemas = tuple(rows.schema for rows in files)
    return Predictions(target, tuple(models), n, pairing, origins, schemas, remarks)
