"""Turn a source too large for memory into counted rows, which the usual checks and statistics then read."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clfreport import wording
from clfreport.errors import InputError
from clfreport.inputs import cells
from clfreport.inputs.conventions import Role
from clfreport.inputs.counting import COUNT, SIZES, TOP, VALID, WEIGHT, Counter, Request, Source, StreamCounter
from clfreport.inputs.predictions import Log, Sizes
from clfreport.inputs.roles import Roles
from clfreport.inputs.roles.models import ModelColumns
from clfreport.inputs.roles.scores import are_shares, sum_to
from clfreport.inputs.rows import ModelRows, Rows, bad_sizes, check_labels, where_mask
from clfreport.inputs.spelling import Matcher, fold, folded
from clfreport.inputs.table import Table
from clfreport.options import Options

MOST_CELLS = 2_000_000
MOST_VALUES = 20_000_000
MAX_AUC_ERROR = 1e-4
BINS_PER_DEVIATION = 2**11
ATTEMPTS = 8


class _TooVaried(Exception):
    """No way of counting stays within MOST_CELLS and MAX_AUC_ERROR."""


class _Condenser:
    def __init__(self, table: Table, roles: Roles, options: Options) -> None:
        self.table, self.roles, self.positive = table, roles, options.positive
        self.counter = table if isinstance(table, Counter) else StreamCounter(table)
        self.cuts = (0.0, 0.5) if options.threshold is None else (options.threshold,)
        names = [roles.truth, *roles.by, *roles.splits, *(rule.column for rule in roles.where)]
        names += [model.predicted for model in roles.models if model.predicted]
        self.alias = {name: f"key{position}" for position, name in enumerate(dict.fromkeys(names))}

    def sources(self, model: ModelColumns) -> list[Source]:
        if not model.scores:
            return []
        if model.scores.is_vector:
            return [(model.scores.names[0], at) for at in range(len(model.scores.head(self.table)))]
        return [(name, None) for name in model.scores.names]

    def request(self, scores: list[Source]) -> Request:
        numbers = {f"score{position}": source for position, source in enumerate(scores)}
        sizes = {COUNT: self.roles.count, WEIGHT: self.roles.weight}
        numbers |= {alias: (name, None) for alias, name in sizes.items() if name}
        most = min(MOST_CELLS, MOST_VALUES // max(1, len(scores)))
        return Request({alias: name for name, alias in self.alias.items()}, numbers, most, cuts=self.cuts)

    def exact(self) -> Rows | None:
        request = self.request([source for model in self.roles.models for source in self.sources(model)])
        counted = self.counter.count(request)
        return None if counted is None else self.rows(counted, request, self.roles.models)

    def reduced(self, model: ModelColumns) -> Rows:
        """One model alone: with its scores in bins, or for many classes with its top class in their place."""
        if (scores := model.scores) and self.positive and len(scores.tags) > 2 and scores.role is not Role.LOGIT:
            own = [(n, tag) for n, tag in zip(scores.names, scores.tags, strict=True) if Matcher([tag])(self.positive)]
            model = replace(model, scores=replace(scores, names=own[0][:1], tags=own[0][1:])) if own else model
        sources = self.sources(model)
        if len(sources) > 2 or not model.scores:
            request = replace(self.request([]), top_of=tuple(sources))
            if (counted := self.counter.count(request)) is None:
                raise _TooVaried
            return self.rows(counted, request, (model,))
        head = model.scores.head(self.table)
        subject = self.positive or next(iter(model.scores.tags), None)
        difference = len(head) == 2 and not sum_to(head)
        on_logit = are_shares(head) and not difference
        spread = 1.0 if on_logit else float((head[1] - head[0] if difference else head).std()) or 1.0
        request = replace(self.request(sources), on_logit=on_logit, difference=difference)
        step, too_fine = spread / BINS_PER_DEVIATION, 0.0
        for _ in range(ATTEMPTS):
            request = replace(request, step=step)
            if (counted := self.counter.count(request)) is None:
                step, too_fine = step * 2, step
            elif (error := self.auc_error(counted, request, subject)) < MAX_AUC_ERROR:
                return self.rows(counted, request, (model,))
            elif (step := step * MAX_AUC_ERROR / error * 0.8) <= too_fine:
                break
        raise _TooVaried

    def auc_error(self, counted: pa.Table, request: Request, subject: str | None) -> float:
        """Half the share of positive-negative pairs that now tie, though their scores may differ."""
        if self.roles.where:
            counted = counted.filter(where_mask(self.roles, self.marks(counted)))
        bins, low, high = _bins(counted, request, request.scores[-1])
        truth = cells.to_labels(counted[self.alias[self.roles.truth]], self.roles.truth)
        classes = folded(truth.present()) - set(cells.MISSING_OR_CLASS)
        positive = min(classes) if len(classes) == 2 else subject and Matcher(classes)(subject)
        sides = truth.map([2 if fold(name) not in classes else fold(name) == positive for name in truth.names], int)
        mass = np.zeros((len(low), 3))
        np.add.at(mass, (bins, sides), np.nan_to_num(counted["mass"].to_numpy()))
        mixed, pairs = mass[low < high], mass[:, 0].sum() * mass[:, 1].sum()
        return float(mixed[:, 0] @ mixed[:, 1] / pairs / 2) if pairs > 0 else 0

    def marks(self, counted: pa.Table) -> dict[str, cells.Labels]:
        return {name: cells.to_labels(counted[alias], name) for name, alias in self.alias.items()}

    def rows(self, counted: pa.Table, request: Request, models: tuple[ModelColumns, ...]) -> Rows:
        marks, aliases, parts = self.marks(counted), iter(request.scores), []
        for model in models:
            predicted = check_labels(marks[model.predicted], model.predicted) if model.predicted else None
            part = ModelRows(model, predicted, tags=model.scores.tags if model.scores else ())
            if request.top_of:
                tags = part.tags or tuple(map(str, range(len(request.top_of))))
                part = replace(part, tags=tags, top=counted[TOP].fill_null(-1).to_numpy())
            elif model.scores:
                read = [_scores(counted, request, next(aliases)) for _ in self.sources(model)]
                binned = np.any([flags for _, flags in read], axis=0) if request.step else None
                part = replace(part, scores=np.array([values for values, _ in read]), binned=binned)
            parts.append(part)
        keep = where_mask(self.roles, marks) if self.roles.where else np.ones(len(counted), bool)
        if not np.asarray(counted[VALID])[keep].all():
            raise bad_sizes(self.roles)
        rows = Rows(
            self.roles,
            check_labels(marks[self.roles.truth], self.roles.truth),
            tuple(parts),
            Sizes(*(np.asarray(counted[size], float) for size in SIZES)),
            by={name: cells.plain(counted[self.alias[name]]) for name in self.roles.by},
            splits={name: marks[name] for name in self.roles.splits},
        )
        return rows.take(keep)


def _bins(counted: pa.Table, request: Request, alias: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's bin, and the lowest and highest score in each bin over all its cells."""
    lows, highs = (np.asarray(counted[f"{end}_{alias}"], float) for end in ("low", "high"))
    place, side = (np.asarray(counted[f"{part}_{alias}"], float) for part in ("bin", "side"))
    bins = np.unique(np.nan_to_num(side + 1j * place, nan=-1), return_inverse=True)[1]
    low, high = np.full((2, bins.max() + 1), np.nan)
    np.fmin.at(low, bins, lows)
    np.fmax.at(high, bins, highs)
    return bins, low, high


