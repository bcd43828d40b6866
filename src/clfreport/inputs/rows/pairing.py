"""Line up the rows of several models' files."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa

from clfreport.data.predictions import Pairing, Remarks, left_out
from clfreport.data.rows import Rows
from clfreport.inputs.rows.ids import check_same_truth, count_repeats, find_ids, truth_keys

PAIRED_SHARE = 0.9


def _merge(files: list[Rows]) -> Rows:
    models = tuple(model for rows in files for model in rows.models)
    return replace(files[0], models=models, remarks=sum((rows.remarks for rows in files), Remarks()))


def _same_sizes(files: list[Rows]) -> bool:
    """Rows with other counts or weights stand for other cases, even where their truths agree."""
    return all(np.array_equal(files[0].sizes or (), rows.sizes or ()) for rows in files)


def _by_id(files: list[Rows], ids: list[pa.ChunkedArray]) -> tuple[list[Rows], Pairing]:
    truths = truth_keys(*(rows.truth for rows in files))
    in_same_order = all(ids[0].equals(other) for other in ids[1:])
    if in_same_order:
        for other in truths[1:]:
            check_same_truth(ids[0], truths[0], other, "the files")
        return ([_merge(files)], Pairing.BY_ID) if _same_sizes(files) else (files, Pairing.OTHER_ROWS)
    if any(map(count_repeats, ids)):
        return files, Pairing.REPEATED_IDS
    for earlier, later in combinations(range(len(files)), 2):
        found = find_ids(ids[earlier], ids[later])
        check_same_truth(ids[earlier], truths[earlier], np.where(found >= 0, truths[later][found], -1), "the files")
    places = np.array([find_ids(ids[0], other) for other in ids])
    shared = places[:, (places >= 0).all(axis=0)]
    lined_up = [rows.take(place) for rows, place in zip(files, shared, strict=True)]
    if shared.shape[1] < PAIRED_SHARE * max(map(len, ids)) or not _same_sizes(lined_up):
        return files, Pairing.OTHER_ROWS
    everyone = pa.chunked_array([chunk for column in ids for chunk in column.chunks]).unique()
    lost = left_out(len(everyone) - shared.shape[1], "an id that is not in every file")
    return [_merge(lined_up).noting(lost)], Pairing.BY_ID


def pair_files(files: list[Rows]) -> tuple[list[Rows], Pairing]:
    """One set of rows for all the models, if their files hold the same cases."""
    if len(files) == 1:
        return files, Pairing.SAME_ROWS
    if any(rows.is_counted for rows in files):
        return files, Pairing.COUNTED
    ids = [rows.ids for rows in files if rows.ids is not None]
    if len(ids) == len(files):
        return _by_id(files, ids)
    first, *others = truth_keys(*(rows.truth for rows in files))
    if all(np.array_equal(first, other) for other in others) and _same_sizes(files):
        return [_merge(files)], Pairing.BY_POSITION
    return files, Pairing.OTHER_ROWS
