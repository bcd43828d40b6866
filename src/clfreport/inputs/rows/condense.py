"""Turn a table too large for memory into counted rows."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clfreport.data import wording
from clfreport.data.arrays import Bools, Floats, combined
from clfreport.data.errors import InputError, quote
from clfreport.data.numerals import MISSING_OR_CLASS
from clfreport.data.options import Options
from clfreport.data.predictions import Remarks, Sizes, notice
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import Hint, ModelColumns, Role, Schema, ScoreColumns
from clfreport.inputs.cells.columns import is_blank, plain, to_ids
from clfreport.inputs.cells.numbers import refuse_infinite, to_numbers
from clfreport.inputs.cells.spelling import Matcher, fold, folded
from clfreport.inputs.formats.counting import COUNT, SIZES, TOP, VALID, WEIGHT, Numbers, Request
from clfreport.inputs.formats.table import Kind, Table
from clfreport.inputs.roles.values import are_shares, sum_to
from clfreport.inputs.rows.ids import id_codes
from clfreport.inputs.rows.rules import read_rows
from clfreport.inputs.rows.source import Source, kinds_of
from clfreport.inputs.rows.stacks import MOST_TASKS
from clfreport.inputs.rows.structure import FEWEST_ID_VALUES, structured_rows

MOST_CELLS = 2_000_000
MOST_VALUES = 20_000_000
MAX_AUC_ERROR = 1e-4
BINS_PER_DEVIATION = 2**11
ATTEMPTS = 8
WITNESS = "witness"


class _TooVaried(Exception):
    """No way of counting stays within MOST_CELLS and MAX_AUC_ERROR."""


class CountedSource(Source):
    is_counted = True

    def __init__(self, table: Table, schema: Schema, request: Request) -> None:
        super().__init__(table, schema)
        counted = table.count(request)
        if counted is None:
            raise _TooVaried
        self._counted, self._request = counted, request
        self._aliases = {source: alias for alias, source in (request.keys | request.numbers).items()}

    def column(self, name: str, kind: Kind) -> pa.ChunkedArray:
        return self._counted[self._aliases[name]]

    def available(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self._aliases]

    def _floats(self, alias: str) -> Floats:
        return np.asarray(self._counted[alias], float)

    def sizes(self) -> Sizes:
        cases, mass, square = map(self._floats, SIZES)
        return Sizes(np.where(np.asarray(self._counted[VALID]), cases, np.nan), mass, square)

    def is_empty_elsewhere(self) -> Bools | bool:
        return not self.schema.witness or np.asarray(self._counted[WITNESS])

    def scores(self, model: ModelColumns, columns: ScoreColumns) -> ModelRows:
        if model.is_bystander:
            lacking = np.asarray(self._counted[f"blank{self.schema.models.index(model)}"])
            return ModelRows(model, top=-lacking.astype(np.int8))
        sources = _numbers(self.table, model)
        if self._request.top_of:
            tags = columns.tags or tuple(map(str, range(len(sources))))
            return ModelRows(model, tags=tags, top=self._counted[TOP].fill_null(-1).to_numpy())
        if not self._request.step:
            exact = [to_numbers(self._counted[self._aliases[source]], source.column) for source in sources]
            return ModelRows(model, scores=np.array(exact), tags=columns.tags)
        low, high = np.stack([self._bin_ends(self._aliases[source]) for source in sources], axis=1)
        refuse_infinite(np.array([low, high]), columns.names[0])
        return ModelRows(model, scores=low + (high - low) / 2, tags=columns.tags, binned=(low < high).any(axis=0))

    def _bin_ends(self, alias: str) -> Floats:
        """For each cell, the lowest and highest score of its bin, over all the bin's cells."""
        keys = self._floats(f"side_{alias}") + 1j * self._floats(f"bin_{alias}")
        _, bins = np.unique(np.nan_to_num(keys, nan=-1), return_inverse=True)
        low, high = ends = np.full((2, bins.max() + 1), np.nan)
        np.fmin.at(low, bins, self._floats(f"low_{alias}"))
        np.fmax.at(high, bins, self._floats(f"high_{alias}"))
        return ends[:, bins]


