"""Prints the speed tables as Markdown. Name some groups to run only those."""

import platform
import subprocess
import sys
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.speed.peers import PEERS, ROOT

GROUPS = (
    "profiles",
    "contributions",
    "neighbours",
    "recourse",
    "bulk",
    "dashboards",
    "model_tab",
    "drag",
    "scale",
    "features",
)
_LIBRARIES = (
    "paribus",
    "numpy",
    "pandas",
    "numba",
    "scikit-learn",
    "xgboost",
    "lightgbm",
    "catboost",
    "shap",
    "dash",
    "plotly",
)


def machine():
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{next(names, platform.machine())}, {psutil.cpu_count()} cores, {memory:.0f} GB, "
        f"{platform.system()}; {psutil.cpu_percent(1):.0f}% busy before the run."
    )


def versions():
    ours = [
        f"{name} {import_module(name).__version__ if name == 'xgboost' else version(name)}"
        for name in _LIBRARIES
    ]
    peers = [needs[0].replace("==", " ") for needs, _ in PEERS.values()]
    return f"Python {platform.python_version()}, {', '.join(ours + peers)}."


def main(wanted):
    if unknown := set(wanted) - set(GROUPS):
        sys.exit(f"There is no group {', '.join(unknown)}. Choose from {', '.join(GROUPS)}.")
    print(machine(), versions(), sep="\n", end="\n\n", flush=True)
    failed = []
    for group in wanted or GROUPS:
        # In a process of its own, so that its first calls pay for what they load.
        script, start = f"from benchmarks.speed.{group} import measure; print(measure())", time.perf_counter()
        if subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode:
            failed.append(group)
        print(f"({group} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    if failed:
        sys.exit(f"These groups failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
