"""Lists the Python files of a project, with the names that they are imported by."""

import os
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pathspec import GitIgnoreSpec

from ....spec.errors import CannotCheck
from .untracked import strangers

_NEVER_SOURCE = re.compile(
    r"__pycache__|node_modules|site-packages|__pypackages__"
    r"|\.(git|hg|plangate|tox|nox|venv|eggs|ipynb_checkpoints|\w+_cache)"
)
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_SHEBANG = re.compile(rb"#!.*\b(python|uv run)")


@dataclass(frozen=True, slots=True)
class SourceFile:
    location: str
    path: str  # as reported
    names: tuple[str, ...]  # the full module name first


def source_files(root: Path, source: Sequence[str], exclude: Sequence[str]) -> list[SourceFile]:
    root = Path(os.path.abspath(root))
    try:
        patterns = GitIgnoreSpec.from_lines(exclude)
    except ValueError as error:
        raise CannotCheck(f"tool.plangate.exclude: {error}") from None

    def is_excluded(location: str) -> bool:
        return bool(exclude) and patterns.match_file(location.removeprefix(str(root)))

    found: dict[str, SourceFile] = {}
    seen: set[str] = set()
    # The deepest entry names a file, so that [".", "src"] gives app.x and not src.app.x.
    entries = {Path(os.path.abspath(root / entry)): entry for entry in source}
    for top in sorted(entries, key=lambda path: (-len(path.parts), path)):
        if not top.exists():
            raise CannotCheck(f"tool.plangate.source: {entries[top]!r} does not exist in {root}")
        folder = base = top if top.is_dir() else top.parent
        while (base / "__init__.py").is_file() and base != base.parent:
            base = base.parent
        prefix = os.path.relpath(folder, root)
        for location in _walk(str(top), is_excluded, seen) if top.is_dir() else [str(top)]:
            starts = dict.fromkeys([str(base), str(folder), _import_root(location, str(folder))])
            names = (_module_name(location[len(start) :]) for start in starts)
            path = (prefix + location[len(str(folder)) :]).replace(os.sep, "/").removeprefix("./")
            found.setdefault(path, SourceFile(location, path, tuple(filter(None, names))))
    return _told_apart([found[path] for path in sorted(found)])


def _told_apart(files: list[SourceFile]) -> list[SourceFile]:
    """Where two source folders offer one module, their packages are named from the root."""
    counts = Counter(file.names[0] for file in files if file.names)
    shared = {name.partition(".")[0] for name, count in counts.items() if count > 1}
    return [
        replace(file, names=tuple(dict.fromkeys([_module_name(file.path), *file.names])))
        if file.names and file.names[0].partition(".")[0] in shared
        else file
        for file in files
    ]


def _import_root(location: str, top: str) -> str:
    """In `backend/app/x.py` and `libs/a/src/app/x.py`, the code imports `app.x`."""
    for part in location[len(top) :].strip(os.sep).split(os.sep)[:-1]:
        if os.path.isfile(os.path.join(top, part, "__init__.py")) and part != "src":
            return top
        top = os.path.join(top, part)
        if part == "src":
            return top
    return location


def _module_name(path: str) -> str:
    parts = re.findall(r"[^/\\.]+", re.sub(r"\.pyw?$", "", path))
    return ".".join(parts[:-1] if parts[-1:] == ["__init__"] else parts)


def _walk(top: str, is_excluded: Callable[[str], bool], seen: set[str]) -> Iterator[str]:
    foreign, folders = strangers(top), deque([top])
    while folders:
        folder = folders.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            raise CannotCheck(f"{folder}: {error.strerror}") from None
        if folder != top and _is_environment(folder, [each.name for each in entries]):
            continue
        seen.add(real)
        for entry in (each for each in entries if each.path not in foreign):
            if not entry.is_dir():
                if _is_python(entry) and not is_excluded(entry.path):
                    yield entry.path
            elif not _NEVER_SOURCE.fullmatch(entry.name) and not is_excluded(entry.path + os.sep):
                # Links come last, so that a folder is known by its own name.
                (folders.append if entry.is_symlink() else folders.appendleft)(entry.path)


def _is_environment(folder: str, names: list[str]) -> bool:
    """A hidden folder of installed packages is one too. Another may hold code beside them."""
    is_hidden = os.path.basename(folder).startswith(".")
    is_target = is_hidden and any(name.endswith(".dist-info") for name in names)
    return is_target or not _ENVIRONMENT_MARKS.isdisjoint(names)


def _is_python(entry: os.DirEntry[str]) -> bool:
    if "." not in entry.name and entry.is_file():
        with suppress(OSError), open(entry.path, "rb") as script:
            return bool(_SHEBANG.match(script.read(200)))
    return entry.name.endswith((".py", ".pyw")) and entry.is_file()
