"""A model's most confident errors, with the columns of its own file."""

from typing import Any

import numpy as np

from clfreport.data import wording
from clfreport.data.errors import InputError, listed, quote
from clfreport.data.predictions import positions_after
from clfreport.inputs.cells.spelling import Matcher
from clfreport.results.model import ModelResult
from clfreport.results.multilabel import names_in
from clfreport.stats.multilabel import unknown_in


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
    true, given = model.answers_at(rows[order])
    added: dict[str, Any] = {"true class": true, "predicted class": given}
    if scores is not None:
        added["confidence"] = sureness[order]
    if (unknown := unknown_in(model.sample)) is not None:  # they are in neither list, which would read as a no
        added["unknown labels"] = names_in(unknown[rows[order]], model.classes)
    names = wording.unique_names([*frame.columns, *added])[-len(added) :]
    for name, values in zip(names, added.values(), strict=True):
        frame[name] = values
    return frame
