"""Which of three cultivars a wine comes from."""

from sklearn.datasets import load_wine

from paribus.baselines import fit_baselines
from paribus.callbacks.review import Review

_NOTES = ("The UCI Wine data (Forina and others), as scikit-learn ships it: 178 wines from three cultivars.",)


def review() -> Review:
    wines, codes = load_wine(return_X_y=True, as_frame=True)
    cultivar = codes.map({0: "first", 1: "second", 2: "third"}).rename("cultivar")
    return Review(fit_baselines(wines, cultivar, "classification"), "Wine", notes=_NOTES)
