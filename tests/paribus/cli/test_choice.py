HELD_OUT = "flats.csv --target price --model price.joblib --reference held-out"


def test_set_without_a_row_makes_a_new_case(run, run_json, flats):
    found = run_json(f"diagnose {HELD_OUT} --id ref --set rooms=1,000")
    assert (found["row"], found["id"], found["observed"]) == (None, None, None)
    assert found["values"] == {"rooms": 1000, "side": flats["side"].mode()[0]}
    result = run(f"diagnose {HELD_OUT} --set rooms=2")
    assert result.stdout.startswith("price on a new case, with rooms = 2")
    assert "observed" not in result.stdout and "Typical values stand in for 'side'" in result.stderr


def test_a_case_comes_as_text_or_in_a_file(run, run_json, folder):
    (folder / "case.json").write_text('{"rooms": 3, "side": "north"}')
    for case in ("case.json", "3,north", "F-999,3,north,,", "1,north --set rooms=3"):
        assert run_json(f"diagnose {HELD_OUT} --case {case}")["values"] == {"rooms": 3, "side": "north"}
    assert run(f"report {HELD_OUT} --set rooms=3 -o new.html").exit_code == 0
    assert (folder / "new.html").read_text().count("(typical, not given)") == 1


def test_a_case_may_be_saved_as_windows_saves_text(run_json, folder):
    (folder / "case.csv").write_bytes("rooms,side\r\n3,north\r\n".encode("utf-16"))
    assert run_json(f"diagnose {HELD_OUT} --case case.csv")["values"] == {"rooms": 3, "side": "north"}


def test_an_observation_must_be_chosen_in_one_way(run):
    assert "--case or --set" in run(f"diagnose {HELD_OUT}").stderr
    assert "Give one --row or --case" in run(f"diagnose {HELD_OUT} --row 1 --case 3,north").stderr


def test_a_number_that_could_be_an_id_is_never_taken_for_a_position(run, run_json, flats):
    flats.assign(Ref=flats.index + 1000).to_csv("numbered.csv", index=False)
    numbered = f"diagnose {HELD_OUT.replace('flats', 'numbered')} --id ref"
    assert "There is no Ref '100'" in run(f"{numbered} --row 100").stderr
    assert [run_json(f"{numbered} --row '{row}'")["row"] for row in ("1100", "#100")] == [100, 100]
    assert run_json(f"diagnose {HELD_OUT} --id ref --row 100")["id"] == "F-100"
