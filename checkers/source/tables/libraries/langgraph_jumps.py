"""Finds the `Command(goto=...)` and `Send(...)` that a LangGraph node or router can return.

Nothing holds either to the graph's edges, so they are sought in all the code that can run.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from typing import Any

from ...names.scopes import is_target, parameters, value_of
from ...names.targets import nodes_among, outside_among
from ...reading.tree import FUNCTIONS, Node
from ..evaluation.values import Evaluation, Function, Instance, Partial, Scope, Unknown


@dataclass
class Callees:
    """The project's code that a callable can run."""

    scopes: dict[Node, Scope] = field(default_factory=dict)  # of each function or value
    methods: set[str] = field(default_factory=set)  # called on objects of unknown class
    runs_a_graph: bool = False
    is_whole: bool = True  # nothing in it is wholly unknown

    def holds(self, call: Node) -> bool:
        function = call.inside("def")
        is_named = function is not None and function.text in self.methods
        return is_named or any(code.holds(call) for code in self.scopes)


def function_of(action: Any) -> Function | None:
    """What runs when a function, a partial or an object is called."""
    if isinstance(action, Partial):
        return function_of(action.function)
    if isinstance(action, Instance):
        method = action.owner.everything().get("__call__")
        return Function(method.node, method.scope, (action,)) if method else None
    return action if isinstance(action, Function) else None


def is_for_parent(command: Node) -> bool:
    graph = command.keyword("graph")
    return graph is not None and graph.text != "None"


class Jumps:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._names = evaluation.names

    @cached_property
    def commands(self) -> list[Node]:
        """Also copies with a `goto`, and calls of subclasses."""
        return [
            call
            for call in self._calls(r"\bgoto\s*=|\bCommand\(\s*\*\*")
            if call.keyword("goto")
            or (self._is(call, "Command") and any(kid.kind == "dstar" for kid in call.kids))
            if not self._names.functions(call.kids[0])
        ]

    @cached_property
    def sends(self) -> list[Node]:
        return [call for call in self._calls(r"\bSend\b") if self._is(call, "Send")]

    def _calls(self, pattern: str) -> Iterator[Node]:
        for module in self._names.project.matching(pattern):
            yield from module.root.of_kind("call")

    def _is(self, call: Node, name: str) -> bool:
        outside = outside_among(self._names.definitions(call.kids[0]))
        return call.label == name or any(each.endswith(f".{name}") for each in outside)

    def reach(self, action: Any) -> Callees:
        reach, queue, seen = Callees(), [action], set[int]()
        for each in queue:
            if id(each) in seen:
                continue
            seen.add(id(each))
            queue += _contents(each)
            reach.is_whole &= not (isinstance(each, Unknown) and not each.made_of)
            function = function_of(each)
            if function and function.node not in reach.scopes:
                reach.scopes[function.node] = _scope_of_call(each, function)
                if self.commands or self.sends:
                    queue += self._used_by(function.node, reach)
        return reach

    def _used_by(self, code: Node, reach: Callees) -> Iterator[Any]:
        if any(node.is_call_of("StateGraph") for node in code.walk()):
            reach.runs_a_graph = True  # the jumps of its nodes are between those
            return
        for node in filterfalse(is_target, code.of_kind("name", "attr")):
            targets = self._names.resolve(node)
            if node.kind == "attr" and not targets and node.parent.kind == "call":
                reach.methods.add(node.text)
                reach.runs_a_graph |= node.text.removeprefix("a") in ("invoke", "stream")
            for target in nodes_among(targets):
                if not code.holds(target):
                    yield from self._code_of(target, node, reach.scopes[code])

    def _code_of(self, target: Node, use: Node, scope: Scope) -> Iterator[Any]:
        if target.kind in ("param", "attr") or target.inside("def"):  # of a closure or object
            yield self._evaluation.value(use, scope)
        if target.kind == "class":
            code = nodes_among(self._names.member(target, "__call__"))
        else:
            code = [target] if target.kind == "def" else list(filter(None, [value_of(target)]))
        yield from (Function(each, Scope(each.module.root, None)) for each in code)

    def targets(self, jump: Node, reach: Callees) -> Iterator[Any]:
        """Where a command or a send goes. None stands for anywhere."""
        return self.constants(jump.keyword("goto") or jump, reach)

    def constants(self, expression: Node, reach: Callees) -> Iterator[Any]:
        """The values that an expression can have. None stands for any."""
        queue = [expression]
        for node in queue:
            scope = next(
                (reach.scopes[each] for each in node.ancestors() if each in reach.scopes),
                Scope(node.module.root, None),
            )
            parts = self._parts(node, scope, reach)
            if parts is None:
                yield self._evaluation.value(node, scope) if node.kind != "call" else None
            else:
                yield from (None for part in parts if part is None)
                queue += [part for part in parts if part and part not in queue]

    def _parts(self, node: Node, scope: Scope, reach: Callees) -> list[Node | None] | None:
        """The expressions that give an expression its value, unless it is to be evaluated."""
        if node.kind in ("ifexp", "boolop"):
            return [node.kids[0], node.kids[-1]]
        if node.kind in ("list", "tuple"):
            return [*node.kids]
        if node.kind == "comp":
            return [node.kids[0]]
        if node.kind == "call" and self._is(node, "Send"):
            return [node.keyword("node") or next(iter(node.kids[1:]), None)]
        function = node.inside(*FUNCTIONS)
        if node.kind != "name" or function is None or node.text in scope.values:
            return None
        own = list(filter(function.holds, self._names.scopes.reaching(node)))
        if any(use.parent.kind == "attr" for b in own for use in self._names.scopes.uses(b)):
            return [None]  # a list that is added to
        return [part for binding in own for part in self._given(binding, reach)] or None

    def _given(self, binding: Node, reach: Callees) -> list[Node | None]:
        """What is assigned to a variable, or passed for a parameter by the code in reach."""
        if binding.kind != "param":
            return [value_of(binding)]
        function = binding.parent.parent
        calls = (node for code in reach.scopes for node in code.of_kind("call"))
        given: list[Node | None] = []
        for call in (each for each in calls if function in self._names.definitions(each.kids[0])):
            own = [each for each in parameters(function) if each.text not in ("self", "cls")]
            by_place = dict(zip(own, (k for k in call.kids[1:] if k.kind != "kw"), strict=False))
            given.append(call.keyword(binding.text) or by_place.get(binding) or binding.kids[1])
        return given or [None]


def _contents(value: Any) -> list[Any]:
    """What a partial or a library's wrapper may call, as `ToolNode([tool])` does."""
    if isinstance(value, Partial):
        return [*value.given, *value.named.values()]
    if isinstance(value, Unknown):
        return list(value.made_of)
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else []


def _scope_of_call(action: Any, function: Function) -> Scope:
    """It has the arguments that are bound already."""
    given, named = (action.given, action.named) if isinstance(action, Partial) else ((), {})
    names = [p.text for p in parameters(function.node)] if function.node.kind in FUNCTIONS else []
    bound = dict(zip(names, [*function.bound, *given], strict=False))
    return Scope(function.node, function.scope, bound | named)
