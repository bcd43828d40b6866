"""One profile of each column, from rows spread over the whole table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Floats, Labels
from clfreport.data.errors import InputError
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.schema import Columns, Condition
from clfreport.inputs.cells import rankings
from clfreport.inputs.cells.columns import is_wordy, to_labels
from clfreport.inputs.cells.numbers import are_shares, is_vector, numbers_in, to_vectors
from clfreport.inputs.cells.sets import are_printed_lists
from clfreport.inputs.cells.spelling import decoder, fold, has_fractions, is_number, tidy
from clfreport.inputs.formats.table import Kind, Table, Wanted
from clfreport.inputs.guess import thresholds
from clfreport.inputs.guess.vocabulary import SCORE_ROLES, Role, meaning_of
from clfreport.inputs.rows.rules import FEWEST_ABOVE_A_FOOTER, TOTAL


def has_fraction(values: Floats) -> bool:
    return bool((values % 1 > 0).any())


class Column:
    """What some rows show of one column."""

    def __init__(self, name: str, values: pa.ChunkedArray) -> None:
        self.name, self.values = name, values

    @cached_property
    def written(self) -> Labels:
        if pa.types.is_nested(self.values.type):
            return Labels(np.zeros(len(self.values), np.int8), ("",))
        return to_labels(self.values, self.name)

    @cached_property
    def cells(self) -> np.ndarray:
        """As folded labels. A missing one is empty."""
        return self.written.map(["" if fold(name) in MISSING else fold(name) for name in self.written.names], object)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """How each folded label is shown."""
        names = sorted(self.written.present(), reverse=True)
        return {fold(name): tidy(name).strip() for name in names if fold(name) not in MISSING}

    @cached_property
    def labels(self) -> frozenset[str]:
        """Folded, and without those that may mean nothing, the header again, or a footer."""
        counts = Counter(self.cells)
        singles = [label for label, rows in counts.items() if rows == 1]
        stands_out = len(singles) == 1 and len(counts) > 2 and len(self.cells) > FEWEST_ABOVE_A_FOOTER
        is_footer = stands_out and (singles[0] == self.cells[-1] or TOTAL.fullmatch(singles[0]))
        header = [fold(self.name)] if meaning_of(self.name).is_whole else []  # but spam may be a class of `spam`
        return frozenset(self.spellings.keys() - {*MISSING_OR_CLASS, *header, *(singles if is_footer else ())})

    @cached_property
    def numbers(self) -> Floats | None:
        return numbers_in(self.values)

    @property
    def is_mostly_numbers(self) -> bool:
        """So that a word among scores is reported, and does not make them some other column."""
        if self.numbers is not None:
            return not np.isnan(self.numbers).all()
        return 2 * sum(map(is_number, self.labels)) >= len(self.labels) > 0

    @property
    def holds_shares(self) -> bool:
        return self.numbers is not None and are_shares(self.numbers) and has_fraction(self.numbers)

    @property
    def is_measured(self) -> bool:
        return len(self.labels) > thresholds.MOST_FRACTIONS and has_fractions(self.labels)

    @property
    def is_wordy(self) -> bool:
        return is_wordy(self.values)

    @cached_property
    def holds_pairs(self) -> bool:
        return rankings.holds_pairs(self.values)

    @cached_property
    def holds_lists(self) -> bool:
        is_list = pa.types.is_nested(self.values.type) or are_printed_lists(self.written.present())
        return is_list and not self.holds_pairs

    @cached_property
    def vectors(self) -> Floats | None:
        """One array a position, if each cell is a list of as many numbers."""
        if self.holds_pairs or not is_vector(self.values):
            return None
        try:
            return to_vectors(self.values, self.name)
        except InputError, pa.ArrowException:
            return None

    def share_in(self, classes: frozenset[str]) -> float:
        """The share of the filled cells that are these classes."""
        counts = Counter(self.cells)
        return sum(counts[label] for label in classes) / max(1, len(self.cells) - counts[""])


class Profile:
    """Only the columns that may play a part are read. The first rows can rule one out, but never in."""

    def __init__(self, table: Table, where: Sequence[Condition]) -> None:
        self.table, self._where = table, where
        self._wanted: Wanted = {}
        self._columns: dict[str, Column] = {}
        self.sample = pa.table({})

    def include(self, names: Iterable[str]) -> None:
        """Read more columns. The rows are then chosen again, so no `Column` may be kept across this."""
        new = {name: self._kind(name) for name in names if name not in self._wanted}
        if new:
            self._wanted |= new
            self.sample = self.table.sample(self._wanted, self._where)
            self._columns = {name: Column(name, self.sample[name]) for name in self._wanted}

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def __len__(self) -> int:
        return len(self.sample)

    def first_rows(self, name: str) -> Column:
        return Column(name, self.table.head[name])

    def _kind(self, name: str) -> Kind:
        """The way in which the column will most likely be wanted, so that it is read only once."""
        first, role = self.first_rows(name), meaning_of(name).role
        if first.numbers is not None and (role in SCORE_ROLES or (has_fraction(first.numbers) and first.is_measured)):
            return Kind.NUMBER
        has_lists = is_vector(first.values) or first.holds_pairs
        return Kind.TEXT if has_lists and (role in SCORE_ROLES or role is Role.PREDICTED) else Kind.LABEL

    def may_hold_classes(self, name: str) -> bool:
        """Not text, ids or measurements."""
        first = self.first_rows(name)
        if first.is_wordy or has_fractions(first.labels):
            return False
        return first.holds_lists or len(first.labels) <= max(len(first.values) / 2, thresholds.MOST_CODES)

    def may_hold_shares(self, name: str) -> bool:
        numbers = self.table.head_numbers(name)
        return numbers is not None and are_shares(numbers)

    def cells(self, columns: Columns) -> np.ndarray:
        """A model's labels, folded; of a ranking, the best."""
        column = self[columns.first]
        if columns.is_ranked and len(columns.names) == 1:
            column = best_labels(column)
        if not columns.codes:
            return column.cells
        decode = decoder(columns.codes)
        return np.array([fold(decode(cell)) for cell in column.cells], object)

    def scores(self, columns: Columns) -> Floats:
        """One array a column, or a position in a list. Of labels with scores, the best one's."""
        first = self[columns.first]
        if first.holds_pairs:
            return np.asarray(rankings.from_pairs(first.values, first.name).scores)[:1]
        return self.stack(columns.names) if first.vectors is None else first.vectors

    def stack(self, names: Iterable[str]) -> Floats:
        blank = np.full(len(self), np.nan)
        return np.array([blank if self[name].numbers is None else self[name].numbers for name in names])


def best_labels(lists: Column) -> Column:
    best = rankings.from_lists(lists.values, None, lists.name).labels[0]
    return Column(lists.name, pa.chunked_array([pa.array(best.names).take(best.codes)]))
