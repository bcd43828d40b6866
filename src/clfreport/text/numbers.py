"""Number formats."""

import math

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


def exact(value: float) -> str:
    return f"{value:.12g}".replace("-", "−")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
