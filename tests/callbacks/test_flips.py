import paribus


def test_limits_come_from_the_link(page):
    card = page.open("row=0&set.age=30&set.name=Surname050&threshold=70").content["flips"]
    assert "30 → 70" in card and "age can only go up" in card
    card = page.open("row=0&set.age=30&set.name=Surname050&threshold=70&limit.age=..45").content["flips"]
    assert "30 → 40" in card and "Surname050 → Surname00" in card and "30 → 70" not in card
    card = page.open("row=0&set.age=30&set.name=Surname050&threshold=70&limit.age=older").content["flips"]
    assert "it counts as fixed" in card and "No plausible way" in card


def test_the_threshold_is_the_explainers_until_one_is_typed(page_of, people):
    explainer = paribus.Explainer(
        lambda rows: rows["age"], people[0], threshold=65, decision=("Work", "Rest")
    )
    page = page_of(paribus.create_app(explainer))
    assert "up to 65 (Rest)" in page.open("row=0&set.age=30").content["flips"]
    card = page.open("row=0&set.age=30&threshold=25").content["flips"]
    assert "below 25 (Work)" in card and "30 → 24" not in card and "A different age alone" in card


def test_a_report_tells_of_a_change_in_a_withheld_variable_without_its_value(people, tmp_path):
    explainer = paribus.Explainer(lambda rows: 1.0 * (rows["name"] == "Surname007"), people[0], threshold=1)
    report = paribus.report(explainer, explainer.row(50), tmp_path / "report.html").read_text("utf-8")
    assert "<b>name</b> → another value" in report
    assert "No plausible" not in report and "Surname007" not in report
