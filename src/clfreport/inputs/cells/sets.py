"""Cells that hold several labels: lists, printed lists and joined names; and yes/no columns."""

import ast
import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data import sets
from clfreport.data.arrays import Bools, Ints, Labels
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.numerals import MISSING, MISSING_OR_CLASS, any_match
from clfreport.data.sets import LabelSets
from clfreport.inputs.cells.columns import is_text, plain, to_labels
from clfreport.inputs.cells.spelling import clear_pair, fold, folded, tidy

JOINERS = "|;, "
UNSURE = "-1"
_PRINTED = re.compile(r"\s*(?:(?:frozen)?set\((.*)\)|\[(.*)\]|\{(.*)\}|\((.*)\))\s*", re.DOTALL)
_QUOTED = re.compile(r""" "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' """, re.VERBOSE)


def _unquoted(item: str) -> str:
    if "\\" in item:
        with suppress(ValueError, SyntaxError):
            return str(json.loads(item) if item[0] == '"' else ast.literal_eval(item))
    return item[1:-1]


def items_of(cell: str, separator: str) -> list[str]:
    """JSON's, Python's and NumPy's ways of printing a list are all read."""
    printed = _PRINTED.fullmatch(cell)
    if not printed:
        return cell.split(separator) if separator else [cell]
    inside = "".join(filter(None, printed.groups())).strip("{} ")
    if inside[:1] in "'\"" or inside.startswith("np.str"):
        return list(map(_unquoted, _QUOTED.findall(inside)))
    if "np." in inside:
        inside = re.sub(r"np\.\w+\(([^)]*)\)", r"\1", inside)
    return inside.split("," if "," in inside or re.search("[a-df-zA-DF-Z]", inside) else None)


def are_printed_lists(cells: Collection[str]) -> bool:
    """Classes such as [MASK] and (0, 10] are not."""
    filled = [cell for cell in cells if fold(cell) not in MISSING]
    if not filled or not all(map(_PRINTED.fullmatch, filled)):
        return False
    lists = [items_of(cell, "") for cell in filled]
    lengths = set(map(len, lists))
    are_flags = lengths == {2} and bool(clear_pair(folded(chain(*lists))))
    return len(lengths) > 1 or min(lengths) > 2 or are_flags or all(cell.strip()[1] in "'\"" for cell in filled)


def is_codes_with_spaces(cell: str) -> bool:
    return all(re.fullmatch(r"0|[1-9]\d*", code) for code in cell.split())


def separator_in(cells: Collection[str], spaces_join_words: bool = False) -> str:
    """What joins the labels of the cells that are not lists: the first of the marks that occurs."""
    joined = [cell for cell in cells if not _PRINTED.fullmatch(cell)]
    marks = JOINERS if spaces_join_words or all(map(is_codes_with_spaces, joined)) else JOINERS.strip()
    text = "".join(joined)
    return next((mark for mark in marks if mark in text), "")


def as_lists(column: pa.ChunkedArray, name: str, separator: str) -> tuple[pa.ChunkedArray, Ints | slice]:
    """And each row's place among them, since equal texts are parsed once."""
    if pa.types.is_nested(column.type):
        return column, slice(None)
    column = plain(column)
    if separator and is_text(column) and not any_match(column, r"^\s*(\w*set)?[\[({]"):
        return pc.split_pattern(column, separator), slice(None)
    cells = to_labels(column, name)
    return pa.chunked_array([[items_of(cell, separator) for cell in cells.names]], pa.list_(pa.string())), cells.codes


def yes_no_pair(labels: Collection[str]) -> tuple[str, str] | None:
    """The words for no and yes that these folded labels use. Beside 0 and 1, -1 means unsure."""
    known = set(labels) - set(MISSING_OR_CLASS) or {"0"}
    return clear_pair(known - {UNSURE} if "0" in known else known)


