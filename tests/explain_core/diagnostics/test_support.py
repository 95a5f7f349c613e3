import numpy as np
import pandas as pd

import paribus


def flats(rng, rows):
    table = pd.DataFrame(rng.random((rows, 7)), columns=[*"abcdefg"])
    area = rng.uniform(20, 140, rows)
    return table.assign(area=area, rooms=np.clip(area / 25 + rng.normal(0, 0.4, rows), 1, 6).round())


def test_an_implausible_pair_warns_by_name_and_real_rows_rarely_do(rng):
    explainer = paribus.Explainer(
        lambda rows: rows["area"], flats(rng, 1500), np.zeros(1500), reference="held-out"
    )
    check = explainer.diagnose(dict.fromkeys("abcdefg", 0.5) | {"area": 50, "rooms": 5}).verdict.checks[
        "support"
    ]
    assert (check.status, check.message) == (
        "warn",
        "Hardly any reference row has area = 50 together with rooms = 5.",
    )
    assert explainer.score(flats(rng, 2000))["support_conflicts"].mean() < 0.015


def test_a_broken_total_warns_by_name(rng):
    table = flats(rng, 500).eval("total = a + b")
    explainer = paribus.Explainer(lambda rows: rows["total"], table, np.zeros(500), reference="held-out")
    row = explainer.row(0)
    row["a"] += 0.01
    assert explainer.diagnose(row).verdict.checks["support"].message.endswith("follow: total = a + b.")
    scores = explainer.score(pd.concat([table[:3], table[:3].assign(b=0.5), table[:3].assign(b=np.nan)]))
    assert (scores["support_conflicts"] > 0).tolist() == [False] * 3 + [True] * 3 + [False] * 3
