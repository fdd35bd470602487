"""Calls and attributes: of the project's functions and classes, and of the modelled libraries."""

from collections.abc import Callable, KeysView
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...names.scopes import class_of_method, decorators, is_property, parameters
from ...reading.tree import Node
from .enums import add_members, enum_attribute, functional_enum, is_enum_base, member_with_value
from .standard import FUNCTIONS, METHODS, MUTATORS
from .statements import StatementRunner
from .values import (
    MISUSE,
    Class,
    Function,
    Instance,
    LiteralType,
    Member,
    Model,
    Outside,
    Partial,
    Scope,
    Unknown,
    Unreadable,
    misuse,
)

MOST_CALL_DEPTH = 50

_CONTAINERS = (dict, list, tuple, str, set, frozenset, KeysView)
_TAKE_FUNCTIONS = ("map", "filter", "sorted", "min", "max", "reduce", "defaultdict")
_ONLY_LOOK = ("print", "pprint", "debug", "info", "warning", "error", "log", "len", "repr")


@dataclass(frozen=True)
class _Super:
    instance: Any
    after: Node  # the class whose method asks


class Caller(StatementRunner):
    def __init__(self, guess: Callable[[Node], bool], modelled: Callable[[str], Any]) -> None:
        super().__init__(guess)
        self._modelled = modelled
        self.built: list[Model] = []
        self.last_scopes: dict[Node, Scope] = {}  # of each function that was called
        self._depth = 0

    def outside(self, name: str) -> Any:
        name = name.replace("typing_extensions.", "typing.")
        return FUNCTIONS[name] if name in FUNCTIONS else self._modelled(name) or Outside(name)

    def attribute(self, value: Any, name: str) -> Any:
        if isinstance(value, Unknown):
            return value
        if isinstance(value, Outside):
            return self.outside(f"{value.name}.{name}")
        if isinstance(value, Member) and name in ("name", "value"):
            return getattr(value, name)
        if isinstance(value, LiteralType) and name == "__args__":
            return value.values
        if isinstance(value, Class | Instance | Member | _Super):
            return self._of_class(value, name)
        if isinstance(value, Model) or (isinstance(value, type) and issubclass(value, Model)):
            if name == "__init__" and isinstance(value, type):
                return partial(self._extend, value)
            if name in value.offers:
                return getattr(value, name)
            return value.part(name) if isinstance(value, Model) else Outside(name)
        if isinstance(value, _CONTAINERS) and name in METHODS:
            return getattr(value, name)
        for dotted, function in FUNCTIONS.items():
            if function is value and f"{dotted}.{name}" in FUNCTIONS:
                return FUNCTIONS[f"{dotted}.{name}"]
        raise Unreadable(f"{name} is not evaluated")

    def _of_class(self, value: Class | Instance | Member | _Super, name: str) -> Any:
        holder = value.instance if isinstance(value, _Super) else value
        if isinstance(value, Instance) and name in value.values:
            return value.values[name]
        owner: Class = holder if isinstance(holder, Class) else holder.owner
        lineage = list(owner.lineage())
        if isinstance(value, _Super):
            lineage = lineage[[each.node for each in lineage].index(value.after) + 1 :]
        for found in (each.values[name] for each in lineage if name in each.values):
            if not isinstance(found, Function) or "staticmethod" in decorators(found.node):
                return found
            if "classmethod" in decorators(found.node):
                return replace(found, bound=(owner,))
            method = found if holder is owner else replace(found, bound=(holder,))
            return self.call(method, [], {}, found.node) if is_property(found.node) else method
        if owner.members is not None:
            return enum_attribute(owner, name)
        if name == "_make":  # of a named tuple
            return lambda values: self._construct(owner, list(values), {}, owner.node)
        if isinstance(holder, Instance):
            if name == "__init__" and (library := _library_base(owner)):
                return partial(self._extend, library, holder)
            if holder.model:
                return self.attribute(holder.model, name)
        raise Unreadable(f"{owner.name} has no {name}")

    def _extend(
        self, library: type[Model], instance: Instance, /, *given: Any, **named: Any
    ) -> None:
        instance.model = library(*given, **named)
        self.built.append(instance.model)

    def arguments(self, call: Node, scope: Scope) -> tuple[list[Any], dict[str, Any]]:
        keywords: dict[str, Any] = {}
        for node in call.kids[1:]:
            if node.kind == "kw":
                keywords[node.text] = self.value(node.kids[0], scope)
            elif node.kind == "dstar":
                keywords.update(self.known(node.kids[0], scope))
        positional = [node for node in call.kids[1:] if node.kind not in ("kw", "dstar")]
        return self.elements(positional, scope), keywords

    def _call(self, node: Node, scope: Scope) -> Any:
        method = node.inside("def")
        if node.label == "super" and method and (owner := class_of_method(method)):
            return _Super(scope.values[parameters(method)[0].text], owner)
        reference, receiver = node.kids[0], None
        try:
            if reference.kind == "attr":
                receiver = self.value(reference.kids[0], scope)
                function = self.attribute(receiver, reference.text)
            else:
                function = self.value(reference, scope)
            given, named = self.arguments(node, scope)
            if isinstance(receiver, dict) and given and isinstance(given[0], Unknown | Outside):
                if node.label == "get":
                    return Unknown(given[0].problem, source=receiver)
                given[0].fail()
            found = self.attempt(function, given, named, node)
        except Unreadable as problem:
            found = Unknown(problem.near(node))
        changes = node.label in MUTATORS or node.label.startswith(("add_", "remove_", "set_"))
        removes = node.label in ("discard", "remove", "pop")
        if changes and isinstance(found, Unknown):
            changed = receiver.model if isinstance(receiver, Instance) else receiver
            self.spoil(changed, found.problem)
        elif removes and any(isinstance(each, Unknown | Outside) for each in given):
            self.spoil(receiver, Unreadable("what it removes is only known at run time", node))
        return found

    def attempt(self, function: Any, given: list[Any], named: dict[str, Any], at: Node) -> Any:
        try:
            return self.call(function, given, named, at)
        except Unreadable as problem:
            return Unknown(problem.near(at), made_of=(function, *given, *named.values()))
        except MISUSE as error:
            return Unknown(misuse(error, at))

    def call(self, function: Any, given: list[Any], named: dict[str, Any], at: Node) -> Any:
        if isinstance(function, Function):
            return self._enter(function, [*function.bound, *given], dict(named))
        if isinstance(function, Partial):
            return self.call(function.function, function.given + given, function.named | named, at)
        if isinstance(function, Class):
            return self._construct(function, given, named, at)
        if isinstance(function, Outside | Unknown):
            return self._call_outside(function, given, named, at)
        if at.label in _TAKE_FUNCTIONS:
            given = [self._callable(each, at) for each in given[:1]] + given[1:]
            named = {name: self._callable(each, at) for name, each in named.items()}
        found = function(*given, **named)
        if isinstance(function, type) and isinstance(found, Model):
            self.built.append(found)
        return found

    def _call_outside(
        self, function: Outside | Unknown, given: list[Any], named: dict[str, Any], at: Node
    ) -> Any:
        name = function.name if isinstance(function, Outside) else ""
        if name == "builtins.getattr":
            return self.attribute(given[0], str(given[1]))
        if name == "functools.partial":
            return Partial(given[0], given[1:], named)
        if name in ("types.SimpleNamespace", "argparse.Namespace"):
            return Instance(Class(at.label, at, [], {}), named)
        if name == "collections.namedtuple":
            fields = functional_enum(Outside(name), at, *given[:2])
            return Class(fields.name, at, [], dict.fromkeys(fields.values))
        if isinstance(function, Outside) and is_enum_base(name):
            built = functional_enum(function, at, given[0], named.get("names") or given[1])
            add_members(built, lambda *_: None)
            return built
        problem = Unreadable(f"{at.label or 'a function'}() may change it at run time", at)
        is_for_effect = at.parent.kind == "expr" and at.label not in _ONLY_LOOK
        for value in [*given, *named.values()]:
            if is_for_effect or (isinstance(value, Model) and at.label in ("to", "from_")):
                self.spoil(value, problem)
        return function.fail()

    def _callable(self, value: Any, at: Node) -> Any:
        is_mapped_class = isinstance(value, Class) and at.label == "map"
        if is_mapped_class or isinstance(value, Function | Partial):
            return lambda *given: self.call(value, list(given), {}, at)
        return value

    def with_unknowns(self, function: Any) -> Any:
        """Call a function or class with nothing known of the arguments that it requires."""
        entry = function.everything().get("__init__") if isinstance(function, Class) else function
        if not isinstance(entry, Function):
            return self.call(function, [], {}, function.node)
        skipped = 1 if isinstance(function, Class) else len(entry.bound)
        named = {
            each.text: Unknown(Unreadable(f"{each.text} is an argument", each))
            for each in parameters(entry.node)[skipped:]
            if each.kids[2].text in ("", "kw") and each.kids[1].kind == "empty"
        }
        return self.call(function, [], named, function.node)

    def _construct(self, owner: Class, given: list[Any], named: dict[str, Any], at: Node) -> Any:
        if owner.members is not None:
            return member_with_value(owner, given[0])
        instance = Instance(owner)
        if "__init__" in owner.everything() or _library_base(owner):
            self.call(self._of_class(instance, "__init__"), given, named, at)
            return instance
        blocks = [each.node.kids[-1] for each in reversed([*owner.lineage()])]
        declared = [s.kids[0].text for block in blocks for s in block.kids if s.kind == "declare"]
        fields = declared or list(owner.values)
        values = owner.everything() | dict(zip(fields, given, strict=False)) | named
        instance.values = {name: values.get(name) for name in fields}
        if "__post_init__" in values:
            self.call(self._of_class(instance, "__post_init__"), [], {}, at)
        return instance

    def _enter(self, function: Function, given: list[Any], named: dict[str, Any]) -> Any:
        node = function.node
        scope = self.last_scopes[node] = Scope(node, function.scope)
        for parameter in parameters(node):
            name, (_, default, marker) = parameter.text, parameter.kids
            if marker.text == "*":
                scope.values[name], given = tuple(given), []
            elif marker.text == "**":
                scope.values[name] = named
            elif given and not marker.text:
                scope.values[name] = given.pop(0)
            elif name in named:
                scope.values[name] = named.pop(name)
            elif default.kind == "empty":
                raise Unreadable(f"{node.text}() lacks its argument {name}")
            else:
                scope.values[name] = self.value(default, function.scope)
        if self._depth >= MOST_CALL_DEPTH:
            raise Unreadable(f"calls nest deeper than the limit of {MOST_CALL_DEPTH}")
        self._depth += 1
        try:
            if node.kind == "lambda":
                return self.value(node.kids[1], scope)
            ending = self.run(node.kids[-1], scope)
        finally:
            self._depth -= 1
        if any(each.inside("def", "lambda") is node for each in node.of_kind("yield")):
            return scope.yielded
        return ending[1] if ending else None


def _library_base(owner: Class) -> type[Model] | None:
    bases = owner.outside_bases()
    return next((b for b in bases if isinstance(b, type) and issubclass(b, Model)), None)
