"""Commands and servers that a benchmark starts, and the memory that they take."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from threading import Event, Thread

import psutil

from benchmarks.speed.peers import ROOT

HOST = "127.0.0.1"
PARIBUS = [sys.executable, "-m", "paribus"]
PATIENCE_SECONDS = 300


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def serve_command(files, port):
    return serve_table(files.arguments, port)


def serve_table(arguments, port):
    return [*PARIBUS, "serve", *arguments, "--host", HOST, "--port", port, "--no-browser"]


@contextmanager
def started(command, folder=ROOT):
    """A process that ends with the block. Its output is shown only if the block fails."""
    # Without cached bytecode, which pip has written for the peers, each start would compile Paribus anew.
    unwanted = ("PARIBUS_", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    with (
        TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            [*map(str, command)], cwd=folder, env=environment, stdout=log, stderr=log
        ) as process,
    ):
        try:
            yield process
        except Exception:
            log.seek(0)
            print(log.read()[-3000:], file=sys.stderr)
            raise
        finally:
            process.terminate()


def finish(process):
    if process.wait(PATIENCE_SECONDS):
        raise subprocess.CalledProcessError(process.returncode, "paribus")


def await_port(process, port):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError), socket.create_connection((HOST, port)):
            return
        time.sleep(0.02)
    raise RuntimeError(f"No server came up on port {port}.")


def resident(process):
    """The bytes in memory of a process and its children."""
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        return sum(one.memory_info().rss for one in (parent, *parent.children(recursive=True)))
    return 0


def processor_seconds(process):
    """What a process and its children have used so far."""
    parent = psutil.Process(process.pid)
    return sum(sum(one.cpu_times()[:2]) for one in (parent, *parent.children(recursive=True)))


@contextmanager
def watching_memory(process):
    """A list that gains a reading every 25 ms. The system's own peak would count the parent's too."""
    readings, done = [], Event()

    def watch():
        while not done.wait(0.025):
            readings.append(resident(process))

    Thread(target=watch, daemon=True).start()
    try:
        yield readings
    finally:
        done.set()
