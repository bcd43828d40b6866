"""Count rows by cell. The one group-by that Arrow runs on each piece of a file, and Spark on a cluster."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Floats
from clfreport.data.errors import InputError, quote
from clfreport.inputs.cells.columns import abridged, is_missing, plain
from clfreport.inputs.cells.numbers import to_numbers, to_vectors
from clfreport.inputs.formats.table import Kind, concatenated

COUNT, WEIGHT, TOP, VALID = "count", "weight", "top", "valid"
SIZES = ("cases", "mass", "square")
MERGE_ROWS = 2_000_000
type Frame = Any  # an Arrow table or a Spark DataFrame


class Numbers(NamedTuple):
    column: str
    position: int | None = None  # in the column's lists


@dataclass(frozen=True)
class Request:
    """Columns are known by plain aliases, since users' names may hold anything."""

    keys: dict[str, str]
    numbers: dict[str, Numbers]  # the scores, COUNT and WEIGHT
    most_cells: int
    top_of: tuple[Numbers, ...] = ()  # count by which of these is highest
    step: float = 0  # the width of a bin; 0 keeps every distinct score
    on_logit: bool = True
    difference: bool = False  # two raw scores, of which only the difference matters
    cuts: tuple[float, ...] = ()  # thresholds that no bin may straddle
    blanks: Mapping[str, tuple[str, ...]] = frozendict()  # count by whether any of some columns is blank
    kinds: Mapping[str, Kind] = frozendict()  # of the columns that are not mere text

    @property
    def scores(self) -> list[str]:
        return [alias for alias in self.numbers if alias not in (COUNT, WEIGHT)]

    @property
    def columns(self) -> list[str]:
        return [*self.keys.values(), *(source.column for source in self.sources), *chain(*self.blanks.values())]

    @property
    def sources(self) -> list[Numbers]:
        return [*self.numbers.values(), *self.top_of]

    def bins(self) -> dict[str, nw.Expr]:
        bins = {}
        for alias in self.scores if self.step else ():
            score = nw.col(alias)
            scale = score.abs().log() - (1 - score).abs().log() if self.on_logit else score
            bins[f"bin_{alias}"] = (scale / self.step).clip(-1e18, 1e18).floor()
            # Scores may be percentages, and a confidence is cut on its rounded complement.
            sides = [share >= cut for cut in self.cuts for share in (score, score / 100)]
            sides += [1 - share >= cut - 5e-16 for cut in self.cuts for share in (score, score / 100)]
            sides += [score < 0, score > 1]  # outside 0 to 1 the logit folds back on itself
            bins[f"side_{alias}"] = nw.sum_horizontal(side.cast(nw.Int32) * 2**at for at, side in enumerate(sides))
        return bins

    def cell(self) -> list[str]:
        exact = [] if self.step else self.scores
        return [*self.keys, *self.blanks, *exact, *self.bins(), VALID, *([TOP] if self.top_of else [])]


def add_up(frame: Frame, request: Request) -> Frame:
    ends = request.scores if request.step else []
    totals = [nw.col(size).sum() for size in SIZES]
    totals += [nw.col(f"low_{alias}").min() for alias in ends] + [nw.col(f"high_{alias}").max() for alias in ends]
    return nw.from_native(frame).group_by(request.cell()).agg(totals).to_native()


def collect(native: Frame, request: Request) -> Frame:
    frame = nw.from_native(native)
    if request.difference:
        first, second = request.scores
        frame = frame.with_columns(**{second: nw.col(second) - nw.col(first), first: nw.lit(0.0)})
    count, weight = (nw.col(name) if name in request.numbers else nw.lit(1.0) for name in (COUNT, WEIGHT))
    columns = dict(zip(SIZES, (count, count * weight, count * weight * weight), strict=True))
    columns[VALID] = ((count >= 0) & (weight >= 0) & (count == count.floor())).fill_null(False)
    for alias in request.scores if request.step else ():
        columns[f"low_{alias}"] = columns[f"high_{alias}"] = nw.col(alias)
    return add_up(frame.with_columns(**columns, **request.bins()).to_native(), request)


def count_batches(batches: Iterable[pa.Table], request: Request) -> pa.Table | None:
    waiting: list[pa.Table] = []
    counted: list[pa.Table] = []
    for batch in batches:
        waiting.append(_prepare(batch, request))
        if sum(table.num_rows * table.num_columns for table in waiting) >= 3 * MERGE_ROWS:
            counted, waiting = [_merge(counted, waiting, request)], []
            if len(counted[0]) > request.most_cells:
                return None
    total = _merge(counted, waiting, request)
    return total if len(total) <= request.most_cells else None


def _merge(counted: list[pa.Table], waiting: list[pa.Table], request: Request) -> pa.Table:
    if waiting:
        counted = [*counted, collect(concatenated(waiting), request)]
    return counted[0] if len(counted) == 1 else add_up(concatenated(counted), request)


def _prepare(batch: pa.Table, request: Request) -> pa.Table:
    lists = {name for name, position in request.sources if position is not None}
    vectors = {name: to_vectors(batch[name], name) for name in lists}

    def numbers(name: str, position: int | None) -> Floats:
        if position is None:
            return to_numbers(batch[name], name)
        if np.isnan(vectors[name][0]).all():  # no row of this piece has a list
            return vectors[name][0]
        if position >= len(vectors[name]):
            raise InputError(f"The lists in column {quote(name)} differ in length. Each needs a score for every class.")
        return vectors[name][position]

    columns = {alias: plain(batch[name]) for alias, name in request.keys.items()}
    columns |= {a: abridged(columns[a]) for a, n in request.keys.items() if request.kinds.get(n, Kind.KEY) is Kind.KEY}
    columns |= {alias: pa.array(numbers(*source), from_pandas=True) for alias, source in request.numbers.items()}
    for alias, names in request.blanks.items():
        columns[alias] = pa.array(np.any([is_missing(batch[name]) for name in names], axis=0))
    if request.top_of:
        scores = np.array([numbers(*source) for source in request.top_of])
        columns[TOP] = pa.array(scores.argmax(axis=0), mask=np.isnan(scores).any(axis=0))
    return pa.table(columns)
