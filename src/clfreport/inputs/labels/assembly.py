"""Put the models on the cases that count, with their groups and their structure."""

from dataclasses import replace

from clfreport.data.arrays import Bools
from clfreport.data.errors import InputError
from clfreport.data.options import Options
from clfreport.data.origins import Origin
from clfreport.data.predictions import Model, Pairing, Predictions, Segments, left_out
from clfreport.data.reading import Reading
from clfreport.data.rows import Rows
from clfreport.inputs.labels.models import Encoded
from clfreport.inputs.labels.sample import settle
from clfreport.inputs.labels.segments import cut_into_groups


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


def to_predictions(
    encoded: Encoded, options: Options, pairing: Pairing, origins: tuple[Origin, ...], reading: Reading
) -> Predictions:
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
    return Predictions(
        encoded.target, tuple(models), tuple(with_blanks), n, pairing, origins, schemas, remarks, reading
    )
