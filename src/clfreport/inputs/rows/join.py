"""The `truth_path` option: predictions beside the columns of a second file."""

import numpy as np
import pyarrow as pa

from clfreport.data import wording
from clfreport.data.arrays import Bools
from clfreport.data.errors import InputError, listed
from clfreport.data.options import Options
from clfreport.data.origins import Origin
from clfreport.data.predictions import Remarks, notice
from clfreport.data.schema import Role
from clfreport.inputs.cells.columns import plain, to_ids, to_labels
from clfreport.inputs.cells.names import frames_of, recognise, squash, with_role
from clfreport.inputs.formats.table import Kind, Table, Wanted
from clfreport.inputs.roles.label_sets import TRUTH_ROLES, is_yes_no
from clfreport.inputs.roles.models import two_candidates
from clfreport.inputs.roles.truth import proposals
from clfreport.inputs.roles.values import are_twins
from clfreport.inputs.rows.ids import check_same_truth, count_repeats, find_ids, shared_id, truth_keys


class JoinedTable(Table):
    """Predictions beside the columns of a truth file. Rows that have no partner stay, half empty."""

    def __init__(self, predictions: Table, truths: Table, options: Options) -> None:
        if not predictions.fits() or not truths.fits():
            raise InputError("truth_path needs both tables in memory. Join the truth to the predictions first.")
        both = f"{predictions.origin.name} and {truths.origin.name}"
        id_names = shared_id([predictions, truths], options)
        if not id_names:
            raise InputError(f"{both} share no id column. Name the one to join them on with the id option.")
        self.id, their_id = id_names
        true = _truth_columns(truths, their_id, predictions.names, options)
        self.truth = true[0] if len(true) == 1 else options.truth
        mine, theirs = to_ids(predictions.take(self.id, Kind.TEXT)), to_ids(truths.take(their_id, Kind.TEXT))
        found = find_ids(mine, theirs)
        if not (found >= 0).any():
            raise InputError(
                f"{both} have no id in common: one has {listed(mine[:3].to_pylist())}, the other "
                f"{listed(theirs[:3].to_pylist())}. Check the files and the id option."
            )
        first = find_ids(theirs, theirs)
        self.remarks = Remarks()
        if repeats := count_repeats(theirs):
            for name in true:
                column = truths.take(name, Kind.LABEL)
                column = pa.chunked_array([map(str, column.to_pylist())]) if pa.types.is_nested(column.type) else column
                keys = truth_keys(to_labels(column, name))[0]
                check_same_truth(theirs, keys, np.where(first >= 0, keys[first], -1), truths.origin.name)
            text = f"In the truth file, {wording.counted(repeats, 'row')} repeated an id and its truth."
            self.remarks = notice("repeated_ids", f"{text} Each id was used once.")
        alone = np.setdiff1d(first[first >= 0], found)
        left = np.concatenate([np.arange(len(found)), np.full(len(alone), -1)])
        right = np.concatenate([found, alone])
        self._rows = {predictions: pa.array(left, mask=left < 0), truths: pa.array(right, mask=right < 0)}
        self._sources = {name: (predictions, name) for name in predictions.names}
        twins = {name: twin for name in true if (twin := predictions.find(name))}
        self._sources = {name: source for name, source in self._sources.items() if name not in twins.values()}
        if not with_role(self._sources, Role.PREDICTED):  # a submission file names its prediction after the truth
            for name, twin in twins.items():
                label = recognise(name).tag if recognise(name).role in TRUTH_ROLES else name
                self._sources[f"prediction {label}" if true[1:] else "prediction"] = (predictions, twin)
        self._sources |= {name: (truths, name) for name in truths.names if name not in (*self._sources, their_id)}
        self._sources |= {name: (truths, name) for name in true}
        head = {
            name: table.head[source] if table is predictions else self._column(name, Kind.TEXT)
            for name, (table, source) in self._sources.items()
        }
        head = {name: column[: len(predictions.head)] for name, column in head.items()}
        super().__init__(Origin(predictions.origin.name), pa.table(head), len(left))

    def _column(self, name: str, kind: Kind) -> pa.ChunkedArray:
        table, source = self._sources[name]
        return plain(table.take(source, kind)).take(self._rows[table])

    def _read(self, wanted: Wanted) -> pa.Table:
        for table in self._rows:
            table.fetch({own: wanted[n] for n, (home, own) in self._sources.items() if home is table and n in wanted})
        return pa.table({name: self._column(name, kind) for name, kind in wanted.items()})

    def lacks(self, name: str) -> Bools | bool:
        return np.asarray(self._rows[self._sources[name][0]].is_null())

    def order_of(self, name: str) -> tuple[str, ...]:
        table, source = self._sources[name]
        return table.order_of(source)

    def fits(self, numbers: int = 1) -> bool:
        return True


def _truth_columns(truths: Table, id_name: str, outputs: list[str], options: Options) -> list[str]:
    """One, or a yes/no column for each label."""
    if options.truth:
        return truths.columns([options.truth], "truth")
    names = [name for name in truths.names if name != id_name and name in truths.named_columns]
    names = [name for name in names if squash(name) != "usage"] or names
    tiers = proposals(names, outputs)
    found = next(filter(None, tiers), names)
    framed = {squash(label) for output in outputs for _, label, _ in frames_of(output)}
    labels = [
        name for name in names if is_yes_no(truths, name) and framed & {squash(name), squash(recognise(name).tag)}
    ]
    if len(labels) > 1 and not tiers[0]:
        return labels
    if len(found) == 2 and are_twins(truths, *found):
        return found[:1]
    if not found:
        raise InputError(f"{truths.origin.name} holds ids but no truth. Check the truth_path option.")
    if len(found) > 1:
        raise two_candidates(found, "the truth", "truth")
    return found
