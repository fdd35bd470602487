"""LangGraph. Its nodes are the states; START and END are not."""

from dataclasses import dataclass
from typing import Any, Self

from ...names.scopes import returned
from ...reading.tree import Node
from ..evaluation.values import (
    Declared,
    Evaluation,
    Function,
    Instance,
    LiteralType,
    Model,
    Outside,
    Unknown,
    Unreadable,
    is_state,
    listed,
)
from .langgraph_jumps import Jumps, function_of, is_for_parent

START, END = "__start__", "__end__"

# These jump only by way of the functions and tools that the project gives them.
_KNOWN_PACKAGES = ("builtins.", "langchain.", "langchain_core.", "langgraph.")


@dataclass(frozen=True)
class _GraphNode:
    action: Any
    destinations: Any
    error_handler: Any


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
        self.nodes: dict[Any, _GraphNode] = {}
        self.edges: list[tuple[Any, Any]] = []
        self.routers: list[tuple[Any, Any, bool]] = []  # the source, and whether it has a map
        self.error_handler: Any = None

    def add_node(
        self,
        node: Any,
        action: Any = None,
        *,
        destinations: Any = None,
        error_handler: Any = None,
        **_: Any,
    ) -> Self:
        action = node if action is None else action
        self.nodes[_name(node)] = _GraphNode(action, destinations, error_handler)
        return self

    def set_node_defaults(self, *, error_handler: Any = None, **_: Any) -> Self:
        if error_handler is not None:
            self.error_handler = error_handler
        return self

    def add_edge(self, start_key: Any, end_key: Any) -> Self:
        self.edges += [(start, end_key) for start in listed(start_key)]
        return self

    def add_conditional_edges(self, source: Any, path: Any, path_map: Any = None) -> Self:
        is_mapped = not isinstance(path_map, tuple | set | None)  # LangGraph ignores these
        self.routers.append((source, path, is_mapped))
        if is_mapped:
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

    with_config = compile

    def declared(self, evaluation: Evaluation) -> Declared:
        reading, edges = _GraphReading(self, evaluation), list(self.edges)
        for source, router, is_mapped in self.routers:
            edges += [(source, target) for target in reading.routes(router, is_mapped)]
        for name, node in self.nodes.items():
            edges += [(name, target) for target in reading.jumps(name, node)]
        edges = [(source, target) for source, target in edges if target != END]
        initial = [target for source, target in edges if source == START]
        return Declared([edge for edge in edges if edge[0] != START], list(self.nodes), initial)

    def actions(self, node: _GraphNode) -> list[Any]:
        handler = self.error_handler if node.error_handler is None else node.error_handler
        return [node.action] if handler is None else [node.action, handler]


class _GraphReading:
    def __init__(self, graph: StateGraph, evaluation: Evaluation) -> None:
        self._graph, self._evaluation, self._jumps = graph, evaluation, Jumps(evaluation)
        own = [action for node in graph.nodes.values() for action in graph.actions(node)]
        self._reaches = [self._jumps.reach(each) for each in own + [r for _, r, _ in graph.routers]]

    def routes(self, router: Any, is_mapped: bool) -> list[Any]:
        """A `Send` passes by the map. With no map, the router's type and returns count too."""
        reach, function = self._jumps.reach(router), function_of(router)
        every = self._jumps.sends
        sends = [*filter(reach.holds, every), *([] if function else self._strays(every))]
        sent = [target for each in sends for target in self._jumps.targets(each, reach)]
        if is_mapped:
            return self._among_nodes(sent, [])
        if getattr(router, "name", "").endswith(".tools_condition"):
            return ["tools"]
        if function is None:
            return list(self._graph.nodes)
        results = (v for e in returned(function.node) for v in self._jumps.constants(e, reach))
        return self._among_nodes([*results, *sent], self._promised(function))

    def jumps(self, name: Any, node: _GraphNode) -> list[Any]:
        promised = [] if node.destinations is None else list(node.destinations)
        targets: list[Any] = []
        for action in self._graph.actions(node):
            if (function := function_of(action)) and _returns_command(function):
                promised += self._promised(function)
            if node.destinations is None:
                _refuse_if_opaque(name, action)
            targets += self._gotos(action)
        return self._among_nodes(targets, promised)

    def _gotos(self, action: Any, *, upward: bool = False) -> list[Any]:
        """`upward`: the action is in a subgraph, so only its commands for the parent count."""
        if isinstance(action, StateGraph):
            inner = [each for node in action.nodes.values() for each in action.actions(node)]
            return [] if upward else [t for each in inner for t in self._gotos(each, upward=True)]
        reach, commands = self._jumps.reach(action), self._jumps.commands
        if function_of(action):
            found = [c for c in commands if reach.holds(c) and is_for_parent(c) == upward]
            found += filter(is_for_parent, commands) if reach.runs_a_graph and not upward else []
        else:  # such as a ToolNode, or an agent whose tools hand over
            strays = [] if reach.is_whole else self._strays(commands)
            held = [*filter(reach.holds, commands), *strays]
            found = [each for each in held if is_for_parent(each) or not upward]
        return [target for each in found for target in self._jumps.targets(each, reach)]

    def _strays(self, every: list[Node]) -> list[Node]:
        """The jumps that no function of the graph accounts for."""
        return [each for each in every if not any(reach.holds(each) for reach in self._reaches)]

    def _among_nodes(self, targets: list[Any], promised: list[Any]) -> list[Any]:
        """An unknown target can be any node, unless a type or `destinations` says which."""
        known = [each for target in targets for each in _flat(target)]
        if not promised and not all(map(is_state, known)):
            return list(self._graph.nodes)
        return [*promised, *(each for each in filter(is_state, known) if each in self._graph.nodes)]

    def _promised(self, function: Function) -> list[Any]:
        nodes = (node for node in _return_type(function) if node.kind in ("sub", "name"))
        types = (self._evaluation.value(node, function.scope) for node in nodes)
        return [value for each in types if isinstance(each, LiteralType) for value in each.values]


def _flat(target: Any) -> list[Any]:
    return list(target) if isinstance(target, list | tuple) else [target]


def _return_type(function: Function) -> list[Node]:
    return function.node.kids[2].walk() if function.node.kind == "def" else []


def _returns_command(function: Function) -> bool:
    return any(node.text.startswith("Command") for node in _return_type(function))


def _refuse_if_opaque(name: Any, action: Any) -> None:
    if isinstance(action, Outside | Unknown):
        origin = action.name if isinstance(action, Outside) else str(action.problem)
        if not origin.startswith(_KNOWN_PACKAGES):
            raise Unreadable(
                f"node '{name}' may jump anywhere, as {action.problem}; give it `destinations=`",
                action.problem.at,
            )


def _name(node: Any) -> Any:
    if isinstance(node, Function):
        return node.node.text
    if isinstance(node, Instance):
        return node.owner.name
    if not is_state(node):
        raise Unreadable("the name of this node is only known at run time")
    return node


NAMES = {"StateGraph": StateGraph, "MessageGraph": StateGraph, "START": START, "END": END}
