"""The cases that count, with their structure settled."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from clfreport.data.arrays import Floats, Ints, Labels, add_by, first_rows, renumber
from clfreport.data.errors import InputError, quote
from clfreport.data.options import Options
from clfreport.data.predictions import Model, Sample, Segments, Sizes
from clfreport.data.rows import Rows
from clfreport.inputs.cells.numbers import to_numbers
from clfreport.inputs.labels.features import find_features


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
    structure, sizes, clusters = rows.structure, rows.sizes, rows.cluster_codes
    cases = len(rows) if rows.entries is None else rows.entries.sum()
    if rows.case_codes is not None:
        times = add_by(rows.case_codes, rows.entries)
        cases = int(np.count_nonzero(times))
        structure = replace(structure, repeats=times.sum() / cases)
    if clusters is None or renumber(clusters).max() + 1 >= cases:  # none is more than a case
        structure = replace(structure, cluster_column=None, unit="")
        clusters = rows.case_codes if structure.repeats > 1 else None
    if structure.repeats > 1:
        counts, mass, square = sizes or np.ones((3, len(rows)))
        sizes = Sizes(counts / structure.repeats, mass / structure.repeats, square / structure.repeats**2)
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
        features=find_features(rows, model, but=structure.cluster_column or "") if rows.features else {},
    )
