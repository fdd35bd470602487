"""`plangate pre-push`."""

import os
import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import click

from ...core.finding import Report
from ...spec.errors import CannotCheck
from ..config import Config, load_config
from ..gate import pre_push_checks, run_gate
from ..git import export, git
from ..reporting import show


@click.command()
@click.option(
    "--project", default=".", metavar="FOLDER", help="Where pyproject.toml is, in the repository."
)
def pre_push(project: str) -> None:
    """Judge the commits that git is about to push. The hook calls this."""
    top = Path(git(Path.cwd(), "rev-parse", "--show-toplevel"))
    worst = 0
    for commit, ref in _pushed().items():
        with tempfile.TemporaryDirectory(prefix="plangate-") as scratch:
            report = _judge(export(top, commit, Path(scratch).resolve()), top, project)
        if report is None:
            click.echo(f"plangate: {ref} is not checked, as nothing is configured", err=True)
            continue
        named = replace(report, summary=f"{ref} at {git(top, 'rev-parse', '--short', commit)}")
        show(named)
        worst = 1 if 1 in (worst, report.exit_code) else max(worst, report.exit_code)
    if worst:
        click.echo("plangate: the push is blocked (git push --no-verify skips this)", err=True)
    raise click.exceptions.Exit(worst)


def _pushed() -> dict[str, str]:
    """The tip of each ref that is pushed, with its name. A deletion has none."""
    if os.environ.get("PRE_COMMIT"):  # it has read git's list, and passes on the first ref
        ref = os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        return {os.environ.get("PRE_COMMIT_TO_REF") or ref: ref}
    if sys.stdin.isatty():
        return {"HEAD": "HEAD"}
    lines = [line.rsplit(maxsplit=3) for line in sys.stdin if line.strip()]
    if any(len(fields) != 4 for fields in lines):
        raise CannotCheck("expected the lines that git gives a pre-push hook on standard input")
    # Notes and other tools' refs hold no source.
    return {
        commit: ref
        for ref, commit, remote, _ in lines
        if commit.strip("0") and not remote.startswith("refs/notes/")
    }


def _judge(tree: Path, top: Path, project: str) -> Report | None:
    (tree / ".git").mkdir()  # the search for a configuration ends here
    root = tree / project
    config = load_config(start=root)
    if config.path is None:
        # The configuration is not committed yet. The push is no less in need of it.
        config = load_config(start=top / project)
        if config.path is None:
            return None
        config = Config(config.options, tree / config.root.relative_to(top), config.path)
    with chdir(tree):
        return run_gate(config, pre_push_checks(config)).relative_to(tree)
