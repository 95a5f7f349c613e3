"""Open a file: unpack it, tell its format, and turn its bytes into text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.reading.notes import Fix, Note, ReadError
from paribus.reading.options import ReadOptions

CHUNK_BYTES = 1 << 18
MAX_COLUMNS = 25_000
MAX_LINE = 16_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "iso8859-2", "cp932", "cp949", "gbk", "big5"]
ENCODINGS += [f"cp{page}" for page in range(1250, 1257)]
NOT_TEXT = "It is neither a table in a known format nor text in one encoding. Save any text as UTF-8."
TRY_CP1250 = Fix("encoding", "cp1250", "try the Central European encoding")
_ROW_WORDS = {"CSV": "line", "JSON Lines": "line", "JSON array": "record"}
# How the files of each format begin.
_SIGNATURES = {
    "Parquet": rb"PAR1",
    "Feather": rb"ARROW1\0\0|FEA1",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "ARFF": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*+)*+@relation\s",
    "Excel": rb"\xd0\xcf\x11\xe0",
}


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not re.search("^__MACOSX/|/$", name)]
    if len(names) != 1:
        raise ParibusError(f"The archive must hold one CSV or JSON Lines file, but holds {listing(names)}.")
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # A password, or a rare compression.
        raise ParibusError(f"Unpack the archive first: {error}.") from None


_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d": bz2.open,
    rb"\xfd7zX": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
    rb"PK\x03\x04": _only_member,
}


class Source:
    """A file that can be opened any number of times, and the notes that reading it has given."""

    def __init__(self, content: Path | bytes, name: str, options: ReadOptions) -> None:
        self._content, self.name, self.options = content, name, options
        self.skip = set(options.get("skip") or ())
        self.notes: list[Note] = []
        with self.open() as file:
            self._start = file.read(CHUNK_BYTES)
            self.check_limits(size=file.seek(0, io.SEEK_END))

    def open(self) -> IO[bytes]:
        return io.BytesIO(self._content) if isinstance(self._content, bytes) else self._content.open("rb")

    def check_limits(self, *, size: int = 0, cells: int = 0, columns: int = 0) -> None:
        if columns > MAX_COLUMNS:
            raise ParibusError(f"It has over {MAX_COLUMNS:,} columns. Keep only those that the model uses.")
        if (limit := self.options.get("max_bytes")) is not None and size > limit:
            raise ParibusError(f"Unpacked, it is over the limit of {limit:,} bytes. Use fewer rows.")
        if (limit := self.options.get("max_cells")) is not None and cells > limit:
            raise ParibusError(f"It is over the limit of {limit:,} cells. Use fewer rows or columns.")

    def place(self, line: int) -> str:
        """What to call a row in a message."""
        return f"{_ROW_WORDS.get(self.format, 'row')} {line}"

    @cached_property
    def format(self) -> str:
        """Told from the content, because exports are often misnamed."""
        if self._start.startswith(b"PK\x03\x04"):
            with self.open() as file:
                if "xl/workbook.xml" in zipfile.ZipFile(file).namelist():
                    return "Excel"
        for name, signature in _SIGNATURES.items():
            if re.match(signature, self._start):
                return name
        if self.options.get("max_bytes") is not None:  # Refuse it before any of it is kept in memory.
            for size in accumulate(map(len, self._chunks())):
                self.check_limits(size=size)
        with self.text() as text:
            start = "".join(text.read(200).removeprefix("\ufeff").split())
        if re.search(r"(?i)\.(json|jsonl|ndjson)(\.\w+)?$", self.name) or start.startswith(('{"', '[{"')):
            return "JSON array" if start.startswith("[") else "JSON Lines"
        return "CSV"

    @cached_property
    def encoding(self) -> str:
        """The stated encoding, or else the one that chardet finds."""
        if stated := self.options.get("encoding"):
            return stated
        # chardet judges by language, so the digits and English names of a table would mislead it.
        sample = b"".join(islice((chunk for chunk in self._chunks() if not chunk.isascii()), 4))
        words = [word for word in dict.fromkeys(re.split(rb'[,;|"\d\t\r\n]+', sample)) if not word.isascii()]
        found = chardet.detect(b" ".join(words), include_encodings=ENCODINGS)["encoding"]
        if found is None:
            raise ReadError(NOT_TEXT, TRY_CP1250)
        if not found.lower().startswith("utf-8"):
            shown = [word[:40].decode(found, "replace") for word in words[:3] if b"\0" not in word]
            text = f"The text is read as {found}{', with words such as ' * bool(shown)}{listing(shown)}."
            other = "cp1250" if found.endswith("1252") else "cp1252"
            self.notes.append(Note(text, (Fix("encoding", other, "try another encoding"),)))
        return found

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text, with its line ends as they are."""
        with self.open() as file, io.TextIOWrapper(self._unpacked(file), self.encoding, newline="") as text:
            try:
                yield text
            except UnicodeError:
                raise ReadError(NOT_TEXT, TRY_CP1250) from None

    def _unpacked(self, file: IO[bytes]) -> IO[bytes]:
        return next((opens(file) for start, opens in _OPENERS.items() if re.match(start, self._start)), file)

    def _chunks(self) -> Iterator[bytes]:
        with self.open() as file, self._unpacked(file) as stream:
            yield from iter(lambda: stream.read(CHUNK_BYTES) + stream.readline(CHUNK_BYTES), b"")


def whole_lines(text: IO[str], size: int = 0) -> str:
    """At least `size` characters, up to the end of a line, without a byte-order mark."""
    start = text.read(size)
    room = MAX_LINE - (len(start) - 1 - max(start.rfind("\n"), start.rfind("\r")))
    rest = text.readline(room + 2)
    if len(rest.rstrip("\r\n")) > room:
        raise ParibusError(f"A line is over {MAX_LINE:,} characters long. Put each row on its own line.")
    return (start + rest).removeprefix("\ufeff")
