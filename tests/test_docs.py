"""The manual is run: its Python examples, its commands, and the output that it quotes."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from waitress.server import BaseWSGIServer

import paribus
from paribus.cli import main as cli
from paribus.components import view
from paribus.review_file import keys

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page, language):
    return re.findall(
        rf"^```{language}(?: .*?)?\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(text):
    """The arguments of each `paribus` command."""
    lines = [line.removeprefix("$ ") for line in text.replace("\\\n", "").splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("paribus ")]


def run_python(page):
    namespace = {}
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.filterwarnings("ignore::paribus.reading.ReadingWarning")
@each_page([page for page in PAGES if blocks(page, "python") and page.name != "development.md"])
def test_python_examples_run(page, tmp_path, monkeypatch):
    def opens_its_page(*explainers):
        assert paribus.create_app(*explainers).server.test_client().get("/_dash-layout").status_code == 200

    monkeypatch.setattr(paribus, "dashboard", opens_its_page)  # the real one serves until Ctrl-C
    monkeypatch.chdir(tmp_path)
    run_python(page)


def test_the_tutorial_gives_the_output_that_it_quotes(tmp_path, monkeypatch):
    """Figures are left out, since they depend on scikit-learn's version."""

    def words(text):
        return " ".join(re.sub(r"\d+(\.\d+)?", "0", text).split())

    page, printed = DOCS / "tutorial.md", ""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(BaseWSGIServer, "run", lambda server: server.task_dispatcher.shutdown())
    run_python(page)
    Path("review.toml").write_text(*blocks(page, "toml"), encoding="utf-8")
    for arguments in commands("".join(blocks(page, "sh"))):
        quietly = ["--port", "0", "--no-browser"] if arguments[0] == "serve" else []
        result = CliRunner().invoke(cli, [*arguments, *quietly], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        printed += result.stdout
    quoted = "".join(blocks(page, "text")).splitlines()
    assert quoted and not [line for line in quoted if words(line) not in words(printed)]
    assert "A close call." in Path("applicant-208.html").read_text("utf-8")


def test_the_recipes_add_a_check_and_a_card(monkeypatch, flats, price):
    from types import SimpleNamespace

    from paribus.callbacks.page_results import PageResults
    from paribus.callbacks.workspace import Workspace
    from paribus.explain_core.diagnostics.checks import METHODS

    check, card = {}, {}
    for code, namespace in zip(blocks(DOCS / "development.md", "python"), (check, card), strict=True):
        exec(code, namespace)
    monkeypatch.setitem(METHODS, "twin", SimpleNamespace(**check))
    ex = paribus.Explainer(lambda rows: rows["floor area"], flats, price, reference="held-out")
    copy, new = ex.row(0).to_dict(), ex.row(0).to_dict() | {"floor area": 61.234}
    assert ex.diagnose(copy).verdict.checks["twin"].status == "warn"
    assert ex.score({name: [copy[name], new[name]] for name in copy})["twin"].tolist() == ["warn", "ok"]
    results = PageResults(Workspace(paribus.Review([ex])), view.parse_view("?row=3&k=20"))
    assert "20 similar rows" in str(card["CARD"].render(results))


@each_page(PAGES)
def test_commands_have_the_options_that_are_shown(page):
    for name, *arguments in commands("".join(blocks(page, "(?:console|sh)"))):
        assert cli.commands[name].make_parser(cli.context_class(cli)).parse_args(arguments)


def test_the_review_file_is_documented_in_full(tmp_path):
    page = DOCS / "review-file.md"
    (example,) = blocks(page, "toml")
    (tmp_path / "review.toml").write_text(example, encoding="utf-8")
    assert keys.read_declaration(tmp_path / "review.toml").keys() == tomllib.loads(example).keys()
    listed = set(re.findall(r"`\[*(\w+)", page.read_text("utf-8")))
    assert not {*keys.KEYS, *keys.MODEL_KEYS, *keys.COLUMN_KEYS} - listed


def test_every_key_of_a_link_is_documented():
    read = set(
        re.findall(
            r'link\.(?:text|texts|flag|choice|whole|under)\("(.+?)"', Path(view.__file__).read_text("utf-8")
        )
    )
    listed = set(re.findall(r"`([a-z]+[.:]?)", (DOCS / "reference" / "links.md").read_text("utf-8")))
    assert len(read) > 40
    assert not read - listed


def test_the_reference_has_every_exported_name():
    listed = re.findall(
        r"^::: paribus\.(\w+)$", (DOCS / "reference" / "python.md").read_text("utf-8"), re.MULTILINE
    )
    assert sorted(listed) == sorted(paribus.__all__)


def test_the_links_of_the_readme_lead_somewhere():
    """`make docs` checks those of the manual."""
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert targets and not [target for target in targets if not (ROOT / target).exists()]
