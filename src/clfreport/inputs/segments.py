"""The `by` option: cut a column into groups."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from clfreport import wording
from clfreport.arrays import Floats
from clfreport.errors import InputError, quote
from clfreport.inputs import cells
from clfreport.inputs.conventions import Role, recognise
from clfreport.inputs.limits import MAX_GROUPS, MAX_LABEL_CHARACTERS, check_limit
from clfreport.inputs.predictions import Segments
from clfreport.inputs.rows import Rows
from clfreport.inputs.spelling import fold, missing_labels, tidy

MISSING_GROUP = "(missing)"
MOST_NUMBER_GROUPS, NUMBER_BINS, MOST_PERIODS = 24, 5, 24
PERIODS = {"D": "%Y-%m-%d", "W": "Week of %Y-%m-%d", "M": "%Y-%m", "Q": None, "Y": "%Y"}
Grouping = tuple[np.ndarray, list[str], str]  # each distinct value's group or -1, the groups' names, the kind


def _refuse_id(name: str) -> InputError:
    return InputError(
        f"Column {quote(name)} is nearly an id: its groups would be so small that single rows could be read "
        "off the report. Give the by option a column with fewer values."
    )


def _numbers(values: pa.ChunkedArray, cases: Floats, name: str) -> Grouping | None:
    if recognise(name).role in (Role.ID, Role.MAYBE_ID) or re.search("zip|code", name, re.IGNORECASE):
        return None
    try:
        numbers = cells.to_numbers(values, name)
    except InputError:
        return None
    known = np.flatnonzero(~np.isnan(numbers))
    is_code = cells.is_text(values) and any(re.match(r"0\d", text or "") for text in values[:5000].to_pylist())
    if len(known) <= MOST_NUMBER_GROUPS or is_code:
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
    # Round edges read better, and are no row's own value.
    gap = np.diff([ordered[0], *cuts]).min()
    edges = np.unique(cuts.round(2 - int(np.floor(np.log10(gap))) - 1))
    shown = [f"{edge:,.12g}" for edge in edges]
    names = [f"under {shown[0]}", *(f"{low} to under {high}" for low, high in pairwise(shown)), f"{shown[-1]} and up"]
    return np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, "right")), names, "number"


def _parse_dates(values: pa.ChunkedArray, name: str) -> pd.DatetimeIndex | None:
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return pd.DatetimeIndex(values.to_pandas()).tz_localize(None)
    if not cells.is_text(values):
        return None
    text = values.to_pandas().str.strip()
    text = text.mask(text.str.lower().isin(cells.MISSING + cells.MISSING_OR_CLASS + ("nat",)))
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


def _dates(values: pa.ChunkedArray, name: str) -> Grouping | None:
    dates = _parse_dates(values, name)
    if dates is None:
        return None
    monthly = bool((dates.dropna().day == 1).all())
    for unit, form in list(PERIODS.items())[2 * monthly :]:
        groups, periods = pd.factorize(dates.to_period(unit), sort=True)
        names = [period.start_time.strftime(form) if form else str(period) for period in periods[: MAX_GROUPS + 1]]
        if len(periods) <= MOST_PERIODS:
            break
    return groups, names, "date"


def _categories(values: pa.ChunkedArray, name: str) -> Grouping:
    labels = cells.to_labels(values, name)
    missing = missing_labels(set(labels.names), set(), set(), one_score=False)
    shown = [None if fold(label) in missing else tidy(label).strip() for label in labels.names]
    names = sorted({label for label in shown if label is not None}, key=wording.natural_order)
    longest = max(map(len, names), default=0)
    check_limit(longest, MAX_LABEL_CHARACTERS, f"characters in a cell of column {quote(name)}", "Choose another.")
    position = {label: at for at, label in enumerate(names)}
    return labels.map([position.get(label, -1) for label in shown]), names, "category"  # type: ignore[arg-type]


def cut(files: list[Rows], position: int) -> list[Segments]:
    """The groups of one `by` column, the same in every file."""
    name = files[0].roles.by[position]
    columns = [rows.by[rows.roles.by[position]] for rows in files]
    if pa.types.is_nested(columns[0].type):
        raise InputError(f"Column {quote(name)} holds several values a row, so the by option cannot use it.")
    if len({column.type for column in columns}) > 1:
        columns = [column.cast(pa.large_string()) for column in columns]
    whole = pa.chunked_array([chunk for column in columns for chunk in column.chunks])
    encoded = whole.combine_chunks().dictionary_encode(null_encoding="encode")
    values, codes = pa.chunked_array([encoded.dictionary]), encoded.indices.to_numpy()
    sizes = [np.ones(len(rows.truth.codes)) if rows.sizes is None else rows.sizes.cases for rows in files]
    cases = np.bincount(codes, np.concatenate(sizes)).astype(float)
    grouping = _dates(values, name) or _numbers(values, cases, name)
    if not grouping and (name == files[0].roles.id or len(values) > max(5, cases.sum() / 3)):
        raise _refuse_id(name)
    groups, names, kind = grouping or _categories(values, name)
    check_limit(len(names), MAX_GROUPS, f"groups in column {quote(name)}", "Give the by option a coarser column.")
    codes = np.where(groups < 0, len(names), groups).astype(cells.code_type(len(names)))[codes]
    parts = np.split(codes, np.cumsum([len(column) for column in columns])[:-1])
    return [Segments(cells.Labels(part, (*names, MISSING_GROUP)), kind) for part in parts]
