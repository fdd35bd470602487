"""Asks git which files are no part of a project. A .gitignore spares tracked files."""

import os
import subprocess

# A hook's GIT_DIR and GIT_INDEX_FILE are those of the repository that pushes, not of this folder.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")


def strangers(folder: str) -> set[str]:
    """The untracked files and folders below `folder` that are ignored or hidden.

    There are none where git cannot tell, as in an export, so that everything is read.
    """
    hidden = [path for path in _untracked(folder) if os.path.basename(path).startswith(".")]
    paths = (*hidden, *_untracked(folder, "--ignored"))
    return {os.path.normpath(os.path.join(folder, path)) for path in paths}


def _untracked(folder: str, *flags: str) -> list[str]:
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--directory"]
    command += ["--exclude-standard", *flags]
    env = {key: each for key, each in os.environ.items() if key not in _OF_ANOTHER_REPOSITORY}
    try:
        listing = subprocess.check_output(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return []
    return [path.rstrip("/") for path in os.fsdecode(listing).split("\0") if path]
