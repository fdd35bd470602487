"""The `plangate` command."""

import traceback
from typing import Any

import click

from ..spec.errors import CannotCheck
from .commands.check import check
from .commands.conform import conform, replay
from .commands.graph import graph
from .commands.init import init
from .commands.lint import lint
from .commands.rule import rule
from .render.text import printable


class _Gate(click.Group):
    """Gives every command the same exit codes for what stops it early."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CannotCheck as error:
            click.echo(f"plangate: {printable(str(error))}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("plangate: interrupted", err=True)
            ctx.exit(130)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception:  # noqa: BLE001 (Python's own exit code would read as "errors found")
            click.echo(f"{traceback.format_exc()}plangate: this is a fault in plangate", err=True)
            ctx.exit(2)


@click.group(cls=_Gate, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="plangate")
def main() -> None:
    """Find the ways in which an agent orchestrator can say "done" when it is not.

    Exit codes: 0 checked and clean, 1 errors found, 2 could not check.
    """


main.add_command(init)
main.add_command(lint)
main.add_command(graph)
main.add_command(check)
main.add_command(conform)
main.add_command(replay)
main.add_command(rule)
