"""The cases that count, with their structure settled."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data.arrays import Floats, Ints, Labels, add_by, first_rows, renumber
from clfreport.data.errors import InputError, quote
from clfreport.data.options import Options, ScoreKind
from clfreport.data.predictions import Model, Sample, Segments, Sizes
from clfreport.data.rows import Rows
from clfreport.data.schema import Hint
from clfreport.inputs.cells.hints import hint_of, unit_of
from clfreport.inputs.cells.numbers import to_numbers
from clfreport.inputs.labels.features import find_features


def _errors(model: Model) -> Floats:
    """How wrong each row is, in a way that serves any model."""
    truth = model.sample.truth
    if model.scores is None or model.scores.ndim > 1 or model.kind is ScoreKind.CONFIDENCE:
        return np.asarray(model.predicted != truth, float)
    scores = np.nan_to_num(model.scores)
    usual = add_by(truth, scores) / np.maximum(1, np.bincount(truth))
    return (scores - usual[truth]) * (1 - 2 * truth)


def _widest(groupings: Mapping[str, Ints], model: Model) -> str:
    """The grouping that widens the intervals most."""
    if len(groupings) == 1:
        return next(iter(groupings))
    errors, ones = _errors(model), np.ones(len(model.sample.truth))
    samples = {name: replace(model.sample, cluster_codes=codes) for name, codes in groupings.items()}
    effects = {
        name: s.clusters.add_up(errors, ones)[0].design_effect(0.95) for name, s in samples.items() if s.clusters
    }
    return max(effects, key=effects.__getitem__)


def _refuse_people(rows: Rows, column: str) -> None:
    if column in rows.schema.by and hint_of(column) is Hint.PERSON:
        values = rows.carried[column].cast(pa.large_string())
        if pc.any(pc.match_substring_regex(values, r"\d")).as_py():
            raise InputError(
                f"Column {quote(column)} identifies {unit_of(column)}, who are never named on a report. "
                "Give the by option another column."
            )


def _shown_folds(folds: Labels | None, clusters: Ints | None) -> Labels | None:
    """A fold that leaves out one person may be named after them, so such folds are numbered."""
    if folds is None or clusters is None:
        return folds
    first = clusters[first_rows(folds.codes).clip(max=len(clusters) - 1)]
    if (clusters != first[folds.codes]).any():
        return folds
    return Labels(folds.codes, tuple(str(number) for number in range(1, len(folds.names) + 1)))


def _prices(rows: Rows, truth: Ints, options: Options) -> Floats | None:
    """A miss needs a cost only where the truth is positive, and a false alarm only where it is not."""
    if not rows.schema.costs or not options.costs:
        return None
    prices = np.empty(len(rows))
    for code, cost in enumerate(options.costs):
        if not isinstance(cost, str):
            prices[truth == code] = cost
            continue
        name = rows.schema.costs[cost]
        prices[truth == code] = found = to_numbers(rows.carried[name], name)[truth == code]
        if not (found >= 0).all() or (len(found) and not found.any()):
            raise InputError(
                f"Column {quote(name)} needs a cost, 0 or more and not always 0, for every "
                f"{'positive' if code else 'negative'} case. Correct it, or give the option a number."
            )
    return prices


def settle(rows: Rows, model: Model, segments: Mapping[str, Segments], options: Options) -> Sample:
    """`model` is any of the models, on these rows."""
    structure, sizes = rows.structure, rows.sizes
    entries = rows.entries
    groupings = {name: codes for name, codes in rows.groupings.items() if add_by(codes, entries).max() > 1}
    if rows.case_codes is not None:
        times = add_by(rows.case_codes, entries)
        structure = replace(structure, repeats=times.sum() / np.count_nonzero(times))
        coarser = {
            name: codes for name, codes in groupings.items() if renumber(codes).max() + 1 < np.count_nonzero(times)
        }
        groupings = coarser if options.cluster and coarser else {"": rows.case_codes} | coarser
    if structure.repeats > 1:
        cases, mass, square = sizes or np.ones((3, len(rows)))
        sizes = Sizes(cases / structure.repeats, mass / structure.repeats, square / structure.repeats**2)
    column = _widest(groupings, model) if groupings else ""
    if column:
        _refuse_people(rows, column)
        reason = "as given" if options.cluster else "its name is that of a person or an id, and its values repeat"
        if len(groupings) > 1:
            reason += "; of several such columns, it widens the intervals most"
        reasons = {**structure.reasons, "clusters": reason}
        structure = replace(structure, cluster_column=column, unit=unit_of(column), reasons=reasons)
    clusters = groupings.get(column)
    folds = _shown_folds(rows.folds, clusters)
    return replace(
        model.sample,
        sizes=sizes,
        positions=rows.positions,
        segments=segments,
        structure=structure,
        cluster_codes=clusters,
        folds=folds,
        prices=_prices(rows, model.sample.truth, options),
        features=find_features(rows, model, but=column) if rows.features else {},
    )
