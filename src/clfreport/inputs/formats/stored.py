"""A JSON result that is given as the baseline."""

import json
from collections.abc import Mapping
from contextlib import suppress

from clfreport.data.errors import InputError, quote
from clfreport.data.origins import Origin, Stored

LARGEST_RESULT = 200_000_000  # bytes


def read_stored(origin: Origin, source: object) -> Stored | None:
    """None for anything that is not one, such as predictions."""
    if origin.path and origin.path.is_file() and origin.path.stat().st_size < LARGEST_RESULT:
        with suppress(ValueError, RecursionError):
            source = json.loads(origin.path.read_bytes())
    if not isinstance(source, Mapping) or "schema_version" not in source:
        return None
    if source["schema_version"] != 1:
        raise InputError(f"The baseline has schema_version {quote(source['schema_version'])}. Upgrade clfreport.")
    return Stored(origin.name if origin.path else "the stored result", source)
