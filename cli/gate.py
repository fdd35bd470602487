"""All that a project configures, as one check."""

import json
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from ..core.finding import Report
from ..core.options.root import Options
from ..core.words import counted
from ..spec.errors import CannotCheck
from .baseline import past_baseline
from .commands.audit import run_audit
from .commands.check import run_check
from .commands.conform import run_conform
from .commands.explore import run_explore
from .commands.lint import run_lint
from .commands.watch import run_watch
from .config import Config

NOTHING_CONFIGURED = "nothing is configured in [tool.plangate]; run `plangate init`"


class _Check(NamedTuple):
    is_configured: Callable[[Options], object]
    run: Callable[[Config], Report]


CHECKS = {
    "lint": _Check(lambda options: options.machines or options.must_call, run_lint),
    "check": _Check(lambda options: options.check.plans, run_check),
    "watch": _Check(lambda options: options.watch.command, run_watch),
    "explore": _Check(lambda options: options.explore.harness, run_explore),
    "conform": _Check(
        lambda options: options.conform.engine or options.conform.command, run_conform
    ),
    "audit": _Check(lambda options: options.audit.source or options.audit.source_env, run_audit),
}


def configured_checks(config: Config) -> list[str]:
    return [name for name, check in CHECKS.items() if check.is_configured(config.options)]


def pre_push_checks(config: Config) -> list[str]:
    configured = configured_checks(config)
    names = sorted(set(configured).intersection(config.options.pre_push), key=configured.index)
    if not names:
        raise CannotCheck(
            "none of the checks for a push is configured; name them in [tool.plangate], as"
            f" pre-push = {json.dumps(configured or ['lint'])}"
        )
    return names


def run_one(config: Config, name: str, *, use_baseline: bool = True) -> Report:
    """A check that cannot run gives a report that says so, and the others still run."""
    try:
        report = replace(CHECKS[name].run(config), check=name)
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
    return Report(
        summary=counted(len(parts), "check"),
        findings=[finding for part in parts for finding in part.findings],
        rules=[rule for part in parts for rule in part.rules],
        unchecked=[reason for part in parts for reason in part.unchecked],
        root=config.root,
        parts=parts,
    )
