"""A model's most confident errors, with the columns of its own file."""

from typing import Any

import numpy as np

from clfreport.data import wording
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.predictions import positions_after
from clfreport.inputs.cells.spelling import Matcher
from clfreport.results.model import ModelResult

ADDED = ("true class", "predicted class", "confidence")


def _code(model: ModelResult, name: object, option: str) -> int | None:
    if name is None:
        return None
    found = Matcher(model.classes)(str(name))
    if found is None:
        raise InputError(
            f"Cannot list the mistakes with {option}={quote(name)}: the classes are {listed(model.classes)}."
        )
    return model.classes.index(found)


def find_mistakes(model: ModelResult, most: int, truth: object, predicted: object) -> Any:
    home, scores, positions = model.model.home, model.model.scores, model.sample.positions
    if not home or not home.read:
        raise InputError("The rows were counted and not held, so none can be listed. Evaluate a sample of them.")
    if not isinstance(most, int | np.integer) or most < 0:
        raise InputError(f"The n of mistakes takes a whole number, not {quote(most)}.")
    rows = np.flatnonzero(model.mistakes(_code(model, truth, "truth"), _code(model, predicted, "predicted")))
    sureness = np.full(len(rows), np.nan) if scores is None else model.sureness(rows, scores[..., rows])
    order = np.argsort(-sureness, kind="stable")[:most]
    frame = home.read(home.rows_for(positions_after(positions, rows[order]))).copy()
    names = wording.unique_names([*frame.columns, *ADDED])[-len(ADDED) :]
    added = [*model.answers_at(rows[order]), *([] if scores is None else [sureness[order]])]
    for name, values in zip(names, added, strict=False):
        frame[name] = values
    return frame
