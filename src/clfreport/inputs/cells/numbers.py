"""Arrow columns to numbers, and to lists of numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data import parallel
from clfreport.data.arrays import Floats
from clfreport.data.errors import InputError, quote
from clfreport.data.limits import LARGEST_NUMBER, MAX_CLASSES, check_limit
from clfreport.data.numerals import any_match, parse_numbers
from clfreport.inputs.cells.columns import is_text, plain


def _joined(chunks: list[Floats]) -> Floats:
    """The copy runs in two threads, since most of a large copy's time goes on first touching the new memory."""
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
        column = parse_numbers(column, f"Column {quote(name)}")
    elif pa.types.is_temporal(column.type) or pa.types.is_nested(column.type):
        raise InputError(f"Column {quote(name)} should hold numbers, but holds {column.type}.")
    chunks = [part.to_numpy(zero_copy_only=False) for part in column.cast(pa.float64(), safe=False).chunks]
    numbers = _joined(chunks)
    refuse_infinite(numbers, name)
    if pa.types.is_float32(column.type) and _are_rounded(numbers[:100]) and _are_rounded(numbers):
        numbers = numbers.round(6)  # a stored 0.7 is 0.69999999, which a threshold of 0.7 would miss
    return numbers


def numbers_in(column: pa.ChunkedArray) -> Floats | None:
    """None if some cell is no number."""
    try:
        return to_numbers(column, "")
    except InputError, pa.ArrowException:
        return None


def refuse_infinite(numbers: Floats, name: str) -> None:
    flat = numbers.ravel()
    is_too_large = parallel.each(
        lambda piece: (abs(flat[piece]) > LARGEST_NUMBER).any(), parallel.pieces(len(flat)), len(flat)
    )
    if any(is_too_large):
        extreme = np.nanmax(abs(flat))
        what = "an infinite value" if np.isinf(extreme) else f"a number as large as {extreme:.3g}"
        raise InputError(f"Column {quote(name)} holds {what}. Use finite numbers, up to {LARGEST_NUMBER:g}.")


def is_spark_vector(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) and {"type", "values"} <= {part.name for part in kind}


def is_vector(column: pa.ChunkedArray) -> bool:
    column = plain(column)
    if is_text(column):
        return any_match(column, r"\[\s*([-+.\d]|np\.)")
    return bool(pa.types.is_nested(column.type))


def are_shares(values: Floats) -> bool:
    """Whether all lie in 0 to 1, give or take single-precision rounding."""
    low, high = np.fmin.reduce(values, None, initial=0), np.fmax.reduce(values, None, initial=0)
    return bool(low >= -1e-6 and high <= 1 + 1e-6)


def are_percentages(values: Floats) -> bool:
    """A highest value of 2 or less is more likely a fault in some shares."""
    return bool(np.fmin.reduce(values, None, initial=0) >= 0 and 2 < np.fmax.reduce(values, None, initial=0) <= 100)


def sum_to(values: Floats, total: float = 1) -> bool:
    """Whether each row's scores add up, allowing for rounding to two decimals."""
    sums = values.sum(axis=0) / total
    sums = sums[~np.isnan(sums)]
    slack = min(0.1, 0.0151 + 0.0025 * len(values))
    return len(values) > 1 and bool(len(sums)) and bool((abs(sums - 1) <= slack).all())


def number_lists(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if is_spark_vector(column.type):
        return pc.struct_field(column, "values")
    if not is_text(column):
        return column
    column = pc.replace_substring_regex(column, r"np\.float\d+\(([^)]*)\)", r"\1")  # a printed list of NumPy numbers
    inside = pc.extract_regex(column, r"\[\s*(?P<items>[^\[\]]*?)\s*\][^\[]*$")
    return pc.split_pattern_regex(pc.struct_field(inside, "items"), r"[,;\s]+")


def to_vectors(column: pa.ChunkedArray, name: str) -> Floats:
    """A list in each cell, as one array a position."""
    lists = number_lists(plain(column))
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    filled = lengths > 0
    width = int(lengths.max(initial=1))
    check_limit(width, MAX_CLASSES, f"scores in a cell of column {quote(name)}", "Name another with the score option.")
    if (lengths[filled] != width).any():
        raise InputError(
            f"The lists in column {quote(name)} have {lengths[filled].min()} to {width} items. "
            "Each row needs one score for every class."
        )
    values = to_numbers(pc.list_flatten(lists), name).reshape(-1, width)
    if not filled.all():
        values, found = np.full((len(filled), width), np.nan), values
        values[filled] = found
    vectors = np.empty((width, len(values)))
    pieces = parallel.pieces(len(values), max(256, 32_768 // width))  # a transpose is far faster in cache
    parallel.each(lambda piece: np.copyto(vectors[:, piece], values[piece].T), pieces, values.size)
    return vectors
