"""What a worker is told of a task, and what the gate holds it to."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from ...spec.profiles import Profile, Stakes
from . import trees
from .model import Assembly, Initiative, Item, Work
from .policy import Policy
from .tasks import task_id

_EVIDENCE = ("report.md", "end-to-end.txt")
_LADDER = list(Stakes)


@dataclass(frozen=True, slots=True)
class Brief:
    id: str
    artifacts: tuple[str, ...]  # paths in the project's workspace
    stakes: Stakes
    assembles: tuple[str, ...] = ()  # ids of items
    criteria: tuple[str, ...] = ()


def brief_of(initiative: Initiative, task: Work | Assembly, policy: Policy) -> Brief:
    plan, name = initiative.plan, task_id(initiative, task)
    if isinstance(task, Assembly):
        shaped = Profile.ASSEMBLY_SHAPE in policy.profiles
        paths = _evidence(initiative, [f"round-{task.round}"]) if shaped else ()
        top = _ids(trees.children(plan, None))
        return Brief(name, paths, _one_above(plan.items), top, initiative.criteria)
    declared = tuple(path for path in task.artifacts if path.strip())
    if parts := trees.children(plan, task.id):
        paths = _evidence(initiative, ["items", *map(_slug, trees.address(plan, task))])
        stakes = max(task.stakes, _one_above(parts), key=_LADDER.index)
        return Brief(name, (*declared, *paths), stakes, _ids(parts))
    return Brief(name, declared, task.stakes)


def _evidence(initiative: Initiative, folders: Iterable[str]) -> tuple[str, ...]:
    """Each plan has its own, so that what an earlier one left behind passes no gate."""
    folder = "/".join([".plangate/integration", f"plan-{len(initiative.plans) - 1}", *folders])
    return tuple(f"{folder}/{name}" for name in _EVIDENCE)


def _slug(item_id: str) -> str:
    """A folder's name that no other id shares, even where letter case is ignored."""
    plain = re.sub(r"[^a-z0-9_-]", "-", item_id.lower())[:40]
    if plain and plain == item_id:
        return plain
    return f"{plain}+{hashlib.sha256(item_id.encode(errors='surrogatepass')).hexdigest()[:12]}"


def _one_above(items: Iterable[Item]) -> Stakes:
    highest = max(_LADDER.index(item.stakes) for item in items)
    return _LADDER[min(highest + 1, len(_LADDER) - 1)]


def _ids(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(item.id for item in items)
