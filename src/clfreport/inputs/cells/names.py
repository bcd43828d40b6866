"""What a column's name proposes. A name is read word by word, so a new tool needs only the words that are new."""

import itertools
import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from clfreport.data.schema import Role

# Longer phrases are matched first.
WORDS = {
    Role.OTHER: "correct, error, wrong, match, misclassified, loss, accuracy, threshold, rank, time, std, entropy, "
    "reason, explanation, p value, true class prob, true label prob, prob true class, prob true label",
    Role.RAW: "margin, raw score, raw prediction, decision function, decision score, decision value",
    Role.LOGIT: "logit, log odds, log prob, logprob",
    Role.CONFIDENCE: "confidence, conf, max prob, max probability, prediction score",
    Role.PROBABILITY: "p, prob, proba, probability, probabilities, softmax, posterior, phat, yprob",
    Role.SCORE: "score, model output, yscore",
    Role.PREDICTED: "pred, predict, predicted, prediction, hat, yhat, ypred, scored, assigned, oof, model answer, "
    "fitted, top 1",
    Role.TRUTH: "true, truth, actual, gold, gt, groundtruth, observed, obs, target, reference, expected, ytrue, "
    "y test, y val, correct label, correct answer, correct class, real label, real class, human label",
    Role.LABEL: "label, response",
    Role.MAYBE_TRUTH: "y, class, outcome, category, answer",
    Role.COUNT: "count, n, freq, frequency, cases, total, size, cnt, num, support",
}
# These add nothing to a name. `model` and `name` do only beside other words.
PADDING_WORDS = {"ground", "value", "for", "is", "of", "id", "idx", "index", "indexed", "encoded", "rows", "samples"}
VAGUE_WORDS = {"model", "name", "test", "val", "cv", "final", "code", "row"}
MODEL_WORDS = re.compile(
    r"(xgb(oost)?|l(ight)?gbm?|catboost|gbm|rf|forest|tree|svm|svc|knn|lda|mlp|cnn|lstm|logreg|logistic|bayes|ensemble"
    r"|\w*bert\w*|\w*(res|dense|efficient|xl|mobile)net|gpt|llama|claude|gemini|mistral|qwen|fasttext|model|baseline)"
)
SPLITS = {
    "train": "train training insample",
    "validation": "val valid validate validation dev",
    "test": "test testing holdout heldout",
}
SPLIT_FLAGS = {"istrain", "istraining", "istest"}
PLACEHOLDER_CLASSES = {"<unk>"}  # Ludwig scores a class that stands for unseen labels

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_ROLES = {tuple(phrase.split()): role for role, phrases in WORDS.items() for phrase in phrases.split(", ")}
_KNOWN = {word for phrase in _ROLES for word in phrase} | PADDING_WORDS


class Meaning(NamedTuple):
    role: Role | None
    tag: str = ""  # the rest of the name: a model, a class, a target, or a sign that the column is something else
    leads: bool = False  # the role comes before the tag, as in prob_new but not rain_probability


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def split_of(value: str) -> str | None:
    """Which of train, validation and test a cell names, if any."""
    word = re.sub(r"(set|data|split|fold)?\d*$", "", squash(value))
    return next((split for split, words in SPLITS.items() if word in words.split()), None)


def words(name: str) -> list[str]:
    """In lower case, split at punctuation, at capitals and around digits."""
    return [word.casefold() for word in _WORD.findall(name)]


def _singular(word: str) -> str:
    return word[:-1] if word not in _KNOWN and len(word) > 2 and word.endswith("s") and word[:-1] in _KNOWN else word


def _roles_of(spelled: list[str]) -> list[Role | None]:
    roles: list[Role | None] = [None] * len(spelled)
    for length in (3, 2, 1):
        for start in range(len(spelled) - length + 1):
            phrase = tuple(spelled[start : start + length])
            if phrase in _ROLES and not any(roles[start : start + length]):
                roles[start : start + length] = [_ROLES[phrase]] * length
    return roles


@lru_cache(maxsize=1 << 16)
def recognise(name: str) -> Meaning:
    name = re.sub(r"\(th=[\d.]+\)$", "", name[:200])  # H2O adds its threshold
    found = list(_WORD.finditer(name))
    spelled = [_singular(match[0].casefold()) for match in found]
    roles = _roles_of(spelled)
    role = next((role for role in Role if role in roles), None)
    if role is None:
        return Meaning(None, name)
    if role is Role.PREDICTED and Role.TRUTH in roles and "oof" in spelled:
        role = Role.TRUTH  # oof_true is the truth of out-of-fold rows
    is_rest = [own is None or (own is Role.COUNT and role is not Role.COUNT) for own in roles]
    rest = [at for at, word in enumerate(spelled) if is_rest[at] and word not in PADDING_WORDS]
    if all(spelled[at] in VAGUE_WORDS for at in rest):
        return Meaning(role)
    runs = itertools.groupby(range(rest[0], rest[-1] + 1), key=is_rest.__getitem__)
    pieces = [list(run) for is_tag, run in runs if is_tag]
    tag = " ".join(name[found[run[0]].start() : found[run[-1]].end()] for run in pieces)
    return Meaning(role, tag, roles.index(role) < rest[0])


def frames_of(name: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a name as (text before, label, text after)."""
    found = list(_WORD.finditer(name[:200]))[:12]
    starts, ends = [0, *(word.start() for word in found[1:])], [*(word.end() for word in found), len(name)]
    for first, start in enumerate(starts):
        for end in dict.fromkeys(ends[first:]):
            yield name[:start], name[start:end], name[end:]


def with_role(names: Iterable[str], *roles: Role | None) -> list[str]:
    return [name for name in names if recognise(name).role in roles]


def names_a_model(name: str) -> bool:
    return any(map(MODEL_WORDS.fullmatch, [squash(name), *words(name)]))


def unrepeated(name: str, names: Container[str]) -> str:
    """A name that a table has twice gets .1 added, by us and by pandas."""
    return name[:-2] if name.endswith(".1") and name[:-2] in names else name
