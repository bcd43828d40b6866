"""`by=auto`: search columns, singly and in pairs, for slices where a model is clearly worse."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from clfreport.data.arrays import Bools, Floats, dot
from clfreport.results.model import ModelResult
from clfreport.results.segments import MIN_CASES
from clfreport.results.slice_rates import Search
from clfreport.stats.slices import SliceCounts
from clfreport.stats.weak_groups import Shortfall

MOST_SLICES, MOST_TRIED = 5, 40
MOST_PAIRED, MOST_PAIRS = 25, 50_000  # columns, and the slices that their pairs make


@dataclass(frozen=True)
class Slice:
    columns: tuple[str, ...]
    condition: str
    n: int
    metric: str
    shortfall: Shortfall
    rows: Bools


def _pairs_among(sizes: Floats) -> float:
    return (sizes.sum() ** 2 - dot(sizes, sizes)) / 2


def _groups(search: Search, sizes: Floats) -> list[tuple[str, ...]]:
    """The columns, which have so many conditions, and their pairs. Of too many, the likeliest are paired."""
    features = search.sample.features
    singles, paired = [(name,) for name in features], list(features)
    if len(paired) > MOST_PAIRED or _pairs_among(sizes) > MOST_PAIRS:
        tally = search.tally(SliceCounts(features, singles, math.prod(search.shape)))
        gaps = [search.rates(tally, truth) for truth in search.tests.values()]
        lead = np.nan_to_num(np.max([(one.others - one.share) * np.sqrt(one.size) for one in gaps], axis=0))
        likeliest = np.argsort(-np.maximum.reduceat(lead, np.append(0, sizes.cumsum()[:-1]).astype(int)))
        most = max(n for n in range(MOST_PAIRED + 1) if _pairs_among(sizes[likeliest[:n]]) <= MOST_PAIRS)
        paired = [paired[at] for at in np.sort(likeliest[:most])]
    return [*singles, *combinations(paired, 2)]


class Finalist(NamedTuple):
    excess: float  # the log of its p-value over the one that it needs, so under 0 if it is clear
    position: int
    metric: str


def _clearest(search: Search, counts: SliceCounts, tally: Floats, among: Bools, allowed: Floats) -> Finalist | None:
    """`allowed` is the log of the p-value that each slice needs. Each step is dearer, and is taken for fewer."""
    credit = search.credit(counts)
    rates = {metric: search.rates(tally, truth, credit) for metric, truth in search.tests.items()}
    finalists = []
    for metric, own in rates.items():
        z = np.nan_to_num(own.z)
        likely = [at for at in np.argsort(-(z**2) / 2 - allowed)[: 5 * MOST_TRIED] if z[at] > 2]
        finalists += [Finalist(own.log_p(at) - allowed[at], at, metric) for at in likely]
    best = None
    for excess, at, metric in sorted(finalists)[:MOST_TRIED]:
        bar, rows = best.excess if best else 0, counts.rows_of(counts[at])
        if excess >= bar:  # clusters can only make it less clear
            break
        effect = search.design_effect(rows, among, search.tests[metric])
        excess = rates[metric].log_p(at, effect) - allowed[at]
        if excess < bar and search.sample.cases(rows & among) >= MIN_CASES:
            best = Finalist(excess, at, metric)
    return best


@np.errstate(divide="ignore", invalid="ignore")
def find_slices(model: ModelResult) -> list[Slice]:
    """The clearest first. Each is still clear without the rows of those before it, so none restates another."""
    if not model.sample.features:
        return []
    search = Search(model)
    sizes = np.array([len(feature.conditions) for feature in model.sample.features.values()], float)
    counts = SliceCounts(model.sample.features, _groups(search, sizes), math.prod(search.shape))
    risk = 1 - model.confidence.level  # half for single columns, and half for all the pairs that there could be
    allowed = np.log(risk / 2 / len(search.tests) / np.where(counts.each(len) == 1, sizes.sum(), _pairs_among(sizes)))
    tally, among, found = search.tally(counts), np.ones(len(search.cells), bool), list[Slice]()
    overall = {metric: search.rates(tally, truth) for metric, truth in search.tests.items()}
    allowed[np.all([~(rates.z > 0) for rates in overall.values()], axis=0)] = -np.inf
    for _ in range(2 * MOST_SLICES):
        best = _clearest(search, counts, tally, among, allowed) if len(found) < MOST_SLICES else None
        if not best:
            break
        excess, at, metric = best
        (columns, texts), rows = counts[at], counts.rows_of(counts[at])
        condition = " and ".join(f"{column} is {text}" for column, text in zip(columns, texts, strict=True))
        shortfall = Shortfall(
            float(overall[metric].share[at]), float(overall[metric].others[at]), risk * math.exp(excess)
        )
        if not any(set(columns) <= set(other.columns) and (rows & other.rows).any() for other in found):  # a wider cut
            found.append(Slice(columns, condition, round(model.sample.cases(rows)), metric, shortfall, rows))
        tally = tally - search.tally(counts, np.flatnonzero(rows & among))
        tally[tally < 1e-9 * tally.max()], among = 0, among & ~rows
    return found
