"""Line rows up by id: with a file of truths, and across models' files."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport import wording
from clfreport.arrays import Ints
from clfreport.errors import InputError, listed, quote
from clfreport.inputs import cells
from clfreport.inputs.conventions import Role, recognise, squash, with_role
from clfreport.inputs.predictions import Log
from clfreport.inputs.roles.search import two_candidates
from clfreport.inputs.rows import Rows
from clfreport.inputs.spelling import fold
from clfreport.inputs.table import Kind, Origin, Table, Wanted
from clfreport.options import Options

PAIRED_SHARE = 0.9


def count_repeats(ids: pa.ChunkedArray) -> int:
    ids = ids.drop_null()
    with suppress(pa.ArrowInvalid):  # sorting numbers is far quicker than hashing text
        if np.diff(np.sort(ids.cast(pa.int64()).to_numpy())).all():
            return 0
    return len(ids) - len(ids.unique())


def _positions(ids: pa.ChunkedArray, among: pa.ChunkedArray) -> Ints:
    """Where each id first stands in `among`, or -1."""
    return np.asarray(pc.index_in(ids, among.combine_chunks(), skip_nulls=True).fill_null(-1))


def _keys(*truths: cells.Labels) -> list[Ints]:
    """Codes that are equal where the labels are one class, and -1 where a label is missing."""
    codes = dict.fromkeys(cells.MISSING + cells.MISSING_OR_CLASS[:2], -1)
    return [t.map([codes.setdefault(fold(name), len(codes)) for name in t.names], np.int32) for t in truths]


def _check_same_truth(ids: pa.ChunkedArray, mine: Ints, theirs: Ints, where: str) -> None:
    clash = np.flatnonzero((mine != theirs) & (mine >= 0) & (theirs >= 0))
    if len(clash):
        raise InputError(
            f"The id {quote(ids[int(clash[0])])} has two different truths in {where} "
            f"({wording.counted(len(clash), 'row')} in all). Correct the truth; or if that column does not "
            "identify a case, drop it or name one that does with the id option."
        )


def shared_id(tables: list[Table], options: Options) -> list[str] | None:
    """Each table's name for the id column that all of them have."""
    if options.id:
        return [table.column(options.id, "id") for table in tables]
    for role in (Role.ID, Role.MAYBE_ID):
        shared = [name for name in with_role(tables[0].names, role) if all(t.find(name) for t in tables)]
        if len(shared) > 1:
            shared = [name for name in shared if not count_repeats(cells.to_ids(tables[0].head[name]))] or shared
        if len(shared) > 1:
            raise two_candidates(shared, "the id", "id")
        if shared:
            return [table.column(shared[0], "id") for table in tables]
    return None


class JoinedTable(Table):
    """Predictions beside the columns of a truth file. Rows that have no partner stay, half empty."""

    def __init__(self, predictions: Table, truths: Table, options: Options, log: Log) -> None:
        if not predictions.fits() or not truths.fits():
            raise InputError("truth_path needs both tables in memory. Join the truth to the predictions first.")
        both = f"{predictions.origin.name} and {truths.origin.name}"
        if not (id_names := shared_id([predictions, truths], options)):
            raise InputError(f"{both} share no id column. Name the one to join them on with the id option.")
        self.id = id_names[0]
        self.truth = _truth_column(truths, id_names[1], options)
        mine, theirs = (
            cells.to_ids(t.take(n, Kind.TEXT)) for t, n in zip((predictions, truths), id_names, strict=True)
        )
        found = _positions(mine, theirs)
        if not (found >= 0).any():
            raise InputError(
                f"{both} have no id in common: one has {listed(mine[:3].to_pylist())}, the other "
                f"{listed(theirs[:3].to_pylist())}. Check the files and the id option."
            )
        first = _positions(theirs, theirs)
        if repeats := count_repeats(theirs):
            keys = _keys(cells.to_labels(truths.take(self.truth, Kind.LABEL), self.truth))[0]
            _check_same_truth(theirs, keys, np.where(first >= 0, keys[first], -1), truths.origin.name)
            log.notices["repeated_ids"] = (
                f"In the truth file, {wording.counted(repeats, 'row')} repeated an id and its truth. Each id was used"
                " once."
            )
        alone = np.setdiff1d(first[first >= 0], found)
        left = np.concatenate([np.arange(len(found)), np.full(len(alone), -1)])
        right = np.concatenate([found, alone])
        self._rows = {predictions: pa.array(left, mask=left < 0), truths: pa.array(right, mask=right < 0)}
        self._sources = {name: (predictions, name) for name in predictions.names}
        if twin := predictions.find(self.truth):  # a submission file names its prediction after the truth
            del self._sources[twin]
            if not any(recognise(name).role is Role.PREDICTED for name in self._sources):
                self._sources["prediction"] = (predictions, twin)
        self._sources |= {name: (truths, name) for name in truths.names if name not in (*self._sources, id_names[1])}
        self._sources[self.truth] = (truths, self.truth)
        head = {
            name: table.head[source] if table is predictions else self._column(name, Kind.TEXT)
            for name, (table, source) in self._sources.items()
        }
        head = {name: column[: len(predictions.head)] for name, column in head.items()}
        super().__init__(Origin(predictions.origin.name), pa.table(head), len(left))

    def _column(self, name: str, kind: Kind) -> pa.ChunkedArray:
        table, source = self._sources[name]
        return cells.plain(table.take(source, kind)).take(self._rows[table])

    def _read(self, wanted: Wanted) -> pa.Table:
        for table in self._rows:
            table.fetch({self._sources[n][1]: kind for n, kind in wanted.items() if self._sources[n][0] is table})
        return pa.table({name: self._column(name, kind) for name, kind in wanted.items()})

    def fits(self, numbers: int = 1) -> bool:
        return True


