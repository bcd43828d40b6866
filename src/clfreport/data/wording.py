"""Names and counts as a reader should see them."""

import re
from collections.abc import Iterable, Sequence


def count(value: float) -> str:
    """A count. Weighted counts are fractions, which matter only when they are small."""
    return f"{value:,.0f}" if abs(value) >= 10 or abs(value - round(value)) < 1e-9 else f"{value:.2g}"


def counted(value: float, noun: str, plural: str = "") -> str:
    return f"{count(value)} {noun if count(value) == '1' else plural or noun + 's'}"


def named(name: str) -> str:
    return f"“{name}”"


def short(name: str, most: int) -> str:
    """Cut from the middle, since long names often differ only at one end."""
    name = re.sub(r"[\x00-\x1f\x7f]+", " ", name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-((most - 1) // 2) :]}"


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
