"""From a declaration to a review: it loads the models, reads the table and makes the explainers."""

import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from paribus.callbacks.declaration import REVIEW_FILE_VERSION, Declaration
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.review_file.keys import READ_KEYS, read_declaration

if TYPE_CHECKING:
    from paribus.callbacks.review import Review
    from paribus.opening import LabelledModel
    from paribus.reading import ReadOptions

#: The keys that go to `review_table` under their own names. Each is an option too.
SETTINGS = (
    *("target_class", "reference", "task", "groups", "time", "weights", "exposure", "transform"),
    *("threshold", "decision"),
)
#: The argument of `review_table` that gathers each key of the columns' sections.
_BY_COLUMN = {"label": "labels", "unit": "units", "limit": "limits", "derived": "derived", "use": "use"}


def open_review(path: str | os.PathLike[str]) -> "Review":
    """The table and the models that a review file declares.

    It runs the file's expressions and loads its models, so name only a file that you trust.

    Parameters
    ----------
    path : str or path
        A TOML file. The paths in it are relative to its own folder.

    Returns
    -------
    Review
        Its `explainers` has one `Explainer` for each model. `dashboard` and `report` take it whole.

    Examples
    --------
    >>> import pathlib, tempfile, paribus
    >>> folder = pathlib.Path(tempfile.mkdtemp())
    >>> _ = (folder / "flats.csv").write_text("rooms,let\\n" + "1,yes\\n2,yes\\n3,no\\n" * 10)
    >>> _ = (folder / "review.toml").write_text('data = "flats.csv"\\ntarget = "let"\\nthreshold = 0.8')
    >>> paribus.open_review(folder / "review.toml").explainers[0].threshold
    0.8
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise ParibusError(f"There is no review file {path}.")
    return Inputs.from_file(file).open(on_reading_note=warnings.warn)


@dataclass(frozen=True)
class Inputs:
    """The files and columns of a review, from a review file, the command line, or both."""

    data: Path
    keys: Declaration
    file: Path | None = None
    #: What the models' paths are relative to, and where their modules are looked for.
    models_folder: Path = Path()

    @classmethod
    def from_file(cls, file: Path) -> Self:
        keys = read_declaration(file)
        data = file.parent / Path(keys["data"]).expanduser()
        if not data.is_file():
            raise ParibusError(f"There is no file {data}. Paths in {file.name} are relative to its folder.")
        return cls(data, keys, file, file.parent)

    def overridden(self, options: Mapping[str, Any]) -> Self:
        """With options that win over the file's, also over those of its single models and columns."""
        own, given = self.keys.get("columns", {}), options.get("columns", {})
        columns = {name: own.get(name, {}) | given.get(name, {}) for name in own | given}
        models = options.get("models") or [
            {key: value for key, value in model.items() if key not in options}
            for model in self.keys.get("models", [])
        ]
        keys = self.keys | dict(options) | {"models": models, "columns": columns}
        return replace(self, keys=keys, models_folder=Path() if "models" in options else self.models_folder)

    @property
    def id_column(self) -> str | None:
        return self.keys.get("id")

    @property
    def read_options(self) -> "ReadOptions":
        return {**read_options_of(self.keys), "kinds": self._by_column("kind")}

    @property
    def paths(self) -> list[Path]:
        """The files that are read."""
        models = [model["path"] for model in self.keys["models"]]
        modules = [f"{model.partition(':')[0].removesuffix('.py')}.py" for model in models]
        paths = [self.data, self.file, *(self.models_folder / name for name in (*models, *modules))]
        return [path for path in paths if path is not None and path.is_file()]

    def open(
        self, *, on_reading_note: Callable[[str], object], one_model: bool = False, finds_id: bool = False
    ) -> "Review":
        """`on_reading_note` hears at once how the table was read, as that may explain a later error."""
        from paribus.opening import review_table
        from paribus.reading import Fix, Note, read_table

        with chdir(self.models_folder):
            models = [_loaded(model) for model in self.keys["models"][: 1 if one_model else None]]
        notes: list[Note] = []
        options = self.read_options
        options["kinds"] = {**dict.fromkeys(self._text_columns(models), "text"), **self._by_column("kind")}
        table = read_table(self.data, on_note=notes.append, **options)
        for note in notes:
            on_reading_note(note.worded(Fix.flags))
        if "target" not in self.keys:
            how = f'target = "NAME" in {self.file.name}' if self.file else "--target"
            raise ParibusError(f"Name the outcome with {how}. The columns are {listing(table.columns, 100)}.")
        settings: dict[str, Any] = {name: self.keys.get(name) for name in SETTINGS}
        settings |= {argument: self._by_column(key) or None for key, argument in _BY_COLUMN.items()}
        review = review_table(
            table,
            self.keys["target"],
            models=models,
            id_column=self.id_column,
            title=self.keys.get("title", self.data.name),
            challenger=not one_model,
            finds_id=finds_id,
            reading_notes=notes,
            **settings,
        )
        return replace(review, declaration=self._beside_data())

    def _by_column(self, key: str) -> dict[Any, Any]:
        return {name: column[key] for name, column in self.keys["columns"].items() if key in column}

    def _text_columns(self, models: "list[LabelledModel]") -> list[Any]:
        from paribus.explain_core.models.adapters import adapt
        from paribus.explain_core.utils.names import matching

        adapters, ids = [adapt(one.model) for one in models], self.id_column
        text = [name for adapter in adapters for name in adapter.text_columns]
        if ids and all(a.columns and not a.reads(ids) and not matching(a.columns, ids) for a in adapters):
            text.append(ids)  # no model reads it, so it stays as written: 1.10 is not 1.1
        return text

    def _beside_data(self) -> Declaration:
        """The keys of a review file that lies in the table's folder."""

        def moved(model: Declaration) -> Declaration:
            path = self.models_folder / Path(model["path"]).expanduser()
            if not path.exists() or path.resolve().drive != self.data.resolve().drive:
                return model
            return model | {"path": Path(os.path.relpath(path, self.data.parent)).as_posix()}

        models = [moved(model) for model in self.keys["models"]]
        return (
            {"version": REVIEW_FILE_VERSION, "data": ""}
            | self.keys
            | {"data": self.data.name, "models": models}
        )


def read_options_of(keys: Mapping[str, Any]) -> "ReadOptions":
    """The keywords of `read_table`. A code for missing values may name its column, as in "age=-1"."""
    options = {name: keys[name] for name in READ_KEYS if name in keys}
    if "missing" in options:
        options["missing"] = {}
        for typed in keys["missing"]:
            column, _, code = str(typed).rpartition("=")
            options["missing"].setdefault(column or None, []).append(code)
    return cast("ReadOptions", options)


def _loaded(model: Declaration) -> "LabelledModel":
    from paribus.loading import load_model
    from paribus.opening import LabelledModel

    path = model["path"]
    label = Path(path).stem if Path(path).expanduser().exists() else path.rpartition(":")[2]
    settings: dict[str, Any] = {name: model[name] for name in ("reference", "transform") if name in model}
    return LabelledModel(model.get("label", label), load_model(path), settings)
