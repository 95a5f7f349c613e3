import pandas as pd
import pytest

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
