"""Numbers and names as a reader should see them."""

import math
import re
from collections.abc import Iterable, Sequence

MOST_DECIMALS = 4


def decimals(low: float | None, high: float | None) -> int:
    """How many decimals an interval supports: the last is the first one that is in doubt."""
    if low is None or high is None or high <= low:
        return 3
    return min(MOST_DECIMALS, max(0, -math.floor(math.log10((high - low) / 2))))


def number(value: float, places: int = 2, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}z,.{places}f}".replace("-", "−")


def percent(share: float, places: int = 0) -> str:
    """A percentage that is never rounded to 0% or 100%, which would read as never or always."""
    step = 10.0**-places
    if 0 < share * 100 <= step / 2:
        return f"<{step:.{places}f}%"
    if 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:.{places}f}%"
    return number(share * 100, places) + "%"


def rate(share: float) -> str:
    """A counted share, with a decimal or two only near 0% and 100%."""
    margin = min(share, 1 - share)
    return percent(share, 0 if margin <= 0 or margin >= 0.0095 else 1 if margin >= 0.00095 else 2)


def count(value: float) -> str:
    """A count. Weighted counts are fractions, which matter only when they are small."""
    return f"{value:,.0f}" if abs(value) >= 10 or value == round(value) else f"{value:.2g}"


def counted(value: float, noun: str, plural: str = "") -> str:
    return f"{count(value)} {noun if value == 1 else plural or noun + 's'}"


def exact(value: float) -> str:
    return f"{value:.12g}".replace("-", "−")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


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
            name = f"{base}.{(repeat := repeat + 1)}"
        result[name] = None
    return list(result)
