"""What column names mean. A new tool's names are one more row of the table."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from clfreport.data.schema import Role

# Case, spacing and punctuation are ignored. * stands for the name of a model or of the truth column,
# and # for a number. Any score name may also have a class name before or after it.
CONVENTIONS = (
    ("generic", Role.TRUTH, "y true, y test, y val, y actual, true, true y, true label, true labels"),
    ("generic", Role.TRUTH, "true class, true value, truth, ground truth, ground truth label, gt, gt label"),
    ("generic", Role.TRUTH, "actual, actuals, actual label, actual class, actual value, observed"),
    ("generic", Role.TRUTH, "gold, gold label, target, targets, reference, expected"),
    ("generic", Role.LABEL, "label, labels"),
    ("generic", Role.MAYBE_TRUTH, "y, class, outcome, response, actual *, true *, * true, * actual"),
    ("generic", Role.PREDICTED, "y pred, y preds, y predicted, y hat, y pred class, y pred label"),
    ("generic", Role.PREDICTED, "pred, preds, predicted, prediction, predictions, pred label, pred class"),
    ("generic", Role.PREDICTED, "predicted label, predicted labels, predicted class, predicted value"),
    ("generic", Role.PREDICTED, "y pred *, pred *, predicted *, prediction *, * pred, * prediction"),
    ("generic", Role.PROBABILITY, "p, prob, probs, proba, probas, probability, probabilities, p hat"),
    ("generic", Role.PROBABILITY, "y prob, y probs, y proba, y pred prob, y pred proba, predict proba"),
    ("generic", Role.PROBABILITY, "pred prob, pred proba, pred probability, predicted prob, predicted proba"),
    ("generic", Role.PROBABILITY, "predicted probability, prediction probability, softmax, p #"),
    ("generic", Role.PROBABILITY, "prob *, probs *, proba *, probability *, y prob *, y proba *"),
    ("generic", Role.PROBABILITY, "pred prob *, pred proba *, * prob, * proba, * probability"),
    ("generic", Role.PROBABILITY, "prob class, proba class, probability class, prob class #, proba class #"),
    ("generic", Role.SCORE, "score, scores, y score, y scores, pred score, predicted score, model score"),
    ("generic", Role.SCORE, "model output, score *, y score *"),
    ("generic", Role.MAYBE_SCORE, "* score"),
    ("generic", Role.CONFIDENCE, "confidence, conf, confidence score, max prob, max probability"),
    ("generic", Role.LOGIT, "logit, logits, log odds, log prob, log probs, logit *, logits *, * logit"),
    ("generic", Role.RAW, "raw score, margin"),
    ("generic", Role.CLASS_STEM, "class, x"),
    ("generic", Role.COUNT, "count, counts, n, freq, frequency, cases, total, size, cnt, num, support"),
    ("generic", Role.COUNT, "n rows, n cases, n samples, num rows, num cases, num samples, row count"),
    ("generic", Role.OTHER, "correct, is correct, error, is error, wrong, match, misclassified"),
    ("generic", Role.ID, "id, row id, sample id, uid, uuid"),
    ("generic", Role.MAYBE_ID, "* id, id *, key, instance"),
    ("scikit-learn", Role.RAW, "decision function, decision score"),
    ("PyCaret", Role.PREDICTED, "prediction label"),
    ("PyCaret", Role.CONFIDENCE, "prediction score"),
    ("H2O", Role.PREDICTED, "predict, * predicted, * predicted th #"),
    ("Spark", Role.RAW, "raw prediction"),
    ("caret", Role.TRUTH, "obs"),
    ("tidymodels", Role.PREDICTED, ".pred_class"),
    ("Azure ML", Role.PREDICTED, "scored labels, scored label"),
    ("Azure ML", Role.PROBABILITY, "scored probabilities, scored probabilities for class"),
    ("ML.NET", Role.PREDICTED, "PredictedLabel, assigned"),
    ("KNIME", Role.CLASS_STEM, "p *"),
    ("RapidMiner", Role.CONFIDENCE, "confidence *"),
    ("BigML", Role.CONFIDENCE, "* confidence"),
    ("Ludwig", Role.PREDICTED, "* predictions"),
    ("Ludwig", Role.PROBABILITY, "* probabilities"),
    ("Hugging Face", Role.LABEL, "label ids"),
)

SPLITS = {
    "train": "train training insample",
    "validation": "val valid validate validation dev",
    "test": "test testing holdout heldout",
}
SPLIT_FLAGS = {"istrain", "istraining", "istest"}
PLACEHOLDER_CLASSES = {"<unk>"}  # Ludwig scores a class that stands for unseen labels

_GAP = r"(?:[\W_]+|(?-i:(?<=[a-z])(?=[A-Z])))"


class Meaning(NamedTuple):
    role: Role | None
    tag: str = ""
    form: str = ""  # the convention that matched


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _pattern(form: str) -> re.Pattern[str]:
    body = form.replace("* ", "<").replace(" *", ">").replace(" ", r"[\W_]*")
    body = body.translate(
        {
            ord("<"): f"(?P<tag>.+?){_GAP}",
            ord(">"): f"{_GAP}(?P<tag>.+?)",
            ord("#"): r"\d[\d.]*" if "*" in form else r"(?P<tag>\d+)",
        }
    )
    return re.compile(rf"[\W_]*{body}[\s)\]\"']*", re.IGNORECASE)


@cache
def _index() -> tuple[dict[str, Role], list[tuple[re.Pattern[str], Role, str]]]:
    forms = [(form, role) for _, role, names in CONVENTIONS for form in names.split(", ")]
    exact: dict[str, Role] = {}
    patterns = []
    for form, role in sorted(forms, key=lambda item: (-len(squash(item[0])), "*" in item[0])):
        if "*" in form or "#" in form:
            patterns.append((_pattern(form), role, form))
        else:
            exact.setdefault(squash(form), role)
    # What a column holds is said last: pred_prob_a is a probability, and prediction_id an id.
    patterns.sort(key=lambda item: item[1] is Role.PREDICTED)
    return exact, patterns


@lru_cache(maxsize=1 << 16)
def recognise(name: str) -> Meaning:
    exact, patterns = _index()
    ends_in_a_tag = re.search(r"(?i)[\W_][as]$", name)  # prob_a is not proba, nor pred_s preds
    if not ends_in_a_tag and squash(name) in exact:
        return Meaning(exact[squash(name)])
    for pattern, role, form in patterns if len(name) < 200 else ():
        if match := pattern.fullmatch(name):
            return Meaning(role, match["tag"], form)
    return Meaning(None)


def with_role(names: list[str], *roles: Role | None) -> list[str]:
    return [name for name in names if recognise(name).role in roles]


def is_class_stem(name: str) -> bool:
    stems = (names.split(", ") for _, role, names in CONVENTIONS if role is Role.CLASS_STEM)
    return recognise(name).role is Role.CLASS_STEM or any(squash(name) in names for names in stems)


def split_of(value: str) -> str | None:
    """Which of train, validation and test a cell names, if any."""
    word = re.sub(r"(set|data|split|fold)?\d*$", "", squash(value))
    return next((split for split, words in SPLITS.items() if word in words.split()), None)
