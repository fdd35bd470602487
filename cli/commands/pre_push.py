"""`plangate pre-push`."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from glob import glob
from pathlib import Path

import click

from ...core.finding import Finding, Report
from ...core.options.root import Options
from ...core.words import counted
from ...spec.errors import CannotCheck
from .. import baseline
from ..config import Config, config_at, parse_options
from ..gate import pre_push_checks
from ..git import NO_REPOSITORY, ask_git, environment, git
from ..hook import guarded_projects
from ..push.export import export, fetch_large
from ..push.refs import Pushed, pushed_refs
from ..push.weakening import weakenings
from ..render.text import printable
from ..reporting import show
from .gate import run_gate

_FILE = "pyproject.toml"


@click.command()
@click.option(
    "--project",
    "projects",
    multiple=True,
    metavar="FOLDER",
    help="Where pyproject.toml is, in the repository. Give it once for each project.",
)
def pre_push(projects: Sequence[str]) -> None:
    """Judge the commits that git is about to push. The hook calls this."""
    top = Path(git(Path.cwd(), "rev-parse", "--show-toplevel"))
    codes = set()
    for pushed in pushed_refs(top):
        with tempfile.TemporaryDirectory(prefix="plangate-") as scratch:
            tree = Path(scratch).resolve()
            for empty in export(top, pushed.commit, tree):
                _say(f"the submodule {empty.relative_to(tree)} is not checked out, so not checked")
            (tree / ".git").mkdir()  # every search upwards ends here
            for folder in map(Path, projects or guarded_projects(top) or ["."]):
                if report := _Copy(top, pushed, tree, folder).judged():
                    show(report)
                    codes.add(report.exit_code)
    if codes - {0}:
        _say("the push is blocked (git push --no-verify skips this)")
    raise click.exceptions.Exit(min(codes - {0}, default=0))


def _say(text: str) -> None:
    click.echo(printable(f"plangate: {text}"), err=True)


@dataclass(frozen=True)
class _Copy:
    """One project, in the copy of a pushed commit."""

    top: Path
    pushed: Pushed
    tree: Path
    folder: Path

    def judged(self) -> Report | None:
        name = f"{self.pushed.ref} at {git(self.top, 'rev-parse', '--short', self.pushed.commit)}"
        name += f", in {self.folder}" if self.folder.parts else ""
        try:
            if (config := self._config()) is None:
                _say(f"{name} holds none of the project, so is not checked")
                return None
            fetch_large(self.top, self.pushed.commit, self.tree, _named_files(config))
            own = {"PYTHONPATH": self._imports(), "GIT_CEILING_DIRECTORIES": str(self.tree.parent)}
            with chdir(self.tree), environment({**NO_REPOSITORY, **own}):
                report = run_gate(config, pre_push_checks(config)).relative_to(self.tree)
            return replace(report, summary=name, findings=[*report.findings, *self._weaker(config)])
        except CannotCheck as error:
            return Report(summary=name, unchecked=[str(error).replace(f"{self.tree}/", "")])

    def _config(self) -> Config | None:
        root = self.tree / self.folder
        if config := config_at(root):
            return config
        # The configuration may not be committed yet. The push is no less in need of it.
        if config := config_at(self.top / self.folder):
            config = replace(config, root=root)
        if not self._holds_project(config):
            return None
        if config is None:
            raise CannotCheck(
                f"the hook guards {self.folder / _FILE}, and there is no [tool.plangate] there;"
                " restore it, or if the project has moved, run `plangate init --hook` in its folder"
            )
        return config

    def _holds_project(self, config: Config | None) -> bool:
        """A branch of web pages does not, nor one from before the project was made."""
        commit, file = self.pushed.commit, str(self.folder / _FILE)
        if self._old_options() or (config and any(map(Path.exists, _named_files(config)))):
            return True
        was_there = ask_git(self.top, "rev-list", "-1", commit, "--", file)
        if not was_there and not ask_git(self.top, "merge-base", commit, "HEAD"):
            return False
        scope = self.tree if was_there else self.tree / self.folder  # it may have moved
        return any(scope.rglob("*.py")) or any(scope.rglob(_FILE))

    def _imports(self) -> str:
        """An editable install would lead the user's code back to the working tree."""
        root, given = self.tree / self.folder, os.environ.get("PYTHONPATH")
        inside = [Path(each) for each in sys.path if Path(each).is_relative_to(self.top)]
        copies = [*(self.tree / each.relative_to(self.top) for each in inside), root / "src", root]
        return os.pathsep.join([*(str(e) for e in copies if e.is_dir()), *filter(None, [given])])

    def _old(self, name: str) -> str:
        """The text of one of the project's files, as the remote has it."""
        base = self.pushed.base
        text = ask_git(self.top, "cat-file", "blob", f"{base}:{self.folder / name}") if base else ""
        return text.removeprefix("\N{BYTE ORDER MARK}")

    def _old_options(self) -> Options | None:
        with suppress(CannotCheck):  # this may be the push that mends it
            return parse_options(self._old(_FILE), Path(_FILE))
        return None

    def _weaker(self, config: Config) -> Iterator[Finding]:
        if (old := self._old_options()) is None:
            return
        changes = [(_FILE, change) for change in weakenings(old, config.options)]
        accepted = {}
        with suppress(CannotCheck):
            entries = baseline.parse_baseline(self._old(baseline.NAME), Path())
            accepted = {entry.key: entry.count for entry in entries}
        now = baseline.load_baseline(config.root)
        if more := sum(max(entry.count - accepted.get(entry.key, 0), 0) for entry in now):
            changes.append((baseline.NAME, f"it accepts {counted(more, 'new finding')}"))
        for name, change in changes:
            message = f"this push changes the gate: {change}"
            yield Finding(rule="weakened-gate", message=message, path=str(self.folder / name))


def _named_files(config: Config) -> list[Path]:
    check = config.options.check
    plans = (glob(pattern, root_dir=config.root, recursive=True) for pattern in check.plans)
    names = [check.schema_file, config.options.audit.source, *(n for each in plans for n in each)]
    return [config.root / name for name in names if name]
