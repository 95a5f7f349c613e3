import numpy as np
import pandas as pd

import paribus
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.saved_review import review_file_text
from paribus.callbacks.uploads import File
from paribus.cli.serving import browser_uploads
from paribus.components.view import parse_view


def test_a_saved_review_opens_the_upload_as_the_page_did(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(1, 9, (60, 5)), columns=["a", "zip", "w", "leak", "y"]).astype(object)
    table.loc[:3, "a"] = ["ask", "tbd", "soon", 999]
    lines = table.rename_axis("Id").to_csv().splitlines()
    (tmp_path / "mine.csv").write_text("\n".join([*lines[:9], "1,2", *lines[9:]]))
    uploads = browser_uploads()
    key = uploads.add("me", File("mine.csv", (tmp_path / "mine.csv").read_bytes()))
    options = "faulty=skip&kind.a=number&kind.zip=text&missing.a=999&weights=w&task=regression&use.leak=0"
    view = parse_view(f"data={key}&target=y&read." + options.replace("&", "&read."))
    results = PageResults(uploads.workspace("me", view), view)
    (tmp_path / "review.toml").write_text(review_file_text(results))

    shown, opened = (
        results.explainer.context,
        paribus.open_review(tmp_path / "review.toml").explainers[0].context,
    )
    assert shown.table.data["a"].isna().sum() == 4 and "w" not in shown.table.names
    pd.testing.assert_frame_equal(opened.table.data.rename(index=int), shown.table.data)
    np.testing.assert_allclose(opened.reference_predictions, shown.reference_predictions)
