"""`plangate conform` and `plangate replay`."""

import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...spec.finding import Report
from ...spec.options.conform import DEFAULT_STEPS, DEFAULT_TIMEOUT
from ..config import load_config
from ..engine_options import suite_for
from ..reporting import config_option, reports

if TYPE_CHECKING:
    from ...conformance.suite import Suite


def _engine_options(command: Callable[..., None]) -> Callable[..., None]:
    seconds = f"How long one command may take.  [default: {DEFAULT_TIMEOUT:g}]"
    for option in (
        config_option,
        click.option("--timeout", type=float, metavar="SECONDS", help=seconds),
        click.option("--command", metavar="CMD", help="A program that speaks the protocol."),
        click.option("--engine", metavar="MOD:FACTORY", help="A Python adapter, or 'reference'."),
    ):
        command = option(command)
    return command


@click.command()
@_engine_options
@click.option("--seed", type=int, help="Picks the walks.  [default: 0]")
@click.option("--steps", type=int, help=f"How many commands to send.  [default: {DEFAULT_STEPS}]")
@click.option("--fail-fast", is_flag=True, help="Stop at the first failure.")
@reports
def conform(config_path: Path | None, fail_fast: bool, **flags: Any) -> Report:
    """Drive an engine, and show the shortest trace that breaks each rule."""
    from tqdm import tqdm

    suite = _suite(config_path, flags)
    on_terminal = sys.stderr.isatty()
    with tqdm(
        unit=" commands",
        delay=1 if on_terminal else 5,
        mininterval=0.2 if on_terminal else 5,
        leave=not on_terminal,
    ) as bar:
        return suite.conform(
            fail_fast=fail_fast, progress=bar.update, expect=partial(setattr, bar, "total")
        )


@click.command()
@click.argument("trace", type=click.Path(path_type=Path))
@_engine_options
@reports
def replay(trace: Path, config_path: Path | None, **flags: Any) -> Report:
    """Run TRACE, a saved trace or a JSON list of commands, and judge it."""
    return _suite(config_path, flags).replay(trace)


def _suite(config_path: Path | None, flags: dict[str, Any]) -> "Suite":
    # Unwind as for Ctrl-C, which ends the engine's processes too.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    return suite_for(load_config(config_path), folder=Path.cwd(), **flags)
