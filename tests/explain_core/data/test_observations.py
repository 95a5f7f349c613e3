import pickle

import numpy as np
import pandas as pd
import pytest

from paribus import Explainer, ParibusError

INDEXES = {
    "default": pd.RangeIndex(300),
    "text": pd.Index([f"{at:03}" for at in range(300)]),
    "repeated": pd.Index([0, 1] * 150),
    "two levels": pd.MultiIndex.from_product([range(30), list("abcdefghij")]),
    "dates": pd.date_range("2020-01-01", periods=300),
}
FORMS = {
    "as it is": lambda row: row,
    "copy": lambda row: row.copy(),
    "frame": lambda row: row.to_frame().T,
    "typed frame": lambda row: row.to_frame().T.infer_objects(),
    "list": lambda row: [row],
    "pickled": lambda row: pickle.loads(pickle.dumps(row)),
}


def value(rows):
    return rows["floor area"].fillna(0) + rows["rooms"].fillna(0)


@pytest.fixture
def explainer(flats):
    return Explainer(value, flats)


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("form", FORMS)
def test_an_edited_row_stays_that_row(form, index, flats):
    explainer = Explainer(value, flats.set_axis(INDEXES[index]))
    row = explainer.row(7)
    row["rooms"] = 40
    observed = explainer.context.observe(FORMS[form](row))
    assert observed.positions.tolist() == [7]
    assert observed.rows.dtypes.equals(flats.dtypes)
    assert explainer.predict(FORMS[form](row)) == flats["floor area"][7] + 40
    assert explainer.row(7)["rooms"] == flats["rooms"][7]


@pytest.mark.parametrize("index", INDEXES)
def test_other_rows_need_their_label_and_values_to_match(index, flats):
    table = flats.set_axis(INDEXES[index])
    explainer = Explainer(value, table)
    edited = table.iloc[7].copy()
    edited["rooms"] = 40
    given = [
        table.iloc[7],
        table.iloc[[8, 9]],
        edited,
        table.iloc[7].to_dict(),
        table.iloc[7].rename("other"),
    ]
    assert explainer.context.observe(given).positions.tolist() == [7, 8, 9, -1, -1, -1]


def test_two_edits_of_one_row(explainer, flats):
    frame = explainer.row(7).to_frame().T
    both = pd.concat([frame.assign(rooms=10), frame.assign(rooms=20)])
    assert explainer.context.observe(both).positions.tolist() == [7, 7]
    np.testing.assert_allclose(explainer.predict(both), flats["floor area"][7] + np.array([10, 20]))


def test_a_row_from_another_explainer(explainer, flats):
    row = Explainer(lambda rows: rows["rooms"], flats[["rooms", "zone"]]).row(7)
    row["rooms"] = 40
    assert explainer.context.observe(row).positions.tolist() == [7]
    assert explainer.predict(row) == flats["floor area"][7] + 40
    stranger = Explainer(value, flats.iloc[::-1].reset_index(drop=True)).row(7)
    assert explainer.context.observe(stranger).positions.tolist() == [-1]
    assert explainer.predict(stranger) == value(flats).iloc[-8]


def test_a_list_of_dicts(explainer, flats):
    observed = explainer.context.observe(flats.to_dict("records"))
    pd.testing.assert_frame_equal(observed.rows, flats)
    assert (observed.positions == -1).all()


@pytest.mark.parametrize(
    "edit", [{"rooms": None}, {"rooms": 2.5}, {"rooms": 10**4}, {"district": "Ursus"}, {"district": None}]
)
def test_gaps_new_levels_and_values_out_of_range_reach_the_model(edit, typed):
    explainer = Explainer(value, typed)
    ((name, wanted),) = edit.items()
    given = typed.iloc[0].to_dict() | edit
    curve = explainer.profile(given, name).frame()
    own = curve[curve["value"].isna() if wanted is None else curve["value"] == wanted]
    assert own["prediction"].tolist() == [given["floor area"] + (given["rooms"] or 0)]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda row: row.drop("rooms"), "needs 'rooms'"),
        (lambda row: row.rename({"rooms": "room"}), "no variable 'room'"),
        (lambda row: row.to_dict() | {"rooms": "three"}, "'rooms' holds numbers, but got 'three'"),
        (lambda row: row.to_dict() | {"rooms": [1, 2], "zone": [1]}, "all as long"),
        (lambda row: pd.Series(row.to_dict() | {"district": ["a"]}), "single value for 'district'"),
        (lambda row: 7, "not int"),
        (lambda row: [1, 2], "4 columns"),
    ],
)
def test_bad_observations_are_named(edit, message, explainer):
    with pytest.raises(ParibusError, match=message):
        explainer.predict(edit(explainer.row(0)))
