"""Imports: of the user's own code, and of libraries that Paribus doesn't depend on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from operator import attrgetter
from pathlib import Path
from typing import Any

from paribus.explain_core.utils.errors import ModelError, listing


@contextmanager
def working_folder_importable() -> Iterator[None]:
    """An installed command, unlike `python`, doesn't look for modules in the working folder."""
    folder = str(Path.cwd())
    sys.path.insert(0, folder)
    invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(folder)


def import_object(module_name: str, name: str) -> Any:
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        raise ModelError(
            f"Importing {module_name!r} from {Path.cwd()} raised {type(error).__name__}: {error}"
        ) from error
    try:
        return attrgetter(name)(module)
    except AttributeError as error:
        public = [known for known in vars(module) if not known.startswith("_")]
        raise ModelError(f"Module {module_name!r} has no {name!r}. It has {listing(public)}.") from error


def optional(module: str, requirement: str | None = None) -> Any:
    """A library that only some files need."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ModelError(
            f'This model needs {module} ({error}). Install it with: pip install "{requirement or module}"'
        ) from error
