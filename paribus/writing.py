"""An output file that appears whole or not at all."""

import os
import secrets
import signal
import stat
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from paribus.explain_core.utils.errors import ParibusError


def check_output(path: Path, inputs: Iterable[Path], suffixes: Sequence[str] = ()) -> None:
    """Call this before any work is done, since that may take a while."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise ParibusError(f"Can't write {path}: its name must end in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise ParibusError(f"Can't write {path}: there is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise ParibusError(f"Can't write {path}: it is not a regular file.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise ParibusError(f"{path} is one of the inputs. Give the output another name.")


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
