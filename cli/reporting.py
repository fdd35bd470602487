"""The options and the ending that every checking command shares."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ..spec.errors import CannotCheck
from ..spec.finding import Report
from .render.json import as_json
from .render.text import concise, full

FORMATS: dict[str, Callable[[Report], str]] = {"full": full, "concise": concise, "json": as_json}

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read [tool.plangate] from FILE, not from the nearest pyproject.toml.",
)


def reports(check: Callable[..., Report]) -> Callable[..., None]:
    """Turn a function that returns a report into a command that prints it and exits by it."""

    @click.option("--output-format", type=click.Choice(FORMATS), default="full", show_default=True)
    @click.option("--color", type=click.Choice(["auto", "always", "never"]), default="auto")
    @wraps(check)
    def command(output_format: str, color: str, **arguments: Any) -> None:
        try:
            report = check(**arguments)
        except CannotCheck as error:
            if output_format == "json":  # a program reads standard output whatever the exit code
                click.echo(as_json(Report(summary="nothing checked", unchecked=[str(error)])))
            raise
        automatic = False if os.environ.get("NO_COLOR") else None
        coloured = {"always": True, "never": False, "auto": automatic}[color]
        click.echo(FORMATS[output_format](report), color=coloured)
        raise click.exceptions.Exit(report.exit_code)

    return command
