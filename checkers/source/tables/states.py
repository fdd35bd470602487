"""A machine's states, from an enum, a `Literal`, Django choices or a set of constants."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ....spec.errors import did_you_mean
from ..names.scopes import is_target, scope_of, value_of
from ..reading.tree import Node
from .evaluation.values import (
    Class,
    Instance,
    LiteralType,
    Member,
    Outside,
    Scope,
    Unknown,
    Unreadable,
    is_state,
    known,
    listed,
)


@dataclass(frozen=True)
class SourceState:
    name: str
    value: str | int | None  # as it is stored
    aliases: tuple[str, ...] = ()
    constant: Node | None = None  # the variable that names it, if it is no member of an enum
    at: Node | None = None
    outside: str | None = None  # the dotted name by which a dependency defines it


@dataclass
class States:
    by_name: dict[str, SourceState]
    symbol: Node | None = None  # what annotations and fields refer to
    enum: Node | None = None  # where the enum is defined, if they are one
    raw: list[Any] = field(default_factory=list)

    def find(self, word: object) -> SourceState | None:
        """The state with this name, else with this alias or value."""
        if isinstance(word, Member):
            if self.enum is not None:
                return self.by_name.get(word.name) if word.owner.node is self.enum else None
            return self.find(word.value) or self.find(word.name)
        if not is_state(word):
            return None
        others = (s for s in self.by_name.values() if word in (*s.aliases, s.value, str(s.value)))
        return self.by_name.get(str(word)) or next(others, None)

    def named(self, word: object) -> SourceState:
        if not is_state(known(word)):
            raise Unreadable("it holds something that is not a state")
        if (state := self.find(word)) is None:
            shown = f"{word.owner.name}.{word.name}" if isinstance(word, Member) else str(word)
            hint = "" if isinstance(word, Member) else did_you_mean(shown, self.by_name)
            raise Unreadable(f"there is no state {shown!r}{hint}", getattr(word, "at", None))
        return state


def states_in(value: Any, symbol: Node | None) -> States:
    value = known(value)
    if isinstance(value, Class) and value.members is not None:
        states = [_member(member) for member in value]
        return States({each.name: each for each in states}, symbol, value.node, list(value))
    if isinstance(value, Class | Scope | Instance):
        return _constants(value, symbol)
    if isinstance(value, LiteralType):
        items = [each for each in value.values if each is not None]
    elif isinstance(value, list | tuple | set | frozenset | dict):
        items = [each[0] if isinstance(each, tuple | list) else each for each in listed(value)]
    else:
        items = []
    return _listed(items, symbol)


def states_of_dependency(owner: str, members: Iterable[str]) -> States:
    states = {name: SourceState(name, None, outside=f"{owner}.{name}") for name in members}
    return States(states, raw=list(states))


def _constants(holder: Class | Scope | Instance, symbol: Node | None) -> States:
    """A constant is a state even if its value is a dependency's, or is computed by one."""
    values = holder.everything() if isinstance(holder, Class) else holder.values
    public = {name: each for name, each in values.items() if not name.startswith("_")}
    upper = {name: each for name, each in public.items() if name.isupper()}
    chosen = {n: each for n, each in upper.items() if is_state(each) or _is_opaque(holder, n, each)}
    chosen = chosen or {name: each for name, each in public.items() if is_state(each)}
    is_plain = all(map(is_state, chosen.values())) and not isinstance(holder, Instance)
    if is_plain or not chosen:
        return _listed(list(chosen.values()), symbol)
    states = {name: _constant(holder, name, each, symbol) for name, each in chosen.items()}
    raw = [name if state.value is None else state.value for name, state in states.items()]
    return States(states, symbol, symbol if isinstance(holder, Instance) else None, raw)


def _is_opaque(holder: Class | Scope | Instance, name: str, value: object) -> bool:
    if isinstance(holder, Instance) or not isinstance(value, Outside | Unknown):
        return isinstance(value, Outside | Unknown)
    written = value_of(binding) if (binding := _binding(holder, name)) else None
    is_collection = name.endswith(("STATES", "STATUSES", "CHOICES"))
    return written is not None and written.kind in ("name", "attr", "call") and not is_collection


def _constant(
    holder: Class | Scope | Instance, name: str, value: Any, symbol: Node | None
) -> SourceState:
    constant = None if isinstance(holder, Instance) else _binding(holder, name)
    stored = value.value if isinstance(value, Member) else value
    return SourceState(
        name,
        stored if is_state(stored) else None,
        constant=constant,
        at=getattr(value, "at", None) or constant or symbol,
        outside=value.name if isinstance(value, Outside) else None,
    )


def _binding(holder: Class | Scope, name: str) -> Node | None:
    for owner in holder.lineage() if isinstance(holder, Class) else [holder]:
        for node in owner.node.module.named(name, "name"):
            if is_target(node) and scope_of(node) is owner.node:
                return node
    return None


def _listed(items: list[Any], symbol: Node | None) -> States:
    items = list(map(known, items))
    if not items or not all(map(is_state, items)):
        raise Unreadable("it is not an enum, a Literal, choices or a class of constants")
    members = [each for each in items if isinstance(each, Member)]
    states = [_member(each) if isinstance(each, Member) else _plain(each) for each in items]
    by_name = {each.name: each for each in reversed(states)}
    ordered = {each.name: by_name[each.name] for each in states}
    enum = members[0].owner.node if members else None
    return States(ordered, enum or symbol, enum, items)


def _member(member: Member) -> SourceState:
    aliases = [name for name, each in (member.owner.members or {}).items() if each == member]
    value = member.value[0] if isinstance(member.value, tuple) and member.value else member.value
    at = next(iter(member.owner.node.named(member.name, "name")), member.owner.node)
    return SourceState(member.name, value if is_state(value) else None, tuple(aliases), at=at)


def _plain(value: str | int) -> SourceState:
    at: Node | None = getattr(value, "at", None)
    statement = at.inside("assign", "declare") if at else None
    names = statement.of_kind("name") if statement else []
    constant = next((name for name in names if is_target(name) and value_of(name) is at), None)
    if constant is None or not (constant.text.isupper() or constant.inside("class")):
        return SourceState(str(value), value, at=at)
    return SourceState(constant.text, value, constant=constant, at=at)
