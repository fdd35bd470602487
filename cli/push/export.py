"""Copies a commit's files, leaving the index and the working tree alone."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from ...spec.errors import CannotCheck
from ..git import NO_REPOSITORY, environment, git

_SUBMODULE = "160000 "
_LFS_POINTER = b"version https://git-lfs."


def export(repository: Path, commit: str, tree: Path) -> list[Path]:
    """Returns the submodules that stay empty, as they do in the working tree.

    `git archive` would leave out what is marked export-ignore.
    """
    listed = _check_out(repository, commit, tree, "--all", GIT_LFS_SKIP_SMUDGE="1")
    empty = []
    for about, _, path in (line.partition("\t") for line in listed.split("\0")):
        if not about.startswith(_SUBMODULE):
            continue
        if not (repository / path / ".git").exists():
            empty.append(tree / path)
            continue
        try:
            with environment(NO_REPOSITORY):
                empty += export(repository / path, about.split()[1], tree / path)
        except CannotCheck as error:
            raise CannotCheck(f"the submodule {path} cannot be read: {error}") from None
    return empty


def fetch_large(repository: Path, commit: str, tree: Path, files: Iterable[Path]) -> None:
    """Put its content in place of each Git LFS pointer among these. The rest can be huge."""
    pointers = [
        str(file.relative_to(tree))
        for file in map(Path.resolve, files)
        if file.is_relative_to(tree) and file.is_file() and _is_pointer(file)
    ]
    if pointers:
        _check_out(repository, commit, tree, "--force", "--", *pointers)


def _is_pointer(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(len(_LFS_POINTER)) == _LFS_POINTER


def _check_out(repository: Path, commit: str, tree: Path, *files: str, **env: str) -> str:
    whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
    with tempfile.TemporaryDirectory(prefix="plangate-") as scratch:
        env["GIT_INDEX_FILE"] = f"{scratch}/index"
        git(repository, *whole, "read-tree", commit, env=env)
        git(repository, *whole, "checkout-index", f"--prefix={tree}/", *files, env=env)
        return git(repository, *whole, "ls-files", "--stage", "-z", env=env)
