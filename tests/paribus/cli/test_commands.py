import socket
import subprocess
import sys
from importlib.metadata import version

import joblib
import pandas as pd
import pytest

import paribus

PRICE = "flats.csv --target price --model price.joblib"
HELD_OUT = f"{PRICE} --reference held-out"


def test_json_equals_the_library(run_json, flats):
    found = run_json(f"diagnose {HELD_OUT} --row 7 -k 30")
    explainer = paribus.Explainer(joblib.load("price.joblib"), flats, flats["Price"], reference="held-out")
    expected = explainer.diagnose(explainer.row(7), k=30)
    assert found["prediction"] == pytest.approx(100 * flats["rooms"][7] + 50 * (flats["side"][7] == "north"))
    assert found["interval"] == pytest.approx(expected.interval)
    assert found["neighbours"] == expected.neighbours.rows.tolist()
    assert found["tests"]["ks"]["pvalue"] == pytest.approx(expected.fidelity.ks.pvalue)
    assert {name: check["message"] for name, check in found["checks"].items()} == {
        name: check.message for name, check in expected.verdict.checks.items()
    }
    assert (found["model"], found["residuals"], found["observed"]) == ("price", "held-out", flats["Price"][7])


def test_without_a_stated_reference_the_json_has_nulls(run_json):
    found = run_json(f"diagnose {PRICE} --row 7")
    assert (found["interval"], found["checks"]["bias"]["status"]) == (None, "unknown")
    assert found["checks"]["bias"]["figures"]["mean"] is None


def test_ids_and_changes_as_people_type_them(run_json):
    found = run_json(f"diagnose {HELD_OUT} --id REF --row f-12 --set Rooms=2 --set 'side = NORTH'")
    assert (found["row"], found["id"], found["values"]) == (12, "F-12", {"rooms": 2, "side": "north"})
    assert found["prediction"] == pytest.approx(250)
    assert 12 not in found["neighbours"]


def test_ids_stay_as_written(run_json, flats):
    flats.assign(Ref=[f"1.{place}" for place in range(400)]).to_csv("flats.csv", index=False)
    assert [run_json(f"diagnose {PRICE} --id ref --row {ref}")["row"] for ref in ("1.1", "1.10")] == [1, 10]


def test_text_leads_with_the_answer(run):
    result = run(f"diagnose {HELD_OUT} --row 0 --set rooms=3 --set side=south")
    lines = result.stdout.splitlines()
    assert lines[:2] == ["price on row 0, with rooms = 3, side = south", "  predicted Price: 300"]
    assert "  rooms = 3     from 100 at 1 to 600 at 6" in lines
    assert all(name in result.stdout for name in ("Bias", "Error", "Stability", "Support"))


def test_a_files_text_cannot_control_the_terminal(run, flats):
    flats.assign(Ref=flats["Ref"] + "\x1b]0;title\x07").to_csv("flats.csv", index=False)
    result = run(f"diagnose {HELD_OUT} --id ref --row 0")
    assert "]0;title" in result.stdout and "\x1b" not in result.stdout


def test_notes_go_to_stderr(run):
    result = run("diagnose flats.csv --target sold --row 0")
    assert "they look like ids: 'Ref'" in result.stderr and "look like ids" not in result.stdout
    assert result.stdout.startswith('Random forest on row 0\n  chance of Sold = "Yes": ')


def test_a_model_of_ones_and_zeros_explains_yes_and_no(run_json):
    line = "diagnose flats.csv --target sold --model sold.joblib --reference training --row 0 --set rooms=6"
    yes, no = run_json(line), run_json(f"{line} --target-class no")
    assert yes["prediction"] > 0.9 and no["prediction"] == pytest.approx(1 - yes["prediction"])
    assert yes["residuals"] == "out-of-fold"


