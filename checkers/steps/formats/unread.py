"""Finds keys that look like dependencies, and that the format's reader did not take for any."""

import re
from collections.abc import Collection, Iterator
from functools import reduce
from operator import getitem
from typing import Any

from ..documents import PlacedValue
from .outline import Outline

_SURELY = re.compile(r"deps?|depends(_?on)?|dependencies|blocked_?by", re.IGNORECASE)
_PERHAPS = re.compile(
    r"^deps?$|_deps?$|depend|block|prereq|requires|needs|after|before|wait|predecessor|successor"
    r"|upstream|downstream|edges|links|children|^parents$",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"(count|seconds|minutes|_ms)$", re.IGNORECASE)


def unread_dependencies(root: PlacedValue, outline: Outline) -> Iterator[PlacedValue]:
    ids = {str(task.id) for task in outline.tasks}
    for task in outline.tasks:
        item = reduce(getitem, task.pointer, root)
        for key, node in _keys(item, (task.waits_key, *outline.read_keys)):
            if _SURELY.fullmatch(key) or not ids.isdisjoint(_words(node.value)):
                yield node
    # Beside the tasks, such a key may as well list libraries.
    holders = {t.pointer[:end] for t in outline.tasks for end in range(len(t.pointer))}
    for pointer in sorted(holders - {task.pointer for task in outline.tasks}, key=str):
        holder = reduce(getitem, pointer, root)
        for _, node in _keys(holder, outline.read_keys, holders):
            if not ids.isdisjoint(_words(node.value)):
                yield node


def _keys(
    item: PlacedValue, read: Collection[str], holders: Collection[object] = ()
) -> Iterator[tuple[str, PlacedValue]]:
    for key in item.names():
        if key in read or (node := item[key]).pointer in holders:
            continue
        if not _PERHAPS.search(str(key)) or _QUANTITY.search(str(key)):
            yield from _keys(node, ())
        elif any(_words(node.value)):
            yield str(key), node


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _words(each)
    elif value is not None and not isinstance(value, bool):
        yield from (word.strip() for word in str(value).split(","))
