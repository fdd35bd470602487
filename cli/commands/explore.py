"""`plangate explore`."""

from pathlib import Path

import click

from ...core.finding import Report
from ...spec.errors import CannotCheck
from ..config import Config


@click.command(hidden=True)
def explore() -> None:
    raise CannotCheck("explore is not built yet")


def run_explore(config: Config) -> Report:
    raise CannotCheck("explore is not built yet")


def replay_schedule(config: Config, trace: Path) -> Report | None:
    """Rerun a trace that `explore` saved. Any other file gives None."""
    return None


def write_harness(config: Config) -> None:
    raise CannotCheck("explore is not built yet")
