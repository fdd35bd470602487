"""`plangate conform` and `plangate replay`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...core.finding import Report
from ...core.options.conform import (
    DEFAULT_EXECUTOR_STEPS,
    DEFAULT_STEPS,
    DEFAULT_TIMEOUT,
    CoverageOptions,
)
from ...core.progress import progress_bar
from ...spec.errors import CannotCheck
from ..config import Config, load_config
from ..engine_options import is_own_engine, suite_for
from ..render.conform import diagrams
from ..reporting import config_option, reports
from .explore import replay_schedule
from .lint import run_lint

if TYPE_CHECKING:
    from ...conformance.reporter import ConformResult
    from ...conformance.suite import Suite


def _engine_options(command: Callable[..., None]) -> Callable[..., None]:
    seconds = f"How long one command may take.  [default: {DEFAULT_TIMEOUT:g}]"
    for option in (
        config_option,
        click.option("--timeout", type=float, metavar="SECONDS", help=seconds),
        click.option("--command", metavar="CMD", help="A program that speaks the protocol."),
        click.option(
            "--engine",
            metavar="MOD:FACTORY",
            help="A Python adapter, 'reference' or 'reference-executor'.",
        ),
    ):
        command = option(command)
    return command


@click.command()
@_engine_options
@click.option("--seed", type=int, help="Picks the walks.  [default: 0]")
@click.option(
    "--steps",
    type=int,
    help="How many commands to send.  "
    f"[default: {DEFAULT_STEPS}; for an executor, {DEFAULT_EXECUTOR_STEPS}]",
)
@click.option("--fail-fast", is_flag=True, help="Stop at the first failure.")
@click.option("--coverage", is_flag=True, help="Show the edges and writes that were never reached.")
@reports
def conform(config_path: Path | None, **flags: Any) -> Report:
    """Drive an engine, and show the shortest trace that breaks each rule.

    Its reply to `hello` says whether it is held to the lifecycle or the executor contract.
    """
    return run_conform(load_config(config_path), **flags)


def run_conform(
    config: Config, *, fail_fast: bool = False, coverage: bool = False, **flags: Any
) -> Report:
    def run(suite: "Suite") -> "Report[ConformResult]":
        with progress_bar("commands") as bar:
            expect = partial(setattr, bar, "total")
            return _drawn(suite.conform(fail_fast=fail_fast, progress=bar.update, expect=expect))

    is_configured = config.options.conform.coverage and is_own_engine(config, **flags)
    if coverage or is_configured:
        return under_coverage(config, run, **flags)
    return run(suite_for(config, **flags))


def under_coverage(
    config: Config, run: "Callable[[Suite], Report[ConformResult]]", **flags: Any
) -> "Report[ConformResult]":
    from ...watch.coverage import measuring

    options = config.options.conform.coverage or CoverageOptions.model_validate({})
    with measuring(run_lint(config), options) as reach:
        report = run(suite_for(config, python_arguments=reach.python_arguments, **flags))
        if report.result is None or report.result.contract != "lifecycle":
            raise CannotCheck("coverage is for engines of the lifecycle contract")
        return reach.joined(report, report.result.taken)


def _drawn(report: "Report[ConformResult]") -> "Report[ConformResult]":
    return replace(report, diagrams=diagrams(report.result.taken)) if report.result else report


@click.command()
@click.argument("trace", type=click.Path(path_type=Path))
@_engine_options
@reports
def replay(trace: Path, config_path: Path | None, **flags: Any) -> Report:
    """Run TRACE, a saved trace or a JSON list of commands, and judge it."""
    config = load_config(config_path)
    return replay_schedule(config, trace) or _drawn(suite_for(config, **flags).replay(trace))
