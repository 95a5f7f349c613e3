"""One whole review by touch, at a phone's width."""

import shutil

import pytest
from playwright.sync_api import expect

WIDTH = 390
#: Text that sticks out of the screen, its chart or its box, and texts of a chart that overlap.
_FAULTS = """(width) => {
    const faults = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : [];
    const shown = (selector, within = document) => [...within.querySelectorAll(selector)]
        .filter((one) => one.checkVisibility() && one.textContent && one.getBoundingClientRect().width);
    for (const one of shown("p, h1, h2, h3, button, label, summary")) {
        const { left, right } = one.getBoundingClientRect();
        const overflows = one.clientWidth && one.scrollWidth > one.clientWidth + 1;
        if (!one.closest(".table") && (left < 0 || right > width || overflows))
            faults.push(`cut off: ${one.textContent}`);
    }
    for (const tools of shown(".tools")) {
        const title = document.createRange(), box = tools.getBoundingClientRect();
        title.selectNodeContents(tools.closest(".card").querySelector("h2"));
        if ([...title.getClientRects()].some((line) => line.right > box.left && line.top < box.bottom))
            faults.push(`under its buttons: ${title}`);
    }
    for (const chart of shown(".js-plotly-plot")) {
        const frame = chart.getBoundingClientRect();
        const texts = shown("text", chart).filter((one) => !one.closest(".hoverlayer"));
        const boxes = texts.map((one) => one.getBoundingClientRect());
        const isSlanted = (one) => /rotate\\(-?[1-8]/.test(one.getAttribute("transform"));
        const across = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = (a, b) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        boxes.forEach((box, at) => {
            if (across(box, frame) < box.width - 2 || down(box, frame) < box.height - 3)
                faults.push(`cut off: ${texts[at].textContent}`);
            boxes.slice(0, at).forEach((other, before) => {
                const overlaps = across(box, other) > 2 && down(box, other) > 4;
                if (overlaps && !isSlanted(texts[at]) && !isSlanted(texts[before]))
                    faults.push(`overlap: ${texts[before].textContent} and ${texts[at].textContent}`);
            });
        });
    }
    return faults;
}"""


def centre(locator):
    locator.evaluate("(one) => one.scrollIntoView({block: 'center', behavior: 'instant'})")
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_loan_is_reviewed_by_touch(visit, serve, loans, tmp_path):
    board = visit(serve(loans), WIDTH, has_touch=True, is_mobile=True)
    page, applicant, faults = board.page, loans.examples["An applicant"], []

    def look():
        faults.extend(board.settle().page.evaluate(_FAULTS, WIDTH))

    def tap(label):
        page.get_by_role("button", name=label, exact=True).first.tap()
        look()

    def assert_models_own():
        edits = {key.removeprefix("set."): float(new) for key, [new] in board.link.items() if "set." in key}
        assert board.prediction == pytest.approx(loans.explainers[0].predict(applicant | edits)[0])

    look()
    assert board.text(".summary").startswith("Declined: ")
    expect(page.locator(".headline .figure")).to_be_in_viewport()
    tap("Pin to compare")

    page.touchscreen.tap(*centre(page.locator("#contributions .point path").first))
    dot = page.get_by_role("slider", name="Income")
    expect(dot).to_be_focused()
    expect(dot).to_be_in_viewport()
    screen, (x, y) = page.context.new_cdp_session(page), centre(dot)
    for step in range(7):
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x + 10 * step, "y": y}]}
        screen.send("Input.dispatchTouchEvent", touch)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_url("**set.income=*")
    look()
    assert_models_own()

    tap("Reset edits")
    tap("Try it")
    assert board.text(".summary").startswith("Approved: ")
    expect(page.locator(".headline .figure")).to_be_in_viewport()
    assert_models_own()
    board.choose("against", "pin.1")
    look()

    tap("Two variables")
    tap("Model")
    group = page.locator("#groups tbody button").first
    name = group.inner_text()
    group.tap()
    look()
    filtered = page.locator("#rows b", has_text="Filtered by")
    expect(filtered).to_contain_text(name)
    expect(filtered).to_be_in_viewport()
    page.locator("#rows tbody button").first.tap()
    look()
    assert "row" in board.link

    tap("New case")
    page.locator('[name="new.income"]').tap()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("90\n")
    page.wait_for_url("**new.income=90*")
    page.locator("summary", has_text="Report").tap()
    board.choose("report", "all")
    look()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download report").tap()
    pack = shutil.copy(started.value.path(), tmp_path / "pack.html")
    assert "Review of Logistic regression and 2 cases" in pack.read_text("utf-8")
    assert sorted(set(faults)) == []
