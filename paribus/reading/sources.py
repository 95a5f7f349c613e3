"""Open a file: unpack it, tell its format, and turn its bytes into text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any

import chardet
import pyarrow as pa

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.reading.notes import Fix, Note, ReadError
from paribus.reading.options import ReadOptions, check_bytes

CHUNK_BYTES = 1 << 18
MAX_LINE = 16_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp1250", "cp1254", "cp1251", "cp932", "gbk"]
ZIP = b"PK\x03\x04"
# How the files of each format begin.
_SIGNATURES = {
    "Parquet": rb"PAR1",
    "Feather": rb"ARROW1\0\0|FEA1",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "ARFF": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*+)*+@relation\s",
    "workbook": rb"\xd0\xcf\x11\xe0",
}


@dataclass(frozen=True)
class Source:
    """A file that can be read from its start any number of times, and the notes that reading it has given."""

    file: IO[bytes]
    name: str
    options: ReadOptions
    notes: list[Note] = field(default_factory=list)

    def format(self) -> str:
        """Told from the content, because exports are often misnamed."""
        start = self._start(CHUNK_BYTES)
        if start.startswith(ZIP) and "xl/workbook.xml" in zipfile.ZipFile(self.file).namelist():
            return "workbook"
        return next((name for name, signature in _SIGNATURES.items() if re.match(signature, start)), "text")

    def check_size(self) -> None:
        """Refuse a file that is too large, before any of it is kept in memory."""
        if self.options.get("max_bytes") is None:
            return
        check_bytes(self.file.seek(0, io.SEEK_END), self.options)
        if self.format() == "text":
            with self._unpacked() as stream:
                size = 0
                while chunk := stream.read(CHUNK_BYTES):
                    size += len(chunk)
                    check_bytes(size, self.options)

    def encoding(self) -> str:
        """The stated encoding, or else the one that chardet finds for the words that are not ASCII."""
        if stated := self.options.get("encoding"):
            return stated
        with self._unpacked() as stream:
            chunks = iter(lambda: stream.read(CHUNK_BYTES) + stream.readline(CHUNK_BYTES), b"")
            sample = b"".join(islice((chunk for chunk in chunks if not chunk.isascii()), 4))
        words = [word for word in dict.fromkeys(re.split(rb'[,;|"\d\t\r\n]+', sample)) if not word.isascii()]
        found = chardet.detect(b" ".join(words), include_encodings=ENCODINGS)["encoding"]
        if found is None:
            raise not_text()
        if not found.lower().startswith("utf-8"):
            shown = [word[:40].decode(found, "replace") for word in words[:3] if b"\0" not in word]
            text = f"The text is read as {found}{', with words such as ' * bool(shown)}{listing(shown)}."
            other = "cp1250" if found.endswith("1252") else "cp1252"
            self.notes.append(Note(text, (Fix("encoding", other, "try another encoding"),)))
        return found

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        """The text, with its line ends as they are."""
        with self._unpacked() as stream:
            text = io.TextIOWrapper(stream, encoding, newline="")
            try:
                yield text
            except UnicodeError:
                raise not_text() from None
            finally:
                if not text.closed:
                    text.detach()  # Else it would close the caller's file.

    def _start(self, size: int) -> bytes:
        self.file.seek(0)
        start = self.file.read(size)
        self.file.seek(0)
        return start

    @contextmanager
    def _unpacked(self) -> Iterator[IO[bytes]]:
        magic = self._start(4)
        with ExitStack() as stack:
            stream: Any = self.file
            if magic.startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            elif magic.startswith(b"BZh") and magic[3:].isdigit():
                stream = stack.enter_context(bz2.open(stream))
            elif magic == b"\xfd7zX":
                stream = stack.enter_context(lzma.open(stream))
            elif magic == b"\x28\xb5\x2f\xfd":
                stream = stack.enter_context(
                    io.BufferedReader(pa.CompressedInputStream(_Lent(stream), "zstd"))
                )
            elif magic == ZIP:
                stream = stack.enter_context(_only_member(zipfile.ZipFile(stream)))
            yield stream


class _Lent(io.RawIOBase):
    """A view of a file for Arrow, which closes what it is given."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def readable(self) -> bool:
        return True


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    # macOS adds a folder of its own to every archive.
    names = [
        name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")
    ]
    if len(names) != 1:
        raise ParibusError(f"The archive must hold one CSV or JSON Lines file, but holds {listing(names)}.")
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # A password, or a rare compression.
        raise ParibusError(f"Unpack the archive first: {error}.") from None


def not_text() -> ReadError:
    return ReadError(
        "It is neither a table in a known format nor text in one encoding. If it is text, save it as UTF-8.",
        Fix("encoding", "cp1250", "try the Central European encoding"),
    )


def whole_lines(text: IO[str], size: int = 0) -> str:
    """At least `size` characters, up to the end of a line."""
    start = text.read(size)
    room = MAX_LINE - (len(start) - 1 - max(start.rfind("\n"), start.rfind("\r")))
    rest = text.readline(room + 2)
    if len(rest.rstrip("\r\n")) > room:
        raise ParibusError(f"A line is over {MAX_LINE:,} characters long. Put each row on its own line.")
    return start + rest
