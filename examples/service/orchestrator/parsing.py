"""Checks on what models write: a planner's items and a judge's verdicts."""

from collections import Counter
from typing import Any

from .errors import RefusedError
from .model import Item, Verdict

Payload = list[dict[str, Any]]


def parse_items(payload: Payload | None) -> dict[str, Item]:
    if not payload:
        raise RefusedError("a plan needs an item")
    items: dict[str, Item] = {}
    for entry in payload:
        name, is_decision = entry["id"], entry["kind"] == "decision"
        if name in items:
            raise RefusedError(f"two items are called {name!r}")
        if is_decision and len(entry.get("options") or []) < 2:
            raise RefusedError(f"decision {name!r} needs two options")
        if not is_decision and not any(map(_has_text, entry.get("artifacts") or [])):
            raise RefusedError(f"item {name!r} needs an artifact")
        items[name] = Item(is_decision)
    return items


def parse_verdicts(payload: Payload, criteria: list[str]) -> list[Verdict]:
    if Counter(entry.get("criterion") for entry in payload) != Counter(criteria):
        raise RefusedError("a verdict names each criterion once, and nothing else")
    for entry in payload:
        if entry.get("outcome") not in ("met", "partial", "unmet"):
            raise RefusedError(f"{entry['criterion']!r} has no known outcome")
        if not _has_text(entry.get("evidence")):
            raise RefusedError(f"{entry['criterion']!r} has no evidence")
    return [Verdict(entry["criterion"], entry["outcome"], entry["evidence"]) for entry in payload]


def _has_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
