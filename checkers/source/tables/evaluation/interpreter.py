"""Modules, names and classes. A module is run only when one of its variables is needed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...names.resolver import Resolver
from ...names.scopes import scope_of
from ...names.targets import Package, Target, nodes_among
from ...reading.tree import Module, Node
from .calls import Caller
from .enums import add_members
from .values import MISUSE, Class, Function, Scope, Unknown, Unreadable, is_mutable


@dataclass
class _Later:
    """A value that is computed when first used, since most in a module never are."""

    compute: Callable[[], Any]


class Interpreter(Caller):
    def __init__(
        self, names: Resolver, guess: Callable[[Node], bool], modelled: Callable[[str], Any]
    ) -> None:
        super().__init__(guess, modelled)
        self.names = names
        self._scopes: dict[Module, Scope] = {}
        self._ran: set[Module] = set()
        self._defined: dict[Node, Any] = {}

    def value_at(self, target: Target) -> Any:
        """The value of something that the resolver found."""
        if not isinstance(target, Node):
            return self.outside(target) if isinstance(target, str) else target
        if target.kind == "attr":
            owner = target.inside("class")
            holder = self.with_unknowns(self.value_at(owner)) if owner else None
            return self.attribute(holder, target.text)
        home = self.names.scopes.home(target, target.text) or scope_of(target)
        if home.kind == "class":
            return self.attribute(self.value_at(home), target.text)
        if home.kind != "module":
            self.with_unknowns(self.value_at(home))
            return self._read(self.last_scopes.get(home, Scope(home, None)), target.text)
        return self._global(target.module, target.text)

    def run_module(self, module: Module) -> Scope:
        scope = self._scope(module)
        if module not in self._ran:
            self._ran.add(module)
            self.run(module.root.kids[0], scope)
        return scope

    def scope_of_module(self, owner: Any) -> Scope | None:
        module = self.names.project.module(owner.name) if isinstance(owner, Package) else None
        return self.run_module(module) if module else None

    def _name(self, node: Node, scope: Scope) -> Any:
        first = scope
        while scope.outer:
            if node.text in scope.values and (scope is first or scope.node.kind != "class"):
                return self._read(scope, node.text)
            scope = scope.outer
        if node.text == "__name__":
            return node.module.name
        if self.names.scopes.bindings(node.module.root, node.text):
            return self._global(node.module, node.text)
        targets = self.names.resolve(node)
        if not targets or (isinstance(found := targets[0], Node) and found.inside("def")):
            raise Unreadable(f"{node.text} has no value here")
        return self.value_at(targets[0])

    def attribute(self, value: Any, name: str) -> Any:
        if not isinstance(value, Package):
            return super().attribute(value, name)
        if not (targets := self.names.member(value, name)):
            raise Unreadable(f"{value.name} has no {name}")
        return self.value_at(targets[0])

    def define(self, node: Node, scope: Scope) -> None:
        if node.kind == "import":
            for alias in node.kids:
                scope.values[alias.text] = self._later(alias, scope)
        elif node.kind == "class":
            scope.values[node.text] = self._later(node, scope)
        else:
            scope.values[node.text] = function = self._definition(node, scope)
            for decorator in reversed(node.kids[0].kids):  # one may enter it in a table
                with suppress(Unreadable, *MISUSE):
                    self.call(self.value(decorator, scope), [function], {}, decorator)

    def assigned_value(self, statement: Node, scope: Scope) -> Any:
        node = statement.kids[-1]
        is_plain = statement.kind == "expr" or all(k.kind == "name" for k in statement.kids[:1])
        if scope.outer or not is_plain or node.kind != "call" or not self._is_aside(node):
            return self.value(node, scope)
        arguments, keywords = self.arguments(node, scope)
        result = partial(self.attempt, self.value(node.kids[0], scope), arguments, keywords, node)
        may_change = any(map(is_mutable, [*arguments, *keywords.values()]))
        return result() if may_change else _Later(result)

    def _is_aside(self, call: Node) -> bool:
        """Whether a call goes to a module that has had no part in the table so far."""
        if any(node.kind in ("star", "dstar") for node in call.kids):
            return False
        modules = {each.module for each in nodes_among(self.names.definitions(call.kids[0]))}
        return call.kids[0].kind == "name" and bool(modules) and modules.isdisjoint(self._ran)

    def _scope(self, module: Module) -> Scope:
        return self._scopes.setdefault(module, Scope(module.root, None))

    def _global(self, module: Module, name: str) -> Any:
        scope = self._scope(module)
        bindings = self.names.scopes.bindings(module.root, name)
        if name not in scope.values:
            if len(bindings) == 1 and bindings[0].kind in ("def", "class", "alias"):
                scope.values[name] = self._later(bindings[0], scope)
            else:
                self.run_module(module)
        return self._read(scope, name)

    def _read(self, scope: Scope, name: str) -> Any:
        if name not in scope.values:
            raise Unreadable(f"{name} has no value here")
        if isinstance(later := scope.values[name], _Later):
            scope.values[name] = Unknown(Unreadable(f"{name} is defined by itself"))
            try:
                scope.values[name] = later.compute()
            except Unreadable as problem:
                scope.values[name] = Unknown(problem)
        return scope.values[name]

    def _later(self, node: Node, scope: Scope) -> _Later:
        return _Later(lambda: self._definition(node, scope))

    def _definition(self, node: Node, scope: Scope) -> Any:
        if node.kind == "alias":
            if not (targets := self.names.imported(node)):
                raise Unreadable(f"the import of {node.text} leads nowhere", node)
            return self.value_at(targets[0])
        if scope.outer or node not in self._defined:
            is_function = node.kind == "def"
            self._defined[node] = Function(node, scope) if is_function else self._class(node, scope)
        return self._defined[node]

    def _class(self, node: Node, scope: Scope) -> Class:
        bases = [self.value(base, scope) for base in node.kids[1].kids if base.kind != "kw"]
        body = Scope(node, scope)
        self.run(node.kids[2], body)
        values = {name: self._read(body, name) for name in list(body.values)}
        built = Class(node.text, node, bases, values)
        add_members(built, lambda function, given: self.call(function, given, {}, node))
        return built
