"""Runs statements. A change that cannot be followed spoils the object that it changes."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from ...names.scopes import scope_of
from ...reading.tree import Node
from .expressions import Evaluator, operate
from .standard import IN_PLACE
from .values import Class, Instance, Outside, Scope, Unknown, Unreadable, is_mutable

Ending = tuple[str, Any] | None  # how a block was left early, and with what value


class StatementRunner(Evaluator):
    def __init__(self, guess: Callable[[Node], bool]) -> None:
        self._guess = guess
        self._guesses = 0
        self.spoiled: dict[int, tuple[object, Unreadable]] = {}

    @abstractmethod
    def define(self, node: Node, scope: Scope) -> None: ...

    @abstractmethod
    def assigned_value(self, statement: Node, scope: Scope) -> Any: ...

    @abstractmethod
    def scope_of_module(self, owner: Any) -> Scope | None: ...

    def spoil(self, value: object, problem: Unreadable) -> None:
        while isinstance(value, Unknown):
            value = value.source
        if is_mutable(value):
            self.spoiled.setdefault(id(value), (value, problem))

    def guess(self, condition: Node) -> bool:
        """Answer a condition that is only known at run time."""
        self._guesses += 1
        return self._guess(condition)

    def decide(self, test: Node, scope: Scope) -> bool:
        value = self.value(test, scope)
        return self.guess(test) if isinstance(value, Unknown | Outside) else bool(value)

    def run(self, block: Node, scope: Scope) -> Ending:
        for statement in block.kids:
            method = getattr(self, f"_run_{statement.kind}", None)
            ending: Ending = method and method(statement, scope)
            if ending:
                return ending
        return None

    def assign(self, target: Node, value: Any, scope: Scope) -> None:
        if target.kind in ("name", "capture"):
            self._home(target, scope).values[target.text] = value
        elif target.kind in ("tuple", "list"):
            for part, item in zip(target.kids, _unpacked(target, value), strict=True):
                self.assign(part.kids[0] if part.kind == "star" else part, item, scope)
        elif target.kind == "attr":
            owner = self.value(target.kids[0], scope)
            holder = owner if isinstance(owner, Instance | Class) else self.scope_of_module(owner)
            if holder:
                holder.values[target.text] = value
        elif target.kind == "sub":
            self._change(target, scope, lambda owner, key: owner.__setitem__(key, value))

    def _home(self, name: Node, scope: Scope) -> Scope:
        for other in name.module.named(name.text, "name") if scope.node.kind == "def" else ():
            if other.parent.kind in ("global", "nonlocal") and scope_of(other) is scope.node:
                while scope.outer:
                    scope = scope.outer
                    if other.parent.kind == "nonlocal" and name.text in scope.values:
                        break
                break
        return scope

    def _change(self, item: Node, scope: Scope, change: Callable[[Any, Any], None]) -> None:
        owner, key = self.elements(item.kids, scope)
        problem = Unreadable("this change cannot be followed", item)
        try:
            if isinstance(key, Unknown | Outside) or not isinstance(owner, dict | list):
                self.spoil(owner, key.problem if isinstance(key, Unknown | Outside) else problem)
            else:
                change(owner, key)
        except (TypeError, LookupError, Unreadable):
            self.spoil(owner, problem)

    def _run_expr(self, node: Node, scope: Scope) -> None:
        self.assigned_value(node, scope)

    def _run_assign(self, node: Node, scope: Scope) -> None:
        value = self.assigned_value(node, scope)
        for target in node.kids[:-1]:
            self.assign(target, value, scope)

    def _run_declare(self, node: Node, scope: Scope) -> None:
        if node.kids[2].kind != "empty":
            self.assign(node.kids[0], self.assigned_value(node, scope), scope)

    def _run_augment(self, node: Node, scope: Scope) -> None:
        old, operand = self.elements(node.kids, scope)
        try:
            new = operate(IN_PLACE, node.text, old, operand)
        except Unreadable as problem:
            self.spoil(old, problem.near(node))
            new = Unknown(problem)
        self.assign(node.kids[0], new, scope)

    def _run_del(self, node: Node, scope: Scope) -> None:
        target = node.kids[0]
        for each in target.kids if target.kind == "tuple" else [target]:
            if each.kind == "sub":
                self._change(each, scope, lambda owner, key: owner.__delitem__(key))

    def _run_def(self, node: Node, scope: Scope) -> None:
        self.define(node, scope)

    _run_class = _run_import = _run_def

    def _run_return(self, node: Node, scope: Scope) -> Ending:
        return node.kind, self.value(node.kids[0], scope) if node.kids else None

    _run_break = _run_continue = _run_return

    def _run_if(self, node: Node, scope: Scope) -> Ending:
        test, then, otherwise = node.kids
        return self.run(then if self.decide(test, scope) else otherwise, scope)

    def _run_for(self, node: Node, scope: Scope) -> Ending:
        target, source, body, otherwise = node.kids
        collection = self.value(source, scope)
        try:
            items = list(collection)
        except (Unreadable, TypeError) as error:
            problem = error if isinstance(error, Unreadable) else Unreadable("not a collection")
            items = [Unknown(problem.near(source), source=collection)]
        for item in items:
            self.steps += 1
            self.assign(target, item, scope)
            if (ending := self.run(body, scope)) and ending[0] != "continue":
                return ending if ending[0] == "return" else None
        return self.run(otherwise, scope)

    def _run_while(self, node: Node, scope: Scope) -> Ending:
        test, body, otherwise = node.kids
        guesses = self._guesses
        # A loop that run time may end is taken once at most.
        while guesses == self._guesses and self.decide(test, scope):
            if (ending := self.run(body, scope)) and ending[0] != "continue":
                return ending if ending[0] == "return" else None
        return self.run(otherwise, scope)

    def _run_with(self, node: Node, scope: Scope) -> Ending:
        for item in node.kids[:-1]:
            self.assign(item.kids[1], Unknown(Unreadable("it is opened at run time", item)), scope)
        return self.run(node.kids[-1], scope)

    def _run_try(self, node: Node, scope: Scope) -> Ending:
        body, *handlers, otherwise, last = node.kids
        ending = self.run(body, scope)
        taken = next((handler.kids[2] for handler in handlers if self.guess(handler)), None)
        ending = self.run(taken, scope) if taken else ending or self.run(otherwise, scope)
        return self.run(last, scope) or ending

    def _run_match(self, node: Node, scope: Scope) -> Ending:
        subject = self.value(node.kids[0], scope)
        for pattern, guard, body in (case.kids for case in node.kids[1:]):
            is_matched = self._matches(pattern, subject, scope)
            if is_matched and (guard.kind == "empty" or self.decide(guard, scope)):
                return self.run(body, scope)
        return None

    def _matches(self, pattern: Node, subject: Any, scope: Scope) -> bool:
        parts = pattern.kids
        if pattern.kind == "capture":
            self.assign(pattern, subject, scope)
            return all(self._matches(part, subject, scope) for part in parts)
        if pattern.text in ("MatchOr", "MatchValue"):
            return any(self._matches(part, subject, scope) for part in parts)
        if pattern.text == "MatchSequence" and isinstance(subject, tuple | list):
            pairs = zip(parts, subject, strict=False)
            return len(parts) == len(subject) and all(self._matches(*pair, scope) for pair in pairs)
        if pattern.kind == "other" or isinstance(subject, Unknown | Outside):
            return self.guess(pattern)
        return bool(self.value(pattern, scope) == subject)


def _unpacked(target: Node, value: Any) -> list[Any]:
    wanted = len(target.kids)
    try:
        items = list(value)
    except (Unreadable, TypeError):
        items = []
    for at, part in enumerate(target.kids):
        if part.kind == "star" and len(items) >= wanted - 1 and items:
            end = len(items) - (wanted - at - 1)
            items[at:end] = [items[at:end]]
    if len(items) == wanted:
        return items
    failed = Unknown(Unreadable("it cannot be unpacked", target), source=value)
    return [value if isinstance(value, Unknown) else failed] * wanted
