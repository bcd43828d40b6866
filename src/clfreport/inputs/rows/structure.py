"""Obey the model, fold, repeat and cluster options: whose row it is, and which rows belong together."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clfreport.data import wording
from clfreport.data.arrays import Ints, Labels, first_rows, renumber, rows_by_code
from clfreport.data.limits import MAX_MODELS, check_limit
from clfreport.data.options import Options
from clfreport.data.predictions import Remarks
from clfreport.data.rows import Rows
from clfreport.data.structure import Structure
from clfreport.inputs.cells.spelling import is_number
from clfreport.inputs.rows.keys import Key, Keys, joint

LONGEST_NAME = 80
MOST_FOLDS = 1_000
SMALLEST_FOLD = 5  # rows on average; smaller folds would show single rows
PLACEHOLDER_SIZE = 3  # times the usual cluster's rows


def block_names(keys: list[Key], bare_numbers: bool = False) -> Labels:
    """A name for each combination of values. A bare number gets its column's name, and free text a number."""
    codes = joint(keys)
    parts = []
    for key in keys:
        values = key.values
        if max(map(len, values)) > LONGEST_NAME:
            values = [f"{key.name} {position}" for position in range(1, len(values) + 1)]
        elif all(map(is_number, values)) and (len(keys) > 1 or not bare_numbers):
            values = [f"{key.name}={value}" for value in values]
        parts.append([values[code] for code in key.codes[first_rows(codes)]])
    return Labels(codes, tuple(map(", ".join, zip(*parts, strict=True))))


def can_show(keys: Keys, folds: list[Key], models: list[Key]) -> bool:
    rows_a_model = keys.length / (joint(models).max() + 1 if models else 1)
    return bool(joint(folds).max() + 1 <= min(MOST_FOLDS, rows_a_model / SMALLEST_FOLD))


def clusters_in(keys: Keys, key: Key) -> Ints:
    """A value that holds a whole class and is by far the commonest, as the `family` benign is, joins no rows."""
    sizes = keys.counts(key.codes)
    largest = key.codes == sizes.argmax()
    holds_a_class = np.array_equal(largest, keys.truth == keys.truth[largest.argmax()])
    if keys.weights is not None or not holds_a_class or sizes.max() < PLACEHOLDER_SIZE * np.median(sizes):
        return key.codes
    return renumber(np.where(largest, key.count + np.arange(len(largest)), key.codes))


def lined_up(keys: Keys, ids: Key | None, blocks: list[Key]) -> Ints | None:
    """Each row's case, if the blocks hold the same cases in an order that shows which is which."""
    cases = keys.across(ids, joint(blocks))
    is_certain = ids is not None and (keys.weights is not None or cases.max() + 1 == ids.count)
    return cases if (keys.truths_agree(cases) if is_certain else keys.are_cases(cases)) else None


def _id_name(keys: Keys, options: Options) -> str | None:
    """None too if the rows were counted without it."""
    return next(iter(keys.source.available(keys.source.table.columns([options.id], "id"))), None)


def with_repeats(keys: Keys, options: Options, models: list[Key]) -> Rows:
    """Blocks that cannot be lined up are taken to be copies of each other."""
    names, id_name = keys.source.table.columns(options.repeat, "repeat"), _id_name(keys, options)
    rows, ids = keys.rows, keys.as_id(id_name) if id_name else None
    if id_name in names:
        return replace(rows, case_codes=ids.codes if ids else None)
    blocks = keys.blocks(names)
    if not blocks:
        return rows
    cases = lined_up(keys, ids, [*blocks, *models])
    if cases is not None:
        return replace(rows, case_codes=cases)
    return replace(rows, structure=Structure(repeats=int(joint(blocks).max()) + 1, is_linked=False))


def _one_a_model(rows: Rows, names: Labels) -> Iterator[Rows]:
    check_limit(len(names.names), MAX_MODELS, "models", "Choose some with the where option.")
    kept = [name for name in rows.schema.by if name not in rows.structure.model_columns]
    rows = replace(rows, schema=replace(rows.schema, by=tuple(kept)))
    blocks = dict(zip(wording.unique_names(names.names), rows_by_code(names.codes), strict=True))
    in_order = sorted(blocks, key=wording.natural_order if rows.is_counted else lambda name: (blocks[name][0],))
    for position, name in enumerate(in_order):
        block = rows.take(blocks[name])
        models = (
            model.named(name if len(rows.models) == 1 else f"{name}: {model.columns.name}") for model in block.models
        )
        yield replace(block, models=tuple(models), remarks=Remarks() if position else rows.remarks)


def structured_rows(keys: Keys, options: Options, unit: str) -> list[Rows]:
    """The rows with their structure, in a block for each model if several are stacked. `unit` words the clusters."""
    table = keys.source.table
    models, folds = keys.blocks(table.columns(options.model, "model")), keys.blocks(table.columns(options.fold, "fold"))
    rows, id_name = with_repeats(keys, options, models), _id_name(keys, options)
    structure = replace(rows.structure, model_columns=tuple(key.name for key in models))
    if folds and can_show(keys, folds, models):
        rows = replace(rows, folds=block_names(folds, bare_numbers=True))
        structure = replace(structure, fold_columns=tuple(key.name for key in folds))
    if (cluster := table.optional(options.cluster, "cluster")) and (key := keys.as_id(cluster)):
        rows = replace(rows, cluster_codes=clusters_in(keys, key))
        structure = replace(structure, cluster_column=cluster, unit=unit)
    rows = replace(rows, structure=structure, ids=keys.ids(id_name) if id_name else None)
    if not models:
        return [rows]
    first, *others = _one_a_model(rows, block_names(models))
    are_same_cases = keys.same_class_counts(joint(models))
    return [first, *(replace(block, is_recount=are_same_cases) for block in others)]
