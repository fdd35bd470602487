"""Finds the task files that coding agents have left in a project."""

from glob import escape
from pathlib import Path

from ...spec.errors import CannotCheck
from .check import read_plan

# Where each tool keeps them. A pattern also covers the files that it writes later.
_PATTERNS = (
    "specs/*/tasks.md",
    ".specify/specs/*/tasks.md",
    ".kiro/specs/*/tasks.md",
    ".kiro/specs/*/*/tasks.md",
    ".beads/issues.jsonl",
    ".taskmaster/tasks/tasks.json",
    "tasks/tasks.json",
    "tasks.json",
    "tasks.md",
    ".auto-claude/specs/*/implementation_plan.json",
    "implementation_plan.json",
    ".claude/tasks",
    ".claude/tasks/*/",
    "tasks",
    "docs/**/*.tasks.json",
)


def task_files(root: Path) -> list[str]:
    """Entries for `plans`, relative to `root`, that match only what `check` can read."""
    found = []
    for pattern in _PATTERNS:
        matches = sorted(root.glob(pattern))
        readable = [path for path in matches if _is_readable(path)]
        if matches and readable == matches:
            found.append(pattern)
        else:
            found += [escape(path.relative_to(root).as_posix()) for path in readable]
    return found


def _is_readable(path: Path) -> bool:
    try:
        read_plan(path, path.name)
    except CannotCheck:
        return False
    return True
