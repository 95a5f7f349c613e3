import re
import shutil
import tomllib

import numpy as np
import pandas as pd

import paribus


def test_the_answer_its_reasons_and_the_first_profiles_show_at_once(visit, serve, loans):
    page = visit(serve(loans))
    assert re.fullmatch(
        r"Declined: 3\d\.\d% chance of default, above the 20% limit\. Mostly because of Income "
        r"\(\+\d+ points\).*\. The model is reliable for cases like this\.",
        " ".join(page.text(".summary").split()),
    )
    panel = page.page.locator("#profiles .nsewdrag").first.bounding_box()
    assert panel["y"] + panel["height"] < 900
    assert "mean distance" not in page.text("#answer")

    applicant = loans.examples["An applicant"]
    between = float(np.mean([one.predict(applicant)[0] for one in loans.explainers]))
    page.type("threshold", str(between))
    assert "Random forest would decide otherwise: Approved" in page.text(".summary")


def test_a_pack_and_a_report_on_the_model_are_downloaded(visit, serve, loans, tmp_path):
    page = visit(serve(loans) + "?row=3&pin.1=row%3D8")
    page.unfold("Report")
    page.choose("report", "all")
    report = visit(shutil.copy(page.download("Download report"), tmp_path / "pack.html").as_uri())
    assert [title[:2] for title in report.page.locator(".chapter").all_inner_texts()] == ["Th", "1.", "2."]
    assert "A1004" in report.text("#summary") and "A1009" in report.text("#summary")
    assert "AUC" in report.text("main")
    assert report.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_pages_settings_are_saved_as_a_review_file_that_opens_alike(visit, serve, tmp_path):
    rng = np.random.default_rng(0)
    houses = pd.DataFrame(rng.integers(20, 120, (300, 2)), columns=["ground floor", "attic"])
    houses["total"] = houses.sum(axis=1)
    houses.assign(price=9 * houses["total"] + rng.normal(0, 30, 300)).to_csv(tmp_path / "h.csv", index=False)
    (tmp_path / "pricing.py").write_text("def price(rows):\n    return 9 * rows['total']\n")
    text = 'data = "h.csv"\ntarget = "price"\nk = 20\n[[models]]\npath = "pricing:price"\n'
    (tmp_path / "first.toml").write_text(text)
    url = serve(paribus.open_review(tmp_path / "first.toml"))
    assert len(visit(url).neighbours) == 20

    page = visit(url + "?k=50&keep=total&limit.attic=up&threshold=1,200&reference=held-out&set.attic=30")
    page.unfold("Report")
    saved = page.download("Save these settings").read_text("utf-8")
    assert str(tmp_path) not in saved and tomllib.loads(saved)["k"] == 50
    (tmp_path / "review.toml").write_text(saved, "utf-8")
    again = paribus.open_review(tmp_path / "review.toml").explainers[0]
    assert (again.threshold, again.reference, again.context.limits["attic"].text) == (1200, "held-out", "up")
    assert again.predict(houses.iloc[0].to_dict() | {"attic": 30})[0] == page.prediction
