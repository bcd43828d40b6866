"""What the values say of how a table's cases fall into the blocks of a column. Nothing here decides."""

import math
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Bools, Floats, Ints, add_by, combined, first_rows, renumber, rows_by_code
from clfreport.data.structure import Clusters
from clfreport.inputs.guess import thresholds
from clfreport.inputs.rows.keys import Key, Keys

MOST_REPEATS, FEWEST_REPEATED = 1_000, 10  # the limits of a search for a run of truths that comes again


class Sharing(NamedTuple):
    same_cases: bool  # every block holds every case, as often as it holds the others
    nested: bool  # every block holds only cases that the largest holds
    by_design: bool  # no case is in a block more often than another, which chance would not give


def _as_usual(values: Floats, blocks: Ints) -> Bools:
    return values == np.array([np.median(values[rows]) for rows in rows_by_code(blocks)])[blocks]


def sharing(keys: Keys, cases: Key, blocks: Key) -> Sharing:
    pairs = combined(cases.codes, blocks.codes)
    first, times = first_rows(pairs), keys.counts(pairs)
    case, block = cases.codes[first], blocks.codes[first]
    most = np.zeros(cases.count)
    np.maximum.at(most, case, times)
    in_proportion, as_usual = (_as_usual(values, block) for values in (times / most[case], times))
    in_largest = np.zeros(cases.count, bool)
    in_largest[case[block == np.bincount(block).argmax()]] = True
    shared = add_by(block, (in_largest[case] & as_usual).astype(float)) / np.bincount(block)
    blocks_of_case, shares = np.bincount(case), np.bincount(block) / len(block)
    by_chance = (blocks_of_case * (blocks_of_case - 1) / 2).sum() * (shares**2).sum()
    same_cases = bool(in_proportion.sum() >= thresholds.NEARLY_ALL * cases.count * blocks.count)
    return Sharing(
        same_cases=same_cases,
        nested=same_cases or bool(shared.min() >= thresholds.NEARLY_ALL),
        by_design=bool(times.min() == times.max() and by_chance >= thresholds.FEWEST_CHANCE_CLASHES),
    )


def is_a_label_again(keys: Keys, key: Key) -> bool:
    """Codes beside the names of the classes are no id."""
    for labels in (keys.rows.truth, *keys.rows.predicted.values()):
        if key.count <= len(labels.names):
            pairs = combined(key.codes, labels.codes).max() + 1
            if pairs == key.count == len(labels.present()):
                return True
    return False


def _rows_are_equal(table: Ints) -> bool:
    return all((part == part[0]).all() for part in (table[:8, :: 1 + table.shape[1] // 500], table))


def repeating_positions(keys: Keys) -> list[Ints]:
    """Positions within the blocks, if the truths come several times over, one block after another or in turns."""
    truth, rows = keys.rows.truth.codes, len(keys.rows)
    for times in range(min(MOST_REPEATS, rows // FEWEST_REPEATED), 1, -1):
        cases = rows // times
        if rows % times:
            continue
        if _rows_are_equal(truth.reshape(times, cases)):
            return [np.arange(rows) % cases]
        if _rows_are_equal(truth.reshape(cases, times).T):
            return [np.arange(rows) // times]
    return []


def _differs_between(values: Floats, groups: Ints) -> bool:
    """A one-way analysis of variance, by Wilson and Hilferty's normal approximation to chi-squared."""
    sizes, freedom = np.bincount(groups), int(groups.max())
    if not freedom or not values.var():
        return False
    ratio = (add_by(groups, values - values.mean()) ** 2 / sizes).sum() / values.var() / freedom
    spread = 2 / (9 * freedom)
    return bool((ratio ** (1 / 3) - 1 + spread) / math.sqrt(spread) > thresholds.CLEAR_Z)


def are_alike_within(keys: Keys, clusters: Ints) -> bool:
    """Whether the rows of a cluster clearly share their truths, or their errors."""
    shared = np.bincount(clusters)[clusters] > 1
    groups, truth = renumber(clusters[shared]), keys.truth[shared]
    if not shared.any() or keys.rows.is_counted:  # counted rows cannot show it, so the cautious reading stands
        return keys.rows.is_counted
    return _differs_between(keys.errors[shared], groups) or _differs_between((truth == truth[0]) * 1.0, groups)


def design_effect(keys: Keys, clusters: Ints) -> float:
    """On the first model's errors. A high score is an error in one class, and a low score in the other."""
    sizes, errors = keys.rows.sizes, keys.outputs
    if keys.rows.models[0].scores is not None:
        errors = np.where(keys.truth == keys.truth[0], keys.errors, -keys.errors)
    grouped = Clusters(renumber(clusters), sizes.mass, sizes.square) if sizes else Clusters(renumber(clusters))
    return grouped.add_up(errors, np.ones(len(errors)))[0].design_effect(0.95)
