"""`plangate init`."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...core.files import read_text
from ...spec.errors import CannotCheck
from ..config import MOST_BYTES, load_config, own_table, project_folders
from ..gate import configured_checks, pre_push_checks
from ..git import repository_root
from ..hook import install_hook
from ..render.proposal import account, as_toml, plans_as_toml
from ..render.text import printable
from .explore import write_harness

if TYPE_CHECKING:
    from ...checkers.source.survey.proposal import Proposal


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the configuration, and write nothing.")
@click.option("--hook", is_flag=True, help="Install the pre-push hook; configure only if need be.")
@click.option("--adapter", is_flag=True, help="Write adapter.py here, to start `conform` from.")
@click.option("--harness", is_flag=True, help="Write harness.py here, to start `explore` from.")
def init(dry_run: bool, hook: bool, adapter: bool, harness: bool) -> None:
    """Find this project's status machines and task files, and configure them in pyproject.toml.

    Today's writers of each done state are listed as allowed, so the next new one fails.
    """
    if dry_run and (hook or adapter or harness):
        raise CannotCheck("--dry-run does not go with --hook, --adapter or --harness")
    if adapter:
        _write_adapter(Path("adapter.py"))
    if harness:
        write_harness(load_config())
    if hook:
        _set_up_hook()
    elif not (adapter or harness):
        write_configuration(Path.cwd(), dry_run=dry_run)


def _write_adapter(path: Path) -> None:
    template = Path(__file__).parents[1] / "adapter_template.py"
    try:
        with path.open("xb") as file:
            file.write(template.read_bytes())
    except OSError as error:
        raise CannotCheck(f"{path}: {error.strerror}") from None
    click.echo(f"Wrote {path}. Now run `plangate conform --engine adapter:Adapter`.")


def _set_up_hook() -> None:
    if repository_root(Path.cwd()) is None:
        raise CannotCheck("a hook needs a git repository; run `git init` first")
    if not configured_checks(load_config()):
        write_configuration(Path.cwd())
    config = load_config()
    checks = " and ".join(pre_push_checks(config))
    click.echo(f"Installed {install_hook(config.root)}. Every push now runs {checks}.")


def write_configuration(start: Path, *, dry_run: bool = False) -> None:
    from ...checkers.source.survey.proposal import propose
    from ...checkers.steps.discovery import task_files

    root = project_folders(start)[0]
    path = root / "pyproject.toml"
    old = read_text(path, most_bytes=MOST_BYTES) if path.exists() else ""
    settings = {} if dry_run else own_table(old, path) or {}
    plans = [] if "check" in settings else task_files(root)
    has_lint = settings.keys() & {"machines", "must-call", "source"}
    if has_lint and not plans:
        raise CannotCheck(f"{path} already configures lint; --dry-run prints what init would write")
    tables, commands = [], []
    if not has_lint:
        proposal = propose(root)
        if proposal.machines or proposal.unread or not plans:
            click.echo(account(proposal), err=dry_run or not proposal.switched_on)
        if proposal.switched_on:
            tables, commands = [as_toml(proposal)], _commands(proposal, root)
        elif not plans:
            click.echo(as_toml(proposal) if proposal.machines else "", nl=False)
            raise CannotCheck(
                "found no task file or status machine to switch on, and wrote nothing; by hand, "
                'add [tool.plangate.machines.NAME] with states = "app.Status" and done = "DONE"'
            )
    if plans:
        click.echo(printable(f"Task files: {', '.join(plans)}"), err=dry_run)
        tables, commands = [*tables, plans_as_toml(plans)], [*commands, "plangate check"]
    if dry_run:
        click.echo("\n".join(tables), nl=False)
    else:
        _append(path, old, "\n".join(tables))
    wrote = "With that configuration," if dry_run else f"Wrote {path}. Review it, then"
    click.echo("\n  ".join([f"\n{wrote} run:", *commands]), err=dry_run)


def _commands(proposal: "Proposal", root: Path) -> list[str]:
    if not any("column" in machine.keys for machine in proposal.switched_on):
        return ["plangate lint"]
    tests = "python manage.py test" if (root / "manage.py").is_file() else "pytest"
    return ["plangate lint", f"plangate watch -- {tests}"]


def _append(path: Path, old: str, addition: str) -> None:
    """Appending leaves every byte that is there as it is."""
    gap = "" if not old else "\n" if old.endswith("\n") else "\n\n"
    text = (gap + addition).replace("\n", "\r\n" if "\r\n" in old else "\n")
    try:
        tomllib.loads(old + text)
    except tomllib.TOMLDecodeError:
        raise CannotCheck(
            f"{path} has a table that init cannot add to; merge in what --dry-run prints"
        ) from None
    try:
        with path.open("ab") as file:
            file.write(text.encode())
    except OSError as error:
        raise CannotCheck(f"{path}: {error.strerror}") from None
