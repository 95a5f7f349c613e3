"""The reasons stand between the answer and the profiles, and lead to them."""


def test_the_answer_its_reasons_and_the_first_profiles_show_at_once(visit, titanic_url):
    page = visit(titanic_url).page
    answer, reasons = (page.locator(name).bounding_box() for name in ("#answer", "#contributions"))
    panel = page.locator("#profiles .nsewdrag").first.bounding_box()
    assert answer["y"] < reasons["y"] < panel["y"] and panel["y"] + panel["height"] <= 900


def test_a_bar_leads_to_its_panel_and_the_comparison_can_be_chosen(visit, titanic_url):
    dashboard = visit(titanic_url)
    (bars,) = dashboard.traces("contributions", type="bar")
    (absent,) = set(bars["customdata"]) - set(dashboard.panels)
    at = bars["customdata"].index(absent)
    box = dashboard.page.locator("#contributions .bars .point path").nth(at).bounding_box()
    dashboard.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    dashboard.page.locator("#contributions .hovertext").wait_for()
    dashboard.page.mouse.down()
    dashboard.page.mouse.up()
    dashboard.page.locator("#profiles .annotation", has_text=f"{absent} =").wait_for()

    dashboard.settle().choose("against", "neighbours")
    assert dashboard.link["against"] == ["neighbours"]
    assert "similar rows" in dashboard.page.locator("#contributions .js-plotly-plot").text_content()