def _meanings(labels: Labels, pair: tuple[str, str] | None) -> list[int] | None:
    """For each name of a yes/no column: 1, 0, or -1 if it says neither. None for any other column."""
    keys = [fold(name) for name in labels.names]
    return [pair.index(key) if key in pair else -1 for key in keys] if pair else None


def from_cells(column: pa.ChunkedArray, name: str, separator: str, absent: Bools) -> LabelSets:
    """An empty cell has no labels, except in the rows that are `absent`."""
    lists, places = as_lists(column, name, separator)
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    items, rows = to_labels(pc.list_flatten(lists), name), np.repeat(np.arange(len(lengths)), lengths)
    is_label = ~items.where(lambda item: fold(item) in MISSING)
    widths = np.bincount(rows[is_label], minlength=len(lengths))
    meanings, width = _meanings(items, yes_no_pair(folded(items.present()))), int(lengths[widths > 0].max(initial=0))
    is_unknown, unknown = np.zeros(len(lengths), bool), None
    if meanings and width > 1 and (lengths[widths > 0] == width).all():  # one flag a label
        positions = np.arange(len(rows)) - (lengths.cumsum() - lengths)[rows]
        said = items.map(meanings, np.int8)
        is_set, is_unknown = said == 1, np.bincount(rows[said >= 0], minlength=len(lengths)) == 0
        unsure = (said < 0) & ~is_unknown[rows]
        if unsure.any():
            unknown = sets.from_pairs(rows[unsure], positions[unsure], (len(lengths), width))[places]
        labels, codes, rows = list(map(str, range(width))), positions[is_set], rows[is_set]
    else:
        _, firsts, merged = np.unique([fold(item) for item in items.names], return_index=True, return_inverse=True)
        labels = [tidy(items.names[first]).strip() for first in firsts]
        codes, rows = merged[items.codes[is_label]], rows[is_label]
    members = sets.from_pairs(rows, codes, (len(lengths), len(labels)))
    if np.count_nonzero(members.data > 1) > len(lengths) / 4:
        raise InputError(
            f"The lists in column {quote(name)} repeat their labels, so they are sequences and not sets. "
            "Save one row for each token or item or, if each cell is one class, set the multilabel option to false."
        )
    members = members.sign()[places]
    is_unknown = is_unknown[places] | (absent & (sets.sizes_of(members) == 0))
    return replace(LabelSets.of(members, labels, list(map(fold, labels)), is_unknown), unknown=unknown)


def from_columns(columns: Iterable[tuple[str, pa.ChunkedArray]], tags: Sequence[str], absent: Bools) -> LabelSets:
    """A blank or -1 leaves that label unknown, unless it is the only way in which the columns say no."""
    by_name = {name: to_labels(column, name) for name, column in columns}
    present = {name: folded(labels.present()) for name, labels in by_name.items()}
    has_zeros = any("0" in labels for labels in present.values())
    said = []
    for name, labels in by_name.items():
        meanings = _meanings(labels, yes_no_pair(present[name] - {UNSURE} if has_zeros else present[name]))
        if meanings is None:
            raise InputError(
                f"Column {quote(name)} should say yes or no to one label, but holds {listed(labels.present(), 6)}. "
                "Recode it, or name the columns to use with the truth option."
            )
        said.append(labels.map(meanings, np.int8))
    members, keys = sets.from_flags((one == 1 for one in said), len(absent)), list(map(fold, tags))
    if not any((one == 0).any() for one in said):
        return LabelSets.of(members, tags, keys, absent & (sets.sizes_of(members) == 0))
    if not any((one < 0).any() for one in said):
        return LabelSets.of(members, tags, keys, np.zeros(len(absent), bool))
    unknown = sets.from_flags((one < 0 for one in said), len(absent))
    says_nothing = sets.sizes_of(unknown) == len(tags)
    unknown = sets.only(unknown, ~says_nothing)
    return replace(LabelSets.of(members, tags, keys, says_nothing), unknown=unknown if unknown.nnz else None)
