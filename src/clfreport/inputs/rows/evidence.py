"""What the values say of how rows belong together. Nothing here decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import (
    Bools,
    Floats,
    Ints,
    add_by,
    combined,
    dot,
    first_rows,
    occurrence,
    renumber,
    rows_by_code,
)
from clfreport.data.rows import Rows
from clfreport.data.schema import Hint
from clfreport.inputs.cells.columns import plain, to_ids
from clfreport.inputs.formats.table import Kind
from clfreport.inputs.rows.ids import are_distinct_numbers, id_codes, outcomes_differ, truth_keys
from clfreport.inputs.rows.source import Source

NEARLY_ALL = 0.9
MOST_BLOCKS, MOST_VALUES = 1_000, 100_000


@dataclass(frozen=True, eq=False)
class Key:
    """A column, or a rule, that groups the rows."""

    name: str
    hint: Hint | None
    codes: Ints
    values: Sequence[str] = ()  # of each code; an id's are never kept

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1


@dataclass(frozen=True)
class Sharing:
    """How the cases fall into the blocks of a column."""

    same_cases: bool  # every block holds every case, as often as it holds the others
    nested: bool  # every block holds only cases that the largest holds
    by_design: bool  # no case is in a block more often than another, which chance would not give


def _rows_are_equal(table: Ints) -> bool:
    return all((part == part[0]).all() for part in (table[:8, :: 1 + table.shape[1] // 500], table))


def _as_usual(values: Floats, blocks: Ints) -> Bools:
    return values == np.array([np.median(values[rows]) for rows in rows_by_code(blocks)])[blocks]


class RowEvidence:
    def __init__(self, rows: Rows, source: Source) -> None:
        self.rows, self._source, self._keys = rows, source, dict[str, Key | None]()
        self._ids: dict[str, pa.ChunkedArray] = {}
        self.weights = rows.entries
        self.length = len(rows) if self.weights is None else round(self.weights.sum())

    @cached_property
    def truth(self) -> Ints:
        return truth_keys(self.rows.truth)[0]

    def ids(self, name: str) -> pa.ChunkedArray:
        if name not in self._ids:
            column = to_ids(self._source.column(name, Kind.KEY))
            self._ids[name] = column if self.rows.positions is None else column.take(self.rows.positions)
        return self._ids[name]

    def _key(self, name: str) -> Key | None:
        ids, hint = self.ids(name), self.rows.schema.hints[name]
        if hint in (Hint.CASE, Hint.INDEX, Hint.ID, Hint.PERSON):
            if self.length == len(ids) and are_distinct_numbers(ids):
                return None
            key = Key(name, hint, id_codes(ids))
            return None if key.count == self.length == len(ids) else key
        encoded = ids.fill_null("(missing)").combine_chunks().dictionary_encode()
        return Key(name, hint, encoded.indices.to_numpy(), encoded.dictionary[:MOST_VALUES].to_pylist())

    def keys(self, names: list[str]) -> list[Key]:
        """The columns that have more than one value, without the ids that never repeat."""
        new = [name for name in names if name not in self._keys]
        self._keys |= {name: self._key(name) for name in self._source.available(new)}
        return [key for key in map(self._keys.get, names) if key and key.count > 1]

    def with_few_values(self, names: list[str], most: float) -> list[Key]:
        head = self._source.table.head
        likely = [name for name in names if len(plain(head[name]).unique()) <= most]
        return [key for key in self.keys(likely) if key.count <= most]

    def counts(self, codes: Ints) -> Floats:
        return add_by(codes, self.weights)

    def repeating_ids(self) -> list[Key]:
        keys = self.keys(self.rows.schema.hinted(Hint.CASE, Hint.ID, Hint.PERSON))
        return [key for key in keys if not self._is_a_label_again(key)]

    def each_row_has(self, *hints: Hint) -> bool:
        """Whether one of these ids never repeats."""
        return any(name in self._keys and self._keys[name] is None for name in self.rows.schema.hinted(*hints))

    def _is_a_label_again(self, key: Key) -> bool:
        """Codes beside the names of the classes are no id."""
        for labels in (self.rows.truth, *self.rows.predicted.values()):
            if key.count <= len(labels.names):
                pairs = combined(key.codes, labels.codes).max() + 1
                if pairs == key.count == len(labels.present()):
                    return True
        return False

    def truths_agree(self, cases: Ints) -> bool:
        first = first_rows(cases)[cases]
        later = first != np.arange(len(cases))
        mine, theirs = self.truth[later], self.truth[first[later]]
        return not outcomes_differ(mine, theirs) and bool(np.mean(mine != theirs) < 0.1 if later.any() else True)

    def across(self, ids: Ints, blocks: Ints) -> Ints:
        """The cases, if each block holds a case once and an id's rows come in the same order in every block."""
        return ids if self.weights is not None else combined(ids, occurrence(combined(ids, blocks)))

    def overlap(self, cases: Key, blocks: Key) -> Sharing:
        pairs = combined(cases.codes, blocks.codes)
        first, times = first_rows(pairs), self.counts(pairs)
        case, block = cases.codes[first], blocks.codes[first]
        most = np.zeros(cases.count)
        np.maximum.at(most, case, times)
        in_proportion, as_usual = (_as_usual(values, block) for values in (times / most[case], times))
        in_largest = np.zeros(cases.count, bool)
        in_largest[case[block == np.bincount(block).argmax()]] = True
        shared = add_by(block, (in_largest[case] & as_usual).astype(float)) / np.bincount(block)
        blocks_of_case, shares = np.bincount(case), np.bincount(block) / len(block)
        by_chance = (blocks_of_case * (blocks_of_case - 1) / 2).sum() * (shares**2).sum()
        same_cases = bool(in_proportion.sum() >= NEARLY_ALL * cases.count * blocks.count)
        return Sharing(
            same_cases=same_cases,
            nested=same_cases or bool(shared.min() >= NEARLY_ALL),
            by_design=bool(times.min() == times.max() and by_chance >= 10),
        )

    def same_class_counts(self, blocks: Ints) -> bool:
        classes = renumber(self.truth + 1)
        width, height = classes.max() + 1, int(blocks.max()) + 1
        if width * height > self.length:
            return False
        table = add_by(blocks * width + classes, self.weights, width * height).reshape(height, width)
        return bool((table == table[0]).all() and np.count_nonzero(table[0]) > 1)

    def _outputs_agree(self, cases: Ints) -> bool:
        """Whether the model errs alike on rows that are said to be one case, beyond what their class explains."""
        model, classes = self.rows.models[0], renumber(self.truth + 1)
        if model.scores is not None:
            output = np.nan_to_num(model.scores[-1])
        else:
            assert model.predicted
            output = np.not_equal(*truth_keys(self.rows.truth, model.predicted)).astype(float)
        output = output - (add_by(classes, output) / np.bincount(classes))[classes]
        products = add_by(cases, output) ** 2 - add_by(cases, output**2)
        return bool(products.sum() > 3 * np.sqrt(dot(products, products)))

    def are_cases(self, positions: Ints) -> bool:
        """Whether rows at one position are one case. Folds that are sorted by class share their truths too."""
        counts = np.bincount(positions)
        if self.rows.is_counted or np.median(counts[counts > 0]) < 2 or not self.truths_agree(positions):
            return False
        truths = self.truth[np.sort(first_rows(renumber(positions)))]
        classes = len(np.unique(truths))
        is_sorted = np.count_nonzero(np.diff(truths)) < classes + 3
        takes_turns = any(np.array_equal(truths[lag:], truths[:-lag]) for lag in {classes, *range(1, 11)})
        return not (is_sorted or takes_turns) or self._outputs_agree(positions)

    def repeating_positions(self) -> list[Ints]:
        """Positions within the blocks, if the truths come several times over, one block after another or in turns."""
        truth, rows = self.rows.truth.codes, len(self.rows)
        for times in range(min(MOST_BLOCKS, rows // 10), 1, -1):
            cases = rows // times
            if rows % times:
                continue
            if _rows_are_equal(truth.reshape(times, cases)):
                return [np.arange(rows) % cases]
            if _rows_are_equal(truth.reshape(cases, times).T):
                return [np.arange(rows) // times]
        return []
