"""A project's folder, as the gate and the judge see it: read-only, with no way out."""

import os
from pathlib import Path
from urllib.parse import quote

MOST_CHARACTERS = 200_000
MOST_ENTRIES = 2_000


class Denied(Exception):
    """A path leads out of the workspace, or to nothing that can be read. Tell the judge so."""


def folder_of(workspaces: Path, name: str) -> Path:
    """One folder for each initiative, directly under `workspaces`, whatever its name holds."""
    return workspaces / (quote(name, safe="") if name.strip(".") else f"%{name}%")


class Workspace:
    def __init__(self, folder: Path) -> None:
        self._root = Path(os.path.realpath(folder))

    def has(self, path: str) -> bool:
        """Whether there is a file at the path, or a folder with something in it."""
        try:
            found = self._inside(path)
            return found.is_file() or any(found.iterdir())
        except (Denied, OSError):
            return False

    def read(self, path: str) -> str:
        found = self._inside(path)
        try:
            if not found.is_file():  # opening a pipe would wait for ever
                raise Denied(f"{path!r} is not a file")
            with found.open(encoding="utf-8", errors="replace") as file:
                text = file.read(MOST_CHARACTERS + 1)
        except OSError as error:
            raise Denied(f"{path!r}: {error.strerror}") from None
        if len(text) > MOST_CHARACTERS:
            return f"{text[:MOST_CHARACTERS]}\n[cut after {MOST_CHARACTERS:,} characters]"
        return text

    def list(self, path: str) -> list[str]:
        try:
            names = sorted(os.listdir(self._inside(path)))
        except OSError as error:
            raise Denied(f"{path!r}: {error.strerror}") from None
        if len(names) > MOST_ENTRIES:
            return [*names[:MOST_ENTRIES], f"[and {len(names) - MOST_ENTRIES:,} more]"]
        return names

    def _inside(self, path: str) -> Path:
        # Strictly, since past a loop of links a lenient resolver leaves the rest unresolved.
        try:
            found = Path(os.path.realpath(self._root / path, strict=True))
        except (OSError, ValueError, RecursionError):
            found = None
        if found is None or not found.is_relative_to(self._root):
            raise Denied(f"the workspace has nothing at {path!r}")  # the same for both: no hints
        return found
