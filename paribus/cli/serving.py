"""The commands that open the dashboard."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from paribus import demos
from paribus.cli.options import opened, read_options, stacked, with_inputs
from paribus.review_file import Inputs

if TYPE_CHECKING:
    import pandas as pd

    from paribus.callbacks.review import Review
    from paribus.callbacks.uploads import Uploads

_MAX_UPLOADED_CELLS = 25_000_000
#: How much larger than its upload a compressed file may be.
_MAX_UNPACKING = 5

_server_options = stacked(
    click.option("--port", type=int, metavar="N", help="0 picks a free one.  [default: 8050]"),
    click.option("--host", metavar="ADDRESS", help="Any other needs a token.  [default: 127.0.0.1]"),
    click.option("--no-browser", is_flag=True, help="Don't open a browser."),
)


@click.command()
@click.argument("name", type=click.Choice(demos.NAMES, case_sensitive=False), default=demos.NAMES[0])
@_server_options
def demo(name: str, **where: Any) -> None:
    """Open the dashboard on an example."""
    _serve(partial(demos.load, name), uploads=True, **where)


@click.command()
@with_inputs(required=False)
@_server_options
@read_options()
def serve(inputs: Inputs | None, **where: Any) -> None:
    """Open the dashboard on a table, or on a page that asks for one."""
    _serve(
        partial(opened, inputs, finds_id=True) if inputs else lambda: None, uploads=inputs is None, **where
    )


def _serve(
    load: Callable[[], "Review | None"],
    *,
    uploads: bool,
    host: str | None,
    port: int | None,
    no_browser: bool,
) -> None:
    from paribus.web.factory import build
    from paribus.web.server import Server, listen
    from paribus.web.settings import DEFAULT_HOST, Settings

    host = host or DEFAULT_HOST
    settings = Settings.resolve(host=host)
    # The port comes first, so that nobody waits for a fit only to hear that it is taken.
    with listen(host, port) as listener:
        app = build(load(), settings, browser_uploads() if uploads else None)
        Server(app, settings, listener).run(browser=not no_browser)


def browser_uploads() -> "Uploads":
    from paribus.callbacks.uploads import Uploads

    def read(file: Any, **options: Any) -> "pd.DataFrame":
        from paribus.reading import read_table

        limit = _MAX_UNPACKING * Uploads.MAX_BYTES
        return read_table(file, max_bytes=limit, max_cells=_MAX_UPLOADED_CELLS, **options)

    def review(table: "pd.DataFrame", target: str, **settings: Any) -> "Review":
        from paribus.opening import review_table

        return review_table(table, target, **settings)

    return Uploads(read, review)
