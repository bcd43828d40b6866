"""Turn a table too large for memory into counted rows."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Bools, Floats
from clfreport.data.errors import InputError, quote
from clfreport.data.numerals import MISSING_OR_CLASS
from clfreport.data.options import Options
from clfreport.data.predictions import Sizes
from clfreport.data.rows import ModelRows, Rows
from clfreport.data.schema import Columns, ModelColumns, Schema
from clfreport.inputs.cells.numbers import are_shares, refuse_infinite, sum_to, to_numbers, to_vectors
from clfreport.inputs.cells.rankings import holds_pairs
from clfreport.inputs.cells.spelling import Matcher, fold, folded
from clfreport.inputs.formats.counting import COUNT, SIZES, TOP, VALID, WEIGHT, Numbers, Request
from clfreport.inputs.formats.table import Kind, Table
from clfreport.inputs.rows.rules import read_rows
from clfreport.inputs.rows.source import Source, kinds_of, score_classes

MOST_CELLS = 2_000_000
MOST_VALUES = 20_000_000
MAX_AUC_ERROR = 1e-4
BINS_PER_DEVIATION = 2**11
ATTEMPTS = 8
WITNESS = "witness"


class TooVaried(Exception):
    """No way of counting stays within MOST_CELLS and MAX_AUC_ERROR."""


class CountedSource(Source):
    is_counted = True

    def __init__(self, table: Table, schema: Schema, sample: pa.Table, request: Request) -> None:
        super().__init__(table, schema)
        counted = table.count(request)
        if counted is None:
            raise TooVaried
        self._counted, self._sample, self._request = counted, sample, request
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

    def scores(self, model: ModelColumns, columns: Columns) -> ModelRows:
        if model.is_bystander:
            lacking = np.asarray(self._counted[f"blank{self.schema.models.index(model)}"])
            return ModelRows(model, top=-lacking.astype(np.int8))
        sources = _numbers(self.schema, self._sample, model)
        tags = score_classes(columns, len(sources))
        if self._request.top_of:
            tags = tags or tuple(map(str, range(len(sources))))
            return ModelRows(model, tags=tags, top=self._counted[TOP].fill_null(-1).to_numpy())
        if not self._request.step:
            exact = [to_numbers(self._counted[self._aliases[source]], source.column) for source in sources]
            return ModelRows(model, scores=np.array(exact), tags=tags)
        low, high = np.stack([self._bin_ends(self._aliases[source]) for source in sources], axis=1)
        refuse_infinite(np.array([low, high]), columns.first)
        return ModelRows(model, scores=low + (high - low) / 2, tags=tags, binned=(low < high).any(axis=0))

    def _bin_ends(self, alias: str) -> Floats:
        """For each cell, the lowest and highest score of its bin, over all the bin's cells."""
        keys = self._floats(f"side_{alias}") + 1j * self._floats(f"bin_{alias}")
        _, bins = np.unique(np.nan_to_num(keys, nan=-1), return_inverse=True)
        low, high = ends = np.full((2, bins.max() + 1), np.nan)
        np.fmin.at(low, bins, self._floats(f"low_{alias}"))
        np.fmax.at(high, bins, self._floats(f"high_{alias}"))
        return ends[:, bins]


def _sampled_scores(schema: Schema, sample: pa.Table, columns: Columns) -> Floats:
    """Those of the rows that have every score."""
    if columns.first in schema.lists:
        scores = to_vectors(sample[columns.first], columns.first)
    else:
        scores = np.array([to_numbers(sample[name], name) for name in columns.names])
    return scores[:, ~np.isnan(scores).any(axis=0)]


def _numbers(schema: Schema, sample: pa.Table, model: ModelColumns) -> list[Numbers]:
    if not model.scores:
        return []
    if model.scores.first in schema.lists:
        return [Numbers(model.scores.first, at) for at in range(len(_sampled_scores(schema, sample, model.scores)))]
    return list(map(Numbers, model.scores.names))


def _request(schema: Schema, scores: list[Numbers]) -> Request:
    keys = {f"key{at}": name for at, name in enumerate(dict.fromkeys([*schema.labels, *schema.carried, *schema.keys]))}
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


def _one_model(table: Table, schema: Schema, sample: pa.Table, model: ModelColumns, options: Options) -> Source:
    """With its scores in bins or, for many classes, with its top class in their place."""
    scores, others = model.scores, [replace(other, is_bystander=True) for other in schema.models if other is not model]
    if scores and options.positive and len(scores.classes) > 2 and are_shares(_sampled_scores(schema, sample, scores)):
        for name, tag in zip(scores.names, scores.classes, strict=True):
            if Matcher([tag])(options.positive):
                model = replace(model, scores=Columns((name,), (tag,)))
    schema, sources = replace(schema, models=(model, *others)), _numbers(schema, sample, model)
    if len(sources) > 2 and options.positive and (not model.predicted or options.threshold is not None):
        raise InputError(
            f"{table.origin.name} is too large to work out one class's probability from all the scores. "
            "Save that probability in a column, and name it with the score option."
        )
    if len(sources) > 2 or not model.scores:
        return CountedSource(table, schema, sample, replace(_request(schema, []), top_of=tuple(sources)))
    some = _sampled_scores(schema, sample, model.scores)
    difference = len(some) == 2 and not sum_to(some)
    on_logit = are_shares(some) and not difference
    spread = 1.0 if on_logit else float((some[1] - some[0] if difference else some).std()) or 1.0
    cuts = (0.0, 0.5) if options.threshold is None else (options.threshold,)
    request = replace(_request(schema, sources), on_logit=on_logit, difference=difference, cuts=cuts)
    step, too_fine = spread / BINS_PER_DEVIATION, 0.0
    for _ in range(ATTEMPTS):
        try:
            source = CountedSource(table, schema, sample, replace(request, step=step))
        except TooVaried:
            step, too_fine = step * 2, step
            continue
        error = _auc_error(read_rows(source), options.positive or next(iter(model.scores.classes), None))
        if error < MAX_AUC_ERROR:
            return source
        step *= 0.8 * MAX_AUC_ERROR / error
        if step <= too_fine:
            break
    raise TooVaried


def count_exactly(table: Table, schema: Schema, sample: pa.Table) -> Source:
    every_score = [source for model in schema.models for source in _numbers(schema, sample, model)]
    return CountedSource(table, schema, sample, _request(schema, every_score))


def condense(table: Table, schema: Schema, sample: pa.Table, options: Options) -> list[Source]:
    """One source for all the models if the cells allow, and otherwise one a model. Raises TooVaried."""
    with suppress(TooVaried):
        return [count_exactly(table, schema, sample)]
    return [_one_model(table, schema, sample, model, options) for model in schema.models]


def check_countable(table: Table, schema: Schema, sample: pa.Table) -> None:
    if schema.is_multilabel:
        raise InputError(
            f"{table.origin.name} has several labels a row, and is too large to hold. Evaluate a sample or, "
            "if each label has a column, name one with the truth option."
        )
    if any(model.is_ranked for model in schema.models) or any(holds_pairs(sample[name]) for name in schema.lists):
        raise InputError(
            f"{table.origin.name} has ranked predictions, and is too large to hold. Evaluate a sample, or save "
            "the best label in a column and name it with the predicted option."
        )


def too_varied(table: Table, clusters: list[str]) -> InputError:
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
