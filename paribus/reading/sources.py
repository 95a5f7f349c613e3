"""Open a file: unpack it, tell its format, and turn its bytes into text."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Any, Literal

import pyarrow as pa

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.reading.options import ReadOptions, check_bytes, option

CHUNK_BYTES = 1 << 20
LONGEST_LINE = 1 << 24
# In order of preference. Other single-byte encodings can't be told from Windows-1252 in a short file.
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
# Never chosen, but Windows-1252 is not believed if the text is less garbled in one of these.
RIVALS = ["cp1250", "cp932"]
# charset-normalizer's measure of garbled text, above which Windows-1252 is not believed either.
MAX_CHAOS = 0.5

ZIP = b"PK\x03\x04"
XLS = b"\xd0\xcf\x11\xe0"

Format = Literal["text", "workbook", "parquet"]


@dataclass(frozen=True)
class Source:
    """A file that can be read from its start any number of times."""

    file: IO[bytes]
    name: str
    options: ReadOptions

    def format(self) -> Format:
        """Told from the content, because exports are often misnamed."""
        magic = self._magic()
        if magic == b"PAR1":
            return "parquet"
        if magic == XLS or (magic == ZIP and "xl/workbook.xml" in zipfile.ZipFile(self.file).namelist()):
            return "workbook"
        return "text"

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
        if stated := self.options.get("encoding"):
            return stated
        if not (telling := self._telling_bytes()):
            return "utf_8"
        from charset_normalizer import from_bytes

        matches = from_bytes(
            telling, cp_isolation=ENCODINGS + RIVALS, threshold=float("inf"), preemptive_behaviour=False
        )
        chaos = {name: match.chaos for match in matches for name in match.could_be_from_charset}
        encoding = next((name for name in ENCODINGS if name in chaos), None)
        doubted = encoding == "cp1252" and not min(chaos.values()) == chaos["cp1252"] < MAX_CHAOS
        if encoding is None or doubted:
            raise not_text()
        return encoding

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

    def _telling_bytes(self) -> bytes:
        """Whole lines from where the file first leaves ASCII, which can be far from its start."""
        with self._unpacked() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                if not chunk.isascii():
                    chunk += stream.readline(LONGEST_LINE)
                    # In UTF-16 and UTF-32, the line's end is cut in the middle of a character.
                    return chunk + b"\0" * (-len(chunk) % 4) if b"\0" in chunk[:100] else chunk
        return b""

    def _magic(self) -> bytes:
        self.file.seek(0)
        magic = self.file.read(4)
        self.file.seek(0)
        return magic

    @contextmanager
    def _unpacked(self) -> Iterator[IO[bytes]]:
        magic = self._magic()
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


def not_text() -> ParibusError:
    return ParibusError(
        "It is not a workbook, Parquet, or text in the expected encoding. If it is text, save it as UTF-8 "
        f"or name its encoding, such as {option('encoding', 'cp1250')} for Central European languages "
        "or 'cp932' for Japanese."
    )


def whole_line(text: IO[str]) -> str:
    """The rest of the current line, within a bound on memory."""
    line = text.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise ParibusError(f"A line is over {LONGEST_LINE:,} characters long. Put each row on its own line.")
    return line
