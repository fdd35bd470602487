"""Turns the values in a class body into members, as `enum` and Django's choices do."""

from collections.abc import Callable
from typing import Any

from .....spec.errors import did_you_mean
from ...reading.tree import Node
from .standard import Auto
from .values import Class, Function, Member, Outside, Unreadable, is_state


def is_enum_base(name: str) -> bool:
    return name.endswith(("Enum", "Flag", "Choices"))


def add_members(owner: Class, call: Callable[[Function, list[Any]], Any]) -> None:
    """Do nothing unless the class is an enum."""
    bases = owner.outside_bases()
    names = {base.name.rpartition(".")[2] for base in bases if isinstance(base, Outside)}
    if not any(map(is_enum_base, names)):
        return
    typed = {"StrEnum", "IntEnum", "TextChoices", "IntegerChoices"}
    owner.mixes_in = str in bases or int in bases or bool(names & typed)
    members = owner.members = {}
    generated: dict[Auto, str] = {}
    for name, value in list(owner.values.items()):
        if name.startswith("_") or isinstance(value, Function | Class):
            continue
        if isinstance(value, tuple) and value and (owner.mixes_in or "Choices" in names):
            value = value[0]  # the rest is a label
        if isinstance(value, Auto) and value in generated:  # a second name for a member
            value = members[generated[value]]
        elif isinstance(value, Auto):
            generated[value] = name
            numbers = [each.value for each in members.values() if isinstance(each.value, int)]
            if generate := owner.everything().get("_generate_next_value_"):
                value = call(generate, [name, 1, len(members), numbers])
            elif names & {"StrEnum", "TextChoices"}:
                value = name.lower() if "StrEnum" in names else name
            else:
                value = max(numbers, default=0) + 1
        value = value.value if isinstance(value, Member) else value
        twins = (each for each in members.values() if is_state(value) and each.value == value)
        members[name] = owner.values[name] = next(twins, None) or Member(owner, name, value)


def functional_enum(base: Outside, at: Node, name: str, names: Any) -> Class:
    """`Enum("Status", "DRAFT DONE")`, before its members are added."""
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    if not isinstance(names, dict):
        names = dict((each, Auto()) if isinstance(each, str) else each for each in names)
    return Class(name, at, [base], dict(names))


def enum_attribute(owner: Class, name: str) -> Any:
    views = {
        "__members__": dict(owner.members or {}),
        "choices": [(member.value, member.name) for member in owner],
        "names": [member.name for member in owner],
        "values": [member.value for member in owner],
    }
    if name not in views:
        raise Unreadable(f"{owner.name} has no {name}{did_you_mean(name, owner.members or ())}")
    return views[name]


def member_with_value(owner: Class, value: Any) -> Member:
    for member in owner:
        if value in (member, member.value):
            return Member(owner, member.name, member.value, getattr(value, "at", None))
    raise Unreadable(f"{owner.name} has no member of the value '{value}'")
