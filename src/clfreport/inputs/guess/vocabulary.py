"""What a column's name says. A name is read word by word, so a new tool or language needs only its new words."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from clfreport.data import wording


class Role(Enum):
    """Of several in one name, the first here wins: `pred_prob` is a probability."""

    OTHER = auto()  # a phrase that only looks like one of the rest
    RAW = auto()
    LOGIT = auto()
    CONFIDENCE = auto()
    PROBABILITY = auto()
    SCORE = auto()
    PREDICTED = auto()  # labels, or scores if the values say so
    TRUTH = auto()
    LABEL = auto()  # the truth, except where a tool calls its own prediction so
    CLASS = auto()  # the same, but also common as the name of a feature


SCORE_ROLES = (Role.PROBABILITY, Role.CONFIDENCE, Role.SCORE, Role.LOGIT, Role.RAW)
VAGUE_ROLES = (Role.SCORE, Role.CONFIDENCE, Role.RAW)  # as common in the names of features as of predictions
OUTPUT_ROLES = (*SCORE_ROLES, Role.PREDICTED)
TRUTH_ROLES = (Role.TRUTH, Role.LABEL, Role.CLASS)

WORDS = {
    Role.OTHER: "p value, p val, true class prob, true label prob, prob true class, prob true label",
    Role.RAW: "margin, raw score, raw prediction, raw output, decision function, decision score, decision value",
    Role.LOGIT: "logit, log odds, log prob, logprob",
    Role.CONFIDENCE: "confidence, conf, max prob, max probability, prediction score",
    Role.PROBABILITY: "p, prob, proba, probability, probabilities, softmax, posterior, phat, p hat, yprob",
    Role.SCORE: "score, model output, yscore",
    Role.PREDICTED: "pred, predict, predicted, prediction, y hat, yhat, ypred, scored label, model answer, fitted, "
    "oof, top 1",
    Role.TRUTH: "true, truth, actual, gold, gt, groundtruth, ytrue, y test, y val, test value, correct label, "
    "correct answer, correct class, human label",
    Role.LABEL: "y, label, target",
    Role.CLASS: "class, outcome, category, answer, response, observed, obs, reference, expected",
}
# Spanish, Portuguese, French, German, Italian, Indonesian, Turkish, Russian, Chinese, Japanese and Korean
TRANSLATIONS = {
    Role.CONFIDENCE: "confianza, confianca, confiance, konfidenz, confidenza, уверенность, 置信度, 信頼度, 신뢰도",
    Role.PROBABILITY: "probabilidad, probabilidade, probabilite, wahrscheinlichkeit, probabilita, probabilitas, "
    "olasilik, вероятность, 概率, 確率, 확률",
    Role.PREDICTED: "prediccion, predicciones, predicho, predicha, previsto, prevista, previsao, predicao, predito, "
    "predita, predit, predite, vorhersage, vorhergesagt, vorhergesagte, prognose, predizione, previsione, predetto, "
    "predetta, prediksi, tahmin, прогноз, предсказание, предсказанный, предсказанная, 预测, 預測, 予測, 예측",
    Role.TRUTH: "real, verdadero, verdadera, verdadeiro, verdadeira, vrai, vraie, verite, reel, reelle, wahr, wahre, "
    "tatsachlich, tatsachliche, vero, vera, reale, aktual, asli, sebenarnya, gercek, факт, истина, истинный, "
    "истинная, 真实, 真實, 实际, 實際, 正解, 実際, 실제, 정답",
    Role.LABEL: "etiqueta, rotulo, etiquette, etichetta, etiket, метка, 标签, 標籤, ラベル, 라벨, 레이블",
    Role.CLASS: "clase, classe, klasse, categoria, categorie, kategorie, kelas, sinif, класс, "
    "类别, 類別, クラス, 클래스",
}
CODE_WORDS = {"id", "ids", "idx", "index", "indexed", "encoded", "code"}
# Alone beside a word above, these leave a name whole. A `test_score` may well be a feature.
FILLERS = CODE_WORDS | {
    "ground",
    "value",
    "for",
    "of",
    "name",
    "model",
    "cv",
    "valor",
    "valeur",
    "wert",
    "值",
    "値",
    "값",
}
STAGE_WORDS = {"test", "val", "final", "scored"}
# A column with one of these tells something about a prediction, and is no further model.
ABOUT_WORDS = {"correct", "error", "wrong", "match", "misclassified", "loss", "accuracy", "threshold", "rank"}
ABOUT_WORDS |= {"time", "std", "entropy", "reason", "explanation", "shap", "true"}
TOOLS_LABELS = {"label", "labels", "response", "answer", "class"}  # beside another truth, these are predictions
RANK_WORDS = {"top", "topk", "k", "rank", "ranked", "guess", "choice"}
COUNT_NAMES = {"count", "counts", "n", "freq", "frequency"}
VAGUE_COUNT_NAMES = {"cases", "ncases", "total", "size", "cnt", "num", "support", "nrows", "nsamples", "rowcount"}
CLASS_STEMS = ("", "class", "x", "label")  # beside a class's name, these say no more than the name does
PLACEHOLDER_CLASSES = {"<unk>"}  # Ludwig scores a class that stands for unseen labels
MODEL_WORDS = re.compile(
    r"xgb(oost)?|l(ight)?gbm?|catboost|gbm|rf|(random)?forest|trees?|svm|svc|knn|lda|mlp|cnn|lstm|logreg|logistic"
    r"|bayes|ensemble|\w*bert\w*|\w*(res|dense|efficient|xl|mobile)net|gpt|llama|claude|gemini|mistral|qwen|fasttext"
    r"|model|baseline"
)
SPLIT_FLAGS = {"istrain", "istraining", "istest"}
CARET_COLUMNS = {"pred", "obs", "rowIndex"}  # its other columns are tuning parameters
FOLD_VALUE = re.compile(r"(fold|bootstrap|resample|repeat)[ _]?\d")  # tidymodels calls its folds id and id2


class Hint(Enum):
    """What a name suggests about how rows belong together. The values have the last word."""

    MODEL = auto()
    METHOD = auto()  # a model, but also a common name for a feature
    FOLD = auto()
    SEED = auto()
    RUN = auto()  # a seed, but also a common name for a feature
    TASK = auto()
    OCCASION = auto()  # tells one subject's rows apart, as a visit or a slice does
    CASE = auto()
    INDEX = auto()  # a row number, which may start again in each part of a table
    ID = auto()  # of a case, or of something that has many
    PERSON = auto()


ID_HINTS = (Hint.CASE, Hint.ID, Hint.PERSON)
RESAMPLING_HINTS = (Hint.FOLD, Hint.SEED, Hint.RUN)
ID_WORDS = {"id", "ids", "uid", "uuid", "guid"}
KEY_FILLERS = ID_WORDS | {"name", "no", "nr", "nbr", "num", "number", "code", "key", "idx", "index", "hash", "value"}
PEOPLE = """patient subject speaker participant person user customer client student author writer animal mouse donor
    household family member employee account driver player individual subj pid mrn case"""
# Apart from fillers, every word of the name must be one of these.
WHOLE_KEYS = {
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

_ROLES = {
    tuple(phrase.split()): role
    for table in (WORDS, TRANSLATIONS)
    for role, phrases in table.items()
    for phrase in phrases.split(", ")
}
_KNOWN = {word for phrase in _ROLES for word in phrase} | FILLERS
_UNSPACED = "|".join(sorted((word for word in _KNOWN if wording.width(word) > len(word)), key=len, reverse=True))
_WORD = re.compile(rf"{_UNSPACED}|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|(?:(?!{_UNSPACED})[^\W\d_A-Za-z])+")
_LONGEST_NAME = 200


class Meaning(NamedTuple):
    role: Role | None
    tag: str = ""  # the rest of the name: a model, a class, a target, or a sign that the column is something else
    stem: str = ""  # the name with * for its tag, as in "prob *"

    @property
    def is_whole(self) -> bool:
        return self.role is not None and not self.tag

    @property
    def leads(self) -> bool:
        """Whether the role comes before the tag, as in prob_new but not rain_probability."""
        return not self.stem.startswith("*")


def _unaccented(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter.replace("ı", "i"))[0]
    return base if base.isascii() else letter


def _find_words(name: str) -> list[re.Match[str]]:
    name = name[:_LONGEST_NAME]
    return list(_WORD.finditer(name if name.isascii() else "".join(map(_unaccented, name))))


@lru_cache(maxsize=1 << 16)
def words(name: str) -> tuple[str, ...]:
    """In lower case, split at punctuation, at capitals and around digits."""
    return tuple(word[0].casefold() for word in _find_words(name))


def _singular(word: str) -> str:
    is_plural = word not in _KNOWN and len(word) > 2 and word.endswith("s") and word[:-1] in _KNOWN
    return word[:-1] if is_plural else word


def _roles_of(spelled: list[str]) -> list[Role | None]:
    """Longer phrases are matched first."""
    roles: list[Role | None] = [None] * len(spelled)
    for length in (3, 2, 1):
        for start in range(len(spelled) - length + 1):
            phrase = tuple(spelled[start : start + length])
            if phrase in _ROLES and not any(roles[start : start + length]):
                roles[start : start + length] = [_ROLES[phrase]] * length
    if "oof" in spelled and Role.TRUTH in roles:  # oof_true is the truth of out-of-fold rows
        roles[spelled.index("oof")] = Role.TRUTH
    return roles


@lru_cache(maxsize=1 << 16)
def meaning_of(name: str) -> Meaning:
    name = re.sub(r"\(th=[\d.]+\)$", "", name)  # H2O adds its threshold
    found = _find_words(name)
    spelled = [_singular(word[0].casefold()) for word in found]
    roles = _roles_of(spelled)
    role = next((role for role in Role if role in roles), None)
    if role is None:
        return Meaning(None, name, "*")
    is_rest = [own is None or (own is Role.TRUTH and role in SCORE_ROLES) for own in roles]
    fillers = FILLERS if role is Role.SCORE else FILLERS | STAGE_WORDS
    if all(word in fillers for word, rest in zip(spelled, is_rest, strict=True) if rest):
        return Meaning(role, "", " ".join(spelled))
    places = [at for at, rest in enumerate(is_rest) if rest and spelled[at] not in CODE_WORDS | {"for", "ground"}]
    first, last = places[0], places[-1]
    tag = name[found[first].start() : found[last].end()]
    if not all(is_rest[first:last]):
        tag = " ".join(name[found[at].start() : found[at].end()] for at in places)
    return Meaning(role, tag, " ".join([*spelled[:first], "*", *spelled[last + 1 :]]))


def with_role(names: Iterable[str], *roles: Role | None) -> list[str]:
    return [name for name in names if meaning_of(name).role in roles]


def unrepeated(name: str, names: Container[str]) -> str:
    """A name that a table has twice gets .1 added, by us and by pandas."""
    return name[:-2] if name.endswith(".1") and name[:-2] in names else name


def subject_of(truth: str) -> str:
    """The words that say what a truth column is the truth of: churn, in `churn`, `is_churn` and `true_churn`."""
    own = words(meaning_of(truth).tag)
    return " ".join(own[1:] if own[:1] in (("is",), ("has",)) else own)


def without_subject(tag: str, subject: str) -> str | None:
    """The other words of a tag that mentions the subject, and None for one that does not."""
    own, wanted = words(tag), tuple(subject.split())
    found = _find_words(tag)
    for start in range(len(own)) if wanted else ():
        if own[start : start + len(wanted)] == wanted:
            start_of_is = start - (own[start - 1 : start] in (("is",), ("has",)))
            before, after = tag[: found[start_of_is].start()], tag[found[start + len(wanted) - 1].end() :]
            return f"{before.rstrip(' _.-(')} {after.lstrip(' _.-)')}".strip()
    return None


def frames_of(name: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a name as (text before, label, text after)."""
    found = _find_words(name)[:12]
    starts, ends = [0, *(word.start() for word in found[1:])], [*(word.end() for word in found), len(name)]
    for first, start in enumerate(starts):
        for end in dict.fromkeys(ends[first:]):
            yield name[:start], name[start:end], name[end:]


def names_a_model(name: str) -> bool:
    return any(map(MODEL_WORDS.fullmatch, [wording.squash(name), *words(name)]))


def is_about_a_prediction(name: str) -> bool:
    return not ABOUT_WORDS.isdisjoint(words(name))


def _core(name: str) -> set[str]:
    found = set(words(name)) - KEY_FILLERS
    return {word.removesuffix("id") if word.removesuffix("id") in PEOPLE.split() else word for word in found}


@lru_cache(maxsize=1 << 16)
def hint_of(name: str) -> Hint | None:
    core, is_id = _core(name), not ID_WORDS.isdisjoint(words(name))
    if wording.squash(name) in INDEX_NAMES:
        return Hint.INDEX
    if (is_id or wording.squash(name) == "key") and not core:
        return Hint.CASE
    for hint, known in WHOLE_KEYS.items():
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
    return (plurals | {"family": "families"}).get(noun, f"{noun}s")
