"""The one parser of numbers, for cells, conditions and options. `where` names the place, for a message."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from clfreport.data.errors import InputError, quote

MISSING = ("", "nan", "null", "<na>", "#n/a", "\\n", "#div/0!", "#value!", "#num!", "#ref!")
MISSING_OR_CLASS = ("na", "n/a", "none", "?", "-", ".")


def any_match(text: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _with_decimal_points(text: pa.ChunkedArray, where: str) -> pa.ChunkedArray:
    if any_match(text, r"\d,\d{3}[.,]"):
        return pc.replace_substring_regex(text, r",(\d{3})", r"\1")
    if any_match(text, r"\d\.\d{3}[.,]"):
        text = pc.replace_substring_regex(text, r"\.(\d{3})", r"\1")
        return pc.replace_substring(text, ",", ".")
    with_comma = text.filter(pc.match_substring(text, ","))
    if len(with_comma) and pc.all(pc.match_substring_regex(with_comma, r"^-?[1-9]\d{0,2},\d{3}$")).as_py():
        raise InputError(
            f"{where} holds {quote(with_comma[0])}, where the comma could mark decimals or "
            "thousands. Save the numbers with a decimal point and no thousands mark."
        )
    return pc.replace_substring(text, ",", ".")


def parse_numbers(column: pa.ChunkedArray, where: str) -> pa.ChunkedArray:
    with suppress(pa.ArrowInvalid):
        return column.cast(pa.float64())
    text = pc.utf8_lower(pc.utf8_trim_whitespace(column))
    text = pc.if_else(pc.is_in(text, pa.array(MISSING + MISSING_OR_CLASS)), None, text)
    if any_match(text, r"[^!-~]"):
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
        text = pc.replace_substring_regex(text, r" (\d{3}|%)", r"\1")
    text = pc.replace_substring(_with_decimal_points(text, where), "%", "e-2")
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        number = pc.match_substring_regex(text, r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$")
        raise InputError(
            f"{where} should have numbers, but has {quote(column[pc.index(number, False).as_py()])}. "
            "Correct it, or if it is in a column, empty it or name another."
        ) from None


def to_number(text: str, where: str) -> float:
    number = parse_numbers(pa.chunked_array([[text]]), where)[0].as_py()
    if number is None:
        raise InputError(f"{where} needs a number, not {quote(text)}.")
    return float(number)
