"""`plangate lint`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...core.finding import Report
from ..collector import without_collecting
from ..reporting import baselined, config_option, reports
from ..selection import selectable

if TYPE_CHECKING:
    from ...machine.declared import LintResult
    from ..config import Config


@click.command()
@config_option
@click.option("--no-cache", is_flag=True, help="Neither read nor write .plangate/cache.")
@reports
@baselined(is_whole=True)
@selectable("lint")
def lint(config_path: Path | None, no_cache: bool) -> Report:
    """Check transition tables, writers of the done state and required calls in the source.

    The code is read, and never imported or run.
    """
    from ..config import load_config

    with without_collecting():
        return run_lint(load_config(config_path), use_cache=not no_cache)


def run_lint(config: "Config", *, use_cache: bool = True) -> Report:
    from ...checkers.source.job import LintJob
    from ...checkers.source.lint import lint

    report = lint(LintJob(config.options, config.root, config.path, use_cache))
    return replace(report, unchecked=[*report.unchecked, *_idle_machines(config, report)])


def _idle_machines(config: "Config", report: Report["LintResult"]) -> Iterator[str]:
    """A machine that gives no command anything to judge is a gate left open by mistake."""
    if not report.result or config.options.model_fields_set & {"audit", "explore", "watch"}:
        return
    for name, machine in config.options.machines.items():
        read = report.result.machines[name]
        if not machine.switches_a_rule_on:
            yield f"machines.{name} switches no rule on; give it `writers` or `transitions`"
        elif machine.writers and not machine.is_in_source and read.done and not read.writes:
            yield f"machines.{name}: no write of {machine.done!r} is seen; is it stored as spelt?"
