import io

import pandas as pd
import pytest

from paribus.reading import delimited, read_batches, read_table, stored


@pytest.fixture
def notes():
    """The notes of everything that `read` has read."""
    return []


@pytest.fixture(params=["whole", "in batches"])
def read(request, monkeypatch, notes):
    """Read text or bytes. Every test also runs on batches, cut from blocks of a few rows each."""

    def read(content, rows=3, **options):
        file = io.BytesIO(content.encode() if isinstance(content, str) else content)
        options["on_note"] = notes.append
        if request.param == "whole":
            return read_table(file, **options)
        monkeypatch.setattr(delimited, "BLOCK_CHARS", max(30, len(content) // 10))
        monkeypatch.setattr(stored, "BLOCK_ROWS", 2)
        return pd.concat(read_batches(file, rows, **options))

    return read


@pytest.fixture
def saved():
    """The bytes that a function writes to a file."""

    def saved(write, **options):
        file = io.BytesIO()
        write(file, **options)
        return file.getvalue()

    return saved
