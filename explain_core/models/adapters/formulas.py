"""The names of the columns in a model's formula."""

import re

# A quoted name, any other string, or an identifier that is no function, module, attribute or keyword.
_NAME = re.compile(
    r"""Q\(\s*(['"])(.*?)\1\s*\)|`(.*?)`|'.*?'|".*?"|(?<![\w.])([^\W\d]\w*)\b(?!\s*(?:\(|=[^=]))"""
)


def names_in(formula: str) -> list[str]:
    return [
        name for _, quoted, ticked, plain in _NAME.findall(formula) if (name := quoted or ticked or plain)
    ]


def names_taken_as_levels(formula: str) -> set[str]:
    """The columns inside `C(...)`."""
    return {name for call in re.findall(r"\bC\(([^,)]*\)?)", formula) for name in names_in(call)[:1]}
