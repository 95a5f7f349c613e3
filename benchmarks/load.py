"""Many users at once, on a server that this script starts on loopback.

Run it with `python -m benchmarks.load`. It fails on any error, and on any result that is not the user's own.
With `--against COMMIT`, that commit takes the same changes first, in an environment of its own.
"""

import argparse
import io
import math
import subprocess
import sys
import tarfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from importlib.metadata import version
from urllib.parse import urlencode

import numpy as np
import orjson
import pandas as pd
import requests

import paribus
from benchmarks.speed import processes
from benchmarks.speed.peers import ROOT
from benchmarks.speed.timing import duration, markdown, megabytes, section
from paribus import demos

DEMO = "apartments"
_POLL_SECONDS = 0.2
_WARM_UP = 3
_SHARED = ("dash", "gunicorn", "numba", "numpy", "pandas", "psutil", "requests", "scikit-learn", "scipy")


class Foreign(Exception):
    """A reply that does not belong to the request."""


def wsgi():
    return paribus.create_app(demos.load(DEMO)).server


def checkout(commit):
    """A folder with that commit's files, and the Python that has it installed. Made on first use."""
    folder = ROOT / "build" / "commits" / commit
    python = folder / ".venv" / "bin" / "python"
    if not (receipt := folder / "installed").exists():
        print(f"Installing commit {commit} in {folder}", file=sys.stderr)
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        # The same versions on both sides, so that both fit the same model and differ only in Paribus.
        shared = [f"{name}=={version(name)}" for name in _SHARED]
        subprocess.run([sys.executable, "-m", "venv", folder / ".venv"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-e", folder, *shared], check=True)
        receipt.touch()
    return folder, python


def server_command(python, port, gunicorn):
    if not gunicorn:
        return [
            python,
            "-m",
            "paribus",
            "demo",
            DEMO,
            "--host",
            processes.HOST,
            "--port",
            port,
            "--no-browser",
        ]
    options = ["--workers", 2, "--timeout", 120, "--bind", f"{processes.HOST}:{port}"]
    return [python, "-m", "gunicorn", *options, "benchmarks.load:wsgi()"]


def script(explainer, seed, changes):
    """One user's links, each a change from the last, with the prediction that Python gives for each."""
    rng, table = np.random.default_rng(seed), explainer.context.table.data
    row, k, edits, steps = rng.integers(len(table)), 50, {}, []
    for kind in rng.choice(["row", "k", "edit"], changes):
        if kind == "row":
            row, edits = rng.integers(len(table)), {}
        elif kind == "k":
            k = rng.integers(20, 101)
        else:
            name = table.columns[rng.integers(table.shape[1])]
            edits = edits | {name: table[name].iloc[rng.integers(len(table))]}
        link = {"row": row, "k": k} | {f"set.{name}": value for name, value in edits.items()}
        steps.append((urlencode(link), dict(explainer.row(row)) | edits))
    links, observations = zip(*steps, strict=True)
    return list(zip(links, explainer.predict(pd.DataFrame(observations)), strict=True))


def shown_prediction(content):
    return next(float(part["props"]["data-value"]) for part in content if "data-value" in part["props"])


class User:
    """Asks as assets/link.js does: again and again, until it holds every section that is wanted."""

    def __init__(self, url, name, hurried):
        """A `hurried` user makes the next change before the page would ask for the cards that can wait."""
        self.url, self.name, self.hurried = url, name, hurried
        self.web = requests.Session()
        self.web.trust_env = False  # no proxy from the environment
        self.painted, self.prediction = {}, math.nan
        self.first_replies, self.whole_pages, self.faults = [], [], Counter()
        callbacks = self.web.get(url + "_dash-dependencies", timeout=processes.PATIENCE_SECONDS).json()
        self.output = next(one["output"] for one in callbacks if "reply.data" in one["output"])

    def warm_up(self, steps):
        self.follow(steps[:_WARM_UP], math.inf)
        self.first_replies, self.whole_pages = [], []

    def follow(self, steps, deadline):
        for link, expected in steps:
            try:
                if time.monotonic() > deadline:
                    raise TimeoutError("The run's time was up.")
                self.change(link, expected)
            except Exception as error:
                self.faults[type(error).__name__, str(error)[:200]] += 1
                self.painted = {}

    def change(self, link, expected):
        start, times = time.perf_counter(), []
        while time.perf_counter() < start + processes.PATIENCE_SECONDS:
            reply, content = self.ask(link)
            if reply.get("working"):
                time.sleep(_POLL_SECONDS)
                continue
            times.append(time.perf_counter() - start)
            self.check(link, expected, reply, content)
            self.painted |= reply["sent"]
            if reply["wanted"].items() <= self.painted.items() or (self.hurried and reply.get("canWait")):
                self.first_replies.append(times[0])
                self.whole_pages.append(times[-1])
                return
            if not reply["sent"]:
                time.sleep(_POLL_SECONDS)
        raise RuntimeError("The page never became complete.")

    def check(self, link, expected, reply, content):
        if content.get("notice"):
            raise RuntimeError(f"The page shows a problem at {link}.")
        if "prediction" in content:
            self.prediction = shown_prediction(content["prediction"])
        if reply["query"] != link or not math.isclose(self.prediction, expected, rel_tol=1e-9):
            raise Foreign(f"{link} should give {expected}, but {reply['query']} gave {self.prediction}.")

    def ask(self, link):
        """The reply, and the content by section."""
        request = {"query": link, "width": 1000, "page": self.name, "painted": self.painted, "polls": True}
        outputs = [one.split(".") for one in self.output.strip(".").split("...")]
        call = {
            "output": self.output,
            "outputs": [{"id": name, "property": part} for name, part in outputs],
            "inputs": [{"id": "request", "property": "data", "value": request}],
            "changedPropIds": ["request.data"],
        }
        response = self.web.post(self.url + "_dash-update-component", json=call, timeout=60)
        response.raise_for_status()
        if b"Something went wrong" in response.content:
            raise RuntimeError(f"A section failed at {link}.")
        content = orjson.loads(response.content)["response"]
        return content.pop("reply")["data"], {name: one["children"] for name, one in content.items()}


def run(scripts, options, folder=ROOT, python=sys.executable):
    """The users when they are done, each second's count of changes and the server's memory, and its work."""
    port = processes.free_port()
    # The server ends first, so that after Ctrl-C the users have nothing left to wait for.
    with (
        ThreadPoolExecutor(len(scripts)) as pool,
        processes.started(server_command(python, port, options.gunicorn), folder) as server,
    ):
        processes.await_port(server, port)
        users = [
            User(f"http://{processes.HOST}:{port}/", f"user{number}", options.hurried)
            for number in range(len(scripts))
        ]
        # Each worker loads its compiled code and fits what it needs once. That is not timed.
        list(pool.map(User.warm_up, users, scripts))
        start, readings = time.monotonic(), []
        used = processes.processor_seconds(server)
        running = [
            pool.submit(user.follow, steps[_WARM_UP:], start + options.seconds)
            for user, steps in zip(users, scripts, strict=True)
        ]
        while running:
            running = wait(running, timeout=1).not_done
            done = sum(len(user.whole_pages) for user in users)
            readings.append((time.monotonic() - start, done, processes.resident(server)))
        return users, readings, processes.processor_seconds(server) - used


def summary(users, readings, used, server):
    faults = sum((user.faults for user in users), Counter())
    foreign = sum(count for (kind, _), count in faults.items() if kind == Foreign.__name__)
    waits = {
        "prediction": [one for user in users for one in user.first_replies],
        "whole page": [one for user in users for one in user.whole_pages],
    }
    quantiles = [
        (name, *map(duration, np.quantile(times, [0.5, 0.9, 0.99, 1])))
        for name, times in waits.items()
        if times
    ]
    marks = [readings[at] for at in np.unique(np.linspace(0, len(readings) - 1, 9).astype(int))]
    seconds, done, _ = readings[-1]
    return section(
        f"{len(users)} users at once, on {server}",
        f"{done:,} changes without a pause, {done / seconds:.1f} a second. "
        f"Each took {duration(used / max(done, 1))} of the server's processor time. "
        f"Errors: {faults.total() - foreign}. Results of another request: {foreign}.",
        *(f"- {count} × {kind}: {message}" for (kind, message), count in faults.most_common(5)),
        markdown(("wait for", "median", "90%", "99%", "longest"), quantiles),
        markdown(
            ("after", "changes", "server's memory"),
            [(duration(seconds), f"{done:,}", megabytes(memory)) for seconds, done, memory in marks],
        ),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20, choices=range(1, 101), metavar="1..100")
    parser.add_argument("--changes", type=int, default=200, choices=range(1, 2001), metavar="1..2000")
    parser.add_argument("--seconds", type=float, default=1800, help="changes not made by then are errors")
    parser.add_argument("--gunicorn", action="store_true", help="with two workers, in place of waitress")
    parser.add_argument("--hurried", action="store_true", help="users neither scroll nor pause")
    parser.add_argument("--against", metavar="COMMIT", help="also run this commit, and give the ratio")
    options = parser.parse_args()
    explainer = demos.load(DEMO).explainers[0]
    scripts = [script(explainer, seed, _WARM_UP + options.changes) for seed in range(options.users)]
    server = "gunicorn with two workers" if options.gunicorn else "waitress"
    sides = {f"{server}, commit {options.against}": checkout(options.against)} if options.against else {}
    rates, failed = [], False
    for name, installation in (sides | {server: ()}).items():
        users, readings, used = run(scripts, options, *installation)
        print(summary(users, readings, used, name), flush=True)
        seconds, done, _ = readings[-1]
        rates.append(done / seconds)
        failed |= any(user.faults for user in users)
    if options.against:
        print(f"That is {rates[1] / rates[0]:.2f} times the changes a second of commit {options.against}.")
    sys.exit(failed)


if __name__ == "__main__":
    main()
