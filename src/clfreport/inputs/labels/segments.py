"""The `by` option: cut a column into groups."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from clfreport.data.arrays import Floats, Labels, code_type
from clfreport.data.errors import InputError, quote
from clfreport.data.limits import MAX_GROUPS, MAX_LABEL_CHARACTERS, check_limit
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS, any_match
from clfreport.data.predictions import MISSING_GROUP, Segments
from clfreport.data.rows import Rows
from clfreport.inputs.cells.columns import is_text, to_labels
from clfreport.inputs.cells.numbers import to_numbers
from clfreport.inputs.cells.spelling import fold, missing_among, tidy
from clfreport.inputs.guess.vocabulary import ID_HINTS, hint_of, words
from clfreport.inputs.labels.order import TIMES, order_groups

MOST_NUMBER_GROUPS, NUMBER_BINS, MOST_PERIODS, MOST_STEPS = 24, 5, 24, 60
PERIODS = {"D": "%Y-%m-%d", "W": "Week of %Y-%m-%d", "M": "%Y-%m", "Q": None, "Y": "%Y"}


def _refuse_id(name: str) -> InputError:
    return InputError(
        f"Column {quote(name)} is nearly an id: its groups would be so small that single rows could be read "
        "off the report. Give the by option a column with fewer values."
    )


def round_edges(lowest: float, cuts: Floats) -> Floats:
    """They read better, and are no row's own value."""
    gap = np.diff([lowest, *cuts]).min()
    return np.unique(cuts.round(1 - int(np.floor(np.log10(gap)))))


def is_code(name: str) -> bool:
    return hint_of(name) in ID_HINTS or bool(re.search("zip|code", name, re.IGNORECASE))


def _numbers(values: pa.ChunkedArray, cases: Floats, name: str) -> Segments | None:
    if is_code(name):
        return None
    try:
        numbers = to_numbers(values, name)
    except InputError:
        return None
    known = np.flatnonzero(~np.isnan(numbers))
    has_zeros = is_text(values) and any(re.match(r"0\d", text or "") for text in values[:5000].to_pylist())
    if len(known) <= (MOST_STEPS if TIMES.intersection(words(name)) else MOST_NUMBER_GROUPS) or has_zeros:
        return None
    known = known[np.argsort(numbers[known])]
    ordered = numbers[known]
    if cases[known].max() == 1 and (np.diff(ordered) == 1).all():
        raise _refuse_id(name)
    cumulative = np.cumsum(cases[known])
    cuts = np.unique(
        ordered[np.searchsorted(cumulative, cumulative[-1] * np.arange(1, NUMBER_BINS) / NUMBER_BINS, "right")]
    )
    cuts = cuts[cuts > ordered[0]]
    if not len(cuts):
        cuts = ordered[1:2]
    edges = round_edges(ordered[0], cuts)
    shown = [f"{edge:,.12g}" for edge in edges]
    names = [f"under {shown[0]}", *(f"{low} to under {high}" for low, high in pairwise(shown)), f"{shown[-1]} and up"]
    groups = np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, "right"))
    return Segments(Labels(groups, tuple(names)), "trend")


def _parse_dates(values: pa.ChunkedArray, name: str) -> pd.DatetimeIndex | None:
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return pd.DatetimeIndex(values.to_pandas()).tz_localize(None)
    if not is_text(values):
        return None
    text = values.to_pandas().str.strip()
    text = text.mask(text.str.lower().isin(MISSING + MISSING_OR_CLASS + ("nat",)))
    if not re.match(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{4}-\d\d$", next(iter(text.dropna()), "")):
        return None
    days = text.str.replace(r"[ T].*", "", regex=True).str.replace(r"[/.]", "-", regex=True)
    forms = ("%Y-%m-%d", "%Y-%m", "%d-%m-%Y", "%m-%d-%Y")
    readings = [pd.to_datetime(days, format=form, errors="coerce") for form in forms]
    fitting = [dates for dates in readings if dates.count() == text.count()]
    if len(fitting) > 1 and not fitting[0].equals(fitting[1]):
        raise InputError(
            f"The dates in column {quote(name)}, such as {quote(text.dropna().iloc[0])}, could be day first or "
            "month first. Save them as 2026-03-31."
        )
    return pd.DatetimeIndex(fitting[0]) if fitting else None


def by_period(values: pa.ChunkedArray, name: str) -> Segments | None:
    if not pa.types.is_temporal(values.type) and not (is_text(values) and any_match(values, r"^\s*\d{1,4}[-/.]\d")):
        return None
    dates = _parse_dates(values, name)
    if dates is None:
        return None
    monthly = bool((dates.dropna().day == 1).all())
    for unit, form in list(PERIODS.items())[2 if monthly else 0 :]:
        groups, periods = pd.factorize(dates.to_period(unit), sort=True)
        names = [period.start_time.strftime(form) if form else str(period) for period in periods[: MAX_GROUPS + 1]]
        if len(periods) <= MOST_PERIODS:
            break
    return Segments(Labels(groups, tuple(names)), "trend")


def by_category(values: pa.ChunkedArray, name: str, declared: Sequence[str]) -> Segments:
    labels = to_labels(values, name)
    missing = missing_among(labels.names)
    shown = [None if fold(label) in missing else tidy(label).strip() for label in labels.names]
    names, kind = order_groups({label for label in shown if label is not None}, name, declared)
    longest = max(map(len, names), default=0)
    check_limit(longest, MAX_LABEL_CHARACTERS, f"characters in a cell of column {quote(name)}", "Choose another.")
    position: dict[str | None, int] = {label: at for at, label in enumerate(names)}
    return Segments(Labels(labels.map([position.get(label, -1) for label in shown]), tuple(names)), kind)


def cut_into_groups(files: list[Rows], position: int) -> list[Segments]:
    """The groups of one `by` column, the same in every file."""
    name = files[0].schema.by[position]
    columns = [rows.carried[rows.schema.by[position]] for rows in files]
    if pa.types.is_nested(columns[0].type):
        raise InputError(f"Column {quote(name)} holds several values a row, so the by option cannot use it.")
    if len({column.type for column in columns}) > 1:
        columns = [column.cast(pa.large_string()) for column in columns]
    whole = pa.chunked_array([chunk for column in columns for chunk in column.chunks])
    encoded = whole.combine_chunks().dictionary_encode(null_encoding="encode")
    values, codes = pa.chunked_array([encoded.dictionary]), encoded.indices.to_numpy()
    sizes = [np.ones(len(rows)) if rows.sizes is None else rows.sizes.cases for rows in files]
    cases = np.bincount(codes, np.concatenate(sizes)).astype(float)
    grouping = by_period(values, name) or _numbers(values, cases, name)
    if not grouping and len(values) > max(5, cases.sum() / 3):
        raise _refuse_id(name)
    grouping = grouping or by_category(values, name, files[0].schema.orders.get(name, ()))
    groups, names = grouping.labels.codes, grouping.labels.names  # for each distinct value; -1 where it is missing
    check_limit(len(names), MAX_GROUPS, f"groups in column {quote(name)}", "Give the by option a coarser column.")
    codes = np.where(groups < 0, len(names), groups).astype(code_type(len(names)))[codes]
    parts = np.split(codes, np.cumsum([len(column) for column in columns])[:-1])
    return [Segments(Labels(part, (*names, MISSING_GROUP)), grouping.kind) for part in parts]