def _truth_column(truths: Table, id_name: str, options: Options) -> str:
    if options.truth:
        return truths.column(options.truth, "truth")
    names = [name for name in truths.names if name != id_name and name in truths.named_columns]
    names = [name for name in names if squash(name) != "usage"] or names
    found = with_role(names, Role.TRUTH, Role.LABEL) or with_role(names, Role.MAYBE_TRUTH) or names
    if not found:
        raise InputError(f"{truths.origin.name} holds ids but no truth. Check the truth_path option.")
    if len(found) > 1:
        raise two_candidates(found, "the truth", "truth")
    return found[0]


def _merge(files: list[Rows]) -> Rows:
    return replace(files[0], models=tuple(model for rows in files for model in rows.models))


def _same_sizes(files: list[Rows]) -> bool:
    """Rows with other counts or weights stand for other cases, even where their truths agree."""
    return all(np.array_equal(files[0].sizes or (), rows.sizes or ()) for rows in files)


def pair_files(files: list[Rows], log: Log) -> list[Rows]:
    """One set of rows for all the models, if their files hold the same cases."""
    truths = _keys(*(rows.truth for rows in files))
    ids = [rows.ids for rows in files if rows.ids is not None]
    log.pairing = "The files hold different rows, so the tests are unpaired."
    if len(ids) < len(files) or all(ids[0].equals(other) for other in ids[1:]):
        for other in truths[1:] if len(ids) == len(files) else ():
            _check_same_truth(ids[0], truths[0], other, "the files")
        same_truths = all(np.array_equal(truths[0], other) for other in truths[1:])
        if (same_truths or len(ids) == len(files)) and _same_sizes(files):
            how = "by id" if len(ids) == len(files) else "by position, since their truths agree row for row"
            log.pairing = f"The files were paired {how}, so the tests are paired."
            return [_merge(files)]
        return files
    if any(map(count_repeats, ids)):
        log.pairing = "The files repeat ids, so their rows cannot be lined up and the tests are unpaired."
        return files
    for later in range(1, len(files)):
        for earlier in range(later):
            found = _positions(ids[earlier], ids[later])
            _check_same_truth(
                ids[earlier], truths[earlier], np.where(found >= 0, truths[later][found], -1), "the files"
            )
    places = np.array([_positions(ids[0], other) for other in ids])
    shared = places[:, (places >= 0).all(axis=0)]
    lined_up = [rows.take(place) for rows, place in zip(files, shared, strict=True)]
    if shared.shape[1] < PAIRED_SHARE * max(map(len, ids)) or not _same_sizes(lined_up):
        return files
    log.pairing = "The files were paired by id, so the tests are paired."
    everyone = pa.chunked_array([chunk for column in ids for chunk in column.chunks]).unique()
    log.leave_out(len(everyone) - shared.shape[1], "an id that is not in every file")
    return [_merge(lined_up)]
