"""A folder of parts, as Spark, Polars, Dask and Hugging Face write them."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from clfreport.data import wording
from clfreport.data.errors import InputError
from clfreport.data.origins import Origin
from clfreport.inputs.formats.table import HEAD_ROWS, Kind, Table, Wanted, concatenated

PART_SUFFIXES = (
    (".parquet", ".parq", ".pq", ".arrow", ".feather"),
    (".csv", ".tsv", ".jsonl", ".part", ".gz", ".bz2", ".zst"),
    ("", ".json"),
)
VERSIONED = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
PART = "file in the folder"


def find_parts(folder: Path) -> list[Path]:
    """Without the markers and checksums that Spark leaves, and the earlier states that Hugging Face caches."""
    for mark, kind in VERSIONED.items():
        if any(chain(folder.glob(mark), folder.glob(f"*/{mark}"))):
            raise InputError(
                f"{folder.name} holds a {kind} table, whose files include rows that were deleted. Read its current "
                "version with Spark or that format's own library, and give clfreport the DataFrame or a copy of it."
            )
    files = [file for file in folder.rglob("*") if file.is_file() and file.stat().st_size]
    files = [file for file in files if not any(step.startswith((".", "_")) for step in file.relative_to(folder).parts)]
    files = [file for file in files if not file.match("cache-*.arrow")]
    for suffixes in PART_SUFFIXES:
        if parts := [file for file in files if file.suffix.lower() in suffixes]:
            return sorted(parts, key=lambda part: wording.natural_order(part.as_posix()))
    raise InputError(f"The folder {folder.name} has no rows: it holds no Parquet, Arrow, CSV or JSON Lines file.")


class FolderTable(Table):
    """Folders named key=value give columns, spelled as they are. So do the files' names, which may be models."""

    def __init__(self, origin: Origin, parts: list[Table]) -> None:
        self._parts: dict[Table, dict[str, str]] = {}
        for part in [part for part in parts if len(part.head)] or parts[:1]:
            assert origin.path and part.origin.path
            place = part.origin.path.relative_to(origin.path)
            keys = dict(unquote(step).split("=", 1) for step in place.parts[:-1] if "=" in step)
            keys = keys or {PART: place.as_posix().removesuffix("".join(place.suffixes[-2:]))}
            self._parts[part] = {key: value.replace("__HIVE_DEFAULT_PARTITION__", "") for key, value in keys.items()}
        first = next(iter(self._parts))
        names = list(dict.fromkeys([*first.names, *self._parts[first]]))
        for part, keys in self._parts.items():
            if {*part.names, *keys} != set(names):
                raise InputError(
                    f"{first.origin.name} and {part.origin.name} have different columns, so {origin.name} is not one "
                    "table. To compare files, give each one's path."
                )
        heads = [self._with_keys(part, part.head, names) for part in islice(self._parts, 200)]
        super().__init__(origin, concatenated(heads)[:HEAD_ROWS], sum(part.rows for part in self._parts))
        self.named_columns.discard(PART)
        self.added_columns = (PART,) if PART in names else ()

    def _with_keys(self, part: Table, table: pa.Table, names: Iterable[str]) -> pa.Table:
        keys = self._parts[part]
        return pa.table(
            {name: table[name] if name in part.names else pa.repeat(keys[name], len(table)) for name in names}
        )

    def _own(self, part: Table, wanted: Wanted) -> Wanted:
        return {name: kind for name, kind in wanted.items() if name in part.names} or {part.names[0]: Kind.TEXT}

    def _read(self, wanted: Wanted) -> pa.Table:
        try:
            return self._gathered(self._with_keys(p, p._read(self._own(p, wanted)), wanted) for p in self._parts)
        finally:  # a part may have turned out too large
            self.rows = max(self.rows, sum(part.rows for part in self._parts))

    def _batches(self, wanted: Wanted, rows: int) -> Iterator[pa.Table]:
        for part in self._parts:
            for batch in part._batches(self._own(part, wanted), rows):
                yield self._with_keys(part, batch, wanted)
