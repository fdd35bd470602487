"""Lists the Python files of a project, with the names that they are imported by."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from ....spec.errors import CannotCheck

_NEVER_SOURCE = {"__pycache__", "node_modules", "site-packages", "__pypackages__"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}

Ignores = tuple[tuple[str, GitIgnoreSpec], ...]  # patterns, with the folder that they start from


@dataclass(frozen=True, slots=True)
class SourceFile:
    location: str
    path: str  # as reported
    names: tuple[str, ...]  # the full module name first


def default_source(root: Path) -> tuple[str, ...]:
    return ("src",) if (root / "src").is_dir() else (".",)


def source_files(root: Path, source: Sequence[str], exclude: Sequence[str]) -> list[SourceFile]:
    root = Path(os.path.abspath(root))
    try:
        excluded = ((str(root), GitIgnoreSpec.from_lines(exclude)),) if exclude else ()
    except ValueError as error:
        raise CannotCheck(f"tool.plangate.exclude: {error}") from None
    found: dict[str, SourceFile] = {}
    # The deepest entry names a file, so that [".", "src"] gives app.x and not src.app.x.
    entries = {Path(os.path.abspath(root / entry)): entry for entry in source}
    for top in sorted(entries, key=lambda path: (-len(path.parts), path)):
        if not top.exists():
            raise CannotCheck(f"tool.plangate.source: {entries[top]!r} does not exist in {root}")
        folder = base = top if top.is_dir() else top.parent
        while (base / "__init__.py").is_file() and base != base.parent:
            base = base.parent
        ignores = (*_ignores_above(top, root), *excluded)
        for location in _walk(str(top), ignores, set()) if top.is_dir() else [str(top)]:
            starts = dict.fromkeys([str(base), str(folder), _import_root(location, str(folder))])
            names = (_module_name(location, start) for start in starts)
            path = os.path.relpath(location, root).replace(os.sep, "/")
            found.setdefault(path, SourceFile(location, path, tuple(filter(None, names))))
    return [found[path] for path in sorted(found)]


def _import_root(location: str, top: str) -> str:
    """In `backend/app/x.py` and `libs/a/src/app/x.py`, the code imports `app.x`."""
    for part in location[len(top) :].strip(os.sep).split(os.sep)[:-1]:
        if os.path.isfile(os.path.join(top, part, "__init__.py")) and part != "src":
            return top
        top = os.path.join(top, part)
        if part == "src":
            return top
    return location


def _module_name(location: str, start: str) -> str:
    parts = location[len(start) :].removesuffix(".py").strip(os.sep).split(os.sep)
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)


def _ignores_above(top: Path, root: Path) -> Ignores:
    """Those between the root and a source folder, unless they ignore the folder as a whole."""
    between = (folder for folder in reversed(top.parents) if folder.is_relative_to(root))
    ignores = tuple(each for folder in between for each in _ignores_in(str(folder)))
    return () if _ignored(f"{top}{os.sep}", ignores) else ignores


def _ignores_in(folder: str) -> Ignores:
    try:
        lines = Path(folder, ".gitignore").read_text("utf-8-sig", "replace").splitlines()
        return ((folder, GitIgnoreSpec.from_lines(lines)),)
    except (OSError, ValueError):
        return ()


def _ignored(location: str, ignores: Ignores) -> bool:
    for folder, patterns in reversed(ignores):
        verdict = patterns.check_file(location.removeprefix(folder)).include
        if verdict is not None:
            return verdict
    return False


def _walk(folder: str, ignores: Ignores, seen: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in seen:
        return
    try:
        with os.scandir(folder) as listing:
            # Links come last, so that a folder is known by its own name.
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        raise CannotCheck(f"{folder}: {error.strerror}") from None
    names = {entry.name for entry in entries}
    if seen and names & _ENVIRONMENT_MARKS:
        return
    seen.add(real)
    if ".gitignore" in names:
        ignores = (*ignores, *_ignores_in(folder))
    for entry in entries:
        if entry.is_dir():
            skipped = entry.name.startswith(".") or entry.name in _NEVER_SOURCE
            if not skipped and not _ignored(entry.path + os.sep, ignores):
                yield from _walk(entry.path, ignores, seen)
        elif entry.name.endswith(".py") and entry.is_file() and not _ignored(entry.path, ignores):
            yield entry.path
