"""Stated limits. Input past one is refused at once."""

from clfreport.data.errors import InputError

MAX_CLASSES = 5_000
MAX_GRADES = 101
MAX_COLUMNS = 50_000
MAX_LABEL_CHARACTERS = 1_000
MAX_ROW_BYTES = 4_000_000
MAX_JSON_BYTES = 500_000_000
MAX_GROUPS = 2_000
MAX_SEARCHED = 1_000
MAX_MODELS = 1_000


LARGEST_NUMBER, SMALLEST_WEIGHT = 1e30, 1e-30  # past these, sums of squares and their products overflow


def check_limit(found: int, limit: int, what: str, remedy: str) -> None:
    if found > limit:
        raise InputError(f"Found {found:,} {what}; the limit is {limit:,}. {remedy}")
