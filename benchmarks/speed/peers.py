"""The peers, each in an environment of its own, installed on first use."""

import pickle
import subprocess
import sys
import tempfile
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path

ROOT = Path(__file__).parents[2]
_HOME = ROOT / "build" / "peers"
#: What each peer needs, and the modules that it gets in our version, so that both run the same model.
PEERS = {
    "dalex": (["dalex==1.8.0", "pandas<3"], ["numpy", "sklearn", "xgboost", "lightgbm", "catboost"]),
    "woodelf": (["woodelf-explainer==0.4.8", "pandas<3"], ["numpy", "sklearn", "lightgbm", "shap"]),
    "dice": (["dice-ml==0.12", "pandas<3"], ["numpy", "sklearn", "lightgbm"]),
    "gower": (["gower==0.1.2", "pandas<3"], ["numpy", "sklearn"]),
    "explainerdashboard": (["explainerdashboard==0.5.8", "pandas<3"], ["sklearn"]),
}


@cache
def python_of(peer):
    own, shared = PEERS[peer]
    names = [packages_distributions()[module][0] for module in shared]
    wanted = [*own, *(f"{name}=={version(name)}" for name in names)]
    home = _HOME / peer
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    receipt = home / "installed.txt"
    if not receipt.exists() or receipt.read_text().split() != wanted:
        print(f"Installing {peer} in {home}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True, stdout=sys.stderr)
        receipt.write_text("\n".join(wanted))
    return python


def command(peer, message, *arguments, driver=None):
    """Calls `driver` in `drivers`, by default the peer's. `message` takes the arguments and the result."""
    message.write_bytes(pickle.dumps(arguments))
    return [python_of(peer), "-m", "benchmarks.speed.drivers", driver or peer, message]


def ask(peer, *arguments, driver=None):
    with tempfile.TemporaryDirectory() as folder:
        message = Path(folder) / "message.pickle"
        subprocess.run(
            command(peer, message, *arguments, driver=driver), check=True, cwd=ROOT, stdout=sys.stderr
        )
        return pickle.loads(message.read_bytes())