def test_a_function_from_a_module(run_json, folder):
    (folder / "flat_rules.py").write_text("def tenfold(rows):\n    return 10 * rows['rooms']\n")
    found = run_json("diagnose flats.csv --target price --model flat_rules:tenfold --row 0 --set rooms=4")
    assert (found["model"], found["prediction"]) == ("tenfold", 40)


def test_the_readers_options(run_json, flats, folder):
    lines = flats.to_csv(index=False, sep="|", decimal=",").splitlines()
    (folder / "odd.csv").write_text("\n".join([*lines[:3], "broken|line", *lines[3:]]))
    options = "--separator '|' --decimal , --skip 4 --month-first --encoding utf-8 --text side"
    odd = run_json(f"diagnose {HELD_OUT.replace('flats', 'odd')} --row 5 {options}")
    assert odd == run_json(f"diagnose {HELD_OUT} --row 5")


def test_scan_finds_a_planted_bias(run, run_json, flats):
    flats.assign(Price=flats["Price"] + 40 * (flats["side"] == "south")).to_csv("flats.csv", index=False)
    worst = run_json(f"scan {HELD_OUT}")["spots"][0]
    assert (worst["kind"], "side" in worst["rule"]) == ("bias", True)
    assert worst["rows"] == flats.index[flats["side"] == "south"].tolist()
    assert worst["rule"] in run(f"scan {HELD_OUT}").stdout


def test_scan_says_when_it_finds_nothing(run, run_json):
    assert run_json(f"scan {HELD_OUT}")["spots"] == []
    assert "No weak spot" in run(f"scan {HELD_OUT}").stdout


def test_score(run, folder):
    (folder / "new.csv").write_text("Ref,rooms,side\nA,2,north\nB,5,south\n")
    result = run(f"score {HELD_OUT} --id ref --rows new.csv -o scores.csv --k 25")
    assert (result.exit_code, result.stdout, "2 rows" in result.stderr) == (0, "", True)
    scores = pd.read_csv("scores.csv")
    assert (scores["Ref"].tolist(), scores["prediction"].round().tolist()) == (["A", "B"], [250, 500])


def test_the_rows_to_score_have_options_of_their_own(run, folder):
    (folder / "new.csv").write_text("rooms,side\n2,north\n1,2,3\n5,south\n4,south\n")
    line = f"score {HELD_OUT} --rows new.csv -o scores.csv"
    assert "--rows-skip 3" in run(line).stderr
    assert run(f"{line} --rows-skip 3").exit_code == 0
    assert pd.read_csv("scores.csv")["prediction"].round().tolist() == [250, 500, 400]