def _scores(counted: pa.Table, request: Request, alias: str) -> tuple[np.ndarray, np.ndarray]:
    name = request.numbers[alias][0]
    if not request.step:
        return cells.to_numbers(counted[alias], name), np.zeros(len(counted), bool)
    bins, low, high = _bins(counted, request, alias)
    return cells.to_numbers(pa.chunked_array([low + (high - low) / 2]), name)[bins], (low < high)[bins]


def _count(table: Table, roles: Roles, options: Options, log: Log) -> list[Rows]:
    condenser = _Condenser(table, roles, options)
    if exact := condenser.exact():
        return [exact]
    if len(roles.models) > 1:
        log.skipped["Paired tests"] = "they need every row in memory"
        log.pairing = (
            "The rows are too many to pair, so the tests are unpaired. On shared rows this is cautious: "
            "it can miss a difference, but does not invent one."
        )
    return [replace(condenser.reduced(model), repeats=at > 0) for at, model in enumerate(roles.models)]


def condense(table: Table, roles: Roles, options: Options, log: Log) -> list[Rows]:
    if roles.id:
        log.skipped["The check for repeated ids"] = "the rows are counted, not held in memory"
    with suppress(_TooVaried):
        return _count(table, roles, options, log)
    if not roles.by:
        raise InputError(
            f"{table.origin.name} is too large for memory, and too varied to count in {MOST_CELLS:,} cells. "
            "Filter it before it is evaluated rather than with the where option, or evaluate a sample."
        )
    log.notices["breakdown_skipped"] = (
        f"The results are not broken down by {wording.joined(roles.by)}: with this many rows, there are too many "
        "groups to count. Use a coarser column."
    )
    return condense(table, replace(roles, by=()), options, log)
