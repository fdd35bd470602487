"""`plangate watch`."""

import click

from ...core.finding import Report
from ...spec.errors import CannotCheck
from ..config import Config


@click.command(hidden=True)
def watch() -> None:
    raise CannotCheck("watch is not built yet")


def run_watch(config: Config) -> Report:
    raise CannotCheck("watch is not built yet")
