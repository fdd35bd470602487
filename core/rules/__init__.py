"""The catalogue of rules, read from the TOML files beside this one.

A rule is a table with `fires`, `why` and, for a warning, `severity`. Under it stands a table for
each command that checks it, with a `bad` and a `good` example. A second file may add a command.
A rule of `conform` belongs to the lifecycle, unless it names another `contract`. One that names a
`profile` is held only against engines that declare it. `needs` lists the capabilities of
which an engine must have one. Where several rules fire at once, the lowest `rank` is told first.
"""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from ...spec.errors import CannotCheck, did_you_mean

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Example:
    bad: str
    good: str


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    fires: str
    why: str
    examples: Mapping[str, Example]  # by the command that checks the rule
    severity: Severity = "error"
    contract: str = "lifecycle"
    profile: str | None = None
    rank: int = 0
    needs: Sequence[str] = ()


@cache
def catalogue() -> Mapping[str, Rule]:
    tables: dict[str, dict[str, Any]] = {}
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
            tables.setdefault(name, {}).update(table)
    return {name: _rule(name, table) for name, table in tables.items()}


def rule_named(name: str) -> Rule:
    if name not in catalogue():
        raise CannotCheck(f"there is no rule {name!r}{did_you_mean(name, catalogue())}")
    return catalogue()[name]


def rules_of(command: str) -> list[Rule]:
    """The rules that a command such as "conform" checks, in catalogue order."""
    return [rule for rule in catalogue().values() if command in rule.examples]


def rules_of_contract(contract: str, profiles: Collection[str] = ()) -> list[Rule]:
    """The rules that `conform` holds against an engine that declares this contract."""
    rules = [rule for rule in rules_of("conform") if rule.contract == contract]
    return [rule for rule in rules if rule.profile is None or rule.profile in profiles]


def _rule(name: str, table: Mapping[str, Any]) -> Rule:
    examples = {key: Example(**each) for key, each in table.items() if isinstance(each, dict)}
    keys = {key: each for key, each in table.items() if key not in examples}
    return Rule(name, examples=examples, **keys)
