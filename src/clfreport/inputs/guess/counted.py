"""Which columns a table that is too large to hold must be counted by, for its structure to show."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clfreport.data import wording
from clfreport.data.arrays import combined
from clfreport.data.predictions import Remarks
from clfreport.data.schema import Schema
from clfreport.inputs.cells.columns import is_blank, to_ids
from clfreport.inputs.formats.counting import Request
from clfreport.inputs.formats.table import Table
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.draft import Draft
from clfreport.inputs.guess.key_columns import Hints, hinted, key_columns, with_few_values
from clfreport.inputs.guess.vocabulary import ID_HINTS, Hint
from clfreport.inputs.rows import condense
from clfreport.inputs.rows.ids import id_codes
from clfreport.inputs.rows.source import Source
from clfreport.inputs.schema import named_by


def _all_keys(table: Table, hints: Hints) -> list[str]:
    return [*key_columns(hints), *with_few_values(table, hinted(hints, Hint.TASK, None), thresholds.MOST_BLOCKS)]


def _is_known_to_repeat(table: Table, name: str, within: list[str], fewest: int) -> bool:
    """Whether an id comes again with the same values of some other columns. With too many to count, the head says."""
    keys = {f"key{position}": column for position, column in enumerate([name, *within])}
    counted = table.count(Request(keys, {}, condense.MOST_CELLS))
    if counted is None:
        rows = combined(*(id_codes(to_ids(table.head[column])) for column in keys.values()))
        return bool(rows.max() + 1 < len(rows))
    counted = counted.filter(~is_blank(counted["key0"]))
    return len(counted) >= fewest and bool(np.asarray(counted["cases"]).max() > 1)


def _repeating(table: Table, hints: Hints, names: list[str], within: list[str]) -> list[str]:
    fewest = {name: thresholds.MANY_CLUSTERS if hints[name] is Hint.ID else 3 for name in names}
    return [name for name in names if _is_known_to_repeat(table, name, within, fewest[name])]


def _needed_clusters(table: Table, hints: Hints, draft: Draft) -> list[str]:
    """The ids that cannot be done without. One that comes once for each model or seed can."""
    if draft.is_given("cluster"):
        return named_by(table, draft.given, "cluster")
    clusters = _repeating(table, hints, hinted(hints, *ID_HINTS), within=[])
    models, seeds = hinted(hints, Hint.MODEL), hinted(hints, Hint.SEED)
    if not clusters or not models + seeds:
        return clusters
    unexplained = _repeating(table, hints, clusters, within=models + seeds)
    if models and unexplained != clusters:
        draft.settle("model", models, "each id comes once in each block")
    return unexplained


def counted_sources(table: Table, schema: Schema, sample: pa.Table, hints: Hints, draft: Draft) -> list[Source]:
    """Count by as many columns as the cells allow, but never without those that are known to matter."""
    condense.check_countable(table, schema, sample)
    if schema.features:
        text = "No weak slices were searched for, since the rows are too many to hold. Name the by columns."
        draft.notice("breakdown_skipped", text)
    schema, ids = replace(schema, features=()), hinted(hints, *ID_HINTS)
    with suppress(condense.TooVaried):
        if ids:
            return [condense.count_exactly(table, replace(schema, keys=tuple(_all_keys(table, hints))), sample)]
    clusters = _needed_clusters(table, hints, draft)
    repeats = table.columns(draft.given.repeat, "repeat")
    schema = replace(schema, keys=(*hinted(hints, Hint.MODEL, Hint.FOLD, Hint.SEED), *repeats, *clusters))
    if len(clusters) < len(ids):
        draft.remarks += Remarks(skipped={"The check for repeated ids": "the rows are counted, not held in memory"})
    with suppress(condense.TooVaried):
        return condense.condense(table, schema, sample, draft.options)
    if schema.by:
        columns = wording.joined(schema.by)
        text = f"The results are not broken down by {columns}: with this many rows, there are too many groups to count."
        draft.notice("breakdown_skipped", f"{text} Use a coarser column.")
        with suppress(condense.TooVaried):
            return condense.condense(table, replace(schema, by=()), sample, draft.options)
    raise condense.too_varied(table, clusters)
