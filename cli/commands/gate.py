"""Bare `plangate`, and `plangate baseline`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

import click

from ...core.finding import Report
from ...core.words import counted
from ...spec.errors import CannotCheck
from ..baseline import CHECKS as BASELINE_CHECKS
from ..baseline import NAME, past_baseline, save_baseline, stale_beside
from ..config import Config, load_config
from ..gate import CHECKS, NOTHING_CONFIGURED, configured_checks
from ..reporting import config_option, no_baseline_option, reports
from .audit import run_audit
from .check import run_check
from .conform import run_conform
from .explore import run_explore
from .lint import run_lint
from .watch import run_watch

_RUN: dict[str, Callable[[Config], Report]] = {
    "lint": run_lint,
    "check": run_check,
    "watch": run_watch,
    "explore": run_explore,
    "conform": run_conform,
    "audit": run_audit,
}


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
    """Accept today's findings, so that only new ones fail. Those of conform are pinned instead."""
    config = load_config(config_path)
    if not (names := [name for name in configured_checks(config) if name in BASELINE_CHECKS]):
        raise CannotCheck(
            f"none of {', '.join(BASELINE_CHECKS)} is configured; run `plangate init`"
        )
    count = save_baseline(config.root, run_gate(config, names, use_baseline=False))
    click.echo(f"Accepted {counted(count, 'finding')} in {config.root / NAME}. Commit it.")


def run_one(config: Config, name: str, *, use_baseline: bool = True) -> Report:
    """A check that cannot run gives a report that says so, and the others still run."""
    try:
        report = replace(_RUN[name](config), check=name)
        return past_baseline(report, config.root, is_whole=True) if use_baseline else report
    except CannotCheck as error:
        return Report(summary="nothing checked", unchecked=[str(error)], check=name)


def run_gate(config: Config, only: Collection[str] = (), *, use_baseline: bool = True) -> Report:
    names = [name for name in CHECKS if name in only] or configured_checks(config)
    if not names:
        raise CannotCheck(NOTHING_CONFIGURED)
    parts = [
        run_one(config, name, use_baseline=use_baseline).relative_to(config.root) for name in names
    ]
    if use_baseline and not only and (stale := stale_beside(config.root, names)):
        parts.append(Report(summary=NAME, findings=stale, check="baseline", root=config.root))
    return Report(
        summary=counted(len(names), "check"),
        findings=[finding for part in parts for finding in part.findings],
        rules=[rule for part in parts for rule in part.rules],
        unchecked=[reason for part in parts for reason in part.unchecked],
        root=config.root,
        parts=parts,
    )
