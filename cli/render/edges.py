"""The edges that a check saw, as a table to paste into the configuration."""

import json
import re
from collections.abc import Mapping


def as_transitions(machine: str, seen: Mapping[tuple[str | None, str], int]) -> list[str]:
    """`seen` counts each edge. One with no source is a creation, whose state leads the table."""
    rows: dict[str, dict[str, int]] = {target: {} for source, target in seen if source is None}
    for (source, target), count in seen.items():
        if source is not None:
            rows.setdefault(source, {})[target] = count
    lines = [f"[tool.plangate.machines.{_key(machine)}.transitions]"]
    for source, targets in rows.items():
        counts = f"  # seen {'; '.join(f'{n:,}' for n in targets.values())}" if targets else ""
        lines.append(f"{_key(source)} = {json.dumps(list(targets), ensure_ascii=False)}{counts}")
    return lines


def _key(word: str) -> str:
    return word if re.fullmatch(r"[\w-]+", word, re.ASCII) else json.dumps(word, ensure_ascii=False)
