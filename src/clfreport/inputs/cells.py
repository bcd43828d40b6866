"""Arrow columns to labels, numbers, vectors and ids."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport import parallel
from clfreport.arrays import Bools, Floats, Index, Ints
from clfreport.errors import InputError, quote

MISSING = ("", "nan", "null", "<na>", "#n/a", "\\n", "#div/0!", "#value!", "#num!", "#ref!")
MISSING_OR_CLASS = ("na", "n/a", "none", "?", "-", ".")


@dataclass(frozen=True)
class Labels:
    """A column of text, as positions in its distinct values. A null is the empty text."""

    codes: Ints
    names: tuple[str, ...]

    def __getitem__(self, rows: Index) -> "Labels":
        return Labels(self.codes[rows], self.names)

    def map(self, values: Any, dtype: Any = None) -> Any:
        """For each row, the one of `values` that stands at its name's position."""
        table = np.asarray(values, dtype)
        result = np.empty(len(self.codes), table.dtype)

        def fill(piece: slice) -> None:  # take() widens its indices, which is cheap in cache
            table.take(self.codes[piece], out=result[piece], mode="clip")

        parallel.each(fill, parallel.pieces(len(result)), len(result))
        return result

    def present(self) -> list[str]:
        if len(self.names) <= 8:
            return [name for code, name in enumerate(self.names) if (self.codes == code).any()]
        return [self.names[code] for code in np.flatnonzero(np.bincount(self.codes))]


def code_type(classes: int) -> Any:
    return np.min_scalar_type(-classes - 1)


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
            f"Column {quote(name)} holds several values a row. Multilabel data is not supported: give "
            "one class a row, or name a column that does with the truth or predicted option."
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
    names += [None] * bool(column.null_count)
    return Labels(codes, tuple("" if value is None else str(value) for value in names))


def _any_match(text: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _with_decimal_points(text: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    if _any_match(text, r"\d,\d{3}[.,]"):
        return pc.replace_substring_regex(text, r",(\d{3})", r"\1")
    if _any_match(text, r"\d\.\d{3}[.,]"):
        text = pc.replace_substring_regex(text, r"\.(\d{3})", r"\1")
        return pc.replace_substring(text, ",", ".")
    with_comma = text.filter(pc.match_substring(text, ","))
    if len(with_comma) and pc.all(pc.match_substring_regex(with_comma, r"^-?[1-9]\d{0,2},\d{3}$")).as_py():
        raise InputError(
            f"Column {quote(name)} holds {quote(with_comma[0])}, where the comma could mark decimals or "
            "thousands. Save the numbers with a decimal point and no thousands mark."
        )
    return pc.replace_substring(text, ",", ".")


def _parse_numbers(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    with suppress(pa.ArrowInvalid):
        return column.cast(pa.float64())
    text = pc.utf8_lower(pc.utf8_trim_whitespace(column))
    text = pc.if_else(pc.is_in(text, pa.array(MISSING + MISSING_OR_CLASS)), None, text)
    if _any_match(text, r"[^!-~]"):
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
        text = pc.replace_substring_regex(text, r" (\d{3}|%)", r"\1")
    text = pc.replace_substring(_with_decimal_points(text, name), "%", "e-2")
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        number = pc.match_substring_regex(text, r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$")
        raise InputError(
            f"Column {quote(name)} should hold numbers, but has {quote(column[pc.index(number, False).as_py()])}. "
            "Correct or empty that cell, or name another column."
        ) from None


def _joined(chunks: list[Floats]) -> Floats:
    """In two threads, since most of a large copy's time goes on first touching the new memory."""
    if len(chunks) == 1:
        return chunks[0]
    ends = np.cumsum([0, *map(len, chunks)])
    whole = np.empty(ends[-1])
    parallel.each(lambda at: np.copyto(whole[ends[at] : ends[at + 1]], chunks[at]), range(len(chunks)), len(whole))
    return whole


def _are_rounded(singles: Floats) -> bool:
    return np.array_equal(singles.round(6).astype(np.float32), singles, equal_nan=True)


def to_numbers(column: pa.ChunkedArray, name: str) -> Floats:
    """Missing cells become NaN."""
    column = plain(column)
    if is_text(column):
        column = _parse_numbers(column, name)
    elif pa.types.is_temporal(column.type) or pa.types.is_nested(column.type):
        raise InputError(f"Column {quote(name)} should hold numbers, but holds {column.type}.")
    chunks = [part.to_numpy(zero_copy_only=False) for part in column.cast(pa.float64(), safe=False).chunks]
    numbers = _joined(chunks)
    if pa.types.is_float32(column.type) and _are_rounded(numbers[:100]) and _are_rounded(numbers):
        numbers = numbers.round(6)  # a stored 0.7 is 0.69999999, which a threshold of 0.7 would miss
    if np.isinf(numbers).any():
        raise InputError(f"Column {quote(name)} holds an infinite value. Replace it with a finite number.")
    return numbers


def is_spark_vector(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) and {"type", "values"} <= {part.name for part in kind}


def is_vector(column: pa.ChunkedArray) -> bool:
    if is_text(column := plain(column)):
        return _any_match(column, r"\[\s*([-+.\d]|np\.)")
    return bool(pa.types.is_nested(column.type))


def _lists(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if is_spark_vector(column.type):
        return pc.struct_field(column, "values")
    if not is_text(column):
        return column
    column = pc.replace_substring_regex(column, r"np\.float\d+\(([^)]*)\)", r"\1")  # a printed list of NumPy numbers
    inside = pc.extract_regex(column, r"\[\s*(?P<items>[^\[\]]*?)\s*\][^\[]*$")
    return pc.split_pattern_regex(pc.struct_field(inside, "items"), r"[,;\s]+")


def to_vectors(column: pa.ChunkedArray, name: str) -> tuple[Floats, tuple[str, ...]]:
    """A list in each cell, as one array a position; and the positions' class names, if it gives them."""
    lists = _lists(plain(column))
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    filled = lengths > 0
    width = int(lengths.max(initial=1))
    if (lengths[filled] != width).any():
        raise InputError(
            f"The lists in column {quote(name)} have {lengths[filled].min()} to {width} items. "
            "Each row needs one score for every class."
        )
    items = pc.list_flatten(lists)
    tags: tuple[str, ...] = ()
    if pa.types.is_struct(items.type) and {"label", "score"} <= {part.name for part in items.type}:
        labels = to_labels(pc.struct_field(items, "label"), name)
        if len(tags := labels.names) != width:
            raise InputError(f"Column {quote(name)} lacks some classes' scores in some rows. Save them all.")
        values = to_numbers(pc.struct_field(items, "score"), name).reshape(-1, width)
        values = np.take_along_axis(values, labels.codes.reshape(-1, width).argsort(axis=1), axis=1)
    else:
        values = to_numbers(items, name).reshape(-1, width)
    if not filled.all():
        values, found = np.full((len(filled), width), np.nan), values
        values[filled] = found
    vectors = np.empty((width, len(values)))
    pieces = parallel.pieces(len(values), max(256, 32_768 // width))  # a transpose is far faster in cache
    parallel.each(lambda piece: np.copyto(vectors[:, piece], values[piece].T), pieces, values.size)
    return vectors, tags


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


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?\s*", text, re.ASCII))
