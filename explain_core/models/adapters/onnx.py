"""ONNX models, as ONNX Runtime sessions."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import with_columns
from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.utils.errors import ModelError, listing

_DTYPES = {"float": "float32", "double": "float64", "string": "object"}
# How exporters spell a missing value in text: as an encoder's level, or as what an imputer replaces.
_MISSING_SPELLINGS = ("nan", "", "None", "<NA>")
_UNKNOWN_LEVEL = "a level that the model has never seen"
_PROBE_ROWS, _PROBE_ROWS_ONE_BY_ONE = 200, 20


class OnnxAdapter(Adapter):
    """Takes a model with one input for all columns, or with one input for each, named after it."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.thread_safe = type(model).run.__module__.startswith("onnxruntime.")
        #: What stands for a missing value in each column of text, by name.
        self._missing: dict[Hashable, str] = {}
        # Plain values, since ONNX Runtime's own descriptions can't be pickled.
        self._feeds = [(node.name, _dtype(node.type), list(node.shape)) for node in model.get_inputs()]
        widths = [shape[1] if len(shape) > 1 else 1 for _, _, shape in self._feeds]
        if len(widths) > 1 and set(widths) != {1}:
            raise ModelError(
                f"The ONNX model has the inputs {listing(name for name, _, _ in self._feeds)}, which don't "
                "say which columns they take. Pass a predict_function."
            )
        self.width = sum(widths) if isinstance(widths[0], int) else None
        self.inputs = [name for name, _, _ in self._feeds] if len(widths) > 1 else None
        dtypes = [dtype for _, dtype, _ in self._feeds] * (1 if self.inputs else self.width or 0)
        self.recorded = {
            at: Recorded("text") if dtype.kind == "O" else NUMBER for at, dtype in enumerate(dtypes)
        }
        outputs = {node.name: node.type for node in model.get_outputs()}
        scores = [name for name, kind in outputs.items() if "float" in kind or "double" in kind]
        if not scores:
            raise ModelError(f"The ONNX model gives only {listing(outputs)}. Export it with probabilities.")
        self._answer = next((name for name in scores if "prob" in name.lower()), scores[0])
        self.output = (
            "probability"
            if "prob" in self._answer.lower()
            else "value"
            if self._answer == "variable"
            else None
        )

    @property
    def name(self) -> str:
        return "ONNX model"

    def spell(self, name: Hashable) -> str:
        return re.sub(r"^(?=\d)|\W", "_", str(name))

    def check_rows(self, rows: pd.DataFrame) -> None:
        """Find each column's spelling of a missing value: the one that is no unknown level to it."""
        names = [name for name, record in self._records() if record.is_text]
        most = _PROBE_ROWS_ONE_BY_ONE if self._feeds[0][2][:1] == [1] else _PROBE_ROWS
        probe = rows.iloc[:: 1 + len(rows) // most].astype(dict.fromkeys(names, object))
        probe = probe.fillna({name: known.iloc[0] for name in names if len(known := rows[name].dropna())})
        for name in names:
            unknown = self._answer_with(probe, name, _UNKNOWN_LEVEL)
            for spelling in _MISSING_SPELLINGS:
                answer = self._answer_with(probe, name, spelling)
                if answer is not None and answer != unknown:
                    self._missing[name] = spelling
                    break

    def _answer_with(self, rows: pd.DataFrame, name: Hashable, text: str) -> bytes | None:
        try:
            changed = with_columns(rows, {name: np.full(len(rows), text, dtype=object)})
            return np.asarray(self._predict(changed), dtype=float).tobytes()
        except Exception:
            return None  # an encoder may refuse levels that it doesn't know

    def _predict(self, rows: pd.DataFrame) -> Any:
        if self._feeds[0][2][:1] == [1] and len(rows) > 1:
            # It was exported for one row at a time.
            parts = [pd.DataFrame(self._predict(rows.iloc[[at]])) for at in range(len(rows))]
            return pd.concat(parts, ignore_index=True)
        tables = [rows.iloc[:, [at]] for at in range(rows.shape[1])] if self.inputs else [rows]
        feeds = {
            name: _tensor(table, dtype, self._missing).reshape((len(rows), -1)[: len(shape) or 2])
            for (name, dtype, shape), table in zip(self._feeds, tables, strict=True)
        }
        (answer,) = self.model.run([self._answer], feeds)
        # A ZipMap gives a dict of classes for each row.
        return pd.DataFrame(answer) if isinstance(answer, list) else answer


def _dtype(onnx_type: str) -> np.dtype[Any]:
    element = onnx_type.removeprefix("tensor(").removesuffix(")")
    return np.dtype(_DTYPES.get(element, element))


def _tensor(table: pd.DataFrame, dtype: np.dtype[Any], missing: Mapping[Hashable, str]) -> Any:
    if dtype.kind == "O":
        spellings = np.array([missing.get(name, "nan") for name in table.columns], dtype=object)
        return np.where(table.isna(), spellings, table.to_numpy(object)).astype(str).astype(object)
    numbers = table.astype(float).to_numpy()
    if dtype.kind == "f":
        return numbers.astype(dtype)
    if not (numbers == np.floor(numbers)).all():
        raise ModelError(f"The ONNX model takes only whole numbers in {listing(table.columns)}.")
    return table.to_numpy(dtype=dtype)
