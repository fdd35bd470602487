"""`plangate graph`."""

from pathlib import Path

import click

from ...spec.diagram import Diagram
from ...spec.errors import CannotCheck
from ..render.diagram import DIAGRAM_FORMATS
from ..reporting import config_option


@click.command()
@click.option("--machine", metavar="NAME", help="Draw only this machine.")
@click.option(
    "--output-format", type=click.Choice(DIAGRAM_FORMATS), default="mermaid", show_default=True
)
@config_option
def graph(machine: str | None, output_format: str, config_path: Path | None) -> None:
    """Draw the configured status machines, with their faults marked."""
    click.echo(DIAGRAM_FORMATS[output_format](_machines(machine, config_path)))


def _machines(name: str | None, config_path: Path | None) -> Diagram:
    from ..config import load_config

    load_config(config_path)
    raise CannotCheck("no machine is configured")
