"""What MkDocs needs to generate the reference: the source as it is installed, and the commands' help."""

import shutil
import tomllib
from pathlib import Path

import click

from paribus.cli import main

ROOT = Path(__file__).parents[1]


def on_startup(**_):
    """mkdocstrings doesn't follow setuptools' package-dir mapping, so it reads a copy."""
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    copy = ROOT / "build" / "reference"
    shutil.rmtree(copy, ignore_errors=True)
    for package, folder in folders.items():
        shutil.copytree(
            ROOT / folder, copy.joinpath(*package.split(".")), ignore=shutil.ignore_patterns("__pycache__")
        )


def on_page_markdown(markdown, **_):
    return markdown.replace("<!-- help -->", _help()) if "<!-- help -->" in markdown else markdown


def _help():
    parent = click.Context(main, info_name="paribus", terminal_width=80)
    return "\n".join(
        f"## paribus {name}\n\n```text\n{click.Context(command, parent, name).get_help()}\n```\n"
        for name, command in main.commands.items()
    )
