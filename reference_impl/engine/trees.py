"""Plans as trees: an item with children assembles them."""

from collections.abc import Sequence

from .model import Item, Plan, Refused, Work

MOST_LEVELS = 32


def is_forest(items: Sequence[Item]) -> bool:
    """Whether each item's chain of parents is of work items, and ends."""
    parents = {item.id: item.parent for item in items if isinstance(item, Work)}
    for item in items:
        above, level = item.parent, 1
        while above is not None:
            if above not in parents or level >= MOST_LEVELS:
                return False
            above, level = parents[above], level + 1
    return True


def children(plan: Plan, parent: str | None) -> list[Item]:
    return [item for item in plan.items if item.parent == parent]


def address(plan: Plan, item: Item) -> list[str]:
    """The ids from the top of the tree down to the item."""
    above = [] if item.parent is None else address(plan, plan.find(Work, item.parent)[1])
    return [*above, item.id]


def require_parts_done(plan: Plan, item: Work) -> None:
    for child in children(plan, item.id):
        if not child.is_done:
            raise Refused(f"{item.id!r} assembles {child.id!r}, which is not done")
