"""The input layer's front door: sources in, checked `Predictions` out."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from clfreport import wording
from clfreport.errors import InputError
from clfreport.inputs.class_scores import name_scores
from clfreport.inputs.classes import Vocabulary, check_splits, drop_incomplete, name_codes
from clfreport.inputs.formats import open_table
from clfreport.inputs.ids import JoinedTable, count_repeats, pair_files, shared_id
from clfreport.inputs.limits import MAX_MODELS, check_limit
from clfreport.inputs.meaning import Interpreter
from clfreport.inputs.predictions import Log, Predictions, Sample
from clfreport.inputs.roles import Roles, find_roles
from clfreport.inputs.rows import Rows, read_rows
from clfreport.inputs.table import Table
from clfreport.options import Options
from clfreport.wording import unique_names


@contextmanager
def _reading(name: object) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError, pa.ArrowException) as error:
        cause = str(getattr(error, "strerror", None) or error).splitlines()[0][:200]
        raise InputError(f"Cannot read {name}: {cause}. Check that the file is complete and readable.") from error


def _open(source: Any, options: Options, name: str, log: Log) -> Table:
    with _reading(source if isinstance(source, str | os.PathLike) else name):
        table = open_table(source, options, name)
    log.origins.append(table.origin)
    return table


def _numbers_per_row(table: Table, roles: Roles) -> int:
    scores = [model.scores for model in roles.models if model.scores]
    return sum(len(found.head(table)) if found.is_vector else len(found.names) for found in scores)


def _read(table: Table, options: Options, truths: Table | None, log: Log) -> tuple[list[Rows], bool]:
    """A table's rows, and whether they are still the rows themselves rather than counts."""
    with _reading(table.origin.name):
        truth = None
        if truths:
            table = JoinedTable(table, truths, options, log)
            truth, options = table.truth, replace(options, id=table.id)
        roles = find_roles(table, options, truth)
        if table.fits(_numbers_per_row(table, roles)):
            return [read_rows(table, roles)], True
        from clfreport.inputs.condense import condense

        return condense(table, roles, options, log), False


def _file_names(tables: list[Table]) -> list[str]:
    """Short names that tell the files apart: their stems, or else their folders too."""
    paths = [table.origin.path for table in tables]
    stems = [path.stem if path else table.origin.name for path, table in zip(paths, tables, strict=True)]
    if len(set(stems)) < len(stems):
        stems = [f"{Path(path).parent.name} {stem}" if path else stem for path, stem in zip(paths, stems, strict=True)]
    return unique_names(stems)


def _name_after_file(rows: Rows, name: str) -> Rows:
    alone = len(rows.roles.models) == 1
    names = [name if alone else f"{name}: {model.columns.name}" for model in rows.models]
    models = (replace(m, columns=replace(m.columns, name=new)) for m, new in zip(rows.models, names, strict=True))
    return replace(rows, models=tuple(models))


def _read_all(sources: Mapping[str, Any], options: Options, log: Log) -> list[Rows]:
    check_limit(len(sources), MAX_MODELS, "sources", "Compare fewer at a time.")
    tables = [_open(source, options, name, log) for name, source in sources.items()]
    truths = options.truth_path and _open(options.truth_path, replace(options, sheet=None), "", log)
    if len(tables) == 1:
        return _read(tables[0], options, truths or None, log)[0]
    ids: Sequence[str | None] = shared_id(tables, options) or [None for _ in tables]
    read = [_read(table, replace(options, id=id_), truths or None, log) for table, id_ in zip(tables, ids, strict=True)]
    files = [
        _name_after_file(rows, name)
        for (parts, _), name in zip(read, _file_names(tables), strict=True)
        for rows in parts
    ]
    if all(in_memory for _, in_memory in read):
        return pair_files(files, log)
    log.pairing = "The rows were counted rather than held in memory, so the tests are unpaired."
    return files


def _note_columns(files: list[Rows], log: Log) -> None:
    for part, role in (("Truth", "truth"), ("Id", "id"), ("Count", "count"), ("Weight", "weight")):
        if names := dict.fromkeys(filter(None, (getattr(rows.roles, role) for rows in files))):
            log.columns[part] = ", ".join(map(wording.named, names))
    if repeats := sum(count_repeats(rows.ids) for rows in files if rows.ids is not None):
        log.notices["repeated_ids"] = (
            f"{wording.counted(repeats, 'row repeats', 'rows repeat')} an id. Each row counts as a case of its "
            "own, so if these are the same cases again, the intervals are too narrow."
        )


def load(sources: Mapping[str, Any], options: Options) -> Predictions:
    """`sources` are paths or tables, by the name to use for one that has no file name."""
    log = Log()
    files = [drop_incomplete(rows, log) for rows in _read_all(sources, options, log)]
    order = options.class_order
    for rows in files:
        check_splits(rows, log)
    if order:
        files = [name_codes(rows, order) for rows in files]
    _note_columns(files, log)
    vocabulary = Vocabulary(files, log)
    files = [replace(rows, models=tuple(name_scores(m, vocabulary, order) for m in rows.models)) for rows in files]
    interpreter = Interpreter(files, vocabulary, options, log)
    samples = [Sample(interpreter.truth(rows), rows.sizes) for rows in files]
    for position, name in enumerate(files[0].roles.by if all(rows.roles.by for rows in files) else ()):
        from clfreport.inputs.segments import cut

        for sample, segments in zip(samples, cut(files, position), strict=True):
            sample.segments[name] = segments
    n = sum(sample.n for sample, rows in zip(samples, files, strict=True) if not rows.repeats)
    return Predictions(interpreter.classes, tuple(interpreter.models(samples)), n, log)
