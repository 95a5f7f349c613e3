"""Columns that name rows, or groups of rows."""

import re
from collections.abc import Collection, Hashable

import pandas as pd
from pandas.api.types import is_integer_dtype, is_string_dtype

_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|key|index|no|nr|number))\W*$|[a-z]I[Dd]$|^[A-Z]ID$|^Unnamed: \d+$")


def is_id_name(name: Hashable) -> bool:
    """Whether a column's name suggests that it identifies rows or groups.

    >>> is_id_name("patient_id"), is_id_name("customerID"), is_id_name("paid")
    (True, True, False)
    """
    return bool(_ID_NAME.search(str(name)))


def find_id_column(table: pd.DataFrame, taken: Collection[object] = ()) -> str | None:
    """A column of text or whole numbers that never repeat, preferably with a name such as "Id".

    Numbers count only under such a name, since prices may never repeat either.

    >>> find_id_column(pd.DataFrame({"name": ["Ann", "Bo"], "price": [5, 7], "Id": [3, 9]}))
    'Id'
    """
    names = [name for name in table.columns if name not in taken]
    # A saved index is the last resort: it has no name of its own.
    saved = [name for name in names if str(name).startswith("Unnamed: ")]
    named = [name for name in names if is_id_name(name) and name not in saved]
    for name in [*named, *(name for name in names if is_string_dtype(table[name].iloc[:1000])), *saved]:
        values = table[name]
        is_label = is_integer_dtype(values) or is_string_dtype(values)
        if is_label and values.iloc[:1000].is_unique and values.is_unique and not values.hasnans:
            return str(name)
    return None
