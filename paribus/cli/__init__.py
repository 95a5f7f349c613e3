"""The `paribus` command. Nothing heavy is imported until a command runs, so that `--help` is instant."""

import gc
import io
import sys
import warnings
from typing import Any

import click

from paribus.cli.answers import diagnose, report, scan, score
from paribus.cli.serving import demo, serve
from paribus.cli.text import note
from paribus.explain_core.utils.errors import ParibusError

_HELP = ["-h", "--help"]
_INTERRUPTED = 130


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Without a command, it is `demo`."""
        if not args or (args[0].startswith("-") and args[0] not in (*_HELP, "--version")):
            args = ["demo", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(50_000)  # imports make many objects and little garbage, so collect less often
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # pipes on Windows are not
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
                return super().invoke(ctx)
        except ParibusError as error:
            raise _Mistake(str(error)) from error
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except OSError as error:
            raise _Mistake(": ".join(filter(None, [error.filename, error.strerror])) or str(error)) from error
        except MemoryError as error:
            raise _Mistake("There is not enough memory for this. Use a sample of the rows.") from error


@click.group(
    cls=_Commands,
    commands=[demo, serve, diagnose, report, scan, score],
    context_settings={"help_option_names": _HELP, "max_content_width": 100},
)
@click.version_option(package_name="paribus", message="paribus %(version)s")
def main() -> None:
    """What would change a model's prediction, and can it be trusted here?

    With no command, it opens the Titanic demo. For your own table:

    \b
      paribus serve churn.csv --target Churn --model model.joblib

    A review file, such as review.toml, can stand for the table and its options.
    """
