"""A review file's content, as the page writes it and the commands read it."""

from typing import Any, TypeAlias

#: paribus/review_file/keys.py lists the keys.
Declaration: TypeAlias = dict[str, Any]

REVIEW_FILE_VERSION = 1
