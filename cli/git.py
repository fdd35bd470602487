"""What plangate asks of git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from ..spec.errors import CannotCheck


def git(folder: Path, *arguments: str, env: Mapping[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise CannotCheck(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise CannotCheck(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def repository_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def export(repository: Path, commit: str, scratch: Path) -> Path:
    """Write a commit's files under `scratch`, leaving the index and the working tree alone.

    `git archive` would leave out what is marked export-ignore.
    """
    tree = scratch / "tree"
    tree.mkdir()
    env = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_LFS_SKIP_SMUDGE": "1"}
    whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
    git(repository, *whole, "read-tree", commit, env=env)
    git(repository, *whole, "checkout-index", "--all", f"--prefix={tree}/", env=env)
    return tree
