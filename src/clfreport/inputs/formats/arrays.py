"""Let an option that names a column take the column's values instead."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from clfreport.data.errors import InputError

COLUMN_OPTIONS = (
    "truth",
    "predicted",
    "score",
    "id",
    "count",
    "weight",
    "by",
    "model",
    "fold",
    "repeat",
    "cluster",
    "cost_false_positive",
    "cost_false_negative",
)


def _is_array(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _named(option: str, value: Any, rows: int) -> dict[str, Any]:
    if hasattr(value, "columns"):  # a frame: one column a class or a model
        return {str(name): value[name] for name in value.columns}
    if isinstance(value, Mapping):
        return {str(name): values for name, values in value.items()}
    if isinstance(value, list | tuple) and value and _is_array(value[0]) and len(value) != rows:
        return {f"{option} {position}": values for position, values in enumerate(value, 1)}
    name = getattr(value, "name", None) if option == "by" else None
    return {str(name or ("group" if option == "by" else option)): value}


def _as_matrices(given: dict[str, Any]) -> dict[str, Any]:
    """Beside a truth with a column for each label, a frame is one model's. A sparse matrix becomes lists."""
    truth = given.get("truth")
    labels = list(getattr(truth, "columns", ()))
    width = getattr(truth, "shape", (0,))[1:]
    if not width:
        return given

    def convert(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: convert(one) for name, one in value.items()}
        if getattr(value, "shape", (0,))[1:] not in ((), width) and width != (1,):
            raise InputError(f"The truth has {width[0]} labels a row, but the predictions have {value.shape[1]}.")
        if hasattr(value, "tocsr"):
            flags = (value != 0).tocsr()
            is_flags = (value.tocsr().data % 1 == 0).all()
            return pa.LargeListArray.from_arrays(flags.indptr, flags.indices) if is_flags else value.toarray()
        if hasattr(value, "columns") and (width != (1,) or value is truth):
            return np.asarray(value[labels] if set(value.columns) == set(labels) else value)
        return value

    names = {"classes": given.get("classes") or labels or list(range(width[0]))} if width != (1,) else {}
    return given | names | {name: convert(given[name]) for name in ("truth", "predicted", "score") if name in given}


def table_from_arrays(given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arrays as columns, and the options with each array replaced by its column's name."""
    given = _as_matrices(given)
    truth = given.get("truth", "")
    if not _is_array(truth) or getattr(truth, "ndim", 1) == 0:
        raise InputError("Give a path or a table, or arrays as in evaluate(truth=y, score=p).")
    columns: dict[str, Any] = {}
    options = dict(given)
    for option in COLUMN_OPTIONS:
        value = given.get(option)
        if _is_array(value):
            named = _named(option, value, len(truth))
            named = {f"{option} {name}" if name in columns else name: values for name, values in named.items()}
            columns |= named
            options[option] = (
                list(named) if option in ("predicted", "score", "by", "model", "fold", "repeat") else next(iter(named))
            )
    return columns, options
