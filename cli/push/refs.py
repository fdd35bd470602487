"""What git is about to push."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from ...spec.errors import CannotCheck
from ..git import ask_git


class Pushed(NamedTuple):
    ref: str
    commit: str
    base: str | None  # the newest commit of it that a remote has


def pushed_refs(top: Path) -> list[Pushed]:
    """The tip of each ref, once. A deletion has none, and a note or a blob holds no source."""
    tips: dict[tuple[str, str | None], Pushed] = {}
    for ref, name, remote_ref, remote_name in _lines():
        commit = _commit(top, name)
        if commit and not remote_ref.startswith("refs/notes/"):
            base = _commit(top, remote_name) or _fork(top, commit)
            tips[commit, base] = Pushed(ref, commit, base)
        elif not commit and name.strip("0") and not ask_git(top, "cat-file", "-t", name):
            raise CannotCheck(f"{ref}: this repository has no commit {name}")
    return list(tips.values())


def _lines() -> list[list[str]]:
    if os.environ.get("PRE_COMMIT"):  # it has read git's list, and passes on the first ref
        ref = os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        tip, base = (os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("TO", "FROM"))
        return [[ref, tip or ref, "", base]]
    if sys.stdin.isatty():
        return [["HEAD", "HEAD", "", ""]]
    lines = [line.rsplit(maxsplit=3) for line in sys.stdin if line.strip()]
    if any(len(fields) != 4 for fields in lines):
        raise CannotCheck("expected the lines that git gives a pre-push hook on standard input")
    return lines


def _commit(top: Path, name: str) -> str:
    return ask_git(top, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")


def _fork(top: Path, commit: str) -> str | None:
    new = ask_git(top, "rev-list", "--boundary", commit, "--not", "--remotes").split()
    return next((line[1:] for line in new if line.startswith("-")), None)