def _numbers(table: Table, model: ModelColumns) -> list[Numbers]:
    if model.scores and model.scores.is_vector:
        return [Numbers(model.scores.names[0], at) for at in range(len(table.head_scores(model.scores)))]
    return [Numbers(name) for name in model.scores.names] if model.scores else []


def _request(schema: Schema, scores: list[Numbers]) -> Request:
    keys = {f"key{at}": name for at, name in enumerate(dict.fromkeys([*schema.labels, *schema.carried, *schema.hints]))}
    numbers = {f"score{at}": source for at, source in enumerate(scores)}
    numbers |= {alias: Numbers(name) for alias, name in ((COUNT, schema.count), (WEIGHT, schema.weight)) if name}
    blanks = {f"blank{at}": m.scores.names for at, m in enumerate(schema.models) if m.is_bystander and m.scores}
    blanks |= {WITNESS: (schema.witness,)} if schema.witness else {}
    return Request(
        keys, numbers, min(MOST_CELLS, MOST_VALUES // max(1, len(scores))), blanks=blanks, kinds=kinds_of(schema)
    )


def _auc_error(rows: Rows, subject: str | None) -> float:
    """Half the share of positive-negative pairs that now tie, though their scores may differ."""
    model = rows.models[0]
    assert model.scores is not None and model.binned is not None and rows.sizes
    classes = folded(rows.truth.present()) - set(MISSING_OR_CLASS)
    positive = min(classes) if len(classes) == 2 else subject and Matcher(classes)(subject)
    positives = rows.sizes.mass * rows.truth.where(lambda name: fold(name) == positive)
    negatives = rows.sizes.mass * rows.truth.where(lambda name: fold(name) in classes) - positives
    _, bins = np.unique(model.scores[-1], return_inverse=True)
    tied = np.bincount(bins, positives * model.binned) @ np.bincount(bins, negatives)
    return float(tied / positives.sum() / negatives.sum() / 2) if tied else 0


def _one_model(table: Table, schema: Schema, model: ModelColumns, options: Options) -> Source:
    """With its scores in bins or, for many classes, with its top class in their place."""
    scores, others = model.scores, [replace(other, is_bystander=True) for other in schema.models if other is not model]
    if scores and options.positive and len(scores.tags) > 2 and scores.role is not Role.LOGIT:
        for name, tag in zip(scores.names, scores.tags, strict=True):
            if Matcher([tag])(options.positive):
                model = replace(model, scores=replace(scores, names=(name,), tags=(tag,)))
    schema, sources = replace(schema, models=(model, *others)), _numbers(table, model)
    if len(sources) > 2 and options.positive and (not model.predicted or options.threshold is not None):
        raise InputError(
            f"{table.origin.name} is too large to work out one class's probability from all the scores. "
            "Save that probability in a column, and name it with the score option."
        )
    if len(sources) > 2 or not model.scores:
        return CountedSource(table, schema, replace(_request(schema, []), top_of=tuple(sources)))
    head = table.head_scores(model.scores)
    difference = len(head) == 2 and not sum_to(head)
    on_logit = are_shares(head) and not difference
    spread = 1.0 if on_logit else float((head[1] - head[0] if difference else head).std()) or 1.0
    cuts = (0.0, 0.5) if options.threshold is None else (options.threshold,)
    request = replace(_request(schema, sources), on_logit=on_logit, difference=difference, cuts=cuts)
    step, too_fine = spread / BINS_PER_DEVIATION, 0.0
    for _ in range(ATTEMPTS):
        try:
            source = CountedSource(table, schema, replace(request, step=step))
        except _TooVaried:
            step, too_fine = step * 2, step
            continue
        error = _auc_error(read_rows(source), options.positive or next(iter(model.scores.tags), None))
        if error < MAX_AUC_ERROR:
            return source
        step *= 0.8 * MAX_AUC_ERROR / error
        if step <= too_fine:
            break
    raise _TooVaried


def _exactly(table: Table, schema: Schema, options: Options) -> list[Rows]:
    every_score = [source for model in schema.models for source in _numbers(table, model)]
    return structured_rows(CountedSource(table, schema, _request(schema, every_score)), options)


def _count(table: Table, schema: Schema, options: Options) -> list[Rows]:
    with suppress(_TooVaried):
        return _exactly(table, schema, options)
    first, *others = (structured_rows(_one_model(table, schema, model, options), options) for model in schema.models)
    unpaired = Remarks(skipped={"Paired tests": "they need every row in memory"})
    return [*first, *(replace(rows, ids=None, is_recount=True).noting(unpaired) for more in others for rows in more)]


def _is_known_to_repeat(table: Table, name: str, within: list[str], fewest: int) -> bool:
    """Whether an id comes again with the same values of some other columns. With too many to count, the head says."""
    keys = {f"key{position}": column for position, column in enumerate([name, *within])}
    counted = table.count(Request(keys, {}, MOST_CELLS))
    if counted is None:
        rows = combined(*(id_codes(to_ids(table.head[column])) for column in keys.values()))
        return bool(rows.max() + 1 < len(rows))
    counted = counted.filter(~is_blank(counted["key0"]))
    return len(counted) >= fewest and bool(np.asarray(counted["cases"]).max() > 1)


def _repeating(table: Table, schema: Schema, names: list[str], within: list[str]) -> list[str]:
    fewest = {name: FEWEST_ID_VALUES if schema.hints[name] is Hint.ID else 2 for name in names}
    return [name for name in names if _is_known_to_repeat(table, name, within, fewest[name])]


def _refuse(table: Table, clusters: list[str]) -> InputError:
    if clusters:
        return InputError(
            f"Rows that share a value of {quote(clusters[0])} are not independent, and {table.origin.name} is too "
            "large to allow for that. Evaluate a sample that keeps such rows together. If they are independent "
            "after all, set the cluster option to none."
        )
    return InputError(
        f"{table.origin.name} is too large for memory, and too varied to count in {MOST_CELLS:,} cells. "
        "Filter it before it is evaluated rather than with the where option, or evaluate a sample."
    )


def condense(table: Table, schema: Schema, options: Options) -> list[Rows]:
    """Count by as many columns as the cells allow, but never without those that are known to matter."""
    ids = schema.hinted(Hint.CASE, Hint.ID, Hint.PERSON)
    few = [name for name in schema.hinted(Hint.TASK, None) if len(plain(table.head[name]).unique()) <= MOST_TASKS]
    if ids:
        with suppress(_TooVaried):
            return _exactly(table, _with_hints(schema, [*schema.keys, *few]), options)
    clusters = _repeating(table, schema, ids, within=[])
    models, seeds = schema.hinted(Hint.MODEL), schema.hinted(Hint.SEED)
    if clusters and models + seeds:
        unexplained = _repeating(table, schema, clusters, within=models + seeds)
        if unexplained != clusters:
            options = replace(options, model=options.model or tuple(models))
        clusters = unexplained
    if options.cluster:
        clusters = [schema.cluster] if schema.cluster else []
    schema = _with_hints(schema, [*schema.hinted(Hint.MODEL, Hint.FOLD, Hint.SEED), *clusters])
    remarks = Remarks()
    if len(clusters) < len(ids):
        remarks = Remarks(skipped={"The check for repeated ids": "the rows are counted, not held in memory"})
    with suppress(_TooVaried):
        return [rows.noting(remarks) for rows in _count(table, schema, options)]
    if schema.by:
        columns = wording.joined(schema.by)
        text = f"The results are not broken down by {columns}: with this many rows, there are too many groups to count."
        remarks += notice("breakdown_skipped", f"{text} Use a coarser column.")
        with suppress(_TooVaried):
            return [rows.noting(remarks) for rows in _count(table, replace(schema, by=()), options)]
    raise _refuse(table, clusters)


def _with_hints(schema: Schema, names: list[str]) -> Schema:
    return replace(schema, hints={name: schema.hints[name] for name in names})
