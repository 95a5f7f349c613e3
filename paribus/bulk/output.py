"""An output file that appears whole or not at all."""

import os
import secrets
import signal
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from paribus.explain_core.errors import ParibusError
from paribus.explain_core.spreadsheet import as_text

_SUFFIXES = (".csv", ".parquet")


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise ParibusError(f"Can't write {path}: its name must end in {' or '.join(_SUFFIXES)}.")
    if path.exists() and not path.is_file():
        raise ParibusError(f"Can't write {path}: it is not a regular file.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise ParibusError(f"{path} is one of the inputs. Give the output another name.")


@contextmanager
def table_writer(file: IO[bytes], suffix: str, schema: pa.Schema) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Gives a function that appends rows, as CSV or as Parquet."""
    from pyarrow.csv import CSVWriter
    from pyarrow.parquet import ParquetWriter

    is_csv = suffix.lower() == ".csv"
    if is_csv:
        header = as_text(pd.Series(schema.names, dtype=object))
        schema = pa.schema(zip(header, schema.types, strict=True))

    def write(rows: pd.DataFrame) -> None:
        columns = [pa.array(as_text(values) if is_csv else values) for _, values in rows.items()]
        writer.write_table(pa.table(columns, names=schema.names).cast(schema))

    with (CSVWriter if is_csv else ParquetWriter)(file, schema) as writer:
        yield write


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file beside `path`, which takes its place if all goes well and is removed if not."""
    target = path.resolve()  # a symbolic link stays one
    draft = target.with_name(f".paribus-{secrets.token_hex(6)}.part")
    with _unwinding_on_signals():
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))  # a private file stays private
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:
            raise ParibusError(f"Can't write {path}: {error.strerror or error}.") from error
        finally:
            if draft.exists():
                draft.unlink()


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """By default these signals end the process on the spot, with no chance to clean up."""

    def leave(number: int, frame: Any) -> None:
        raise SystemExit(128 + number)

    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ():
            number = getattr(signal, name, None)
            if number is not None and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, leave))
        yield
