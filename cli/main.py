"""The `plangate` command."""

import atexit
import gc
import signal
import traceback
from functools import partial
from typing import Any

import click

from ..spec.errors import CannotCheck
from .commands.audit import audit
from .commands.check import check
from .commands.conform import conform, replay
from .commands.explore import explore
from .commands.gate import baseline, gate
from .commands.graph import graph
from .commands.init import init
from .commands.lint import lint
from .commands.pre_push import pre_push
from .commands.rule import rule
from .commands.run import run
from .commands.watch import watch
from .git import NO_REPOSITORY, environment
from .render.text import paragraph, printable
from .reporting import INTERRUPTED

_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


class _Gate(click.Group):
    """Makes `gate` the default, and gives all commands the same exit codes for an early stop."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            args = ["gate", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # Unwind as for Ctrl-C, which ends an engine's processes too. Under nohup, SIGHUP is off.
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
                ctx.call_on_close(partial(signal.signal, number, signal.SIG_DFL))
        try:
            return super().invoke(ctx)
        except CannotCheck as error:
            click.echo(f"plangate: {paragraph(str(error))}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("plangate: interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except click.ClickException as error:
            error.message = printable(error.message)  # type: ignore[misc]
            raise
        except (click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception:  # noqa: BLE001 (Python's own exit code would read as "errors found")
            click.echo(paragraph(traceback.format_exc().rstrip()), err=True)
            click.echo("plangate: this is a fault in plangate", err=True)
            ctx.exit(2)


@click.group(cls=_Gate, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="plangate")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Find the ways in which an agent orchestrator can say "done" when it is not.

    With no command, it runs every check that [tool.plangate] configures.

    Exit codes: 0 checked and clean, 1 errors found, 2 could not check.
    """
    # Python's last sweep takes a tenth of a short check. Only `run` has users' objects to finalise.
    if ctx.invoked_subcommand != "run":
        atexit.register(gc.freeze)
    if ctx.invoked_subcommand not in ("init", "pre-push"):  # these work on the repository itself
        ctx.with_resource(environment(NO_REPOSITORY))


_CHECKS = (gate, lint, check, watch, explore, conform, audit)
for command in (*_CHECKS, baseline, pre_push, init, graph, replay, rule, run):
    main.add_command(command)