def test_report(run, run_json, folder):
    line = f"{HELD_OUT} --id ref --row 3"
    nearest = f"F-{run_json(f'diagnose {line}')['neighbours'][0]}"
    assert run(f"report {line} -o plain.html --note 'Seen by Ada'").exit_code == 0
    assert run(f"report {line} -o full.html --with-rows").exit_code == 0
    plain, full = ((folder / f"{name}.html").read_text(encoding="utf-8") for name in ("plain", "full"))
    assert "Seen by Ada" in plain and nearest not in plain and nearest in full


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("report --row 0", "flats.csv"),
        ("report --row 0", "./price.joblib"),
        ("score --rows price.joblib", "./flats.csv"),
    ],
)
def test_an_input_is_never_replaced(run, folder, command, output):
    before = (folder / output).read_bytes()
    result = run(f"{command} {HELD_OUT} -o {output}")
    assert (result.exit_code, "one of the inputs" in result.stderr) == (2, True)
    assert (folder / output).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("diagnose none.csv --target price --row 0", "'none.csv' does not exist"),
        ("diagnose flats.csv --row 0", "--target. The columns are 'Ref', 'rooms'"),
        ("diagnose flats.csv --target cost --row 0", "no column 'cost'"),
        ("diagnose flats.csv --target ref --row 0", "too many classes"),
        ("diagnose flats.csv --target sold --target-class maybe --row 0", "no class 'maybe'"),
        ("diagnose flats.csv --target price --id price --row 0", "both the outcome and the id"),
        ("diagnose flats.csv --target price --model none.pkl --row 0", "no model file none.pkl"),
        ("diagnose flats.csv --target price --model flats.csv --row 0", "flats.csv"),
        ("diagnose flats.csv --target rooms --model price.joblib --row 0", "reads the column 'rooms'"),
        (f"diagnose {PRICE} --row 400", "from 0 to 399"),
        (f"diagnose {PRICE} --row -1", "from 0 to 399"),
        (f"diagnose {PRICE} --row 0 -k 0", "0 is not in the range"),
        (f"diagnose {PRICE} --row 0 --set rooms", "name=value"),
        (f"diagnose {PRICE} --row 0 --set size=3", "no column 'size'"),
        (f"diagnose {PRICE} --row 0 --set rooms=many", "'many'"),
        (f"diagnose {PRICE} --row 0 --set side=east", "east"),
        (f"scan {PRICE}", "--reference"),
        (f"score {PRICE} --rows flats.csv -o out.csv", "--reference"),
        (f"report {PRICE} --row 0 -o nowhere/out.html", "no folder nowhere"),
        ("serve --target price", "Give its path as DATA"),
        ("demo mars", "'titanic', 'apartments', 'wine'"),
        ("--port 70000", "65,535"),
    ],
)
def test_a_mistake_is_one_message(run, line, message):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.splitlines()[-1].startswith("Error: ") and message in result.stderr.splitlines()[-1]


def test_a_taken_port_is_told_before_any_fitting(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run(f"serve flats.csv --target price --port {port}")
    assert result.exit_code == 2 and result.stderr.startswith(f"Error: Port {port} is taken")


@pytest.mark.parametrize(
    ("line", "expected"), [("", True), ("demo wine", True), ("serve", True), (f"serve {PRICE}", False)]
)
def test_uploads_are_off_when_the_users_table_is_served(run, monkeypatch, line, expected):
    given = []
    monkeypatch.setattr("paribus.web.factory.install", lambda app, review, uploads: given.append(uploads))
    monkeypatch.setattr(
        "paribus.web.server.Server.run", lambda server, browser: server.start() or server.stop()
    )
    assert run(f"{line} --port 0").exit_code == 0
    assert [uploads is not None for uploads in given] == [expected]


def test_ctrl_c_is_quiet(run, folder):
    (folder / "interrupted.py").write_text("def model(rows):\n    raise KeyboardInterrupt\n")
    result = run("diagnose flats.csv --target price --model interrupted:model --row 0")
    assert (result.exit_code, result.output) == (130, "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet(folder):
    command = [sys.executable, "-m", "paribus", "diagnose", *HELD_OUT.split(), "--row", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_loads_nothing_heavy(folder):
    command = [sys.executable, "-X", "importtime", "-m", "paribus", "diagnose", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "--target" in result.stdout and "click" in loaded
    assert not loaded & {"numpy", "pandas", "dash"}


def test_version(run):
    assert run("--version").stdout == f"paribus {version('paribus')}\n"


def test_found_groups_are_noted_and_can_be_undone(run, run_json, flats):
    block = flats.index // 8
    flats.assign(block=block, Price=flats["Price"] + 90 * (block * 7 % 5 - 2)).to_csv(
        "flats.csv", index=False
    )
    line = f"diagnose {HELD_OUT} --row 0"
    found = run_json(line)
    assert "400 rows form 50 groups" in found["notes"]["groups"]
    assert found["verdict"]["summary"] in " ".join(run(line).stdout.split())
    assert "add --no-groups" in " ".join(run(line).stdout.split())
    assert "add --no-groups" in run(f"score {HELD_OUT} --rows flats.csv -o scores.csv").stderr
    assert "groups" not in run_json(f"{line} --no-groups")["notes"]
