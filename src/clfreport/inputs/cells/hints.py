"""What a column's name suggests about how rows belong together."""

from clfreport.data import wording
from clfreport.data.schema import Hint
from clfreport.inputs.cells.names import squash, words

# Words that only say that a column identifies something.
ID_WORDS = {"id", "ids", "uid", "uuid", "guid"}
FILLERS = ID_WORDS | {"name", "no", "nr", "nbr", "num", "number", "code", "key", "idx", "index", "hash", "value"}
PEOPLE = """patient subject speaker participant person user customer client student author writer animal mouse donor
    household family member employee account driver player individual subj pid mrn case"""
# Apart from fillers, every word of the name must be one of these.
WHOLE_NAMES = {
    Hint.MODEL: "model classifier clf estimator algorithm algo learner llm ml type",
    Hint.FOLD: "fold folds kfold k cv cross validation val test outer oof strat split resample",
    Hint.SEED: "seed random state repeat rep repetition replicate cv",
    Hint.RUN: "run iteration iter",
    Hint.CASE: "row sample example observation record",
    Hint.PERSON: PEOPLE,
    Hint.ID: "file filename filepath fname path image img",
}
TOO_COMMON_ALONE = {"type", "ml", "k", "test", "val", "validation", "state", "random", "cross", "outer"}
# One of the name's words is enough.
KEY_WORDS = {
    Hint.OCCASION: """visit slice frame tile patch crop window segment chunk token position pos step trial
        session time timestamp timepoint date day week month quarter year period wave view side eye channel lead
        augmentation""",
    Hint.METHOD: "model classifier estimator algorithm method config system architecture checkpoint pipeline wflow",
    Hint.TASK: "task target endpoint outcome biomarker trait assay aspect criterion label",
}
INDEX_NAMES = {"index", "idx", "unnamed0", "level0", "indexlevel0", "inst", "instance"}


def _core(name: str) -> set[str]:
    found = set(words(name)) - FILLERS
    return {word.removesuffix("id") if word.removesuffix("id") in PEOPLE.split() else word for word in found}


def hint_of(name: str) -> Hint | None:
    core, is_id = _core(name), bool(ID_WORDS.intersection(words(name)))
    if squash(name) in INDEX_NAMES:
        return Hint.INDEX
    if (is_id or squash(name) == "key") and not core:
        return Hint.CASE
    for hint, known in WHOLE_NAMES.items():
        if core <= set(known.split()) and core - TOO_COMMON_ALONE:
            return hint
    if is_id:
        return Hint.ID
    return next((hint for hint, known in KEY_WORDS.items() if core.intersection(known.split())), None)


def unit_of(name: str) -> str:
    """What a column's values stand for, in the plural."""
    if hint_of(name) is not Hint.PERSON:
        return f"values of {wording.named(name)}"
    noun = min(_core(name))
    plurals = {"person": "people", "pid": "people", "mrn": "patients", "subj": "subjects", "mouse": "mice"}
    return plurals.get(noun, "families" if noun == "family" else f"{noun}s")
