"""`plangate init`."""

import tomllib
from pathlib import Path

import click

from ...core.files import read_text
from ...spec.errors import CannotCheck
from ..config import MOST_BYTES, load_config, own_table, project_folders
from ..gate import configured_checks, pre_push_checks
from ..git import repository_root
from ..hook import install_hook
from ..render.proposal import account, as_toml
from .explore import write_harness


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the configuration, and write nothing.")
@click.option("--hook", is_flag=True, help="Install the pre-push hook; configure only if need be.")
@click.option("--adapter", is_flag=True, help="Write adapter.py here, to start `conform` from.")
@click.option("--harness", is_flag=True, help="Write harness.py here, to start `explore` from.")
def init(dry_run: bool, hook: bool, adapter: bool, harness: bool) -> None:
    """Find this project's status machines, and configure them in pyproject.toml.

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

    path = project_folders(start)[0] / "pyproject.toml"
    old = read_text(path, most_bytes=MOST_BYTES) if path.exists() else ""
    settings = own_table(old, path) or {}
    if not dry_run and settings.keys() & {"machines", "must-call", "source"}:
        raise CannotCheck(f"{path} already configures lint; --dry-run prints what init would write")
    proposal = propose(path.parent)
    is_active = any("done" in machine.keys for machine in proposal.machines)
    if not is_active:
        click.echo(account(proposal), err=True)
        if proposal.machines:
            click.echo(as_toml(proposal), nl=False)
        raise CannotCheck(
            "found no status machine with a done state, and wrote nothing; by hand, add "
            '[tool.plangate.machines.NAME] with states = "app.enums.Status" and done = "DONE"'
        )
    click.echo(account(proposal), err=dry_run)
    if dry_run:
        click.echo(as_toml(proposal), nl=False)
        return
    _append(path, old, as_toml(proposal))
    click.echo(f"\nWrote [tool.plangate] to {path}. Review it, then run `plangate lint`.")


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
