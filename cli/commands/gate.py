"""Bare `plangate`, and `plangate baseline`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ...core.finding import Report
from ...core.words import counted
from ...spec.errors import CannotCheck
from ..baseline import CHECKS as BASELINE_CHECKS
from ..baseline import NAME, save_baseline
from ..config import load_config
from ..gate import CHECKS, configured_checks, run_gate
from ..reporting import config_option, no_baseline_option, reports


@click.command()
@config_option
@click.option("--only", multiple=True, type=click.Choice(CHECKS), help="Run just these checks.")
@no_baseline_option
@reports
def gate(config_path: Path | None, only: Sequence[str], no_baseline: bool) -> Report:
    """Run every configured check. This is what bare `plangate` does."""
    return run_gate(load_config(config_path), only, use_baseline=not no_baseline)


@click.command()
@config_option
def baseline(config_path: Path | None) -> None:
    """Accept today's findings of lint, check and audit, so that only new ones fail."""
    config = load_config(config_path)
    if not (names := [name for name in configured_checks(config) if name in BASELINE_CHECKS]):
        raise CannotCheck("none of lint, check and audit is configured; run `plangate init`")
    count = save_baseline(config.root, run_gate(config, names, use_baseline=False))
    click.echo(f"Accepted {counted(count, 'finding')} in {config.root / NAME}. Commit it.")
