"""`plangate watch`."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from ...core.finding import Report, RuleResult
from ...core.rules import rules_of
from ...spec.errors import CannotCheck
from ..collector import without_collecting
from ..config import Config, load_config
from ..git import environment
from ..reporting import baselined, config_option, reports
from ..selection import selectable

_STANDARD_ERROR = 2
_SECONDS_TO_END = 5


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, metavar="-- COMMAND...")
@config_option
@reports
@baselined(is_whole=False)
@selectable("watch")
def watch(command: Sequence[str], config_path: Path | None) -> Report:
    """Run your tests, and find the status writes in their SQL that would land on top of a cancel.

    COMMAND is any Python command, such as `pytest -q`; by default, [tool.plangate.watch] command.
    Its output goes to standard error.
    """
    with without_collecting():
        config = load_config(config_path)
        return _watched(config, command, Path.cwd()) if command else run_watch(config)


def run_watch(config: Config) -> Report:
    from ...watch.recording import WATCHED_ROOT

    if not (command := config.options.watch.command):
        raise CannotCheck("name the command that runs your tests: plangate watch -- pytest -q")
    if os.environ.get(WATCHED_ROOT) == str(config.root):  # the gate, as one of the watched tests
        reason = "this is a part of the run that is being watched"
        rules = [RuleResult(rule.name, "waived", reason=reason) for rule in rules_of("watch")]
        return Report(summary="nothing checked", rules=rules, root=config.root)
    return _watched(config, command, config.root)


def _watched(config: Config, command: Sequence[str], folder: Path) -> Report:
    from ..watching import Watching

    watching = Watching(config)
    with closing(watching.recording):
        with environment(watching.recording.environment()):
            code = _run(command, folder)
        failure = f"the command failed with exit code {code}, so it may have left writes unsent"
        return watching.report(failure if code else None)


def _run(command: Sequence[str], folder: Path) -> int:
    try:
        child = subprocess.Popen(command, cwd=folder, stdout=_STANDARD_ERROR)
    except OSError as error:
        raise CannotCheck(f"cannot run {shlex.quote(command[0])}: {error.strerror}") from None
    try:
        return child.wait()
    except KeyboardInterrupt:
        child.terminate()
        try:
            child.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            child.kill()
        raise
