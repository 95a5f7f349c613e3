"""Run in a clean environment that holds only the built wheel: do its commands, data and assets work?"""

import json
import re
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path
from urllib.request import urlopen

import paribus

COMMAND = str(Path(sys.executable).with_name("paribus"))

installed = {file.parts[0] for file in files("paribus") or []} - {".."}
assert {name for name in installed if not name.endswith(".dist-info")} == {"paribus"}, installed
assert Path(paribus.__file__).with_name("py.typed").exists()

Path("flats.csv").write_text("rooms,price\n" + "".join(f"{n % 7},{n % 7 * 100 + n}\n" for n in range(90)))
question = ["flats.csv", "--target", "price", "--row", "3"]
answer = json.loads(subprocess.check_output([COMMAND, "diagnose", *question, "--json"]))
assert 300 < answer["prediction"] < 400, answer
subprocess.check_call([COMMAND, "report", *question, "-o", "review.html"])
assert "What would change it" in Path("review.html").read_text("utf-8")

with subprocess.Popen(
    [COMMAND, "demo", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
) as demo:
    try:
        assert demo.stdout is not None
        address = demo.stdout.readline().split()[-1]
        assets = re.findall(r'"/(assets/[\w.]+)', urlopen(address).read().decode())
        assert {"assets/link.js", "assets/layout.css", "assets/favicon.ico"} <= set(assets), assets
        for path in (*assets, "assets/icon.svg", "_dash-component-suites/plotly/package_data/plotly.min.js"):
            assert urlopen(address + path).read()
    finally:
        demo.terminate()
print("The wheel works.")
