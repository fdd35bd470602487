"""The contract's defined terms, over what is sent and what an engine shows."""

from collections.abc import Iterable, Mapping, Sequence

from ...spec.commands import Json
from ...spec.lifecycle import ITEM_STALLS, LIVE_BLOCKS, TASK_FAILED, TASK_LIVE, Stall
from ...spec.replies import Item, JudgeReport


def flaw_of(items: Sequence[Json] | None) -> str | None:
    """Why a list of items is not valid, or None if it is."""
    if not items:
        return "there are no items"
    seen = set()
    for item in items:
        if item["id"] in seen:
            return f"two items have the id {item['id']}"
        seen.add(item["id"])
        if item["kind"] == "work" and not "".join(item["artifacts"]).strip():
            return f"item {item['id']} declares no artifact"
        if item["kind"] == "decision" and not item["options"]:
            return f"decision {item['id']} has no options"
    return _tree_flaw(items) if any("parent" in item for item in items) else None


def _tree_flaw(items: Sequence[Json]) -> str | None:
    """Take away the top level again and again: in a tree, nothing is left."""
    left, parents = list(items), {None}
    while level := [item for item in left if item.get("parent") in parents]:
        left = [item for item in left if item not in level]
        parents = {item["id"] for item in level if item["kind"] == "work"}
    return f"the parents of {left[0]['id']} do not lead to the top by work items" if left else None


def passes(report: JudgeReport) -> bool:
    return all(entry.outcome == "met" for entry in report.verdicts)


def task_is_live(task: Item) -> bool:
    return task.status in TASK_LIVE or (task.status == "BLOCKED" and task.reason in LIVE_BLOCKS)


def not_done(items: Mapping[str, Item]) -> list[str]:
    return [
        name for name, item in items.items() if item.status != "COMPLETED" and item.chosen is None
    ]


def item_stall(outstanding: Iterable[Item]) -> Stall | None:
    """The stall that items not done amount to. A decision that was taken in has options."""
    failed = stuck = False
    for item in outstanding:
        if item.status is None or task_is_live(item):
            return None
        if item.status in TASK_FAILED:
            failed = True
        else:
            stuck = True
    if stuck:
        return Stall.MIXED_DEAD if failed else Stall.BLOCKED
    return Stall.ALL_FAILED


def holds(recorded: str | None, now: str | None) -> bool:
    return now is not None and (recorded == now or (recorded in ITEM_STALLS and now in ITEM_STALLS))
