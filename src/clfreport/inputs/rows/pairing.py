"""Line up the rows of several models' files."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from clfreport.data.arrays import Ints, combined, occurrence
from clfreport.data.predictions import Pairing, Remarks, left_out
from clfreport.data.rows import ModelRows, Rows
from clfreport.inputs.rows.ids import check_same_truth, count_repeats, id_codes, outcomes_differ, truth_keys

PAIRED_SHARE = 0.9


def _beside(model: ModelRows, own: Rows, first: Rows) -> ModelRows:
    return replace(model, home=model.home and replace(model.home, own=own.positions, shared=first.positions))


def _parts_shown(rows: Rows) -> int:
    return sum(part is not None for part in (rows.folds, rows.case_codes, rows.cluster_codes))


def _merge(files: list[Rows]) -> Rows:
    """The rows' structure is that of the file that shows the most of it."""
    fullest = max(files, key=_parts_shown)
    return replace(
        files[0],
        models=tuple(_beside(model, rows, files[0]) for rows in files for model in rows.models),
        features={name: column for rows in reversed(files) for name, column in rows.features.items()},
        remarks=sum((rows.remarks for rows in files), Remarks()),
        structure=fullest.structure,
        folds=fullest.folds,
        case_codes=fullest.case_codes,
        cluster_codes=fullest.cluster_codes,
    )


def _same_sizes(files: list[Rows]) -> bool:
    """Rows with other counts or weights stand for other cases, even where their truths agree."""
    same_parts = all(np.array_equal(files[0].reported, rows.reported) for rows in files)
    return same_parts and all(np.array_equal(files[0].sizes or (), rows.sizes or ()) for rows in files)


def _places(files: list[Rows], ids: list[pa.ChunkedArray]) -> Ints:
    """For each case of any file, its row in each file or -1. Rows that share an id pair up in their order."""
    if all(ids[0].equals(other) for other in ids[1:]) and not files[0].is_counted:
        return np.tile(np.arange(len(ids[0])), (len(ids), 1))
    ends = np.cumsum(list(map(len, ids)))[:-1]
    codes = id_codes(pa.chunked_array([chunk for column in ids for chunk in column.chunks]))
    cases = combined(codes, np.concatenate([occurrence(own) for own in np.split(codes, ends)]))
    places = np.full((len(ids), cases.max() + 1), -1)
    for place, own in zip(places, np.split(cases, ends), strict=True):
        place[own] = np.arange(len(own))
    return places


def _by_id(files: list[Rows], ids: list[pa.ChunkedArray]) -> tuple[list[Rows], Pairing]:
    places = _places(files, ids)
    keys = truth_keys(*(rows.truth for rows in files))
    truths = np.array([np.where(place >= 0, key[place], -1) for place, key in zip(places, keys, strict=True)])
    first = truths[(truths >= 0).argmax(axis=0), np.arange(truths.shape[1])]
    for column, place, truth in zip(ids, places, truths, strict=True):
        clashes = (truth != first)[truth >= 0]
        if clashes.any() and any(map(count_repeats, ids)):
            return files, Pairing.UNLINKED
        if outcomes_differ(first, truth) and not clashes.all():  # if all differ, the classes are coded differently
            return files, Pairing.NEW_OUTCOMES
        if clashes.any():
            check_same_truth(column.take(place.clip(0)), first, truth, "the files")
    shared = places[:, (places >= 0).all(axis=0)]
    if shared.shape[1] < PAIRED_SHARE * max(map(len, ids)):
        return files, Pairing.OTHER_ROWS
    lined_up = [rows.take(place) for rows, place in zip(files, shared, strict=True)]
    if not _same_sizes(lined_up):
        return files, Pairing.OTHER_ROWS
    lost = left_out(places.shape[1] - shared.shape[1], "an id that not every model has")
    return [_merge(lined_up).noting(lost)], Pairing.BY_ID


def pair_files(files: list[Rows]) -> tuple[list[Rows], Pairing]:
    """One set of rows for all the models, if their files, or their blocks of one file, hold the same cases."""
    if len(files) == 1:
        return files, Pairing.SAME_ROWS
    ids = [rows.ids for rows in files if rows.ids is not None]
    if len(ids) == len(files):
        return _by_id(files, ids)
    if any(rows.is_counted for rows in files):
        return files, Pairing.COUNTED
    first, *others = truth_keys(*(rows.truth for rows in files))
    if all(np.array_equal(first, other) for other in others) and _same_sizes(files):
        return [_merge(files)], Pairing.BY_POSITION
    return files, Pairing.UNLINKED if files[-1].is_recount else Pairing.OTHER_ROWS
