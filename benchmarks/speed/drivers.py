"""Runs in a peer's environment, and calls the peer as its own manual does."""

import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from benchmarks.speed import data
from benchmarks.speed.timing import race


def dalex(model, rows, text, positions, points):
    import dalex

    reference = data.table(rows, text=text)
    explainer = dalex.Explainer(model, reference, predict_function=data.predictions, verbose=False)

    def profile(some):
        # By default every observation's value joins every curve, which would be half as much work again.
        options = {"grid_points": points, "variable_splits_with_obs": False, "verbose": False}
        return explainer.predict_profile(
            reference.iloc[some], variable_splits_type="uniform", **options
        ).result

    (timing,) = race(positions, profile)
    timing.result = [
        (row["_ids_"], row["_vname_"], row[row["_vname_"]], row["_yhat_"])
        for row in timing.result.to_dict("records")
    ]
    return timing


def dice(model, columns, free, positions):
    import dice_ml
    from raiutils.exceptions import UserConfigValidationException

    table = pd.DataFrame(columns)
    rows, found = table.drop(columns="bad"), []
    numbers = rows.select_dtypes("number").columns.tolist()
    described = dice_ml.Data(dataframe=table, continuous_features=numbers, outcome_name="bad")
    explainer = dice_ml.Dice(described, dice_ml.Model(model=model, backend="sklearn"), method="random")

    def search(at):
        options = {"total_CFs": 5, "desired_class": 0, "features_to_vary": free, "random_seed": 0}
        try:
            example = explainer.generate_counterfactuals(rows.iloc[[at]], **options).cf_examples_list[0]
        except UserConfigValidationException:  # it found none
            found.append([])
            return
        best = example.final_cfs_df if example.final_cfs_df_sparse is None else example.final_cfs_df_sparse
        found.append(best[free].astype(float).to_dict("records"))

    (timing,) = race(positions, search)
    timing.result = found
    return timing


def dalex_parts(model, rows, positions):
    import dalex

    reference = data.table(rows)
    explainer = dalex.Explainer(model, reference, predict_function=data.predictions, verbose=False)
    (timing,) = race(
        positions,
        lambda at: explainer.predict_parts(reference.iloc[[at]], type="shap", random_state=0).result,
    )
    means = timing.result[timing.result["B"] == 0]
    timing.result = dict(zip(means["variable_name"], means["contribution"], strict=True))
    return timing


def woodelf(model, background, rows, calls):
    from woodelf import WoodelfExplainer

    explainer, table = WoodelfExplainer(model, data.table(background)), data.table(calls * rows, seed=1)
    starts = range(0, len(table), rows)
    (timing,) = race(
        starts, lambda start: explainer.shap_values(table.iloc[start : start + rows], verbose=False)
    )
    timing.result = np.asarray(timing.result).tolist()
    return timing


def gower(rows, count, k):
    import gower

    reference = data.table(rows)
    asked = data.queries(reference, count)
    (timing,) = race(range(count), lambda at: gower.gower_topn(asked.iloc[[at]], reference, n=k)["values"])
    return timing


def explainerdashboard(table, model, port, stripped):
    from explainerdashboard import ExplainerDashboard, RegressionExplainer
    from explainerdashboard.custom import WhatIfComposite

    rows = pd.read_csv(table)
    y = rows.pop(data.TARGET)
    explainer = RegressionExplainer(joblib.load(model), rows, y)
    if stripped:
        explainer.set_shap_values(0.0, np.zeros(rows.shape))  # or it computes them to order its inputs
    tab = WhatIfComposite(explainer, index_dropdown=False, **({"gridlines": 0} if stripped else {}))
    tab.input.index_input.index = "0"
    if stripped:
        # Hidden cards are still computed, so they are taken off the page altogether.
        for card in (tab.contribgraph, tab.contribtable):
            card.layout, card.register_callbacks = lambda: None, lambda app: None
        tab.calculate_dependencies = lambda: None
    # Its own run() would listen on every interface.
    ExplainerDashboard(explainer, tab).app.run(host="127.0.0.1", port=port)


if __name__ == "__main__":
    message = Path(sys.argv[2])
    message.write_bytes(pickle.dumps(globals()[sys.argv[1]](*pickle.loads(message.read_bytes()))))
