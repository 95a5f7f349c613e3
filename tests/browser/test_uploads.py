"""From a dropped file to a review, by way of its preview."""

import numpy as np
import pandas as pd
import pytest

from paribus.cli.serving import browser_uploads

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "Id": np.arange(120) + 500,
        "area": RNG.uniform(1000, 20_000, 120).round(1),
        "zip": RNG.choice([10, 20, 30], 120),
        "age": np.where(np.arange(120) % 20, RNG.integers(1, 60, 120), -999),
        "country": "NL",
        "visits": RNG.integers(1, 4, 120),
    }
)
TABLE["price"] = (TABLE["area"] / 10 + RNG.normal(size=120)).round(2)


@pytest.fixture(scope="module")
def url(serve):
    return serve(None, browser_uploads())


@pytest.fixture
def send(visit, url, tmp_path):
    def upload(text):
        (tmp_path / "mine.csv").write_text(text)
        board = visit(url)
        with board.page.expect_file_chooser() as chooser:
            board.page.get_by_role("button", name="Choose a file").click()
        chooser.value.set_files(tmp_path / "mine.csv")
        board.page.wait_for_url("**data=*")
        return board.settle()

    return upload


def test_the_preview_says_what_was_read_and_all_of_it_can_be_changed(send):
    board = send(TABLE.to_csv(sep=";", decimal=",", index=False))
    assert "120 rows, 7 columns. Left out, as they never vary: 'country'." in board.text("#own")
    assert "names the rows" in board.text(".preview tbody tr:first-child")
    board.press("Read it as missing")
    assert board.text(".preview tr:has-text('age') .numeric") == "6"
    assert board.link["read.missing.age"] == ["-999"] and "read.missing" not in board.link
    board.choose("read.kind.zip", "text")
    board.choose("read.use.age", "0")
    board.choose("read.use.country", "1")
    board.choose("read.weights", "visits")
    board.choose("target", "price")
    fields = board.page.locator("#values-controls [name]")
    found = fields.evaluate_all("(all) => all.map((one) => `${one.name} ${one.tagName}`)")
    assert found == ["set.area INPUT", "set.zip SELECT", "set.country SELECT"]

    board.type("find", "100")
    assert "There is no Id '100'" in board.text("#find-controls")
    board.type("find", "600")
    assert "Id 600" in board.text("#prediction")
    for typed, meant in {"12,000": "12000", "13.000": "13000", "1010,5": "1010.5"}.items():
        board.type("set.area", typed)
        assert board.page.locator('[name="set.area"]').input_value() == meant


def test_all_faulty_lines_are_named_and_one_click_leaves_them_out(send):
    lines = [*TABLE.to_csv(index=False).splitlines(), "Total,5,,,,,7"]
    lines[4], lines[69] = "1,2", lines[69] + ",9"
    board = send("\n".join(lines))
    assert [text[:8].strip() for text in board.page.locator(".faults li").all_inner_texts()] == [
        *("Line 5 h", "Line 70", "Line 122")
    ]
    assert not board.page.locator("[name=target]").count()
    board.press("Leave them out")
    board.page.locator("[name=target]").focus()
    for key in ("ArrowDown", "End"):
        board.page.keyboard.press(key)
    assert "target" not in board.link
    board.page.keyboard.press("Enter")
    assert board.settle().link["target"] == ["price"]
    assert "118 rows" in board.text("#context")


def test_messages_name_only_what_the_page_has(send):
    table = TABLE.astype({"price": object}).assign(day=[f"0{1 + row % 9}/02/2024" for row in range(120)])
    table.loc[:30, "price"] = [f"ask {number}" for number in range(31)]
    board = send(table.to_csv(index=False))
    assert "can be read in two ways" in board.text("#own") and "day_first" not in board.text("#own")
    board.press("Read it as 1 February 2024")
    board.choose("target", "price")
    assert "kind to number" in board.text("#own .error") and "--" not in board.text("#own")
    board.choose("read.kind.price", "number")
    assert "'price' is missing in 31 rows" in board.text("#notes")


def test_a_file_without_a_header(send):
    board = send("north,flat\nsouth,house\nnorth,house\n")
    board.unfold("How to read the file")
    board.choose("read.header", "0")
    assert "3 rows, 2 columns" in board.text("#own")
