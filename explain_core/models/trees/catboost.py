"""Reads CatBoost's symmetric trees from its JSON export, since treelite does not."""

import json
import pickle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.catboost_lookups import Lookups, Question
from paribus.explain_core.models.trees.input_format import InputFormat
from paribus.explain_core.models.trees.nodes import NODE, Nodes, as_whole_numbers, pack_levels
from paribus.explain_core.models.trees.symmetric import SymmetricEnsemble
from paribus.explain_core.models.trees.symmetric_arrays import QUESTION
from paribus.explain_core.utils.arrays import Floats

#: Reading a larger model would take longer than many profiles from its own predict.
_MAX_BYTES, _MAX_LEAVES = 50_000_000, 4_000_000
_MAX_LISTED_LEVELS = 20_000_000
_LINKS = {
    **dict.fromkeys(("Logloss", "CrossEntropy"), "sigmoid"),
    **dict.fromkeys(("Poisson", "Tweedie"), "exponential"),
    "MultiClass": "softmax",
}


def import_catboost(estimator: Any, table: Any) -> tuple[SymmetricEnsemble, InputFormat]:
    """`table` is some of what the estimator is handed, with every level that the walk is to know."""
    settings = estimator.get_all_params()
    if estimator.get_text_feature_indices() or estimator.get_embedding_feature_indices():
        raise UnsupportedError("text or embedding features")
    if settings.get("grow_policy") != "SymmetricTree" or len(pickle.dumps(estimator)) > _MAX_BYTES:
        raise UnsupportedError("trees that are not symmetric, or a very large model")
    levels = {
        at: pd.Index(pd.DataFrame(table).iloc[:, at].unique().tolist())
        for at in estimator.get_cat_feature_indices()
    }
    document = _exported(estimator, table if levels else None)
    lookups, trees = Lookups(document, levels), document["oblivious_trees"]
    asked = [[lookups.question(split) for split in tree["splits"] or ()] for tree in trees]
    scale, bias = document["scale_and_bias"]
    base = np.atleast_1d(np.asarray(bias, float))
    room = 2 ** max(map(len, asked))
    if room * len(trees) * len(base) > _MAX_LEAVES:
        raise UnsupportedError("too many leaves")
    leaves = np.zeros((len(base), len(trees), room))
    for at, tree in enumerate(trees):
        leaves[:, at, : 2 ** len(asked[at])] = scale * np.reshape(tree["leaf_values"], (-1, len(base))).T
    nodes = _written_out(lookups, asked, leaves)
    ensemble = SymmetricEnsemble(
        nodes=nodes,
        tree_class=np.full(len(trees), -1),
        base=base,
        averaged=False,
        link=_LINKS.get(str(settings.get("loss_function")).partition(":")[0], "identity"),
        slope=1.0,
        adds_in_single_precision=False,
        arrays=lookups.arrays(*_sorted_questions(asked, lookups.quantities)),
        first_leaves=np.arange(len(trees), dtype=np.uint32) * np.uint32(room),
        is_level=np.isin(np.arange(lookups.width), list(levels)),
        missing_is_large=lookups.missing_is_large,
    )
    takes_missing = settings.get("nan_mode") != "Forbidden"
    return ensemble, InputFormat(single_precision=True, takes_missing=takes_missing, levels=levels)


def _exported(estimator: Any, table: Any) -> Any:
    """With a table, the export has the hashes of its levels."""
    from catboost import Pool

    pool = None if table is None else Pool(table, cat_features=estimator.get_cat_feature_indices())
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        estimator.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


def _sorted_questions(asked: list[list[Question]], quantities: int) -> tuple[Any, Any]:
    records = [
        (*question, tree, 1 << level) for tree, own in enumerate(asked) for level, question in enumerate(own)
    ]
    records += [(quantity, end, 0, 0) for quantity in range(quantities) for end in (-np.inf, np.inf)]
    questions = np.array([record[1:] for record in sorted(records)], QUESTION)
    return questions, np.flatnonzero(questions["border"] == -np.inf) + 1


def _written_out(lookups: Lookups, asked: list[list[Question]], leaves: Floats) -> Nodes:
    """As ordinary trees. Without roots, if a question is about several features and so is no one split."""
    whole, unit = as_whole_numbers(leaves.reshape(len(leaves), -1), len(asked))
    distinct = list(dict.fromkeys(question for own in asked for question in own))
    features = [lookups.feature_of(question) for question in distinct]
    if None in features or sum(len(lookups.levels.get(at or 0, ())) for at in features) > _MAX_LISTED_LEVELS:
        return Nodes(np.zeros(0, NODE), np.zeros(0, np.uint32), np.zeros(0, np.int64), whole, unit)
    kinds = np.zeros(len(distinct), NODE)
    kinds["feature"], kinds["threshold"] = features, [question.border for question in distinct]
    kinds["missing_side"] = lookups.missing_is_large[kinds["feature"]]
    kinds["categorical"] = categorical = np.isin(kinds["feature"], list(lookups.levels))
    listed: Any = np.zeros(0, np.uint32)
    if categorical.any():
        left = [np.flatnonzero(~lookups.answers(distinct[at])) for at in np.flatnonzero(categorical)]
        ends = np.cumsum(list(map(len, left)))
        listed, kinds["threshold"][categorical] = pack_levels(
            np.concatenate(left).astype(np.uint32), np.append(0, ends[:-1]), ends
        )
    place = {question: at for at, question in enumerate(distinct)}
    parts, roots, count = [kinds[:0]], [], 0
    for tree, own in enumerate(asked):
        # As a heap, with the last question at the root, so that the leaves keep their numbers.
        inner, first_leaf = 2 ** len(own) - 1, tree * leaves.shape[2]
        splits = kinds[[place[question] for question in own[::-1]]].repeat(2 ** np.arange(len(own)))
        children = np.arange(1, 2 * inner + 1).reshape(-1, 2)
        splits["child"] = np.where(children < inner, count + children, ~(first_leaf + children - inner))
        parts.append(splits)
        roots.append(count if inner else ~first_leaf)
        count += inner
    return Nodes(np.concatenate(parts, dtype=NODE), listed, np.array(roots), whole, unit)
