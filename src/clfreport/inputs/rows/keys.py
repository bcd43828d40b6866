"""The columns that group a table's rows, and whether rows in different blocks can be the same cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Floats, Ints, add_by, combined, dot, first_rows, occurrence, renumber
from clfreport.data.rows import Rows
from clfreport.inputs.cells.columns import to_ids
from clfreport.inputs.formats.table import Kind
from clfreport.inputs.rows.ids import are_distinct_numbers, id_codes, outcomes_differ, truth_keys
from clfreport.inputs.rows.source import Source

MOST_VALUES = 100_000
STRAY_TRUTHS = 0.1  # the share of one case's rows that may disagree on its truth
LONGEST_TURN = 10  # rows, after which truths that take turns start again


@dataclass(frozen=True, eq=False)
class Key:
    """A column that groups the rows or, with no name, their positions in some blocks."""

    name: str
    codes: Ints
    values: Sequence[str] = ()  # of each code; an id's are never kept

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1


def joint(keys: Sequence[Key]) -> Ints:
    return combined(*(key.codes for key in keys))


class Keys:
    def __init__(self, rows: Rows, source: Source) -> None:
        self.rows, self.source = rows, source
        self.weights = rows.entries
        self.length = len(rows) if self.weights is None else round(self.weights.sum())
        self.ids, self.as_id, self._as_blocks = cache(self._ids), cache(self._as_id), cache(self._blocks)

    @cached_property
    def truth(self) -> Ints:
        return truth_keys(self.rows.truth)[0]

    def _ids(self, name: str) -> pa.ChunkedArray:
        column = to_ids(self.source.column(name, Kind.KEY))
        return column if self.rows.positions is None else column.take(self.rows.positions)

    def _as_id(self, name: str) -> Key | None:
        """None if it never repeats."""
        ids = self.ids(name)
        if self.length == len(ids) and are_distinct_numbers(ids):
            return None
        key = Key(name, id_codes(ids))
        return None if key.count == self.length == len(ids) else key

    def _blocks(self, name: str) -> Key:
        encoded = self.ids(name).fill_null("(missing)").combine_chunks().dictionary_encode()
        return Key(name, encoded.indices.to_numpy(), encoded.dictionary[:MOST_VALUES].to_pylist())

    def blocks(self, names: Sequence[str]) -> list[Key]:
        """Those of the columns that have more than one value."""
        return [key for key in map(self._as_blocks, self.source.available(list(names))) if key.count > 1]

    def counts(self, codes: Ints) -> Floats:
        return add_by(codes, self.weights)

    def across(self, ids: Key | None, blocks: Ints) -> Ints:
        """The cases, if each block holds a case once and an id's rows come in the same order in every block."""
        if ids is None:
            return occurrence(blocks)
        return ids.codes if self.weights is not None else combined(ids.codes, occurrence(combined(ids.codes, blocks)))

    def truths_agree(self, cases: Ints) -> bool:
        first = first_rows(cases)[cases]
        later = first != np.arange(len(cases))
        mine, theirs = self.truth[later], self.truth[first[later]]
        return not later.any() or (not outcomes_differ(mine, theirs) and bool(np.mean(mine != theirs) < STRAY_TRUTHS))

    def same_class_counts(self, blocks: Ints) -> bool:
        classes = renumber(self.truth + 1)
        width, height = classes.max() + 1, int(blocks.max()) + 1
        if width * height > self.length:
            return False
        table = add_by(blocks * width + classes, self.weights, width * height).reshape(height, width)
        return bool((table == table[0]).all() and np.count_nonzero(table[0]) > 1)

    @cached_property
    def outputs(self) -> Floats:
        """The first model's score or, without one, whether it is wrong."""
        model = self.rows.models[0]
        if model.scores is not None:
            return np.nan_to_num(model.scores[-1])
        if model.predicted is None:
            return np.asarray(model.top, float)
        return np.not_equal(*truth_keys(self.rows.truth, model.predicted)).astype(float)

    @cached_property
    def errors(self) -> Floats:
        """Each row's output, less what is usual for its class."""
        classes = renumber(self.truth + 1)
        return self.outputs - (add_by(classes, self.outputs) / np.bincount(classes))[classes]

    def _outputs_agree(self, cases: Ints) -> bool:
        """Whether the model errs alike on rows that are said to be one case."""
        products = add_by(cases, self.errors) ** 2 - add_by(cases, self.errors**2)
        return bool(products.sum() > 3 * np.sqrt(dot(products, products)))

    def are_cases(self, positions: Ints) -> bool:
        """Whether rows at one position are one case. Blocks that are sorted by class share their truths too."""
        counts = np.bincount(positions)
        if self.rows.is_counted or np.median(counts[counts > 0]) < 2 or not self.truths_agree(positions):
            return False
        firsts = np.sort(first_rows(renumber(positions)))
        truths = self.truth[firsts]
        classes = len(np.unique(truths))
        steps = np.diff(self.outputs[firsts])
        if self.rows.models[0].scores is not None and min((steps > 0).sum(), (steps < 0).sum()) < classes:
            return False  # they are sorted by score, so their places say nothing
        is_sorted = np.count_nonzero(np.diff(truths)) < classes + 3
        lags = {classes, *range(1, LONGEST_TURN + 1)}
        takes_turns = any(np.array_equal(truths[lag:], truths[:-lag]) for lag in lags)
        return not (is_sorted or takes_turns) or self._outputs_agree(positions)
