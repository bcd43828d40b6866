"""A text file, possibly compressed: its encoding, its first lines and its size."""

import io
from functools import partial
from typing import NamedTuple

import pyarrow as pa
from bs4.dammit import UnicodeDammit

from clfreport.data.errors import InputError
from clfreport.data.limits import MAX_ROW_BYTES
from clfreport.data.predictions import Origin

COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}
START_BYTES, START_LINES = 1 << 17, 100


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes) -> Decoded:
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return Decoded(found.unicode_markup or "", found.original_encoding or "utf-8")


class TextFile:
    def __init__(self, origin: Origin, magic: bytes) -> None:
        self.origin = origin
        self._compression = next((name for mark, name in COMPRESSIONS.items() if magic.startswith(mark)), None)
        with pa.OSFile(str(origin.path)) as raw, pa.input_stream(raw, self._compression) as stream:
            data = b""
            while (more := stream.read(max(START_BYTES, len(data)))) and len(data) < MAX_ROW_BYTES:
                data += more
                if len(data) >= START_BYTES and max(map(data.count, (b"\n", b"\r"))) > START_LINES:
                    break
            self.is_whole = not more
            self.line_count = max(map(data.count, (b"\n", b"\r"))) * raw.size() // max(1, raw.tell())
        end = max(data.rfind(b"\n"), data.rfind(b"\r"))
        if not self.is_whole and end > 0:
            data = data[: end + end % 2]  # whole lines, and whole UTF-16 units
        self.start, self.encoding = decode(data)
        if self.start.count("\0", 0, 200) > 2:
            raise InputError(
                f"{origin.name} is not in a known format. Save it as CSV, Excel, Parquet, Feather or JSON."
            )

    def open(self) -> pa.NativeFile:
        return pa.input_stream(str(self.origin.path), self._compression)

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.open(), self.encoding, errors="replace")

    def count(self, byte: bytes) -> int:
        """In UTF-16 this also counts halves of other characters."""
        with self.open() as stream:
            return sum(piece.count(byte) for piece in iter(partial(stream.read, 1 << 20), b"") if byte in piece)

    def read(self) -> Decoded:
        with self.open() as stream:
            return decode(stream.read())
