"""A text file, possibly compressed: its encoding, its first lines and its size."""

import io
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
lazy from bs4.dammit import UnicodeDammit

from clfreport.data.errors import InputError
from clfreport.data.limits import MAX_JSON_BYTES, MAX_ROW_BYTES
from clfreport.data.numerals import any_match
from clfreport.data.origins import Origin
from clfreport.inputs.cells.columns import plain

COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}
SINGLE_BYTE = ("windows-1252", "latin-1")
GARBLED = r"[\x80-\x9fƒ]|[^\x00-\x7f]{3}|[Â-ô][\xa0-¿]|[^\x00-\x7f«“„‘][^\x00-\x7f\pL»”’]"
START_BYTES, START_LINES, PIECE_BYTES = 1 << 17, 100, 1 << 22


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, encoding: str | None) -> Decoded:
    if data.isascii() and not encoding:  # which spares a slow import
        return Decoded(data.decode(), "utf-8")
    found = UnicodeDammit(data, user_encodings=[encoding] if encoding else ["utf-8", *SINGLE_BYTE])
    return Decoded(found.unicode_markup or "", found.original_encoding or "utf-8")


class TextFile:
    def __init__(self, origin: Origin, magic: bytes, encoding: str | None) -> None:
        self.origin, self._given = origin, encoding
        self.compression = next((name for mark, name in COMPRESSIONS.items() if magic.startswith(mark)), None)
        with pa.OSFile(str(origin.path)) as raw, pa.input_stream(raw, self.compression) as stream:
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
        self.start, self.encoding = decode(data, encoding)
        if self.start.count("\0", 0, 200) > 2:
            raise InputError(
                f"{origin.name} is not in a known format. Save it as CSV, Excel, Parquet, Feather or JSON."
            )

    def open(self) -> pa.NativeFile:
        return pa.input_stream(str(self.origin.path), self.compression)

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.open(), self.whole_encoding, errors="replace")

    def count(self, *marks: bytes) -> list[int]:
        """Each mark must end in the first. In UTF-16 this also counts halves of other characters."""
        counts = [0] * len(marks)
        with self.open() as stream:
            for piece in iter(partial(stream.read, 1 << 20), b""):
                if marks[0] in piece:
                    counts = [count + piece.count(mark) for count, mark in zip(counts, marks, strict=True)]
        return counts

    def check_legible(self, labels: pa.ChunkedArray, encoding: str) -> None:
        """Any bytes can be read as Windows-1252, but other encodings then give names that no language has."""
        if encoding in SINGLE_BYTE and not self._given and any_match(plain(labels), GARBLED):
            raise InputError(
                f"{self.origin.name} is not in UTF-8 or Windows-1252, or mixes the two, so its labels cannot be read. "
                "Save it as UTF-8, or name its encoding, such as shift_jis, with the encoding option."
            )

    @cached_property
    def whole_encoding(self) -> str:
        """The first accent may come late."""
        if self._given or self.encoding != "utf-8":
            return self.encoding
        with io.BufferedReader(self.open()) as stream:
            pieces = iter(lambda: stream.read(PIECE_BYTES) + stream.readline(MAX_ROW_BYTES), b"")
            found = (decode(piece, None).encoding for piece in pieces)
            return next((encoding for encoding in found if encoding != "utf-8"), "utf-8")

    def read(self) -> str:
        with self.open() as stream:
            data = b"".join(islice(iter(partial(stream.read, PIECE_BYTES), b""), MAX_JSON_BYTES // PIECE_BYTES + 2))
        if len(data) > MAX_JSON_BYTES:
            raise InputError(
                f"{self.origin.name} is past the limit of {MAX_JSON_BYTES:,} bytes. Save it as JSON Lines."
            )
        return decode(data, self._given).text
