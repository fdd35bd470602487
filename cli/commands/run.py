"""`plangate run`."""

import math
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ...core.finding import Report
from ...core.options.run import MOST_PARALLEL
from ...spec.errors import CannotCheck
from ..config import load_config
from ..render.text import printable
from ..reporting import config_option, reports
from .check import STANDARD_INPUT, read_plan_file


@click.command()
@click.argument("plan")
@click.option(
    "--db", metavar="URL", envvar="PLANGATE_DB", help="A PostgreSQL URL or a SQLite file."
)
@click.option(
    "--tool", "tools", metavar="NAME=MODULE:FUNCTION", multiple=True, help="Register a tool."
)
@click.option("--dry-run", is_flag=True, help="Check, and show what would run. Changes nothing.")
@click.option("--allow-destructive", is_flag=True, help="Let destructive steps run.")
@click.option(
    "--allow-host", "hosts", metavar="HOST[:PORT]", multiple=True, help="Let HTTP probes reach it."
)
@click.option(
    "--allow-folder",
    "folders",
    type=click.Path(file_okay=False, path_type=Path),
    multiple=True,
    help="Let file probes look there.  [default: the working folder]",
)
@click.option(
    "--parallel", type=click.IntRange(1, MOST_PARALLEL), help="Steps at once.  [default: 4]"
)
@click.option(
    "--deadline",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Stop a step's job after this long.  [default: 3600]",
)
@click.option(
    "--journal",
    type=click.Path(dir_okay=False, path_type=Path),
    help="[default: under .plangate/runs, beside the plan]",
)
@click.option("--restart", is_flag=True, help="Set the journal aside, and begin a new run.")
@click.option(
    "--rerun",
    metavar="STEP",
    multiple=True,
    help="Run the step again, at the risk of a double effect.",
)
@click.option(
    "--mark-done",
    metavar="STEP",
    multiple=True,
    help="Count a failed step as done, if its success probes hold.",
)
@click.option("--trust-journal", is_flag=True, help="Resume though finished work seems to be gone.")
@config_option
@reports
def run(
    plan: str,
    db: str | None,
    tools: Sequence[str],
    hosts: Sequence[str],
    folders: Sequence[Path],
    parallel: int | None,
    deadline: float | None,
    config_path: Path | None,
    **flags: Any,
) -> Report:
    """Check a step plan, and run it. The same command resumes it.

    PLAN is JSON or YAML, or a reply with either in a Markdown fence; - is standard input.
    """
    from ...checkers.steps import parse_plan
    from ...db.urls import parse_url
    from ...reference_impl.executor import Limits
    from ...reference_impl.executor.live import Settings, run_plan
    from ..render.run import step_states
    from ..tools import load_tools

    if deadline and math.isnan(deadline):  # NaN is inside every range
        raise CannotCheck("--deadline takes a number of seconds")
    config = load_config(config_path)
    options = config.options.run
    if not (url := options.db if db is None else db):
        raise CannotCheck("name the database: --db postgresql://user@host/name, or --db FILE")
    database = parse_url(url, root=config.root if db is None else Path())
    text, name = read_plan_file(plan)
    configured = [config.root / folder for folder in options.allow_folders or ()]
    with redirect_stdout(sys.stderr):  # what tools print must not get into the report
        wanted = {step.tool for step in parse_plan(text, name=name).steps}
        settings = Settings(
            tools=load_tools(config, tools, wanted),
            limits=Limits(
                parallel=parallel or options.parallel, deadline=deadline or options.deadline
            ),
            allow_hosts=hosts or options.allow_hosts,
            allow_folders=folders or ([Path()] if options.allow_folders is None else configured),
            permitted_tools=config.options.check.tools,
            protected=config.options.check.protected,
            progress=_show_progress,
            **flags,
        )
        report = run_plan(text, database, settings, path=None if plan == STANDARD_INPUT else name)
    if not (result := report.result) or not result.steps:
        return report
    is_whole = not settings.dry_run and not report.exit_code
    details = list(step_states(result, is_whole=is_whole))
    return replace(report, details=details, is_interrupted=result.cancelled is True)


def _show_progress(line: str) -> None:
    with suppress(OSError):  # a closed terminal or pipe is no reason to stop halfway
        click.echo(printable(line), err=True)
