import pandas as pd
import pytest

from paribus.explain_core.models.target import find_class
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.names import find_column


@pytest.mark.parametrize(("typed", "name"), [("age", "age"), ("AGE", "AGE"), (" churn", "Churn "), ("3", 3)])
def test_find_column(typed, name):
    assert find_column(pd.Index(["age", "AGE", "Churn ", 3]), typed) == name


@pytest.mark.parametrize(
    ("typed", "message"), [("Age", "could mean.*'age', 'AGE'"), ("x", "no column 'x'.*'age'")]
)
def test_find_column_lists_the_columns(typed, message):
    with pytest.raises(ParibusError, match=message):
        find_column(["age", "AGE"], typed)


def test_a_class_is_found_in_any_unicode_form_as_columns_and_levels_are():
    assert find_class(("caf\u00e9", "tea"), " CAFE\u0301") == "caf\u00e9"
