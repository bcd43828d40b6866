"""Names and counts as a reader should see them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e"
    r"\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)


def visible(text: str) -> str:
    """With escapes in place of characters that could move a terminal's cursor, reverse text or break XML."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return visible(re.sub(r"\r?\n|\t", " ", text))


def count(value: float) -> str:
    """A count. Weighted counts are fractions, which matter only when they are small."""
    return f"{value:,.0f}" if abs(value) >= 10 or abs(value - round(value)) < 1e-9 else f"{value:.2g}"


def counted(value: float, noun: str, plural: str = "") -> str:
    return f"{count(value)} {noun if count(value) == '1' else plural or noun + 's'}"


def named(name: str) -> str:
    return f"“{name}”"


def width(text: str) -> int:
    """In Latin letters. A Chinese, Japanese or Korean character is as wide as two."""
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def squash(name: str) -> str:
    """Equal for names that differ only in case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def short(name: str, most: int) -> str:
    """Cut from the middle, since long names often differ only at one end."""
    name = one_line(name)
    most = most if name.isascii() else most * len(name) // width(name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-max(1, (most - 1) // 2) :]}"


def _shared_start(names: list[str]) -> int:
    return next((at for at, letters in enumerate(zip(*names, strict=False)) if len(set(letters)) > 1), 0)


def short_names(names: Iterable[str], most: int) -> list[str]:
    """Where the usual cut makes any alike, they keep the part in which they differ, or failing that get numbers."""
    names = list(names)
    start, end = _shared_start(names), _shared_start([name[::-1] for name in names])
    cores = ([f"…{name[max(0, start - edge) : len(name) - max(0, end - edge)]}…" for name in names] for edge in (4, 1))
    for parts in (names, *cores):
        shown = [short(name, most) for name in parts]
        if len(set(shown)) == len(shown):
            return shown
    return [f"{short(name, most - 3)} {position}" for position, name in enumerate(names, 1)]


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def natural_order(name: str) -> tuple[object, ...]:
    """A sort key that puts 2 before 10, and numbers before words."""
    if re.fullmatch(r"-?\d+(\.\d+)?", name):
        return (0, float(name), name)
    parts = re.split(r"(\d+)", name.casefold())
    return (1, [int(part) if at % 2 else part for at, part in enumerate(parts)], name)


def unique_names(names: Iterable[object]) -> list[str]:
    """Trimmed, with repeats numbered as pandas does: y, y.1."""
    result: dict[str, None] = {}
    for position, raw in enumerate(names):
        name = base = str(raw).strip() or f"Unnamed: {position}"
        repeat = 0
        while name in result:
            repeat += 1
            name = f"{base}.{repeat}"
        result[name] = None
    return list(result)
