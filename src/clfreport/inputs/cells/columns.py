"""Arrow columns to labels and ids."""

import hashlib
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data.arrays import Bools, Labels, code_type
from clfreport.data.errors import InputError, quote
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS

LONG_TEXT = 200  # characters


def is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the storage variants that few Arrow functions accept."""
    if pa.types.is_dictionary(column.type):
        chunks = [plain(pa.chunked_array([part.dictionary])).take(part.indices) for part in column.chunks]
        return pa.chunked_array([c for part in chunks for c in part.chunks] or [pa.array([], pa.string())])
    if pa.types.is_string_view(column.type) or pa.types.is_null(column.type):
        return pa.chunked_array([pa.array(column.to_numpy(), pa.large_string())])
    return column.cast(pa.float32()) if pa.types.is_float16(column.type) else column


def to_labels(column: pa.ChunkedArray, name: str) -> Labels:
    if pa.types.is_nested(column.type):
        raise InputError(
            f"Column {quote(name)} holds several values a row, where one is needed. Save one, "
            "or name another column with the truth or predicted option."
        )
    if pa.types.is_integer(column.type) and len(column) > 10_000 and not column.null_count:
        low, high = (end.as_py() for end in pc.min_max(column).values())
        if 0 <= low <= high < 100:  # already codes
            return Labels(column.cast(pa.int8()).to_numpy(), tuple(map(str, range(high + 1))))
    if not pa.types.is_dictionary(column.type) or pa.types.is_string_view(column.type.value_type):
        column = plain(column).dictionary_encode()
    chunks = column.unify_dictionaries().chunks
    values = chunks[0].dictionary.to_pylist() if chunks else []
    names = [value.decode(errors="replace") if isinstance(value, bytes) else value for value in values]
    codes = np.empty(len(column), code_type(len(names)))
    start = 0
    for chunk in chunks:
        indices = chunk.indices.cast(pa.int64()).fill_null(len(names)) if chunk.null_count else chunk.indices
        codes[start : start + len(chunk)] = indices.to_numpy()
        start += len(chunk)
    if column.null_count:
        names.append(None)
    return Labels(codes, tuple("" if value is None else str(value) for value in names))


def to_ids(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids as exact text, so that long numbers and leading zeros survive. Blank ids are null."""
    column = plain(column)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    text = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    if pc.any(pc.ends_with(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")
    return pc.if_else(pc.equal(text, ""), None, text)


def is_blank(column: pa.ChunkedArray) -> Bools:
    column = plain(column)
    blank = pc.equal(pc.utf8_trim_whitespace(column), "") if is_text(column) else column.is_null(nan_is_null=True)
    return np.asarray(blank.fill_null(True))


def order_of(column: pa.ChunkedArray) -> tuple[str, ...]:
    """The categories of an ordered categorical, and otherwise nothing."""
    if not (pa.types.is_dictionary(column.type) and column.type.ordered):
        return ()
    return tuple(dict.fromkeys(str(value) for chunk in column.chunks for value in chunk.dictionary.to_pylist()))


def is_missing(column: pa.ChunkedArray) -> Bools:
    """Blank, or written as a missing number is."""
    column = plain(column)
    if not is_text(column):
        return is_blank(column)
    text = pc.utf8_lower(pc.utf8_trim_whitespace(column.fill_null("")))
    return np.asarray(pc.is_in(text, pa.array(MISSING + MISSING_OR_CLASS, text.type)))


def is_wordy(column: pa.ChunkedArray) -> bool:
    return is_text(column) and column.nbytes > LONG_TEXT * max(1, len(column))


def abridged(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Long texts as their start and a digest, which still tells them apart."""
    if not is_text(column) or not (pc.max(pc.binary_length(column)).as_py() or 0) > LONG_TEXT:
        return column
    labels = to_labels(column, "")
    names = [
        text[: LONG_TEXT // 2] + hashlib.sha256(text.encode()).hexdigest()[:16] if len(text) > LONG_TEXT else text
        for text in labels.names
    ]
    return pa.chunked_array([pa.array(names, pa.string()).take(labels.codes)])
