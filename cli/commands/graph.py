"""`plangate graph`."""

from pathlib import Path

import click

from ...core.diagram import Diagram
from ...spec.errors import CannotCheck
from ..render.diagram import DIAGRAM_FORMATS
from ..reporting import config_option
from .check import db_option, dialect_option, load_world, read_plan_or_folder, schema_option


@click.command()
@click.argument("plan", required=False)
@schema_option
@db_option
@dialect_option
@click.option("--machine", metavar="NAME", help="Draw only this machine.")
@click.option(
    "--output-format", type=click.Choice(DIAGRAM_FORMATS), default="mermaid", show_default=True
)
@config_option
def graph(
    plan: str | None,
    machine: str | None,
    output_format: str,
    config_path: Path | None,
    **world: str | None,
) -> None:
    """Draw PLAN, a plan or task file, or else the status machines, with faults marked."""
    if plan is None and any(world.values()):
        raise CannotCheck("--schema, --db and --dialect go with a PLAN")
    if plan is not None and machine is not None:
        raise CannotCheck("give a PLAN or --machine, not both")
    diagram = _machines(machine, config_path) if plan is None else _plan(plan, config_path, world)
    click.echo(DIAGRAM_FORMATS[output_format](diagram))


def _plan(path: str, config_path: Path | None, world: dict[str, str | None]) -> Diagram:
    from ...checkers.steps import plan_diagram
    from ..config import load_config

    plan, name = read_plan_or_folder(path)
    return plan_diagram(plan, load_world(load_config(config_path), **world), name=name)


def _machines(name: str | None, config_path: Path | None) -> Diagram:
    from ...checkers.source.drawing import draw_machines
    from ...checkers.source.job import LintJob
    from ..config import load_config

    config = load_config(config_path)
    return draw_machines(LintJob(config.options, config.root, config.path), name)
