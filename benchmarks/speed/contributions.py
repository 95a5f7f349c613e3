"""Contributions, beside shap, woodelf and dalex."""

import numpy as np
import shap
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import RandomForestRegressor

import paribus
from benchmarks.speed import data, peers
from benchmarks.speed.timing import RATIO_COLUMNS, Timing, against, duration, markdown, race, section

BACKGROUND, ROWS, CALLS = 100, 200, 3
REFERENCE_ROWS = 1_000


def cases():
    """Name, model, and whether woodelf takes it. Its work doubles with each variable on a path."""
    yield "random forest", RandomForestRegressor(random_state=0), False
    yield "random forest of depth 8", RandomForestRegressor(max_depth=8, random_state=0), True
    yield "LightGBM", LGBMRegressor(verbose=-1), True
    yield "LightGBM classifier", LGBMClassifier(verbose=-1), False


def assert_same(ours, theirs):
    """shap holds thresholds in single precision, so a value next to one may take the other side."""
    close = np.abs(ours - theirs) < 1e-4 * np.abs(ours).max()
    assert close.mean() > 0.99, f"only {close.mean():.1%} of the values agree"


def many_rows(name, model, with_woodelf):
    background, table = data.table(BACKGROUND), data.table(CALLS * ROWS, seed=1)
    batches = [table.iloc[start : start + ROWS] for start in range(0, len(table), ROWS)]
    explainer = paribus.Explainer(model, background)
    output = "probability" if hasattr(model, "predict_proba") else "raw"
    peer = shap.TreeExplainer(model, background, feature_perturbation="interventional", model_output=output)

    def explain(rows):
        found = explainer.contributions(rows)
        found.frame()
        return found.values

    ours, theirs = race(batches, explain, lambda rows: peer.shap_values(rows, check_additivity=False))
    assert_same(ours.result, theirs.result)
    ratios = [against(f"{ROWS} rows, {name}", "shap", theirs.seconds, ours.seconds)]
    if with_woodelf:
        woodelf = peers.ask("woodelf", model, BACKGROUND, ROWS, CALLS)
        assert_same(ours.result, np.array(woodelf.result))
        ratios.append(against(f"{ROWS} rows, {name}", "woodelf", woodelf.seconds, ours.seconds))
    return ratios


def one_row(name, model):
    reference = data.table(REFERENCE_ROWS)
    explainer, ours = paribus.Explainer(model, reference), Timing()
    for at in range(8):
        ours.time(lambda row: explainer.contributions(row).frame(), reference.iloc[[at]])
    dalex = peers.ask("dalex", model, REFERENCE_ROWS, [6, 7], driver="dalex_parts")
    # dalex samples 25 orders of the variables, and its background is the whole table.
    found = ours.result.set_index("variable")["contribution"]
    assert np.corrcoef(found, [dalex.result[variable] for variable in found.index])[0, 1] > 0.98
    first_calls = (name, duration(ours.calls[0]), duration(dalex.calls[0]))
    return against(f"one row, {name}", "dalex", dalex.seconds, ours.seconds), first_calls


def measure():
    ratios, first_calls = [], []
    for name, model, with_woodelf in cases():
        ratios += many_rows(name, data.fitted(model), with_woodelf)
        if name in ("random forest", "LightGBM"):
            ratio, first = one_row(name, model)
            ratios.append(ratio)
            first_calls.append(first)
    return section(
        "Contributions of 20 variables",
        f"Models have 100 trees. shap's interventional TreeExplainer, woodelf and Paribus have the same "
        f'{BACKGROUND} background rows, and must give the same values. For `predict_parts(type="shap")`, '
        f"dalex and Paribus have the same {REFERENCE_ROWS:,} reference rows. Medians after a warm-up, on new "
        "rows each time. Paribus's time includes `.frame()`.",
        markdown(RATIO_COLUMNS, ratios, labels=2),
        "The first call imports and checks the trees, and chooses the background.",
        markdown(("model", "first call", "dalex's first call"), first_calls),
    )
