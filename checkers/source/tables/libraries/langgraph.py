"""LangGraph. Its nodes are the states; START and END are not."""

from collections.abc import Iterator
from typing import Any, Self

from ...names.scopes import annotation_of, is_target, returned, value_of
from ...reading.tree import Node
from ..evaluation.values import (
    Declared,
    Evaluate,
    Function,
    Instance,
    LiteralType,
    Model,
    Scope,
    Unreadable,
    is_state,
    listed,
)

START, END = "__start__", "__end__"


class StateGraph(Model):
    offers = (
        "add_conditional_edges",
        "add_edge",
        "add_node",
        "add_sequence",
        "compile",
        "set_conditional_entry_point",
        "set_entry_point",
        "set_finish_point",
        "set_node_defaults",
        "with_config",
    )

    def __init__(self, *_: Any, **__: Any) -> None:
        self.nodes: dict[Any, tuple[Any, Any]] = {}  # the action and the declared destinations
        self.edges: list[tuple[Any, Any]] = []
        self.routers: list[tuple[Any, Any]] = []  # those without a map of their destinations

    def add_node(
        self, node: Any, action: Any = None, *, destinations: Any = None, **_: Any
    ) -> Self:
        self.nodes[_name(node)] = (node if action is None else action), destinations
        return self

    def add_edge(self, start_key: Any, end_key: Any) -> Self:
        self.edges += [(start, end_key) for start in listed(start_key)]
        return self

    def add_conditional_edges(self, source: Any, path: Any, path_map: Any = None) -> Self:
        if path_map is None or isinstance(path_map, tuple | set):  # LangGraph ignores these
            self.routers.append((source, path))
        else:
            targets = path_map.values() if isinstance(path_map, dict) else path_map
            self.edges += [(source, target) for target in targets]
        return self

    def add_sequence(self, nodes: Any) -> Self:
        previous = None
        for each in nodes:
            node, action = each if isinstance(each, tuple) else (each, None)
            self.add_node(node, action)
            self.edges += [(previous, _name(node))] if previous else []
            previous = _name(node)
        return self

    def set_entry_point(self, key: Any) -> Self:
        return self.add_edge(START, key)

    def set_finish_point(self, key: Any) -> Self:
        return self.add_edge(key, END)

    def set_conditional_entry_point(self, path: Any, path_map: Any = None) -> Self:
        return self.add_conditional_edges(START, path, path_map)

    def compile(self, *_: Any, **__: Any) -> Self:
        return self

    with_config = set_node_defaults = compile

    def declared(self, evaluate: Evaluate) -> Declared:
        edges = list(self.edges)
        for source, router in self.routers:
            edges += [(source, target) for target in self._routes(router, evaluate)]
        for name, (action, destinations) in self.nodes.items():
            edges += [(name, target) for target in self._jumps(action, destinations, evaluate)]
        edges = [(source, target) for source, target in edges if target != END]
        initial = [target for source, target in edges if source == START]
        return Declared([edge for edge in edges if edge[0] != START], list(self.nodes), initial)

    def _routes(self, router: Any, evaluate: Evaluate) -> list[Any]:
        """What a router's type says and what it is seen to return, or else every node."""
        if getattr(router, "name", "").endswith(".tools_condition"):
            return ["tools"]
        if not isinstance(router, Function):
            return list(self.nodes)
        promised = _promised(router, evaluate)
        results = [v for node in returned(router.node) for v in _constants(node, router, evaluate)]
        if not promised and not all(map(is_state, results)):
            return list(self.nodes)
        return [*promised, *filter(is_state, results)]

    def _jumps(self, action: Any, destinations: Any, evaluate: Evaluate) -> list[Any]:
        """Where a node goes by returning `Command(goto=...)`, which nothing holds it to."""
        promised = [] if destinations is None else list(destinations)
        if not isinstance(action, Function):
            return promised
        commands = [n for n in action.node.walk() if n.kind == "call" and n.label == "Command"]
        annotation = annotation_of(action.node) if action.node.kind == "def" else None
        if annotation and any(node.text.startswith("Command") for node in annotation.walk()):
            promised += _promised(action, evaluate)
        gotos = [call.keyword("goto") for call in commands if not call.keyword("graph")]
        results = [v for goto in gotos if goto for v in _constants(goto, action, evaluate)]
        if not promised and not all(map(is_state, results)):
            return list(self.nodes)
        return [*promised, *filter(is_state, results)]


def _promised(function: Function, evaluate: Evaluate) -> list[Any]:
    annotation = annotation_of(function.node) if function.node.kind == "def" else None
    nodes = [n for n in annotation.walk() if n.kind in ("sub", "name")] if annotation else []
    types = (evaluate(node, function.scope) for node in nodes)
    return [value for each in types if isinstance(each, LiteralType) for value in each.values]


def _constants(node: Node, function: Function, evaluate: Evaluate) -> Iterator[Any]:
    """The values that an expression in a function can have. None stands for any."""
    bindings = [n for n in function.node.walk() if n.kind == "param" or is_target(n)]
    queue = [node]
    for each in queue:
        own = [b for b in bindings if each.kind == "name" and b.text == each.text]
        parts: list[Node | None] = []
        if each.kind == "ifexp":
            parts = [each.kids[0], each.kids[2]]
        elif each.kind in ("list", "tuple"):
            parts = [*each.kids]
        elif each.kind == "comp":
            parts = [each.kids[0]]
        elif each.kind == "call" and each.label == "Send" and each.kids[1:]:
            parts = [each.kids[1]]
        elif own:
            parts = [value_of(binding) for binding in own]
        elif each.kind in ("str", "name", "attr"):
            yield evaluate(each, Scope(function.node, function.scope))
        else:
            yield None
        yield from (None for part in parts if part is None)
        queue += [part for part in parts if part and part not in queue]


def _name(node: Any) -> Any:
    if isinstance(node, Function):
        return node.node.text
    if isinstance(node, Instance):
        return node.owner.name
    if not is_state(node):
        raise Unreadable("the name of this node is only known at run time")
    return node


NAMES = {"StateGraph": StateGraph, "MessageGraph": StateGraph, "START": START, "END": END}
