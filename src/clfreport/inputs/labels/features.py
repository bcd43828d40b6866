"""Cut the columns that `by=auto` searches into a few levels, and leave out those that give the answer away."""

from collections.abc import Sized
from contextlib import suppress

import numpy as np
import pyarrow as pa

from clfreport.data import parallel
from clfreport.data.arrays import Floats, Ints, dot
from clfreport.data.errors import InputError
from clfreport.data.predictions import Feature, Model
from clfreport.data.rows import Rows
from clfreport.inputs.cells.columns import to_labels
from clfreport.inputs.cells.numbers import to_numbers
from clfreport.inputs.labels.segments import by_category, by_period, is_code, round_edges

TAILS = np.array([0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
FEW_NUMBERS, MOST_LEVELS, SAMPLED = 5, 40, 20_000
LEAST_MIXING = 0.1  # of the changes that an unrelated column would have


def _with_tails(codes: Ints, below: list[str], above: list[str], levels: int) -> Feature:
    """The texts are for each edge between two levels. The last level is for missing values."""
    steps, below_edge = np.arange(levels + 1), np.bincount(codes[:: _stride(codes)], minlength=levels + 1)[:-1].cumsum()
    shares, conditions = below_edge / max(1, float(below_edge[-1])), {}
    for edge in range(levels - 1):
        if shares[edge] < 0.6:
            conditions[below[edge]] = steps <= edge
        if shares[edge] > 0.4:
            conditions[above[edge]] = (steps > edge) & (steps < levels)
    return Feature(codes, conditions | {"missing": steps == levels})


def _stride(values: Sized) -> int:
    return 1 + len(values) // SAMPLED


def _from_numbers(numbers: Floats) -> Feature | None:
    seen = np.sort(numbers[:: _stride(numbers)])
    seen = seen[~np.isnan(seen)]
    if len(np.unique(seen)) <= FEW_NUMBERS:
        return None
    cuts = np.unique([*seen[(TAILS * len(seen)).astype(int)], seen[seen > seen[0]][0]])
    cuts = cuts[cuts > seen[0]]
    is_common = (seen == seen[0]).mean() >= TAILS[0]
    edges = round_edges(seen[0], cuts if is_common or len(cuts) == 1 else cuts[1:])
    codes = np.isnan(numbers).view(np.int8) * np.int8(len(edges) + 1)
    for edge in edges:
        codes += numbers >= edge
    shown = [f"{edge:z,.12g}" for edge in edges]
    return _with_tails(codes, [f"under {x}" for x in shown], [f"{x} or more" for x in shown], len(edges) + 1)


def _from_levels(column: pa.ChunkedArray, name: str) -> Feature:
    cells = to_labels(column, name)
    values = pa.chunked_array([cells.names], pa.string())
    periods = by_period(values, name)
    groups = (periods or by_category(values, name, ())).labels
    codes = cells.map(np.where(groups.codes < 0, len(groups.names), groups.codes), np.int32)
    if periods and len(groups.names) <= MOST_LEVELS:
        names = [period.replace("Week of", "the week of") for period in groups.names]
        before, after = [f"before {x}" for x in names[1:]], [f"{x} or later" for x in names[1:]]
        tails = _with_tails(codes.astype(np.int8), before, after, len(names))
        return Feature(
            tails.codes, {x: np.arange(len(names) + 1) == at for at, x in enumerate(names)} | dict(tails.conditions)
        )
    common = np.argsort(-np.bincount(codes, minlength=len(groups.names) + 1), kind="stable")[:MOST_LEVELS]
    places = np.full(len(groups.names) + 1, len(common), np.int8)
    places[common] = np.arange(len(common))
    names = [*groups.names, "missing"]
    return Feature(places[codes], {names[code]: np.arange(len(common) + 1) == at for at, code in enumerate(common)})


def _cut(column: pa.ChunkedArray, name: str) -> Feature:
    with suppress(InputError):
        is_labels = pa.types.is_dictionary(column.type) or is_code(name)
        if not is_labels and (feature := _from_numbers(to_numbers(column, name))):
            return feature
    return _from_levels(column, name)


def _orders(model: Model) -> list[Ints]:
    """Some of the rows, in orders in which a column that was made from the truth or the predictions seldom changes."""
    rows = np.random.default_rng(0).permutation(np.arange(len(model.sample.truth))[:: _stride(model.sample.truth)])
    truth = model.sample.truth[rows]
    orders = (
        [] if model.predicted is None else [np.lexsort((model.predicted[rows], truth, model.predicted[rows] == truth))]
    )
    if model.scores is not None:
        scores = np.atleast_2d(model.scores[..., rows])
        orders.append(np.lexsort((scores.max(axis=0), truth)))
        if len(scores) > 1 and model.labels is None:
            orders += [scores.max(axis=0).argsort(), scores[truth, np.arange(len(rows))].argsort()]
    return [rows[order] for order in orders]


def _is_derived(codes: Ints, orders: list[Ints]) -> bool:
    shares = np.bincount(codes[orders[0]]) / len(orders[0])
    by_chance = (1 - dot(shares, shares)) * len(orders[0])
    return any(np.count_nonzero(np.diff(codes[order])) <= LEAST_MIXING * by_chance for order in orders)


def find_features(rows: Rows, model: Model, but: str) -> dict[str, Feature]:
    """`but` is the column of the clusters, which are never named."""
    orders, structure = _orders(model), rows.structure

    def usable(name: str) -> Feature | None:
        with suppress(InputError):
            feature = _cut(rows.features[name], name)
            return None if _is_derived(feature.codes, orders) else feature
        return None

    names = [name for name in rows.features if name not in (but, *structure.model_columns, *structure.fold_columns)]
    found = parallel.each(usable, names, len(rows) * len(names))
    return {name: feature for name, feature in zip(names, found, strict=True) if feature}
