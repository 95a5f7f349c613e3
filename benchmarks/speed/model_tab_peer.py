"""Runs in explainerdashboard's environment, and serves its model summary as its own manual does."""

import sys

import joblib
import numpy as np
import pandas as pd

from benchmarks.speed import data


def serve(table, model, port, variant):
    from explainerdashboard import ExplainerDashboard, RegressionExplainer
    from explainerdashboard.custom import RegressionModelStatsComposite

    rows = pd.read_csv(table)
    y = rows.pop(data.TARGET)
    explainer = RegressionExplainer(joblib.load(model), rows, y)
    if variant == "stripped":
        explainer.set_shap_values(0.0, np.zeros(rows.shape))  # or it computes them to rank the columns
    # Its own run() would listen on every interface.
    dashboard = ExplainerDashboard(explainer, RegressionModelStatsComposite(explainer))
    dashboard.app.run(host="127.0.0.1", port=int(port))


if __name__ == "__main__":
    serve(*sys.argv[1:])
