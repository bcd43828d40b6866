"""When two labels are the same class, and when a label is no class at all."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

from clfreport.data.numerals import MISSING, MISSING_OR_CLASS
from clfreport.data.wording import squash

ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")
BOOLEANS = {"true": "1", "false": "0"}
# The second of each pair is the positive class. true and false are read as 1 and 0.
CLEAR_PAIRS = (("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("f", "t"), ("negative", "positive"), ("neg", "pos"))
SPLITS = {
    "train": "train training insample",
    "validation": "val valid validate validation dev",
    "test": "test testing holdout heldout",
}
PADDING = "-100"  # a truth that marks no case
NON_ANSWERS = re.compile(
    r"(abstain|refus|reject|declin|error|exception|fail|invalid|time.?out|skip|unpars).*"
    r"|(i |i'|sorry|as an |cannot|can't).*"
    r"|unknown|unk|unsure|not sure|uncertain|unclear|undecided|undetermined|indeterminate|inconclusive|maybe|idk"
    r"|no.?(answer|response|prediction|label)|-\d+"
)
PUNCTUATION = set('.,;:!?|[]{}<>*"\n')


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?\s*", text, re.ASCII))


def tidy(label: str) -> str:
    """The label as it is shown: 1.0 and 1e0 are 1, while a leading zero marks a code."""
    if is_number(label) and not re.fullmatch(r"\s*(0\d.*|\d+[eE]\d+\s*)", label):
        value = Decimal(label.strip().replace(",", "."))
        return str(int(value)) if value == value.to_integral_value() else label.strip()
    return unicodedata.normalize("NFC", label)


@lru_cache(maxsize=1 << 16)
def spelling(label: str) -> str:
    """Equal for labels that are always one class."""
    bare = label.strip().casefold()
    if code := re.fullmatch(r"label_(0|[1-9]\d*)", bare):  # Hugging Face's name for a class code
        return code[1]
    return BOOLEANS.get(bare) or tidy(label).strip()


def fold(label: str) -> str:
    """Also equal across case, full-width letters, bold, quotes and a final full stop."""
    bare = unicodedata.normalize("NFKC", spelling(label)).strip().casefold()
    if wrapped := re.fullmatch(r"(\*\*|[`\"'])(\w.*)\1\.?", bare):
        bare = wrapped[2]
    return spelling(bare.removesuffix(".") if bare[-2:-1].isalnum() else bare)


def decoder(codes: Mapping[str, str]) -> Callable[[str], str]:
    """Gives a code its class, and leaves any other label as it is."""
    classes = {fold(code): name for code, name in codes.items()}
    return lambda label: classes.get(fold(label), label) if classes else label


def label_key(label: str) -> str:
    """Also equal where a column's name has _ for a label's space."""
    return re.sub(r"(?<=.)[\s_-]+", " ", fold(label))


def folded(labels: Iterable[str]) -> set[str]:
    return {fold(label) for label in labels} - set(MISSING)


def is_whole(label: str) -> bool:
    return bool(re.fullmatch(r"-?\d+", label, re.ASCII))


def has_fractions(labels: Collection[str]) -> bool:
    known = set(labels) - set(MISSING_OR_CLASS)
    return all(map(is_number, known)) and not all(map(is_whole, known))


def clear_pair(labels: Collection[str]) -> tuple[str, str] | None:
    """The conventional (negative, positive) that these folded labels belong to."""
    return next((pair for pair in CLEAR_PAIRS if labels and set(labels) <= set(pair)), None)


def is_closed(labels: Collection[str]) -> bool:
    """Whether the labels are numbers or a clear pair, beside which NA and None are no classes."""
    known = folded(labels) - set(MISSING_OR_CLASS)
    return all(map(is_number, known)) or bool(clear_pair(known))


def missing_among(labels: Collection[str]) -> set[str]:
    """The folded labels that mean nothing here. None may be a class, and so may NA among codes such as EU."""
    if is_closed(labels):
        return set(MISSING + MISSING_OR_CLASS)
    has_codes = any(re.fullmatch(r"[A-Z]{2,5}", label.strip()) for label in labels if fold(label) != "na")
    return set(MISSING + MISSING_OR_CLASS) - ({"none", "na"} if has_codes else {"none"})


def split_of(value: str) -> str | None:
    """Which of train, validation and test a cell names, if any."""
    word = re.sub(r"(set|data|split|fold)?\d*$", "", squash(value))
    return next((split for split, words in SPLITS.items() if word in words.split()), None)


def is_plainly_no_class(label: str, classes: Collection[str]) -> bool:
    """An error, a word like abstain, a negative code, or text that is far from what the classes look like."""
    most_words, longest = max(len(name.split()) for name in classes), max(map(len, classes))
    is_sentence = len(label.split()) > most_words + 1 or len(label) > 2 * longest + 20
    odd_marks = PUNCTUATION.intersection(label) - set("".join(classes))
    is_code = is_whole(label) and any(name.startswith("-") for name in classes)
    return bool(is_sentence or odd_marks or (NON_ANSWERS.fullmatch(label) and not is_code))


class Matcher:
    """Finds the class that a column's name or an option's value refers to."""

    def __init__(self, classes: Iterable[str]) -> None:
        self._found: dict[tuple[int, str], str | None] = {}
        names = set(classes)
        for name in names:
            for key in self._keys(name):
                self._found[key] = None if key in self._found else name
        if pair := clear_pair(folded(names) - set(MISSING_OR_CLASS)):  # among 0 and 1, "positive" can only be 1
            for words in (other for other in CLEAR_PAIRS if len(other[1]) > 1):
                meanings = {pair[side]: word for side, word in enumerate(words)}
                self._found |= {(1, meanings[fold(name)]): name for name in names if fold(name) in meanings}

    @staticmethod
    def _keys(text: str) -> list[tuple[int, str]]:
        loose = re.sub(r"(?<=.)[\s_.\-]+|^[_.]+", "", fold(text))
        return list(enumerate([spelling(text), fold(text), loose.lstrip("0") or loose[:1]]))

    def __call__(self, text: str) -> str | None:
        keys = [*self._keys(text), *self._keys(re.sub(r"(?i)^class[\s_.]*(?=.)", "", text))]
        return next(filter(None, map(self._found.get, keys)), None)
