"""The manual is run: its Python examples, its commands, and its links."""

import re
import shlex
from pathlib import Path

import pytest

import paribus

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.filterwarnings("ignore::paribus.reading.ReadingWarning")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path, monkeypatch):
    def opens_its_page(*explainers):
        assert paribus.create_app(*explainers).server.test_client().get("/_dash-layout").status_code == 200

    monkeypatch.setattr(paribus, "dashboard", opens_its_page)  # the real one serves until Ctrl-C
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_have_the_options_that_are_shown(page):
    from paribus.cli import main as cli

    for line in "".join(blocks(page, "(?:console|sh)")).replace("\\\n", "").splitlines():
        words = shlex.split(line.removeprefix("$ "), comments=True) if "paribus " in line else []
        if words[:1] == ["paribus"] and len(words) > 1:
            parser = cli.commands[words[1]].make_parser(cli.context_class(cli))
            assert parser.parse_args(words[2:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
