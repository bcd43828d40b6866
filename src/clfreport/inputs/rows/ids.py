"""Find and match the ids of rows."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data import wording
from clfreport.data.arrays import Ints, Labels, add_by, dot
from clfreport.data.errors import InputError, quote
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.inputs.cells.spelling import fold

STRAY_CLASHES, STRAY_SHARE = 3, 0.1  # the share is of the clashes that unrelated truths would have


def are_distinct_numbers(ids: pa.ChunkedArray) -> bool:
    """Sorting numbers is far quicker than hashing text."""
    with suppress(pa.ArrowInvalid):
        return bool(np.diff(np.sort(ids.drop_null().cast(pa.int64()).to_numpy())).all())
    return False


def count_repeats(ids: pa.ChunkedArray) -> int:
    return 0 if are_distinct_numbers(ids) else len(ids) - ids.null_count - len(ids.drop_null().unique())


def find_ids(ids: pa.ChunkedArray, among: pa.ChunkedArray) -> Ints:
    """Where each id first stands in `among`, or -1."""
    return np.asarray(pc.index_in(ids, among.combine_chunks(), skip_nulls=True).fill_null(-1))


def truth_keys(*truths: Labels) -> list[Ints]:
    """Codes that are equal where the labels are one class, and -1 where a label is missing."""
    codes = dict.fromkeys(MISSING + MISSING_OR_CLASS[:2], -1)
    return [t.map([codes.setdefault(fold(name), len(codes)) for name in t.names], np.int32) for t in truths]


def check_same_truth(ids: pa.ChunkedArray, mine: Ints, theirs: Ints, where: str) -> None:
    clash = np.flatnonzero((mine != theirs) & (mine >= 0) & (theirs >= 0))
    if len(clash):
        raise InputError(
            f"The id {quote(ids[int(clash[0])])} has two different truths in {where} "
            f"({wording.counted(len(clash), 'row')} in all). Correct the truth; or if that column does not "
            "identify a case, drop it or name one that does with the id option."
        )


def id_codes(ids: pa.ChunkedArray) -> Ints:
    """A number for each id. A blank id is nobody else's."""
    encoded = ids.combine_chunks().dictionary_encode()
    codes = np.array(encoded.indices.fill_null(-1), np.int64)
    codes[codes < 0] = len(encoded.dictionary) + np.arange(ids.null_count)
    return codes


def outcomes_differ(mine: Ints, theirs: Ints) -> bool:
    """Whether two runs of truths are other outcomes, rather than the same ones with a few mistakes."""
    known = (mine >= 0) & (theirs >= 0)
    mine, theirs = mine[known], theirs[known]
    clashes = np.count_nonzero(mine != theirs)
    if clashes <= STRAY_CLASHES:
        return False
    classes = int(max(mine.max(), theirs.max())) + 1
    by_chance = len(mine) - dot(add_by(mine, None, classes), add_by(theirs, None, classes)) / len(mine)
    return bool(clashes >= STRAY_SHARE * by_chance)
